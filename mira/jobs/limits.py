"""What the operator of a server lets its clients ask for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from mira.backends import BACKENDS
from mira.backends.absent import NoBackend
from mira.core.errors import InputError
from mira.core.options import Options
from mira.core.settings import Settings
from mira.run.state import RunState


@dataclass(frozen=True)
class Limits:
    backends: tuple[str, ...]
    max_budget: int
    """For one run, with all that is added to it later."""

    @classmethod
    def of(cls, settings: Settings, backends: Sequence[str] = (), max_budget: int | None = None) -> Self:
        """The settings fill the gaps. Raises `ConfigError` for an unknown backend."""
        names = tuple(dict.fromkeys(backends or [settings.backend]))
        for name in names:
            BACKENDS.require(name)
        return cls(names, max_budget or settings.max_budget)

    def default_backend(self, settings: Settings) -> str:
        return settings.backend if settings.backend in self.backends else self.backends[0]

    def default_budget(self, settings: Settings) -> int:
        return min(Options.checked(budget=settings.budget).budget, self.max_budget)

    def require(self, backend: str, budget: int) -> None:
        """Raise `InputError` unless a run may have these. One that only edits needs no backend."""
        if backend not in (*self.backends, NoBackend.info.name):
            raise InputError(f"The backend {backend!r} is not enabled here. Choose from: {', '.join(self.backends)}.")
        if budget > self.max_budget:
            raise InputError(f"A budget of {budget} is over this service's limit of {self.max_budget} a run.")

    def require_to_go_on(self, state: RunState, more: int) -> None:
        """A run from the command line may be over the limit. With nothing left to spend, it can still be edited."""
        can_spend = more or not state.planned or state.tree.spent < state.budget or state.unfinished()
        self.require(state.started.parts.backend, state.budget + more if can_spend else 0)
