"""Waiting for a server, within bounds, and no longer than the run goes on."""

from collections.abc import Callable
from dataclasses import dataclass
from threading import Event
from typing import TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_delay, wait_exponential

from mira.backends.remote.faults import Busy, Setback
from mira.core.errors import BackendUnavailable

OUTAGE_S = 60.0
"""How long a server may be down, without a break, before the run stops."""
FIRST_PAUSE_S = 0.1
MAX_RETRY_AFTER_S = 60.0

Outcome = TypeVar("Outcome")
Setbacks = tuple[type[Setback], ...]


@dataclass(frozen=True, kw_only=True)
class Patience:
    """Which setbacks to sit out. Any other is raised at once, and these once their time is up."""

    delays: Setbacks
    """Those of a server that is at work, which may last `limit_s`."""
    outages: Setbacks
    """Those of a server that is down, which may last `OUTAGE_S` in a row."""
    limit_s: float
    longest_pause_s: float
    stopping: Event

    def persist(self, step: Callable[[], Outcome]) -> Outcome:
        pause(self.stopping, 0)
        through_outages = self._retrying(self.outages, min(OUTAGE_S, self.limit_s))
        return self._retrying(self.delays, self.limit_s)(lambda: through_outages(step))

    def _retrying(self, setbacks: Setbacks, limit_s: float) -> Retrying:
        return Retrying(
            retry=retry_if_exception_type(setbacks),
            stop=stop_after_delay(limit_s),
            wait=self._pause_s,
            sleep=lambda seconds: pause(self.stopping, seconds),
            reraise=True,
        )

    def _pause_s(self, state: RetryCallState) -> float:
        setback = state.outcome.exception() if state.outcome else None
        asked_s = min(setback.retry_after_s, MAX_RETRY_AFTER_S, self.limit_s) if isinstance(setback, Busy) else 0
        return max(asked_s, wait_exponential(FIRST_PAUSE_S, self.longest_pause_s, exp_base=1.5)(state))


def pause(stopping: Event, seconds: float) -> None:
    if stopping.wait(seconds):
        raise BackendUnavailable("The run stopped before the take came.")
