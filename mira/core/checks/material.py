"""Checks on material that a piece is given: a tune, a chord progression, words, and players to arrange for."""

import re
from operator import not_
from typing import Annotated, Literal

from pydantic import Field, field_validator

from mira.core.checks.base import MAX_BARS, MAX_LYRICS_CHARACTERS, BaseCheck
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
    def names(self) -> list[str]:
        return self.progression.replace("|", " ").split()

    @property
    def needs_key(self) -> bool:
        return any(map(in_numerals, self.names))

    @property
    def mode(self) -> Literal["major", "minor"] | None:
        """What a tonic chord in numerals says of the mode."""
        tonics = (name for name in self.names if re.match(r"[Ii](?![IiVv])[^/]*$", name))
        return next(("major" if name[0] == "I" else "minor" for name in tonics), None)

    def layouts(self, key: Tonality) -> list[tuple[tuple[ChordSymbol, ...], ...]]:
        """The ways to lay one round over bars in `key`, the usual one first. Three bars may stretch to four."""
        minor = (key.scale[2] - key.scale[0]) % 12 == 3
        if self.mode and minor != (self.mode == "minor"):
            key = Tonality(key.tonic, self.mode)
        groups = self.progression.split("|") if "|" in self.progression else self.names
        bars = tuple(tuple(filter(None, (ChordSymbol.parse(name, key) for name in each.split()))) for each in groups)
        rounds = [(*bars, bars[-1][-1:]), bars] if len(bars) % 4 == 3 else [bars]
        if "|" in self.progression:
            return rounds
        halved = [tuple(sum(each[at : at + 2], ()) for at in range(0, len(each), 2)) for each in rounds]
        doubled = [tuple(bar for bar in each for _ in range(2)) for each in rounds]
        return [*rounds, *halved, *doubled]

    def __str__(self) -> str:
        return f"chords {self.progression}"


class Underlay(BaseCheck):
    """Words written under the melody, a syllable to a note, with stressed syllables on the stronger beats."""

    item_type = "vocal"
    read_from = "score"

    kind: Literal["underlay"] = "underlay"
    text: str = Field(min_length=1, max_length=MAX_LYRICS_CHARACTERS)

    def __str__(self) -> str:
        return "the words set under the tune"


class Arrangement(BaseCheck):
    """A part for each of the players, who between them put chords under the tune."""

    item_type = "instrumentation"
    read_from = "score"

    kind: Literal["arrangement"] = "arrangement"
    players: tuple[str, ...] = Field(min_length=1, max_length=32)
    """An instrument that has two parts is named twice."""
    style: str = Field(default="", max_length=2000, exclude_if=not_)
    """The words that the arranger goes by. They are not checked."""

    def __str__(self) -> str:
        return f"harmonised for {', '.join(self.players)}"


Material = Tune | Chords | Underlay | Arrangement
