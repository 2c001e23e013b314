"""Starting, continuing and cancelling runs for clients, within what the operator allows."""

import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from weakref import WeakValueDictionary

from pydantic import BaseModel
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from mira._support.locking import locked
from mira.core.errors import ConfigError, InputError, RunInUse
from mira.core.settings import Settings
from mira.jobs import operations
from mira.jobs.attendance import SERVICE, SERVICE_LOCK
from mira.jobs.limits import Limits
from mira.jobs.pool import Pool
from mira.jobs.spec import RunSpec
from mira.run.assembly import assemble, choose_parts
from mira.run.delivery.form import reformatting
from mira.run.journal import read_events
from mira.run.open_run import new_run_id
from mira.run.state import RunState
from mira.service.catalog import Catalog
from mira.service.errors import HttpError
from mira.service.idempotency import Key
from mira.service.queue import Queue
from mira.service.references import References
from mira.service.schemas import Config, Continuation, NewRun, Offer, Summary

HANDOVER_S = 2
"""A worker holds a run for a moment after its last line, which is when a watching client asks for more."""


def offer(backends: Sequence[str], settings: Settings) -> Config:
    """Raises `ConfigError` if a backend, the planner or a listener is not ready."""
    limits = Limits.of(settings, backends)
    infos = [assemble(choose_parts(settings, backend=name)).backend.info for name in limits.backends]
    return Config(
        read_only=False,
        backends=[Offer(**info.model_dump(include=set(Offer.model_fields))) for info in infos],
        default_backend=limits.default_backend(settings),
        default_budget=limits.default_budget(settings),
        max_budget=settings.max_budget,
    )


class Dispatcher:
    """Its methods block, and any thread may call them."""

    def __init__(self, catalog: Catalog, config: Config, queue: Queue) -> None:
        self.config = config
        self.queue = queue
        self._limits = Limits(tuple(each.name for each in config.backends), config.max_budget)
        self.references = References(catalog.root / SERVICE / "references")
        self._catalog = catalog
        self._locks: WeakValueDictionary[Hashable, threading.Lock] = WeakValueDictionary()
        self._turn = threading.Lock()

    @classmethod
    @contextmanager
    def open(cls, catalog: Catalog, config: Config, pool: Pool, *, max_queue: int) -> Iterator["Dispatcher"]:
        busy = ConfigError(f"Another mira serves {catalog.root}. Stop it, or give other --runs.")
        with locked(catalog.root / SERVICE_LOCK, if_busy=busy), Queue(catalog.root, pool, max_queue) as queue:
            yield cls(catalog, config, queue)

    def submit(self, body: NewRun, key: str | None) -> Summary:
        return self._once(key, "", body, lambda key: self._submit(body, key))

    def resume(self, name: str, body: Continuation, key: str | None) -> Summary:
        folder = Path(self._catalog.find(name).folder)
        with self._lock(folder):
            return self._once(key, name, body, lambda key: self._resume(folder, body, key))

    def cancel(self, name: str) -> Summary:
        entry = self._catalog.find(name)
        with self._lock(folder := Path(entry.folder)):
            operations.cancel(folder)
            if RunState.load(folder).finished:
                self.queue.withdraw(folder)
        return entry.summary()

    def _once(self, text: str | None, target: str, body: BaseModel, act: Callable[[Key | None], Path]) -> Summary:
        if text is None:
            return self._catalog.add(act(None)).summary()
        root = self._catalog.root
        key = Key.of(text, target, body, keys=root / SERVICE / "keys", runs=root)
        with self._lock(text):
            if (folder := key.earlier_run()) is None:
                try:
                    folder = act(key)
                except InputError:
                    key.forget()
                    raise
        return self._catalog.add(folder).summary()

    def _submit(self, body: NewRun, key: Key | None) -> Path:
        spec, name = self._spec(body), new_run_id()
        folder = self._catalog.root / name
        with self.queue.place(folder):
            if key:
                key.intend(folder, lines=0)
            operations.accept(spec, folder, name)
        return folder

    def _resume(self, folder: Path, body: Continuation, key: Key | None) -> Path:
        state = RunState.load(folder)
        note = (body.note or "").strip() or None
        has_work = operations.has_work(state, more=body.more, note=note, start=body.start)
        form = body.delivery.model_dump(exclude_unset=True) if body.delivery else {}
        if has_work or (state.chosen_form | form).get("stems"):  # No other form can call on the generator.
            self._limits.require_to_go_on(state, body.more)
        if folder in self.queue and state.finished is None:
            raise HttpError(409, "The run is still queued or running. Wait for it to end, or cancel it first.")
        if not (has_work or reformatting(state.chosen_form, form)):
            return folder
        retrying = Retrying(
            retry=retry_if_exception_type(RunInUse),
            stop=stop_after_delay(HANDOVER_S if state.finished else 0),
            wait=wait_fixed(0.02),
            reraise=True,
        )
        with self.queue.place(folder):
            if key:
                key.intend(folder, lines=len(read_events(folder)))
            retrying(operations.extend, folder, more=body.more, note=note, start=body.start, form=form)
        return folder

    def _spec(self, body: NewRun) -> RunSpec:
        backend = self.config.default_backend if body.backend is None else body.backend
        budget = body.budget or self.config.default_budget
        self._limits.require(str(backend), budget)
        fields = dict(body)
        fields.update(backend=backend, budget=budget)
        fields.update(reference=self.references.find(body.reference), theme=self.references.find(body.theme))
        return RunSpec.of(Settings.load(), **fields)

    def _lock(self, subject: Hashable) -> threading.Lock:
        with self._turn:
            return self._locks.setdefault(subject, threading.Lock())
