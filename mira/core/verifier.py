"""What mira asks of a judge."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from mira.core.rubric import Item
from mira.core.verdict import Verdict


class Verifier(Protocol):
    """Judges some items from some kinds of file. Verifiers are asked in order, the most exact first."""

    @property
    def name(self) -> str: ...

    def covers(self, item: Item, kinds: Collection[str]) -> bool:
        """Whether it can hope to judge `item`, given files of these kinds. This must be cheap."""
        ...

    def judge(self, files: Mapping[str, Path], items: Sequence[Item]) -> Mapping[str, Verdict]:
        """Give verdicts by item id, for items that it covers.

        An item that is left out, or is given `Verdict.unchecked`, goes on to the next verifier. It is called from a
        worker thread, for one take at a time. If it raises, the take keeps its files and a resume judges it again.
        """
        ...
