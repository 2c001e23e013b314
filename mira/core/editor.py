"""What mira asks of an editor."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from mira.core.backend import Job
from mira.core.operation import Operation
from mira.core.rubric import Rubric
from mira.core.take import Take

# How far editing can take a recording. Planners know these too, so that they can say what a note will cost.
MAX_SPEED_CHANGE = 1.14
"""A tempo 12% below the asked one needs this much."""
MAX_SEMITONES = 3
MAX_LENGTHENING = 3


@dataclass(frozen=True)
class Edited:
    """A new take's files by role, and how it differs from its parent."""

    files: Mapping[str, Path]
    changes: Sequence[str] = ()
    joins_s: Sequence[float] = ()


class Editor(Protocol):
    """Mends takes. What it makes is a new take, which is judged like any other and kept only if it is better."""

    @property
    def name(self) -> str: ...

    def propose(self, take: Take, rubric: Rubric) -> Sequence[Operation]:
        """The edits that might mend a judged take, the most promising first. This must be cheap.

        The take is as a generator made it, so an edit has to do all that it can at once.
        """
        ...

    def cost(self, operation: Operation) -> int:
        """What the edit takes from the budget."""
        ...

    def apply(self, job: Job) -> Edited:
        """Carry out `job.operation` on `job.parent_files`, into `job.folder`. It is called from a worker thread.

        Raises:
            GenerationFailed: the take cannot be edited so.
        """
        ...
