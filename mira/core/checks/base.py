"""What every kind of check is made from."""

import re
from typing import Annotated, ClassVar, Literal, Self

from pydantic import AfterValidator, PlainSerializer

from mira.core.record import Record

MAX_BARS = 1024
MAX_SECONDS = 1800
MAX_LYRICS_CHARACTERS = 20_000


def _spell(name: str, pattern: str, example: str) -> str:
    text = name.strip().replace("♯", "#").replace("♭", "b").capitalize()
    if not re.fullmatch(pattern, text):
        raise ValueError(f"{name!r} is not a note name such as {example}")
    return text


def lower_case(text: object) -> object:
    return " ".join(text.lower().split()) if isinstance(text, str) else text


def absent(value: object) -> bool:
    return value is None


Number = Annotated[float, PlainSerializer(lambda value: int(value) if value == int(value) else value)]
NoteName = Annotated[str, AfterValidator(lambda name: _spell(name, r"[A-G][#b]?", "F# or Bb"))]
PitchName = Annotated[str, AfterValidator(lambda name: _spell(name, r"[A-G][#b]?[0-8]", "G3 or F#5"))]
Mode = Literal["major", "minor", "dorian", "phrygian", "lydian", "mixolydian", "locrian"]
ItemType = Literal[
    "style", "mood", "instrumentation", "vocal", "rhythm", "harmony", "structure", "production", "negative", "other"
]


class BaseCheck(Record):
    """What every kind of check declares, beside its `kind` and its fields."""

    item_type: ClassVar[ItemType]
    read_from: ClassVar[Literal["score", "recording", "either"]] = "either"
    can_be_timed: ClassVar[bool] = False
    """Whether a request can ask for it in one span, as in "90 BPM until 0:15"."""
    prompt_forms: ClassVar[tuple[str, ...]] = ()
    """Ways to insist on it in a prompt, with `{}` for the check. Without any, the item's own words are stressed."""

    @property
    def subject(self) -> str:
        """What it is about. Two checks on one subject have to agree."""
        return type(self).__name__

    def merged(self, other: Self) -> Self | None:
        """One check that implies this and a different one on its subject. None if they cannot both hold."""
        return None

    def prompt_phrases(self) -> list[str]:
        return [form.format(self) for form in self.prompt_forms]
