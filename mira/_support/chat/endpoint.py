"""Where a chat model is served, and the fields that its server expects."""

import os
import re
from dataclasses import dataclass, field
from typing import Any, Self

import httpx
from pydantic import SecretStr

from mira._support.http.clients import web_url
from mira._support.http.keys import check_key
from mira.core.errors import ConfigError
from mira.core.settings import Settings

KIMI_URL = "https://api.moonshot.ai/v1"
OPENAI_URL = "https://api.openai.com/v1"

_KEY_VARIABLES = {
    "api.moonshot.ai": "MOONSHOT_API_KEY",
    "api.moonshot.cn": "MOONSHOT_API_KEY",
    "api.openai.com": "OPENAI_API_KEY",
}

# Hidden reasoning counts against the cap, so a cap sized for the answer alone gives an empty reply.
_REASONING_TOKENS = 8000
_KIMI_REASONING_TOKENS = 16_000
_KIMI_CAN_SKIP_REASONING = r"kimi-k2\.[56](?::.*)?|moonshot-.*"


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    url: str
    model: str
    key: str | None = field(default=None, repr=False)
    timeout_s: float = 120
    width: int = 4
    """How many calls may be in flight."""
    prefix: str = "MIRA_PLANNER"
    """How its settings' names begin, for messages."""

    def __post_init__(self) -> None:
        url = web_url(self.url)
        if url is None or url.port == 0 or url.userinfo or url.query or re.search(r"\s", self.url):
            # The value is not shown, since it may hold a password.
            raise ConfigError(
                f"{self.prefix}_URL must be a plain address such as http://localhost:11434/v1. "
                f"A key goes in {self.prefix}_API_KEY."
            )
        check_key(self.key or "", f"The key for {self.host}")

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """The planner's endpoint. Kimi's and OpenAI's models need no URL."""
        model = (settings.planner_model or "").strip()
        if not model:
            raise ConfigError(
                "No chat model is set. Set MIRA_PLANNER_MODEL=kimi-k2.6 and MOONSHOT_API_KEY, "
                "or MIRA_PLANNER_MODEL and MIRA_PLANNER_URL for another server."
            )
        return cls.of(
            model,
            settings.planner_url,
            settings.planner_api_key,
            prefix="MIRA_PLANNER",
            timeout_s=settings.planner_timeout_s,
            width=settings.planner_width,
        )

    @classmethod
    def of(
        cls, model: str, url: str | None, own_key: SecretStr | None, *, prefix: str, timeout_s: float, width: int
    ) -> Self:
        """The endpoint that the settings beginning with `prefix` describe."""
        url = _base_url(url) if url else _home_of(model, prefix)
        variable = _key_variable(url)
        key = (own_key.get_secret_value() if own_key else os.environ.get(variable, "") if variable else "").strip()
        if variable and not key:
            raise ConfigError(f"{model} needs a key. Set {variable} or {prefix}_API_KEY.")
        return cls(url=url, model=model, key=key or None, timeout_s=timeout_s, width=width, prefix=prefix)

    @property
    def host(self) -> str:
        return httpx.URL(self.url).host

    def in_dialect(self, fields: dict[str, Any]) -> dict[str, Any]:
        """A request's fields as this server wants them, with thinking turned off where it can be."""
        fields = dict(fields)
        vendor = _KEY_VARIABLES.get(self.host)
        if vendor:
            fields.pop("grammar", None)
        if vendor == "MOONSHOT_API_KEY" or self.model.startswith("kimi"):
            fields.pop("temperature", None)  # Kimi fixes it, at 0.6 without thinking, and refuses any other.
            fields["thinking"] = {"type": "disabled"}
            if not re.fullmatch(_KIMI_CAN_SKIP_REASONING, self.model):
                fields["max_tokens"] += _KIMI_REASONING_TOKENS
        if vendor == "OPENAI_API_KEY":
            fields["max_completion_tokens"] = fields.pop("max_tokens") + _REASONING_TOKENS
        if vendor:
            return fields
        if "grammar" in fields:
            fields["structured_outputs"] = {"grammar": fields["grammar"]}  # vLLM's name for llama.cpp's field.
        # The first is Ollama's switch, and the second that of vLLM and llama.cpp.
        return fields | {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}


def _base_url(typed: str) -> str:
    """People also paste the bare host, or the whole route."""
    url = typed.strip().rstrip("/").removesuffix("/chat/completions")
    return f"{url}/v1" if url.count("/") == 2 else url


def _home_of(model: str, prefix: str) -> str:
    if re.fullmatch(r"(kimi|moonshot)-[\w.-]+", model):
        return KIMI_URL
    if re.fullmatch(r"(gpt-\d|o\d)[\w.-]*", model):
        return OPENAI_URL
    raise ConfigError(f"Set {prefix}_URL to the server of {model}, such as http://localhost:11434/v1 for Ollama.")


def _key_variable(url: str) -> str | None:
    """A vendor's key goes to that vendor alone, and only encrypted."""
    return next((name for host, name in _KEY_VARIABLES.items() if url.lower().startswith(f"https://{host}/")), None)
