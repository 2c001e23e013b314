"""Getting one completion: the fields that a server takes, and what each failure means to the user."""

import json
import re
from contextlib import suppress
from functools import partial
from threading import BoundedSemaphore, Event
from typing import Any

import httpx
from pydantic import ValidationError

from mira._support.chat.endpoint import Endpoint
from mira._support.chat.errors import ChatUnavailable, UnusableReply
from mira._support.chat.replies import Completion
from mira._support.chat.transport import ChatTransport
from mira._support.http.errors import (
    Busy,
    Pending,
    ReplyTooLarge,
    ServerFault,
    TransientError,
    Unreachable,
    UnreadableReply,
)
from mira._support.http.exchange import Response
from mira._support.http.keys import excerpt
from mira._support.http.retry import RetryPolicy

RETRIES = RetryPolicy(tries={Busy: 8, Pending: 2, UnreadableReply: 2, TransientError: 3}, gives_up_if_asked_longer=True)
"""The pauses of eight tries add up to a minute, which outlasts a limit of three calls a minute."""

_NO_CREDIT = re.compile(r"insufficient_quota|exceeded_current_quota|insufficient (balance|credit)", re.IGNORECASE)
_NO_MODEL = re.compile(r"model_not_found|(invalid|unknown) model|not a valid model", re.IGNORECASE)

_OPTIONAL = {
    "temperature": "temperature",
    "seed": "seed",
    "thinking": r"\bthinking",
    "reasoning_effort": r"reasoning|\bthink",
    "chat_template_kwargs": "chat_template_kwargs",
    "grammar": "grammar",
    "structured_outputs": "structured_outputs|grammar",
    "response_format": "response_format|schema",
    "parallel_tool_calls": "parallel_tool_calls",
    "max_tokens": "max_completion_tokens",
}
"""Fields that a request can do without, and the words in which a server objects to each."""


class _Refused(UnusableReply):
    def __init__(self, message: str, *, body: str) -> None:
        super().__init__(message)
        self.body = body


class Completions:
    """Any thread may use it. A field that the server turns out not to take is left out from then on."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, key = endpoint, endpoint.key or ""
        self._transport = ChatTransport(httpx.URL(endpoint.url), key, endpoint.timeout_s, follow_redirects=True)
        # A key of a few characters is a placeholder, such as "ollama", and may be an ordinary word of the reply.
        self._secret = key if len(key) >= 8 else ""
        self._slots = BoundedSemaphore(endpoint.width)
        self._refused_fields: set[str] = set()

    def create(self, fields: dict[str, Any], stopping: Event | None = None) -> Completion:
        fields = self._endpoint.in_dialect(fields)
        with self._slots:
            while True:
                sent = self._accepted(fields)
                try:
                    return RETRIES.run(partial(self._post, sent), stopping)
                except (TransientError, ReplyTooLarge) as error:
                    raise ChatUnavailable(f"{self._endpoint.url} {error}. {self._remedy(error)}") from None
                except _Refused as error:
                    named = {name for name, words in _OPTIONAL.items() if name in sent and re.search(words, error.body)}
                    if not named:
                        raise
                    self._refused_fields.update(named)

    def _accepted(self, fields: dict[str, Any]) -> dict[str, Any]:
        sent = {name: value for name, value in fields.items() if name not in self._refused_fields}
        if "max_tokens" in fields and "max_tokens" not in sent:
            sent["max_completion_tokens"] = fields["max_tokens"]
        return sent

    def _post(self, fields: dict[str, Any]) -> Completion:
        response = self._transport.send("/chat/completions", {"model": self._endpoint.model, **fields})
        if not response.is_success:
            raise self._refusal(response)
        text = response.text.replace(self._secret, "[key]") if self._secret else response.text
        try:
            return Completion.model_validate_json(text)
        except ValidationError:
            raise UnreadableReply(f"answered with {self._quoted(text)}, not a chat reply") from None

    def _refusal(self, response: Response) -> Exception:
        url, model, prefix = self._endpoint.url, self._endpoint.model, self._endpoint.prefix
        status, body = response.status, response.text
        reason = self._quoted(_message(body))
        said = response.describe(reason)
        if status == 402 or _NO_CREDIT.search(body):
            return ChatUnavailable(f"The account at {url} has no credit ({said}). Top it up.")
        if status in (401, 403):
            return ChatUnavailable(f"{url} refused the key ({said}). Set {prefix}_API_KEY to a key for this server.")
        if status in (404, 405) or _NO_MODEL.search(body):
            return ChatUnavailable(f"{url} does not serve {model} ({said}). Check {prefix}_MODEL and {prefix}_URL.")
        if status == 409:  # In this protocol, a lock that timed out.
            return ServerFault(f"had a fault ({said})")
        response.raise_if_transient(reason)
        if "--enable-auto-tool-choice" in body:
            said = "start vLLM with --enable-auto-tool-choice and the --tool-call-parser for its model"
        return _Refused(f"the server refused the question ({said})", body=body)

    def _remedy(self, error: Exception) -> str:
        prefix = self._endpoint.prefix
        match error:
            case Busy():
                return f"Try later, or set {prefix}_WIDTH=1."
            case Pending():
                return f"Raise {prefix}_TIMEOUT_S, which is {self._endpoint.timeout_s:g}."
            case Unreachable():
                return f"Start its server, or check {prefix}_URL."
            case UnreadableReply() | ReplyTooLarge():
                return f"Check {prefix}_URL."
        return "Try later."

    def _quoted(self, text: str) -> str:
        return "a web page" if text.lstrip().startswith("<") else repr(excerpt(text, self._secret, 200))


def _message(body: str) -> str:
    """The message in an error's JSON, or else the whole of it."""
    with suppress(ValueError, RecursionError):
        match json.loads(body):
            case {"error": {"message": str(text)}} | {"error": str(text)} | {"message": str(text)}:
                return text
    return body
