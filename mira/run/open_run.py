"""An open run: its journal and its state, kept in step."""

import secrets
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from mira._support.storage import writing
from mira.core.errors import InputError
from mira.run.events import Event, Started, Warned
from mira.run.inputs import INPUTS, copy_inputs
from mira.run.journal import JOURNAL, LOCK, Journal, require_vacant
from mira.run.state import RunState

OnEvent = Callable[[Event], object]

SCRATCH = ".scratch"
CANCEL = ".cancel"
"""A file by which any process asks the one that holds the run to stop."""


def new_run_id() -> str:
    """Ids sort by time, and do not collide when a service accepts many in a second."""
    return f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(4)}"


class Run:
    """State changes only through `record`, after the change is on disk."""

    def __init__(self, journal: Journal, state: RunState, on_event: OnEvent | None) -> None:
        self.state = state
        self._journal = journal
        self._on_event = on_event
        self._lock = threading.Lock()

    @classmethod
    @contextmanager
    def create(cls, folder: Path, started: Started, on_event: OnEvent | None = None) -> Iterator["Run"]:
        """Start a run in a new or empty folder. If bad input ends it before anything is spent, it leaves no trace."""
        require_vacant(folder)
        made = [path for path in (folder, *folder.parents) if not path.exists()]
        run, ours = None, False
        try:
            with Journal.open(folder) as journal:
                require_vacant(folder)  # Again, now that no other process can slip in.
                ours = True
                started = started.model_copy(update={"brief": copy_inputs(started.brief, folder)})
                run = cls(journal, RunState(folder, started), on_event)
                run.record(started)
                yield run
        except InputError:
            if ours and not (run and (run.state.planned or run.state.answers)):
                shutil.rmtree(folder / INPUTS, ignore_errors=True)
                _remove([folder / JOURNAL, folder / LOCK], made)
            raise

    @classmethod
    @contextmanager
    def open(cls, folder: Path, on_event: OnEvent | None = None) -> Iterator["Run"]:
        RunState.load(folder)  # Refuses a folder that is no run, before a lock file is put in it.
        with Journal.open(folder) as journal:
            state = RunState.load(folder)
            if state.finished:  # A request to stop came too late, and must not stop what follows.
                with writing(folder):
                    (folder / CANCEL).unlink(missing_ok=True)
            yield cls(journal, state, on_event)

    @property
    def cancelled(self) -> bool:
        return (self.state.folder / CANCEL).exists()

    def record(self, event: Event) -> None:
        """Any thread may call this. Events reach `on_event` one at a time, in the journal's order."""
        with self._lock:
            self._journal.append(event)
            self.state.apply(event)
            if self._on_event:
                self._on_event(event)

    def warn(self, message: str) -> None:
        """Tell the user, once a run."""
        if message and message not in self.state.warnings:
            self.record(Warned(message=message))

    def warn_of_delivery(self, message: str) -> None:
        """Tell the user something that a later delivery may make untrue."""
        if message and message not in self.state.warnings:
            self.record(Warned(message=message, of_delivery=True))


def _remove(files: list[Path], folders: list[Path]) -> None:
    with suppress(OSError):  # Another run may have moved into a parent folder.
        for file in files:
            file.unlink(missing_ok=True)
        for folder in folders:
            folder.rmdir()
