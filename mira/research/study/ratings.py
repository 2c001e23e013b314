"""The ratings: one line for each answer as it is given. A later line overrules an earlier one."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from io import FileIO
from pathlib import Path
from typing import Literal, NamedTuple, Self, get_args

from pydantic import Field, StrictInt, model_validator

from mira._support.lines import append_line, whole_lines
from mira._support.locking import locked
from mira._support.storage import writing
from mira.core.errors import InputError
from mira.core.record import Record
from mira.research.study.design import FORMAT, Design, Task, parse

RATINGS = "ratings.jsonl"

Intent = Literal["explicit", "inferred", "overall"]
INTENTS: tuple[Intent, ...] = get_args(Intent)
Question = Literal[Intent, "best", "item"]
QUESTIONS: tuple[Question, ...] = (*INTENTS, "best")
"""Those about a clip as a whole."""
Value = StrictInt | Literal["uncertain"]

_SCALES = dict.fromkeys(INTENTS, 5) | {"best": 1, "item": 20}
"""Each question's highest answer. The lowest is 1."""


class Subject(NamedTuple):
    """What a rating is of."""

    rater: str
    request: str
    system: str
    question: Question
    item: str | None = None


Answers = Mapping[Subject, Value]


class Rating(Record):
    format: int = FORMAT
    at: float = Field(default_factory=lambda: round(time.time(), 3))
    rater: str
    request: str
    system: str
    question: Question
    item: str | None = Field(default=None, exclude_if=lambda item: item is None)
    value: Value | None
    """None takes an answer back."""

    @model_validator(mode="after")
    def _fits_the_question(self) -> Self:
        if (self.question == "item") != (self.item is not None):
            raise ValueError("an item is named when it is what is rated, and only then")
        if self.value == "uncertain" and self.item is None:
            raise ValueError("only an item can be uncertain")
        if isinstance(self.value, int) and not 1 <= self.value <= _SCALES[self.question]:
            raise ValueError(f"{self.question} is rated from 1 to {_SCALES[self.question]}")
        return self

    def apply(self, answers: dict[Subject, Value]) -> None:
        subject = Subject(self.rater, self.request, self.system, self.question, self.item)
        if self.value is None:
            answers.pop(subject, None)
        else:
            answers[subject] = self.value


def read_answers(folder: Path, design: Design) -> dict[Subject, Value]:
    """The answers that stand. This takes no lock, and is safe while the study is served."""
    items = {task.name: {None, *(item.id for item in task.items)} for task in design.tasks}
    answers: dict[Subject, Value] = {}
    for number, line in enumerate(whole_lines(folder / RATINGS).splitlines(), 1):
        place = f"Line {number} of {folder / RATINGS}"
        rating = parse(Rating, line, place)
        if rating.system not in design.systems or rating.item not in items.get(rating.request, ()):
            raise InputError(f"{place} rates something that is not in this study. Remove it.")
        rating.apply(answers)
    return answers


class RatingLog:
    """The one writer of a study's ratings. Any thread may use it."""

    def __init__(self, folder: Path, design: Design, file: FileIO) -> None:
        self.folder, self.design = folder, design
        self._file = file
        self._answers = read_answers(folder, design)
        self._end = len(whole_lines(folder / RATINGS))
        self._lock = threading.Lock()

    @classmethod
    @contextmanager
    def open(cls, folder: Path) -> Iterator[Self]:
        design = Design.load(folder)
        busy = InputError(f"Another mira is serving {folder}. All raters can use that one.")
        with locked(folder / ".lock", if_busy=busy), ExitStack() as held:
            with writing(folder):
                file = held.enter_context(FileIO(folder / RATINGS, "ab"))
            yield cls(folder, design, file)

    def answer(self, subject: Subject) -> Value | None:
        return self._answers.get(subject)

    def is_done(self, rater: str, task: Task) -> bool:
        """Whether every clip has its three ratings, and one is called the best."""

        def given(question: Question) -> Iterator[bool]:
            return (Subject(rater, task.name, system, question) in self._answers for system in self.design.systems)

        return all(all(given(intent)) for intent in INTENTS) and any(given("best"))

    def add(self, rating: Rating) -> None:
        """Return only when it is on disk."""
        with self._lock, writing(self.folder):
            self._end = append_line(self._file, rating.model_dump_json().encode(), end=self._end)
            rating.apply(self._answers)
