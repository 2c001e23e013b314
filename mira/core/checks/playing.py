"""Checks on music that people are to play from the page: who plays, what they read, and how hard it is."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field

from mira.core.checks.base import BaseCheck, Number, absent, lower_case
from mira.core.wording import count

Dynamic = Literal["ppp", "pp", "p", "mp", "mf", "f", "ff", "fff"]
_NOTE_NAMES: dict[float | None, str] = {0.25: "a sixteenth", 0.5: "an eighth", 1: "a quarter", 2: "a half"}
_Name = Annotated[str, BeforeValidator(lower_case), Field(min_length=1, max_length=60)]


class Solo(BaseCheck):
    """One player on this instrument, and nobody else."""

    item_type = "instrumentation"
    read_from = "score"

    kind: Literal["solo"] = "solo"
    instrument: _Name

    def __str__(self) -> str:
        return f"solo {self.instrument}"


class Transposition(BaseCheck):
    """The instrument's part is written so many semitones above its sound: 2 for a clarinet in B-flat."""

    item_type = "instrumentation"
    read_from = "score"

    kind: Literal["transposition"] = "transposition"
    instrument: _Name
    semitones: int = Field(ge=-24, le=36)

    @property
    def subject(self) -> str:
        return f"transposition {self.instrument}"

    def __str__(self) -> str:
        if not self.semitones:
            return f"{self.instrument} written as it sounds"
        side = "above" if self.semitones > 0 else "below"
        return f"{self.instrument} written {count(abs(self.semitones), 'semitone')} {side} its sound"


class Pickup(BaseCheck):
    """A short bar leads into the first full one. `beats` are the meter's own: dotted quarters in 6/8.

    With neither `beats` nor `quarters`, any length will do.
    """

    item_type = "rhythm"
    read_from = "score"

    kind: Literal["pickup"] = "pickup"
    beats: Number | None = Field(default=None, ge=1 / 8, le=8, exclude_if=absent)
    quarters: Number | None = Field(default=None, ge=1 / 8, le=8, exclude_if=absent)

    def merged(self, other: Self) -> Self | None:
        if (self.beats or self.quarters) and (other.beats or other.quarters):
            return None
        return self if self.beats or self.quarters else other

    def __str__(self) -> str:
        if self.beats:
            return f"with a pickup of {_amount(self.beats, 'beat')}"
        if self.quarters in _NOTE_NAMES:
            return f"with {_NOTE_NAMES[self.quarters]}-note pickup"
        if self.quarters:
            return f"with a pickup of {_amount(self.quarters, 'quarter note')}"
        return "with a pickup"


def _amount(number: float, noun: str) -> str:
    return f"{number:g} {noun}s" if number > 1 else f"{number:g} {noun}"


class Dynamics(BaseCheck):
    """The melody has these marks and no others, or with none named, at least two different ones."""

    item_type = "other"
    read_from = "score"

    kind: Literal["dynamics"] = "dynamics"
    marks: tuple[Dynamic, ...] = Field(default=(), max_length=8)

    def merged(self, other: Self) -> Self:
        return type(self)(marks=tuple(dict.fromkeys(self.marks + other.marks)))

    def __str__(self) -> str:
        return f"with dynamics {' and '.join(self.marks)}".rstrip()


class Marking(BaseCheck):
    """The melody has marks of this sort, or has none. "articulation" stands for slurs and the signs on single notes."""

    item_type = "other"
    read_from = "score"

    kind: Literal["marking"] = "marking"
    name: Literal["slur", "staccato", "tenuto", "accent", "fermata", "articulation"]
    present: bool = True

    @property
    def subject(self) -> str:
        return f"marking {self.name}"

    def __str__(self) -> str:
        return f"{'with' if self.present else 'no'} {self.name}{'s' if self.name == 'slur' else ' marks'}"


class Grade(BaseCheck):
    """Range, leaps, rhythm and key suit a player at this level. Unless `or_easier`, the piece is not far below it."""

    item_type = "other"
    read_from = "score"

    kind: Literal["grade"] = "grade"
    level: int = Field(ge=1, le=8)
    or_easier: bool = False

    def merged(self, other: Self) -> Self | None:
        """A grade says more than "easy", which may only mean easy for that grade."""
        if self.or_easier and other.or_easier:
            return self if self.level < other.level else other
        return other if self.or_easier else self if other.or_easier else None

    def __str__(self) -> str:
        return f"Grade {self.level}{' or easier' if self.or_easier else ''}"


class FiveFingers(BaseCheck):
    """Each hand keeps to five neighbouring notes."""

    item_type = "harmony"
    read_from = "score"

    kind: Literal["five-finger"] = "five-finger"

    def __str__(self) -> str:
        return "in five-finger position"


class Reach(BaseCheck):
    """No hand strikes more than five keys at once, or keys further apart than this."""

    item_type = "harmony"
    read_from = "score"

    kind: Literal["reach"] = "reach"
    semitones: int = Field(default=12, ge=2, le=24)

    def merged(self, other: Self) -> Self:
        return self if self.semitones < other.semitones else other

    def __str__(self) -> str:
        return f"no hand stretched over {self.semitones} semitones"


class SheetMusic(BaseCheck):
    """The score and the parts are delivered as PDF files."""

    item_type = "production"
    read_from = "score"

    kind: Literal["pdf"] = "pdf"

    def __str__(self) -> str:
        return "with sheet music as PDF"


PlayingCheck = Solo | Transposition | Pickup | Dynamics | Marking | Grade | FiveFingers | Reach
PLAYING_KINDS = ("solo", "transposition", "pickup", "dynamics", "marking", "grade", "five-finger", "reach")
