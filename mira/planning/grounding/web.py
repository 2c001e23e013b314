"""Asking a public JSON service politely: within its rate, under mira's name, and never twice for the same thing."""

import hashlib
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from string import punctuation
from typing import TypeVar
from urllib.parse import quote, urlencode

import httpx
from filelock import FileLock
from pydantic import BaseModel, TypeAdapter, ValidationError

from mira._support.http.clients import web_url
from mira._support.http.errors import Busy, Disconnected, Overloaded, Pending, ReplyTooLarge, ServerFault, Unreachable
from mira._support.http.exchange import send
from mira._support.http.retry import RetryPolicy
from mira.core.settings import Settings, cache_folder
from mira.planning.grounding.calls import ToolFailed

Shape = TypeVar("Shape", bound=BaseModel)

TIMEOUT_S = 10.0
RETRIES = RetryPolicy(
    tries={Busy: 3, Overloaded: 5}, first_pause_s=1, longest_retry_after_s=10, gives_up_if_asked_longer=True
)
MAX_REDIRECTS = 3
MAX_REPLY_BYTES = 4_000_000
FRESH_S = 30 * 24 * 3600

_TIMES = TypeAdapter(list[float])


@dataclass(frozen=True, slots=True)
class Rate:
    calls: int
    seconds: float


class Service:
    """Every thread and process with the same cache folder shares its rate and its replies."""

    def __init__(self, name: str, url: str, rate: Rate, settings: Settings) -> None:
        self._name, self._url, self._rate = name, url.strip().rstrip("/"), rate
        self._variable = f"MIRA_{name.upper()}_URL"
        self._contact = quote(" ".join((settings.contact or "").split()), safe=f"{punctuation} ")
        cache = cache_folder(settings)
        self._folder = cache / "lookups" / f"{name.lower()}-{_digest(self._url)}"
        self._down: ToolFailed | None = None

    def get(self, path: str, shape: type[Shape], **query: str | int) -> Shape | None:
        """The reply at `path`, or None if there is no such page.

        Raises:
            ToolFailed: the service is down, too busy, or answers with something else.
        """
        url = f"{self._url}{path}?{urlencode(query)}".removesuffix("?")
        kept = self._folder / f"{_digest(url)}.json"
        # A file that is missing or half written is simply fetched again.
        with suppress(OSError, ValidationError):
            if time.time() - kept.stat().st_mtime < FRESH_S:
                return shape.model_validate_json(kept.read_bytes())
        body = self._fetch(url)
        if body is None:
            return None
        try:
            reply = shape.model_validate_json(body)
        except ValidationError as error:
            raise ToolFailed(f"{self._name} sent something other than its usual JSON (see {self._variable})") from error
        with suppress(OSError):
            kept.write_bytes(body)
        return reply

    def _fetch(self, url: str) -> bytes | None:
        if self._down:
            raise self._down
        if (home := web_url(url)) is None:
            raise ToolFailed(f"{self._variable} is not an address that begins with http:// or https://")
        try:
            return RETRIES.run(lambda: self._follow(home))
        except (Unreachable, Pending, Disconnected) as error:
            # One time-out is enough: the request's other names do not wait for theirs.
            self._down = ToolFailed(f"{self._name} {error} (see {self._variable})")
            raise self._down from error
        except (Busy, Overloaded) as error:
            busy = ToolFailed(f"{self._name} is too busy")
            self._down = busy if RETRIES.will_not_wait_for(error) else None
            raise busy from error
        except (ServerFault, ReplyTooLarge) as error:
            raise ToolFailed(f"{self._name} {error}") from error
        except OSError as error:
            raise ToolFailed(f"{self._name} needs a cache folder that can be written (set MIRA_CACHE)") from error

    @cached_property
    def _headers(self) -> dict[str, str]:
        agent = f"mira/{version('mira-music')}" + (f" ( {self._contact} )" if self._contact else "")
        return {"User-Agent": agent, "Accept": "application/json"}

    def _follow(self, url: httpx.URL) -> bytes | None:
        for _ in range(1 + MAX_REDIRECTS):
            self._wait_for_turn()
            response = send(
                "GET", url, headers=self._headers, quiet_s=TIMEOUT_S, limit_s=TIMEOUT_S, max_bytes=MAX_REPLY_BYTES
            )
            response.raise_if_transient()
            if response.status in (200, 204, 404):
                return response.body if response.status == 200 else None
            if response.redirect is None:
                raise ToolFailed(f"{self._name} answered with {response.describe()}")
            if (response.redirect.scheme, response.redirect.netloc) != (url.scheme, url.netloc):
                raise ToolFailed(f"{self._name} redirected to another host, which is not followed")
            url = response.redirect
        raise ToolFailed(f"{self._name} redirected more than {MAX_REDIRECTS} times")

    def _wait_for_turn(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        log = self._folder / "calls"
        with FileLock(self._folder / "calls.lock"):
            times: list[float] = []
            with suppress(FileNotFoundError, ValidationError):
                times = _TIMES.validate_json(log.read_bytes())[-self._rate.calls :]
            if len(times) == self._rate.calls:
                # The clock may have been set back since.
                time.sleep(max(0, self._rate.seconds - max(0, time.time() - times[0])))
            log.write_bytes(_TIMES.dump_json([*times, time.time()]))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
