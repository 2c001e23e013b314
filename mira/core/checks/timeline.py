"""Checks on the course of a piece: its sections, who plays alone, its changes, its hits and its ending."""

from collections.abc import Sequence
from operator import not_
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from mira.core.checks.base import MAX_BARS, MAX_SECONDS, BaseCheck, Number, absent, lower_case
from mira.core.checks.piece import Key, Tempo
from mira.core.record import Record
from mira.core.span import Span
from mira.core.wording import clock, count

SectionName = Literal["intro", "verse", "pre-chorus", "chorus", "bridge", "outro", "loop", "main"]
"""The "main" section is whatever a request leaves unnamed between an intro and an outro."""

LONGEST_STING_S = 10


class Section(Record):
    name: SectionName
    bars: int | None = Field(default=None, ge=1, le=MAX_BARS, exclude_if=absent)

    def __str__(self) -> str:
        name = "main part" if self.name == "main" else self.name
        return f"{self.bars}-bar {name}" if self.bars else name


class Sections(BaseCheck):
    """The whole piece, in order. In a longer piece, all that lies between an intro and an outro goes round again."""

    item_type = "structure"
    read_from = "score"

    kind: Literal["sections"] = "sections"
    order: tuple[Section, ...] = Field(min_length=2, max_length=32)

    def played(self, rounds: int) -> Sequence[Section]:
        """The sections of a piece that goes round so many times."""
        start = 1 if self.order[0].name == "intro" else 0
        stop = len(self.order) - (self.order[-1].name == "outro")
        body = self.order[start:stop]
        return (*self.order[:start], *body * (rounds if len(body) > 1 else 1), *self.order[stop:])

    def __str__(self) -> str:
        return ", then ".join(map(str, self.order))


class Alone(BaseCheck):
    """This instrument plays, and no other does."""

    item_type = "instrumentation"
    read_from = "score"
    can_be_timed = True

    kind: Literal["alone"] = "alone"
    name: Annotated[str, BeforeValidator(lower_case)] = Field(min_length=1, max_length=60)

    def __str__(self) -> str:
        return f"{self.name} alone"


class _Change(BaseCheck):
    """Something changes once: at the start of a `bar`, at a time, or anywhere. What is None is left open."""

    bar: int | None = Field(default=None, ge=2, le=MAX_BARS, exclude_if=absent)
    at_s: Number | None = Field(default=None, gt=0, le=MAX_SECONDS, exclude_if=absent)

    @property
    def span(self) -> Span | None:
        """All that comes after it, if it has a place."""
        return Span(first_bar=self.bar) if self.bar else Span(start_s=self.at_s) if self.at_s else None

    @property
    def when(self) -> str:
        return f" at bar {self.bar}" if self.bar else f" at {clock(self.at_s)}" if self.at_s else ""


class KeyChange(_Change):
    item_type = "harmony"

    kind: Literal["key_change"] = "key_change"
    start: Key | None = Field(default=None, exclude_if=absent)
    to: Key | None = Field(default=None, exclude_if=absent)
    semitones: int | None = Field(default=None, ge=-11, le=11, exclude_if=absent)

    def __str__(self) -> str:
        words = ["a key change"]
        if self.start:
            words.append(str(self.start).replace("in", "from", 1))
        if self.semitones:
            words.append(f"{'up' if self.semitones > 0 else 'down'} {count(abs(self.semitones), 'semitone')}")
        if self.to:
            words.append(str(self.to).replace("in", "to", 1))
        return " ".join(words) + self.when


class TempoChange(_Change):
    item_type = "rhythm"

    kind: Literal["tempo_change"] = "tempo_change"
    start: Tempo | None = Field(default=None, exclude_if=absent)
    to: Tempo

    def __str__(self) -> str:
        start = f" from {self.start}" if self.start else ""
        return f"a tempo change{start} to {self.to}{self.when}"


class Hits(BaseCheck):
    """Arrivals that stand out, at each of these times and at the start of each of these bars.

    One time alone is a `Hit`, which an edit can move a recording to.
    """

    item_type = "structure"

    kind: Literal["hits"] = "hits"
    times_s: tuple[Annotated[Number, Field(gt=0, le=MAX_SECONDS)], ...] = Field(default=(), exclude_if=not_)
    bars: tuple[Annotated[int, Field(ge=1, le=MAX_BARS)], ...] = Field(default=(), exclude_if=not_)

    @model_validator(mode="after")
    def _has_a_place(self) -> Self:
        if not (self.times_s or self.bars):
            raise ValueError("hits need times_s or bars")
        return self

    def merged(self, other: Self) -> Self:
        times_s, bars = {*self.times_s, *other.times_s}, {*self.bars, *other.bars}
        return type(self)(times_s=tuple(sorted(times_s)), bars=tuple(sorted(bars)))

    def __str__(self) -> str:
        *others, last = (*map(clock, self.times_s), *(f"bar {bar}" for bar in self.bars))
        return f"hits at {', '.join(others)} and {last}" if others else f"a hit at {last}"


class Ending(BaseCheck):
    """A "real" ending comes to rest on the home chord. A "button" is one short last chord, struck by all together."""

    item_type = "structure"
    prompt_forms = ("closing with {}", "{}, on a clear last chord")

    kind: Literal["ending"] = "ending"
    style: Literal["real", "button"] = "real"

    def merged(self, other: Self) -> Self:
        return self if self.style == "button" else other

    def __str__(self) -> str:
        return f"a {self.style} ending"


class Sting(BaseCheck):
    """One short gesture, which starts at once and ends by itself."""

    item_type = "structure"
    prompt_forms = ("{}, only a few seconds long", "{}, one gesture that lands and stops")

    kind: Literal["sting"] = "sting"

    def __str__(self) -> str:
        return "a sting"


TimelineCheck = Sections | Alone | KeyChange | TempoChange | Hits | Ending | Sting
