"""Checks on the notes of the melody."""

from collections.abc import Mapping
from fractions import Fraction
from operator import not_
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator

from mira.core.checks.base import BaseCheck, NoteName, Number, PitchName
from mira.core.pitch import Pitch
from mira.core.wording import count

_NOTE_VALUES: Mapping[float, str] = {
    0.125: "thirty-second",
    0.25: "sixteenth",
    0.333: "triplet eighth",
    0.5: "eighth",
    0.667: "triplet quarter",
    0.75: "dotted eighth",
    1: "quarter",
    1.5: "dotted quarter",
    2: "half",
    3: "dotted half",
    4: "whole",
}


def _midi(name: str) -> int:
    return Pitch.parse(name).midi


class Range(BaseCheck):
    """Both ends are included. Middle C is C4."""

    item_type = "harmony"
    read_from = "score"

    kind: Literal["range"] = "range"
    low: PitchName
    high: PitchName

    def merged(self, other: Self) -> Self:
        return type(self)(low=max(self.low, other.low, key=_midi), high=min(self.high, other.high, key=_midi))

    def __str__(self) -> str:
        return f"melody between {self.low} and {self.high}"


class Final(BaseCheck):
    """The melody's last note, in any octave."""

    item_type = "harmony"
    read_from = "score"

    kind: Literal["final"] = "final"
    note: NoteName

    def __str__(self) -> str:
        return f"ends on {self.note}"


class Rhythm(BaseCheck):
    """The only note lengths allowed, in quarter notes. Rests are not allowed.

    With `banned`, as for "no sixteenth notes", only those lengths fail, and `quarters` is a stock to write with.
    """

    item_type = "rhythm"
    read_from = "score"

    kind: Literal["rhythm"] = "rhythm"
    quarters: tuple[Annotated[Number, Field(ge=1 / 16, le=16)], ...] = Field(min_length=1, max_length=32)
    banned: tuple[Annotated[Number, Field(ge=1 / 16, le=16)], ...] = Field(default=(), max_length=32, exclude_if=not_)

    @field_validator("quarters", "banned")
    @classmethod
    def _ascending(cls, quarters: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(sorted(set(quarters)))

    @property
    def lengths(self) -> tuple[Fraction, ...]:
        """`quarters` as exact values, so that 0.333 is a triplet eighth."""
        return tuple(Fraction(value).limit_denominator(48) for value in self.quarters)

    def allows(self, length: Fraction) -> bool:
        """Whether a note may be so long. A ban on an eighth or less holds for all that is shorter too."""
        if not self.banned:
            return length in self.lengths
        return all(abs(length - value) > 0.005 and not length < value <= 0.5 for value in self.banned)

    def merged(self, other: Self) -> Self | None:
        stock, limit = (other, self) if self.banned else (self, other)
        common = [value for value, length in zip(stock.quarters, stock.lengths, strict=True) if limit.allows(length)]
        banned = self.banned + other.banned if stock.banned else ()
        return type(self)(quarters=tuple(common), banned=banned) if common else None

    def __str__(self) -> str:
        names = [_NOTE_VALUES.get(value, f"{value:.3g}-quarter") for value in self.banned or self.quarters]
        *others, last = names
        listed = f"{', '.join(others)} {'or' if self.banned else 'and'} {last}" if others else last
        return f"{'no' if self.banned else 'only'} {listed} notes"


class Leap(BaseCheck):
    """The widest interval allowed between one melody note and the next."""

    item_type = "harmony"
    read_from = "score"

    kind: Literal["leap"] = "leap"
    semitones: int = Field(ge=0, le=48)

    def merged(self, other: Self) -> Self:
        return self if self.semitones < other.semitones else other

    def __str__(self) -> str:
        return f"no leap wider than {count(self.semitones, 'semitone')}"
