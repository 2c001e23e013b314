"""Moving delivered files into the run's folder, without touching one that the user has changed."""

import filecmp
from collections.abc import Iterable, Mapping
from pathlib import Path

from mira._support.ledger import Ledger
from mira._support.storage import move_into_place
from mira.core.formats import FORMATS
from mira.core.roles import file_names
from mira.run.events import Finished
from mira.run.journal import read_events
from mira.run.open_run import Run
from mira.run.state import RunState

NAME = "best"
_COPYING_S = 60
"""A copy of a run has new times on all its files, which lie no further apart than this."""


class Shelf:
    """The `best*` files of a run."""

    def __init__(self, run: Run) -> None:
        self._run, self._folder = run, run.state.folder
        self._ledger = Ledger(self._folder)
        for path in _unchanged_files(run.state) if self._ledger.is_new else ():
            self._ledger.add(path)

    def place(self, files: Mapping[str, Path], name: str = NAME) -> dict[str, Path]:
        """Move drafts to their names, and return those by role."""
        places = {}
        for role, wanted in file_names(name, files).items():
            self._ledger.add(files[role])
            target = self._ledger.free_path(self._folder / wanted)
            move_into_place(files[role], target)
            places[role] = Path(target.name)
            if places[role] != wanted:
                self._run.warn_of_delivery(
                    f"{wanted} has your changes, so it is kept, and mira's own is {target.name}."
                )
        return places

    def clear(self, keeping: Iterable[Path], *, spare_other_formats: bool) -> None:
        """Remove what is left of earlier deliveries, such as the stem of a part that has gone."""
        kept = {self._folder / name for name in keeping}
        spared = {f".{name}" for name in FORMATS} - {path.suffix for path in kept} if spare_other_formats else set()
        ends = [event for event in read_events(self._folder) if isinstance(event, Finished)]
        # By name, since a copy that the user has made of one has the same digest.
        earlier = {path for end in ends for path in self._run.state.files_of(end)}
        for path in earlier - kept:
            if path.suffix not in spared and self._ledger.is_ours(path):
                path.unlink()


def _unchanged_files(state: RunState) -> list[Path]:
    """Of a run from before there was a ledger. Its files are copies of the take's, or no newer than its end."""
    if not (end := state.delivered) or not end.best:
        return []
    sources = {role: path for role, path in state.tree.takes[end.best].files.items() if path.is_file()}
    ended = max([end.at, *(path.stat().st_mtime + _COPYING_S for path in sources.values())])

    def is_unchanged(role: str, path: Path) -> bool:
        if end.delivery is None and role in sources:
            return filecmp.cmp(path, sources[role], shallow=False)
        return path.stat().st_mtime <= ended

    return [path for role, path in state.locate(end.files).items() if path.is_file() and is_unchanged(role, path)]
