"""Checks on material that a piece is given: a tune, and a chord progression."""

from operator import not_
from typing import Annotated, Literal

from pydantic import Field, field_validator

from mira.core.checks.base import MAX_BARS, BaseCheck
from mira.core.chords import ChordSymbol, in_numerals
from mira.core.pitch import Tonality

MAX_TUNE_CHARACTERS = 100_000


class Tune(BaseCheck):
    """A given melody, at any tempo and in any key, octave and mode. `mira.score.tunes.tune_of` makes one.

    The piece must contain its opening, perhaps in another meter, or with `whole` every note of it.
    """

    item_type = "harmony"
    read_from = "score"

    kind: Literal["tune"] = "tune"
    abc: str = Field(min_length=1, max_length=MAX_TUNE_CHARACTERS)
    """The melody alone, with its key, meter, tempo, chord symbols and words."""
    name: str = Field(default="", max_length=200, exclude_if=not_)
    whole: bool = Field(default=False, exclude_if=not_)
    except_bars: tuple[Annotated[int, Field(ge=0, le=MAX_BARS)], ...] = Field(default=(), exclude_if=not_)
    """The bars of a `whole` tune that are free to change. The first full bar is 1, and a pickup is 0."""

    def __str__(self) -> str:
        if not self.whole:
            return f"built on the theme {self.name}" if self.name else "built on the given theme"
        free = f"bar{'s' if len(self.except_bars) > 1 else ''} {', '.join(map(str, self.except_bars))}"
        return f"the same tune outside {free}" if self.except_bars else "the same tune"


class Chords(BaseCheck):
    """A progression that most of the piece follows, such as "C G Am F", "ii V I" or "Am7 D7 | Gmaj7".

    With bar lines, the chords of a bar share it. Without them, all chords last equally long.
    """

    item_type = "harmony"
    read_from = "score"

    kind: Literal["chords"] = "chords"
    progression: str = Field(max_length=2000)

    @field_validator("progression")
    @classmethod
    def _names_chords(cls, progression: str) -> str:
        bars = [bar.split() for bar in progression.split("|") if bar.strip()]
        names = [name for bar in bars for name in bar]
        if unknown := [name for name in names if ChordSymbol.parse(name, Tonality()) is None]:
            raise ValueError(f"{unknown[0]!r} is not a chord such as Am7, C/E or ii")
        if len(names) < 2:
            raise ValueError("a progression needs two chords or more")
        return " | ".join(" ".join(bar) for bar in bars)

    @property
    def barred(self) -> bool:
        return "|" in self.progression

    @property
    def needs_key(self) -> bool:
        return any(in_numerals(name) for name in self.progression.split() if name != "|")

    def bars(self, key: Tonality) -> tuple[tuple[ChordSymbol, ...], ...]:
        """Each bar's chords in `key`. Without bar lines, each chord has a bar."""
        bars = self.progression.split("|") if self.barred else self.progression.split()
        return tuple(tuple(filter(None, (ChordSymbol.parse(name, key) for name in bar.split()))) for bar in bars)

    def __str__(self) -> str:
        return f"chords {self.progression}"


Material = Tune | Chords
