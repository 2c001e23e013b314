"""What a study compares, and the order in which each rater meets it. It is fixed when the study is made."""

import hashlib
import json
from pathlib import Path
from typing import Self, TypeVar

from pydantic import BaseModel, Field, ValidationError

from mira.core.errors import InputError, explain
from mira.core.files import reading
from mira.core.record import Record

FORMAT = 1
DESIGN = "study.json"
CLIPS = "clips"
LETTERS = "ABCDEFGH"

Stored = TypeVar("Stored", bound=Record)


class Criterion(Record):
    """One item of a request's rubric. It is the same for every system."""

    id: str
    text: str
    inferred: bool = False


class Task(Record):
    """One request, for which every system has a clip."""

    name: str
    request: str
    items: tuple[Criterion, ...]


class Design(Record):
    format: int = FORMAT
    secret: str
    """Without it, no one can work out the order from the systems' names."""
    systems: tuple[str, ...] = Field(min_length=2, max_length=len(LETTERS))
    tasks: tuple[Task, ...] = Field(min_length=1)

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / DESIGN
        if not path.is_file():
            raise InputError(f"{folder} holds no study: it has no {DESIGN}. Make one with `mira study create`.")
        with reading(path):
            return parse(cls, path.read_bytes(), str(path))

    def candidates(self, rater: str, task: Task) -> dict[str, str]:
        """The systems by letter, shuffled for this rater and request in the same way every time."""

        def place(system: str) -> bytes:
            return hashlib.sha256(json.dumps([self.secret, rater, task.name, system]).encode()).digest()

        return dict(zip(LETTERS, sorted(self.systems, key=place), strict=False))

    def clip(self, task: Task, system: str) -> Path:
        """Relative to the study's folder. Numbers stand for the names, which need not suit a file."""
        return Path(CLIPS, f"{self.tasks.index(task) + 1}-{self.systems.index(system) + 1}.flac")


class _Versioned(BaseModel):
    format: int


def parse(shape: type[Stored], content: bytes, place: str) -> Stored:
    """Read one of a study's stored records. Raises `InputError` if it is damaged, or a newer mira wrote it."""
    try:
        if (found := _Versioned.model_validate_json(content).format) > FORMAT:
            raise InputError(f"{place} was written by a newer mira, in format {found}. Upgrade mira to open it.")
        return shape.model_validate_json(content)
    except ValidationError as error:
        raise InputError(f"{place} is damaged ({explain(error)}). Nothing was changed.") from error
