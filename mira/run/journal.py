"""The journal: append-only JSON Lines, and the only state of a run."""

import json
import os
import re
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import FileIO
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from mira._support.lines import append_line, whole_lines
from mira._support.locking import locked
from mira._support.storage import writing
from mira.core.errors import InputError, RunInUse, StorageError, explain
from mira.run.events import FORMAT, Event, Started
from mira.run.inputs import INPUTS
from mira.run.migration import migrated

JOURNAL = "journal.jsonl"
LOCK = ".lock"

_EVENT: TypeAdapter[Event] = TypeAdapter(Event)


def read_events(folder: Path) -> list[Event]:
    """Read a run's events. This takes no lock, and is safe while another process appends.

    Raises:
        InputError: there is no run there, it is damaged, or a newer mira wrote it.
    """
    lines = whole_lines(folder / JOURNAL).splitlines()
    if not lines:
        raise InputError(f"{folder} holds no run: it has no {JOURNAL} with a first line. Start one with `mira run`.")
    _refuse_newer(folder, lines[0])
    events = []
    for number, line in enumerate(lines, 1):
        try:
            events.append(_EVENT.validate_json(line))
        except ValidationError as error:
            raise InputError(
                f"Line {number} of {folder / JOURNAL} is damaged ({explain(error)}). Nothing was changed."
            ) from error
    if not isinstance(started := events[0], Started):
        raise InputError(f"{folder / JOURNAL} has lost its first line. Nothing was changed.")
    return [migrated(event, started) for event in events]


def require_vacant(folder: Path) -> None:
    """Refuse a folder with anything in it, except what a run leaves if it is killed before its first line."""
    try:
        names = {path.name for path in folder.iterdir()}
    except FileNotFoundError:
        return
    except OSError as error:
        cause = "is a file" if isinstance(error, NotADirectoryError) else f"cannot be used ({error.strerror})"
        raise InputError(f"{folder} {cause}. Name a new or empty folder for the run.") from error
    if whole_lines(folder / JOURNAL):
        raise InputError(f"{folder} already holds a run. Go on with `mira resume`, or name another folder.")
    if names - ({LOCK, JOURNAL, INPUTS} if JOURNAL in names else {LOCK}):
        raise InputError(f"{folder} is not empty. Name a new or empty folder for the run.")


class Journal:
    """The one writer of a run's journal. Any thread may append."""

    def __init__(self, folder: Path, file: FileIO) -> None:
        self.folder = folder
        self._file = file
        lines = whole_lines(folder / JOURNAL)
        self._end = len(lines)
        self._old_format = _older_format_offset(lines.partition(b"\n")[0])
        self._lock = threading.Lock()

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator["Journal"]:
        """Hold the run against other processes. The system frees the lock when a process dies, however it dies."""
        busy = RunInUse(f"Another mira is working on {folder}. Wait for it, or stop it.")
        with locked(folder / LOCK, if_busy=busy), ExitStack() as held:
            with writing(folder):
                journal = cls(folder, held.enter_context(FileIO(folder / JOURNAL, "ab")))
            held.callback(journal._close)
            yield journal

    def append(self, event: Event) -> None:
        """Return only when the line is on disk."""
        line = event.model_dump_json(round_trip=True).encode()
        with self._lock, writing(self.folder):
            if self._file.closed:
                raise StorageError(f"The run in {self.folder} has been stopped.")
            self._upgrade_format()
            self._end = append_line(self._file, line, end=self._end)

    def _upgrade_format(self) -> None:
        """An older mira reads the number from the first line alone, so that one digit is overwritten."""
        if self._old_format is not None:
            with FileIO(self.folder / JOURNAL, "r+") as file:
                file.seek(self._old_format)
                file.write(b"%d" % FORMAT)
                os.fsync(file.fileno())
            self._old_format = None

    def _close(self) -> None:
        with self._lock:
            self._file.close()


def _older_format_offset(first_line: bytes) -> int | None:
    """Where the format number stands, if it is an older one."""
    found = re.search(rb'"format": ?(\d)\b', first_line)
    return found.start(1) if found and int(found[1]) < FORMAT else None


def _refuse_newer(folder: Path, first_line: bytes) -> None:
    try:
        found = int(json.loads(first_line)["format"])
    except (ValueError, KeyError, TypeError):
        return  # Reading the line as an event says what is wrong with it.
    if found > FORMAT:
        raise InputError(
            f"{folder} was written by a newer mira, in format {found}; this one reads up to format {FORMAT}. "
            "Upgrade mira to open it."
        )
