import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel

from mira._support.chat.client import Chat, user
from mira._support.chat.endpoint import Endpoint
from mira._support.chat.errors import ChatUnavailable, UnusableReply
from mira._support.http import retry
from tests._support.chat.server import ChatServer, Notebook, Raw, calls, fault, says

HELLO = [user("Hello")]
KEY = "secret-0123456789"
TOOLS = [{"type": "function", "function": {"name": "look_up", "parameters": {"type": "object"}}}]


class Tempo(BaseModel):
    bpm: int


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The waits between tries, which are noted and skipped."""
    asked = []
    monkeypatch.setattr(retry, "pause", lambda stopping, seconds: seconds and asked.append(seconds))
    return asked


@pytest.mark.parametrize(("words", "tokens", "is_cut"), [(5000, 4096, True), (5000, 2050, True), (5000, 5200, False)])
def test_a_question_that_the_server_cut_short_is_named(words, tokens, is_cut):
    notebook, reply = Notebook(), {"choices": [{"message": {"content": "Hi"}}], "usage": {"prompt_tokens": tokens}}
    with ChatServer(Raw(json.dumps(reply))) as server:
        server.chat().at(notebook.context).text("greeting", [user("word " * words)])
    assert ("OLLAMA_CONTEXT_LENGTH" in "".join(notebook.warnings)) is is_cut


def test_vllm_without_tool_calling_is_told_its_flags():
    refusal = fault(400, '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set')
    with ChatServer(refusal) as server, pytest.raises(UnusableReply, match="start vLLM with"):
        server.chat().tool_calls("routing", HELLO, TOOLS)


def test_a_reply_is_journalled_with_its_tokens_and_never_asked_for_again():
    notebook = Notebook()
    with ChatServer("Hi") as server:
        assert server.chat().at(notebook.context).text("greeting", HELLO) == "Hi"
        assert server.chat().at(notebook.context).text("greeting", HELLO) == "Hi"
    (answer,) = notebook.answers.values()
    assert (answer.purpose, answer.query, answer.prompt_tokens, answer.completion_tokens) == (
        "greeting",
        "Hello",
        11,
        7,
    )
    assert len(server.requests) == 1


@pytest.mark.parametrize("difference", [{"scope": "layer 2"}, {"seed": 1}, {"temperature": 0}])
def test_questions_that_read_the_same_can_be_told_apart(difference):
    with ChatServer("one", "two") as server:
        chat = server.chat().at(Notebook().context)
        assert [chat.text("tune", HELLO), chat.text("tune", HELLO, **difference)] == ["one", "two"]


@pytest.mark.parametrize(
    "reply",
    [
        says('```json\n{"bpm": 90}\n```'),
        says('<think>Perhaps {"bpm": 1}?</think>{"bpm": 90}'),
        says('Perhaps {"bpm": 1}?</think>\n{"bpm": 90}'),
        says('Sure {friend}! For {"a": 1} it is {"bpm": 90}. Anything else?'),
        says('{"bpm": 90}', reasoning_content='{"bpm": 1}'),
        says('{"bpm": 90} And to go on and', "length"),
    ],
)
def test_json_is_found_in_whatever_surrounds_it(reply):
    with ChatServer(reply) as server:
        assert server.chat().structured("tempo", HELLO, Tempo).bpm == 90


@pytest.mark.parametrize(
    ("reply", "complaint"),
    [
        (says('{"parts": [{"bpm": 1}, {"bp', "length"), "cut off"),
        (says('<think>Perhaps {"bpm": 1}', "length"), "cut off"),
        (says('{"bpm": "fast"}'), "bpm: Input should be a valid integer"),
        (says(None), "no JSON"),
        (says('{"a":' * 5000), "no JSON"),
    ],
)
def test_a_bad_record_is_asked_for_once_more_with_its_fault(reply, complaint):
    notebook = Notebook()
    with ChatServer(reply, {"bpm": 90}, otherwise=reply) as server:
        for _ in range(2):
            assert server.chat().at(notebook.context).structured("tempo", HELLO, Tempo).bpm == 90
        assert complaint in server.requests[1].body["messages"][-1]["content"]
        with pytest.raises(UnusableReply, match=complaint):
            server.chat().structured("tempo", HELLO, Tempo)
    assert (len(server.requests), len(notebook.answers)) == (4, 2)


@pytest.mark.parametrize("reply", [says("A B C", "length"), says(""), says("<think>Hm.</think>")])
def test_cut_off_or_empty_text_is_unusable(reply):
    with ChatServer(reply) as server, pytest.raises(UnusableReply):
        server.chat().text("tune", HELLO)


def test_only_sound_calls_of_offered_tools_come_back():
    mixed = calls(("look_up", {"name": "Adele"}), ("delete", {}), ("look_up", '{"name": "Mi'), ("look_up", "[]"))
    with ChatServer(mixed, "No tool is needed.", calls(("delete", {}))) as server:
        chat = server.chat()
        assert [(c.name, c.arguments) for c in chat.tool_calls("route", HELLO, TOOLS)] == [
            ("look_up", {"name": "Adele"})
        ]
        assert chat.tool_calls("route", HELLO, TOOLS) == ()
        with pytest.raises(UnusableReply):
            chat.tool_calls("route", HELLO, TOOLS)
    assert "tool_choice" not in server.requests[0].body  # No value but the default works on every server.


@pytest.mark.parametrize(
    ("reply", "tries", "advice"),
    [
        (fault(401, f"Incorrect API key: {KEY}"), 1, "refused the key.*MIRA_PLANNER_API_KEY"),
        (fault(429, "Suspended", "exceeded_current_quota_error"), 1, "no credit"),
        (fault(429, "Check your plan", "insufficient_quota"), 1, "no credit"),
        (fault(402), 1, "no credit"),
        (fault(404, "model 'scripted' not found"), 1, "does not serve scripted"),
        (fault(429, "Slow down", "rate_limit_reached_error"), 8, "MIRA_PLANNER_WIDTH=1"),
        (fault(429, headers={"Retry-After": "3600"}), 1, "Try later"),
        (Raw("<html>Bad gateway</html>", 502), 3, "HTTP 502: a web page"),
        (Raw("<html>Log in</html>", headers={"Content-Type": "text/html"}), 2, "a web page, not a chat reply"),
        (Raw(json.dumps({"choices": [], "key": KEY})), 2, "not a chat reply"),
    ],
)
def test_a_fatal_failure_names_the_way_out_and_never_the_key(reply, tries, advice):
    with ChatServer(otherwise=reply) as server, pytest.raises(ChatUnavailable, match=advice) as failure:
        server.chat(key=KEY).text("greeting", HELLO)
    assert len(server.requests) == tries
    assert KEY not in str(failure.value)
    assert failure.value.__cause__ is None


def test_passing_failures_are_waited_out(waits):
    with ChatServer(fault(500), fault(429, headers={"Retry-After": "20"}), fault(429), "Hi") as server:
        assert server.chat().text("greeting", HELLO) == "Hi"
    assert waits == [0.5, 20, 2]


def test_a_dead_server_is_fatal(deaf_url):
    with pytest.raises(ChatUnavailable, match="cannot be reached"):
        Chat(Endpoint(url=deaf_url, model="any")).text("greeting", HELLO)


def test_a_silent_server_times_out():
    over = threading.Event()
    with ChatServer(otherwise=lambda request: over.wait(30) and "Late") as server:
        with pytest.raises(ChatUnavailable, match="MIRA_PLANNER_TIMEOUT_S"):
            server.chat(timeout_s=0.2).text("greeting", HELLO)
        over.set()


@pytest.mark.parametrize("reply", [fault(400, "exceeds the context size"), fault(400, "High risk", "content_filter")])
def test_a_refused_question_is_neither_fatal_nor_repeated(reply):
    with ChatServer(reply) as server, pytest.raises(UnusableReply, match="HTTP 400"):
        server.chat().text("greeting", HELLO)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("field", "objection"),
    [
        ("temperature", fault(400, "Unsupported value: 'temperature' does not support 0.6")),
        ("response_format", fault(400, "json_schema is not supported")),
        ("chat_template_kwargs", Raw('{"detail": "Unexpected fields: chat_template_kwargs"}', 422)),
        ("max_tokens", fault(400, "Use 'max_completion_tokens' instead.")),
    ],
)
def test_a_field_that_the_server_does_not_take_is_left_out_from_then_on(field, objection):
    with ChatServer(otherwise=lambda request: objection if field in request.body else {"bpm": 90}) as server:
        chat = server.chat()
        for _ in range(2):
            assert chat.structured("tempo", HELLO, Tempo, temperature=0.6, max_tokens=50).bpm == 90
    last = server.requests[-1].body
    assert len(server.requests) == 3
    assert last.get("max_tokens", last.get("max_completion_tokens")) == 50


def test_no_vendor_key_goes_to_another_server_and_no_key_to_the_journal(monkeypatch):
    for name in ("OPENAI_API_KEY", "MOONSHOT_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "vendor-secret")
    notebook = Notebook()
    with ChatServer(otherwise=lambda request: request.headers["authorization"]) as server:
        Chat.from_settings(server.settings(planner_model="kimi-k2.6")).text("greeting", HELLO)
        Chat.from_settings(server.settings(planner_api_key=KEY)).at(notebook.context).text("greeting", HELLO)
    assert "vendor-secret" not in str(server.requests)
    assert server.requests[1].headers["authorization"] == f"Bearer {KEY}"
    assert KEY not in str(notebook.answers)


def test_calls_in_flight_are_limited_across_desks():
    pair, flying, most = threading.Barrier(2), [], []

    def answer(request):
        flying.append(request)
        pair.wait(20)
        most.append(len(flying))
        pair.wait(20)
        flying.pop()
        return "Hi"

    with ChatServer(otherwise=answer) as server, ThreadPoolExecutor(6) as pool:
        chat = server.chat(width=2)
        assert list(pool.map(lambda _: chat.at(Notebook().context).text("greeting", HELLO), range(6))) == ["Hi"] * 6
    assert max(most) == 2


def test_the_openai_package_waits_for_the_first_question():
    code = "import sys, mira._support.chat.client; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_server_on_this_machine_is_reached_without_the_proxy(monkeypatch, deaf_url):
    monkeypatch.setenv("http_proxy", deaf_url)
    monkeypatch.setenv("no_proxy", "")
    with ChatServer("Hello") as server:
        assert server.chat().text("test", [user("Hi")]) == "Hello"
