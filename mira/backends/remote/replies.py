"""Reading what a server answered."""

import re
from collections.abc import Iterator
from http import HTTPStatus
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, JsonValue, TypeAdapter, ValidationError

from mira._support.http.errors import UnreadableReply
from mira._support.http.exchange import Response
from mira.backends.remote.refusals import Censored, NotFound, Refused

_JSON: TypeAdapter[JsonValue] = TypeAdapter(JsonValue)
_OUT_OF_CREDIT = re.compile(r"quota|credit|balance", re.IGNORECASE)
"""Mureka and StepFun answer 429 both to haste and to an empty account. Only the words differ."""
_DENIALS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS)
_REASON_FIELDS = ("error", "detail", "base_resp", "message")


class Message(BaseModel):
    """The fields of a reply that mira reads. Servers are free to add others."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


AnyMessage = TypeVar("AnyMessage", bound=BaseModel)


class Reply(Response):
    def read(self, shape: type[AnyMessage]) -> AnyMessage:
        try:
            return shape.model_validate_json(self.body)
        except ValidationError:
            # Pydantic's error quotes the reply, which may quote the key.
            raise UnreadableReply("sent a reply that mira cannot read") from None

    def raise_for_status(self, title: str, *, url_variable: str, key_variable: str) -> None:
        """Raise the fault that the status stands for, with the service's own reason."""
        if self.is_success:
            return
        reason = self._reason()
        said = self.describe(reason)
        if self.status == HTTPStatus.PAYMENT_REQUIRED or (self.status in _DENIALS and _OUT_OF_CREDIT.search(reason)):
            raise Refused(f"The {title} account is out of credit ({said}). Top it up.")
        self.raise_if_transient(reason)
        if self.status == HTTPStatus.UNAUTHORIZED:
            raise Refused(f"{title} turned down the key ({said}). Set {key_variable} to a valid one.")
        if self.status == HTTPStatus.UNAVAILABLE_FOR_LEGAL_REASONS:
            raise Censored(f"{title} refused the prompt or the lyrics ({said}). Reword them.")
        if self.status < HTTPStatus.BAD_REQUEST:
            raise Refused(f"{title} redirects elsewhere ({said}). Set {url_variable} to its final address.")
        # StepFun documents 404 for an unknown task, and has been seen to answer 400.
        unknown = reason and self.status in (HTTPStatus.BAD_REQUEST, HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
        raise (NotFound if unknown else Refused)(f"{title} refused the request ({said}).")

    def _reason(self) -> str:
        """Every text in the error, since each service nests it in its own way, and some in several."""
        try:
            document = _JSON.validate_json(self.body)
        except ValidationError:
            return ""
        errors = [document.get(name) for name in _REASON_FIELDS] if isinstance(document, dict) else []
        return "; ".join(dict.fromkeys(_texts(errors)))


def _texts(value: JsonValue) -> Iterator[str]:
    if isinstance(value, str) and value:
        yield value
    elif isinstance(value, list):
        for part in value:
            yield from _texts(part)
    elif isinstance(value, dict):
        for name, part in value.items():
            yield from (f"try: {text}" if name == "prompt_suggestion" else text for text in _texts(part))
