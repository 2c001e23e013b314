"""Telling the files that mira delivered to a folder from the user's own."""

from pathlib import Path

from mira.core.files import digest

LEDGER = ".delivered"


class Ledger:
    """The digests of all files delivered there. Any other file is the user's, or has their edits, and is left alone."""

    def __init__(self, folder: Path, name: str = LEDGER) -> None:
        self._path = folder / name
        self.is_new = not self._path.exists()
        self._digests = set() if self.is_new else set(self._path.read_text().split())

    def add(self, file: Path) -> None:
        """Call it before the file is put in place, so that a crash leaves none that looks like the user's."""
        if (mark := digest(file)) not in self._digests:
            with self._path.open("a") as ledger:
                ledger.write(f"\n{mark}")
            self._digests.add(mark)

    def is_ours(self, path: Path) -> bool:
        return path.is_file() and digest(path) in self._digests

    def free_path(self, path: Path) -> Path:
        """`path`, or if the user's file is there, the first of NAME-2, NAME-3 and so on that may be written."""
        free, number = path, 1
        while free.exists() and not self.is_ours(free):
            number += 1
            free = path.with_stem(f"{path.stem}-{number}")
        return free
