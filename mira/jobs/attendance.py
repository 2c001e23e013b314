"""Whether anyone is seeing to an unfinished run. Its journal cannot say, since a killed process writes no last line."""

import hashlib
import os
from pathlib import Path

from mira._support.locking import is_held
from mira.run.journal import LOCK
from mira.run.result import Result
from mira.run.snapshot import snapshot
from mira.run.state import RunState

SERVICE = Path(".service")
"""In a folder of runs, what its service keeps."""
SERVICE_LOCK = SERVICE / "lock"
TICKETS = SERVICE / "queue"

Attendance = tuple[bool, bool]
"""Whether a process holds the run, and whether a living service has it in its queue."""


def ticket(runs: Path, folder: Path) -> Path:
    """The file that is there for as long as the service of `runs` owes the run."""
    return runs / TICKETS / hashlib.sha256(os.fsencode(folder.relative_to(runs))).hexdigest()


def attendance(folder: Path) -> Attendance:
    folder = folder.absolute()
    owed = any(ticket(runs, folder).exists() and is_held(runs / SERVICE_LOCK) for runs in (folder, *folder.parents))
    return is_held(folder / LOCK), owed


def observe(folder: Path) -> tuple[RunState, Result]:
    """A run as it stands, seen from outside: it is running once a process has it, and interrupted if none will.

    Raises:
        InputError: there is no run in the folder, or it is damaged.
    """
    before = attendance(folder)
    state = RunState.load(folder)
    result = snapshot(state)
    if state.finished:
        return state, result
    # Both looks count, since a process may have come or gone while the journal was read.
    held, owed = map(any, zip(before, attendance(folder), strict=True))
    return state, result.model_copy(update={"status": "running"} if held else {"interrupted": not owed})
