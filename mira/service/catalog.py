"""The runs under a folder, whoever made them. It keeps nothing on disk, and nothing that a journal does not say."""

import hashlib
import json
import os
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from mira.core.errors import InputError
from mira.core.take import total_cost
from mira.jobs.attendance import attendance, observe
from mira.run.journal import JOURNAL
from mira.service.errors import HttpError
from mira.service.schemas import Listing, Summary

MAX_DEPTH = 3
"""Batches and benchmarks keep their runs in folders of their own."""
MANY_FOLDERS = 500
SCAN_INTERVAL_S = 2
"""With many folders, runs that other processes make are looked for no more often than this."""

_Stamp = tuple[int, int]


@dataclass(slots=True)
class Entry:
    """What a journal's first line says, which is enough to find, sort and search."""

    id: str
    folder: str
    request: str
    backend: str
    created: float
    stamp: _Stamp
    place: str = ""
    """The folder, relative to the catalog's."""
    summarised: tuple[str, Summary] | None = None

    def version(self) -> str:
        """A tag that changes with the run's journal, with its files, and with whether anyone is seeing to it."""
        folder = Path(self.folder)
        facts = _stamp(self.folder), attendance(folder), [_changed_ns(each) for each in (folder, folder / "takes")]
        return _digest(repr(facts))

    def summary(self) -> Summary:
        """This reads the whole journal, and so is done only for runs that are shown and have changed."""
        version = self.version()
        if self.summarised is None or self.summarised[0] != version:
            self.summarised = version, self._summarise()
        return self.summarised[1]

    def _summarise(self) -> Summary:
        known = {"id": self.id, "request": self.request, "backend": self.backend, "created": self.created}
        known["folder"] = self.place
        try:
            _, result = observe(Path(self.folder))
        except InputError:  # Opening the run says what is wrong with it.
            return Summary.checked(**known, status="failed", score=None, takes=0, budget=0)
        score = result.best.score if result.best else None
        return Summary.checked(
            **known,
            status=result.status,
            score=score,
            takes=total_cost(result.takes),
            budget=result.budget,
            wishes=result.wishes,
            interrupted=result.interrupted,
        )


class Catalog:
    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        self._by_folder: dict[str, Entry] = {}
        self._by_id: dict[str, Entry] = {}
        self._next_scan = 0.0
        self._lock = threading.Lock()

    def find(self, name: str) -> Entry:
        """Ids are looked up and never joined to a path, so no id can lead outside the root."""
        entry = self._by_id.get(name)
        if entry is None or entry.stamp != _stamp(entry.folder):
            with self._lock:
                if entry:
                    self._note(entry.folder, _stamp(entry.folder))
                if name not in self._by_id:
                    self._scan()
                entry = self._by_id.get(name)
        if entry is None:
            raise HttpError(404, f"No run has the id {name!r}.")
        return entry

    def add(self, folder: Path) -> Entry:
        """The entry of a run that is known to be there, with no wait for a scan."""
        with self._lock:
            self._note(str(folder), _stamp(str(folder)))
            return self._by_folder[str(folder)]

    def page(self, *, limit: int, offset: int = 0, words: str = "") -> Listing:
        """Runs with all the words in their request, id, backend or folder's name."""
        with self._lock:
            self._scan()
            entries = list(self._by_id.values())
        if wanted := set(words.casefold().split()):
            entries = [entry for entry in entries if _mentions(entry, wanted)]
        entries.sort(key=lambda entry: (entry.created, entry.id), reverse=True)
        return Listing(runs=[entry.summary() for entry in entries[offset : offset + limit]], total=len(entries))

    def _scan(self) -> None:
        if time.monotonic() < self._next_scan:
            return
        stamps = dict(_walk(str(self.root), MAX_DEPTH))
        for folder in self._by_folder.keys() - stamps.keys():
            self._note(folder, None)
        for folder in stamps.keys() & self._by_folder.keys():
            self._note(folder, stamps[folder])
        for folder in sorted(filter(stamps.get, stamps.keys() - self._by_folder.keys()), key=_originals_first):
            self._note(folder, stamps[folder])
        self._next_scan = time.monotonic() + SCAN_INTERVAL_S if len(stamps) > MANY_FOLDERS else 0

    def _note(self, folder: str, stamp: _Stamp | None) -> None:
        known = self._by_folder.get(folder)
        if known and known.stamp == stamp:
            return
        entry = _read_entry(folder, stamp) if stamp else None
        if known and entry and known.created == entry.created:
            known.stamp = entry.stamp
            return
        if known:
            del self._by_folder[folder], self._by_id[known.id]
        if entry:
            if entry.id in self._by_id:  # The folder is a copy of another.
                entry.id += f"-{_digest(folder)}"
            entry.place = _printable(os.path.relpath(folder, self.root))
            self._by_folder[folder] = self._by_id[entry.id] = entry


def _walk(folder: str, depth: int) -> Iterator[tuple[str, _Stamp | None]]:
    """Paths are strings here, as `Path` would cost more than the system calls."""
    stamp = _stamp(folder)
    yield folder, stamp
    if stamp or not depth:
        return
    try:
        with os.scandir(folder) as found:
            children = sorted(child.path for child in found if not child.name.startswith(".") and child.is_dir())
    except OSError:
        return
    for child in children:
        yield from _walk(child, depth - 1)


def _stamp(folder: str) -> _Stamp | None:
    try:
        status = os.stat(f"{folder}/{JOURNAL}")  # noqa: PTH116
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _changed_ns(path: Path) -> int:
    try:
        return path.stat().st_ctime_ns
    except OSError:
        return 0


def _originals_first(folder: str) -> tuple[int, int, str]:
    """A copy has the id of its original. It lies deeper, as in `backup/`, or else its first take is a newer file."""
    first_take = next(Path(folder, "takes").glob("t1.*"), Path(folder, JOURNAL))
    return folder.count(os.sep), _changed_ns(first_take), folder


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:8]


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _read_entry(folder: str, stamp: _Stamp) -> Entry | None:
    """Read loosely, so that a damaged or newer run is still listed."""
    try:
        with Path(folder, JOURNAL).open("rb") as journal:
            line = journal.readline()
        if not line.endswith(b"\n"):  # The run is only now being started, or never was.
            return None
        first = json.loads(line)
        texts = first["id"], first["brief"]["request"], first["parts"]["backend"]
        name, request, backend = map(_printable, texts)
        # A batch names runs after its rows, and an id has to be one part of an address.
        return Entry(name.replace("/", "-"), folder, request, backend, float(first["at"]), stamp)
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Entry(f"damaged-{_digest(folder)}", folder, "A damaged run", "", stamp[1] / 1e9, stamp)


def _mentions(entry: Entry, words: set[str]) -> bool:
    text = f"{entry.request} {entry.id} {entry.backend} {entry.place}".casefold()
    return all(word in text for word in words)
