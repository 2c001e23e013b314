"""HTTP to one configured server. This is the only place that holds its key."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import httpx
from pydantic import SecretStr

from mira._support.http.clients import server_url, web_url
from mira._support.http.errors import ReplyTooLarge
from mira._support.http.exchange import send
from mira._support.http.keys import check_key, excerpt, reveal
from mira.backends.remote.replies import Reply
from mira.core.errors import ConfigError, GenerationFailed

Files = Mapping[str, tuple[str, bytes]]
"""Uploads by field: each a file's name and its content."""

MAX_REPLY_BYTES = 256 * 2**20
"""Ten minutes of 32-bit stereo WAV at 48 kHz is 220 MiB."""
QUIET_S = 30.0
"""How long a server may say nothing, unless the caller knows better."""


@dataclass(frozen=True, kw_only=True)
class Connection:
    """A server's address and key, with the names of the variables that set them."""

    title: str
    url: str
    url_variable: str
    key: SecretStr | None
    key_variable: str
    key_header: str = "Authorization"
    limit_s: float
    """The longest that one exchange may take."""
    raise_own_error: Callable[[Reply], None] = lambda reply: None
    """For a service whose refusals say more than `Reply` can read. It sees each reply first."""

    @property
    def address(self) -> str:
        """The URL as it may be shown, without a password."""
        return str(self._base().copy_with(userinfo=b""))

    @property
    def has_key(self) -> bool:
        return bool(reveal(self.key))

    def check(self) -> None:
        """Raise `ConfigError` if the URL or the key could not be sent."""
        self._base()
        check_key(reveal(self.key), self.key_variable)

    def get(self, path: str, *, quiet_s: float | None = None) -> Reply:
        return self._call("GET", path, quiet_s)

    def post(
        self, path: str, body: Mapping[str, object], *, files: Files | None = None, quiet_s: float | None = None
    ) -> Reply:
        """Send `body` as JSON, or with `files` as a multipart form, in which all but text is written as JSON."""
        if not files:
            return self._call("POST", path, quiet_s, json=body)
        form = {
            name: each if isinstance(each, str) else json.dumps(each) for name, each in body.items() if each is not None
        }
        return self._call("POST", path, quiet_s, data=form, files=files)

    def download(self, link: str) -> bytes:
        """Fetch a file from wherever the service put it, with no key."""
        if (url := web_url(link)) is None:
            raise GenerationFailed(f"{self.title} gave no usable link to the take.")
        reply = self._send("GET", url, None, follow_redirects=True)
        reply.raise_if_transient("the take's file was not served")
        if reply.status != httpx.codes.OK:
            raise GenerationFailed(f"{self.title}'s link to the take is dead ({reply.describe()}).")
        return reply.body

    def safe_message(self, error: Exception) -> str:
        return excerpt(str(error), reveal(self.key), 800)

    def _base(self) -> httpx.URL:
        if (url := server_url(self.url)) is None:
            raise ConfigError(f"{self.url_variable} is not a server's address. Give it as http(s)://host[:port].")
        return url

    def _call(self, method: str, path: str, quiet_s: float | None, **request: Any) -> Reply:
        """A request with the key. It follows no redirect, and `path` cannot name another host."""
        if not path.startswith("/") or (url := web_url(str(self._base()) + path)) is None:
            raise GenerationFailed(f"{self.title} gave no usable link to the take.")
        if key := reveal(self.key):
            request["headers"] = {self.key_header: f"Bearer {key}" if self.key_header == "Authorization" else key}
        reply = self._send(method, url, quiet_s, **request)
        self.raise_own_error(reply)
        reply.raise_for_status(self.title, url_variable=self.url_variable, key_variable=self.key_variable)
        return reply

    def _send(self, method: str, url: httpx.URL, quiet_s: float | None, **request: Any) -> Reply:
        try:
            got = send(
                method, url, quiet_s=quiet_s or QUIET_S, limit_s=self.limit_s, max_bytes=MAX_REPLY_BYTES, **request
            )
        except ReplyTooLarge as error:
            raise GenerationFailed(f"{self.title} {error}.") from error
        return Reply(got.status, got.headers, got.body)
