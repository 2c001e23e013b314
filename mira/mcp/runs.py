"""Runs that go on in the background, one at a time, so that they outlast the call that started them."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from mira.core.errors import InputError
from mira.core.settings import Settings
from mira.jobs import operations
from mira.jobs.limits import Limits
from mira.jobs.spec import RunSpec
from mira.run.delivery.form import Form
from mira.run.events import Event
from mira.run.journal import JOURNAL
from mira.run.open_run import new_run_id
from mira.run.state import RunState


@dataclass(frozen=True)
class Work:
    """A run's turn on the worker."""

    future: Future[object]
    events: list[Event]
    """What it has journalled so far."""


class Runs:
    """Its methods block, and any thread may call them. On leaving a `with`, it cancels what is still under way."""

    def __init__(self, root: Path, limits: Limits) -> None:
        self.root = root.expanduser().resolve()
        self.limits = limits
        self._worker = ThreadPoolExecutor(1, "mira-mcp")
        self._work: dict[str, Work] = {}
        self._extending = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for name in [name for name, work in reversed(self._work.items()) if not work.future.done()]:
            self.cancel(name)
        self._worker.shutdown()

    def start(self, *, backend: str | None = None, budget: int | None = None, **fields: Any) -> str:
        """Queue a run from the keywords of `RunSpec.of`, and return its id."""
        settings, name = Settings.load(), new_run_id()
        if backend is None and "source" not in fields:
            backend = self.limits.default_backend(settings)
        spec = RunSpec.of(settings, backend=backend, budget=budget or self.limits.default_budget(settings), **fields)
        self.limits.require(spec.parts.backend, spec.options.budget)
        operations.accept(spec, self.root / name, name)
        self._queue(name)
        return name

    def extend(self, name: str, *, more: int, note: str | None, start: str | None, form: Form) -> None:
        folder = self.folder(name)
        with self._extending:  # Or two calls could each find room under the cap.
            if (work := self.work(name)) and not work.future.done():
                raise InputError("The run is still under way. Wait for it with get_result, or stop it with cancel_run.")
            if operations.has_work(state := RunState.load(folder), more=more, note=note, start=start):
                self.limits.require_to_go_on(state, more)
            if operations.extend(folder, more=more, note=note, start=start, form=form):
                self._queue(name)

    def cancel(self, name: str) -> None:
        if work := self.work(name):
            work.future.cancel()
        operations.cancel(self.folder(name))

    def work(self, name: str) -> Work | None:
        """The run's latest turn with this server."""
        return self._work.get(name)

    def folder(self, name: str) -> Path:
        """A run's id is the name of a folder directly under the root, so no client can lead out of it."""
        folder = self.root / name
        with suppress(OSError, ValueError):  # An overlong name, or a NUL.
            if folder.name == name and folder.resolve().parent == self.root and (folder / JOURNAL).is_file():
                return folder
        raise InputError(f"There is no run {name!r} in {self.root}. Give the id that make_music or edit_file gave.")

    def _queue(self, name: str) -> None:
        events: list[Event] = []
        self._work[name] = Work(self._worker.submit(operations.work, self.root / name, events.append), events)
