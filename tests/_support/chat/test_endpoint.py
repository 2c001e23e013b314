"""Nothing here is sent anywhere."""

import pytest

from mira._support.chat.endpoint import KIMI_URL, OPENAI_URL, Endpoint
from mira.core.errors import ConfigError
from mira.core.settings import Settings

FIELDS = {"temperature": 0.2, "max_tokens": 100, "grammar": 'root ::= "a"'}


def endpoint(model, url=None, **more):
    return Endpoint.from_settings(Settings(planner_model=model, planner_url=url, **more))


@pytest.fixture
def _keys(monkeypatch):
    monkeypatch.setenv("MOONSHOT_API_KEY", "moonshot-key\n")
    monkeypatch.setenv("OPENAI_API_KEY", "openai-key")


@pytest.mark.usefixtures("_keys")
@pytest.mark.parametrize(
    ("model", "typed", "url", "key"),
    [
        ("kimi-k2.6", None, KIMI_URL, "moonshot-key"),
        ("kimi-k2.6", "https://api.moonshot.cn", "https://api.moonshot.cn/v1", "moonshot-key"),
        ("gpt-4.1-mini", None, OPENAI_URL, "openai-key"),
        ("gpt-4.1-mini", "https://api.openai.com.example/v1", "https://api.openai.com.example/v1", None),
        ("gpt-4.1-mini", "http://api.openai.com/v1", "http://api.openai.com/v1", None),
        ("qwen3:8b", " http://localhost:11434/ ", "http://localhost:11434/v1", None),
        ("qwen3:8b", "http://localhost:8000/v1/chat/completions", "http://localhost:8000/v1", None),
    ],
)
def test_a_vendors_key_is_for_its_own_host(model, typed, url, key):
    found = endpoint(model, typed)
    assert (found.url, found.key) == (url, key)
    assert "-key" not in repr(found)


@pytest.mark.usefixtures("_keys")
def test_each_server_gets_its_own_fields():
    assert endpoint("kimi-k2.6").in_dialect(FIELDS) == {"max_tokens": 100, "thinking": {"type": "disabled"}}
    assert endpoint("kimi-k2-thinking").in_dialect(FIELDS)["max_tokens"] == 16_100
    assert endpoint("kimi-k2.6:cloud", "http://localhost:11434").in_dialect(FIELDS)["reasoning_effort"] == "none"
    assert endpoint("o4-mini").in_dialect(FIELDS) == {"temperature": 0.2, "max_completion_tokens": 8100}
    local = endpoint("qwen3:8b", "http://localhost:11434").in_dialect(FIELDS)
    assert local == FIELDS | {
        "structured_outputs": {"grammar": FIELDS["grammar"]},
        "reasoning_effort": "none",
        "chat_template_kwargs": {"enable_thinking": False},
    }


@pytest.mark.parametrize(
    ("model", "url", "key", "advice"),
    [
        (None, "http://localhost:8080", None, "MIRA_PLANNER_MODEL"),
        ("kimi-k2.6", None, None, "MOONSHOT_API_KEY"),
        ("gpt-oss:20b", None, None, "MIRA_PLANNER_URL"),
        ("any", "localhost:11434", None, "plain address"),
        ("any", "http://localhost:port", None, "plain address"),
        ("any", "http://me:hunter2@localhost/v1", None, "plain address"),
        ("any", "http://localhost:8080", "“hunter2”", "Copy the key again"),
    ],
)
def test_a_bad_set_up_says_what_to_set(model, url, key, advice):
    with pytest.raises(ConfigError, match=advice) as failure:
        endpoint(model, url, planner_api_key=key)
    assert "hunter2" not in str(failure.value)
