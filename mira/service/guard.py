"""What every request passes before it reaches a route, and the headers on every answer."""

import asyncio
import codecs
from dataclasses import dataclass

from pydantic_core import from_json
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mira.service.access import Access
from mira.service.errors import Refusal
from mira.viewer import CONTENT_SECURITY_POLICY

MAX_BODY_BYTES = 2_000_000
BODY_TIMEOUT_S = 30

_DATA_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; media-src 'self'"
"""Whatever a run's file holds, a browser that opens it runs nothing. Scores have styles of their own."""
_HEADERS = {
    "Cache-Control": "private, no-cache",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    access: Access
    read_only: bool

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                policy = _DATA_POLICY if scope["path"].startswith("/v1") else CONTENT_SECURITY_POLICY
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Content-Security-Policy", policy)
            await send(message)

        try:
            receive = await self._admit(Request(scope, receive))
        except Refusal as refusal:
            await refusal.response()(scope, receive, send_with_headers)
        except ClientDisconnect:
            return
        else:
            await self.app(scope, receive, send_with_headers)

    async def _admit(self, request: Request) -> Receive:
        self.access.check(request.scope["path"], request.headers)
        if request.method != "POST":
            return request.receive
        if self.read_only and not request.scope["path"].endswith("/favourite"):
            raise Refusal(405, "This viewer only reads. `mira serve` can start and continue runs.", {"Allow": "GET"})
        body = await _read(request)
        if body:
            _require_json(request, body)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await request.receive()

        return replay


async def _read(request: Request) -> bytes:
    """The body, counted as it comes, since a chunked one declares no length."""
    too_large = Refusal(413, f"The body is over the limit of {MAX_BODY_BYTES:,} bytes.")
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_TIMEOUT_S):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise too_large
    except TimeoutError:
        raise Refusal(408, f"The body did not arrive within {BODY_TIMEOUT_S} seconds.") from None
    return bytes(body).removeprefix(codecs.BOM_UTF8)


def _require_json(request: Request, body: bytes) -> None:
    """The routes' own parser would let NaN, lone surrogates and very deep nesting through."""
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise Refusal(415, "Send the body as JSON, with `Content-Type: application/json`.")
    try:
        from_json(body, allow_inf_nan=False, cache_strings=False)
    except ValueError as error:
        raise Refusal(400, f"The body cannot be read as JSON: {error}.") from error
