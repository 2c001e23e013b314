"""The output folder: files named after the rows, and the summary."""

import csv
import filecmp
import json
import shutil
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from mira._support.ledger import LEDGER, Ledger
from mira._support.locking import locked
from mira._support.storage import staged, writing
from mira._support.tables import write_csv
from mira.core.errors import InputError
from mira.run.delivery import NAME

SUMMARY = "summary.csv"
_SUMMARIES = ".summaries"
_FURTHER = ".further"
"""A JSON line for each file such as NAME-stem-drums.wav, with its row's name, so that it can be found when stale."""
_SUFFIXES = {".wav", ".flac", ".mp3", ".ogg", ".opus", ".pdf", ".abc", ".mid", ".musicxml", ".svg"}


class Output:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        (folder / LEDGER).touch()  # It also marks the folder as a batch's.
        self._ledger, self._summaries = Ledger(folder), Ledger(folder, _SUMMARIES)
        self._further: dict[str, set[str]] = defaultdict(set)
        further = folder / _FURTHER
        for line in further.read_text().splitlines() if further.exists() else ():
            with suppress(ValueError):  # A crash cut the line short.
                name, file = json.loads(line)
                self._further[name].add(Path(file).name)

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator[Self]:
        """Hold the folder against other batches."""
        busy = InputError(f"Another mira batch is working on {folder}. Wait for it, or stop it.")
        with locked(folder / ".batch.lock", if_busy=busy):
            with writing(folder):
                output = cls(folder)
            yield output

    def deliver(self, name: str, sources: Iterable[Path], row_names: Container[str]) -> dict[Path, Path]:
        """Copy a run's files out under a row's name, and say where each is.

        One stays in the run if a file of the user's is in the way, or if it would take one of `row_names`, which are
        in lower case.
        """

        def is_free(target: Path) -> bool:
            return target.stem == name or target.stem.casefold() not in row_names

        targets = {source: self.folder / delivered_name(name, source) for source in sources}
        with writing(self.folder):
            for target in targets.values():
                if target.stem != name and target.name not in self._further[name]:
                    with (self.folder / _FURTHER).open("a") as ledger:
                        ledger.write(f"\n{json.dumps([name, target.name])}")
            placed = {source: self._place(source, to) if is_free(to) else source for source, to in targets.items()}
            # An edited row's new audio must not stand beside the score or the stems of its old run.
            earlier = {self.folder / file for file in (*self._further[name], *(name + end for end in _SUFFIXES))}
            for stale in earlier.difference(targets.values()):
                if is_free(stale) and self._ledger.is_ours(stale):
                    stale.unlink()
        return placed

    def summarise(self, rows: Sequence[Mapping[str, Any]]) -> Path:
        """Write the summary, beside one that the user has changed, and say where it is."""
        columns, usual = list(rows[0]), self.folder / SUMMARY
        with writing(self.folder):
            if self._summaries.is_new and _has_nothing_added(usual, columns):
                self._summaries.add(usual)
            self._summaries.is_new = False
            with staged(path := self._summaries.free_path(usual)) as draft:
                write_csv(draft, columns, (map(_cell, row.values()) for row in rows))
                self._summaries.add(draft)
        return path

    def _place(self, source: Path, target: Path) -> Path:
        if target.is_file() and filecmp.cmp(source, target):
            return target
        if target.exists() and not self._ledger.is_ours(target):
            return source
        self._ledger.add(source)
        with staged(target) as draft:
            shutil.copy2(source, draft)
        return target


def _has_nothing_added(summary: Path, columns: Sequence[str]) -> bool:
    """For a summary from before they had a ledger: it has only mira's columns, and only numbered rows."""
    if not summary.is_file():
        return False
    header, *rows = list(csv.reader(summary.read_text("utf-8-sig", "replace").splitlines(keepends=True))) or [[]]
    return set(header) <= set(columns) and all(len(row) == len(header) and row[0].isdecimal() for row in rows if row)


def delivered_name(row_name: str, source: Path) -> str:
    """The row's name in place of the run's: best-stem-drums.wav becomes NAME-stem-drums.wav."""
    return row_name + source.name.removeprefix(NAME)


def require_usable(folder: Path) -> None:
    if folder.is_file():
        raise InputError(f"{folder} is a file. Give --out a folder.")
    if (folder / SUMMARY).exists() and not (folder / LEDGER).exists():
        raise InputError(f"{folder / SUMMARY} is not from mira, and would be replaced. Move it, or give another --out.")


def _cell(value: object) -> object:
    if isinstance(value, dict):
        value = next((value[kind] for kind in ("audio", *value) if kind in value), "")
    return " | ".join(value) if isinstance(value, tuple) else value
