"""Checks of a score against the take that a note spoke of. Each holds what was measured in that take."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from mira.core.checks.base import MAX_BARS, BaseCheck, Number, absent, lower_case
from mira.core.wording import count

MELODY, ACCOMPANIMENT = "melody", "accompaniment"

PartName = Annotated[str, BeforeValidator(lower_case), Field(min_length=1, max_length=60)]
"""An instrument, `MELODY` or `ACCOMPANIMENT`."""
BarNumber = Annotated[int, Field(ge=1, le=MAX_BARS)]
Bars = tuple[BarNumber, BarNumber]
"""The first and the last, as they are written."""


def _in_bars(words: str, bars: Bars | None) -> str:
    if bars is None:
        return words
    first, last = bars
    return f"{words} in bar {first}" if first == last else f"{words} in bars {first}-{last}"


class Register(BaseCheck):
    """The whole piece, or one `part`, lies so much higher."""

    item_type = "harmony"
    read_from = "score"

    kind: Literal["register"] = "register"
    part: PartName | None = Field(default=None, exclude_if=absent)
    semitones: int = Field(ge=-36, le=36)
    pitch_before: Number
    """The mean MIDI pitch of the part, or else of the melody."""

    @property
    def subject(self) -> str:
        return f"register of {self.part}"

    def __str__(self) -> str:
        octaves, rest = divmod(abs(self.semitones), 12)
        size = count(abs(self.semitones), "semitone") if rest else count(octaves, "octave")
        return f"{f'{self.part} ' if self.part else ''}{size} {'higher' if self.semitones > 0 else 'lower'}"


class Density(BaseCheck):
    """More notes are struck, or fewer: in the whole piece, or in one `part`, or from one bar to another."""

    item_type = "rhythm"
    read_from = "score"

    kind: Literal["density"] = "density"
    part: PartName | None = Field(default=None, exclude_if=absent)
    bars: Bars | None = Field(default=None, exclude_if=absent)
    direction: Literal["busier", "simpler"]
    notes_before: Number = Field(ge=0)
    """How many notes a voice struck in a bar there, on average."""

    @property
    def subject(self) -> str:
        return f"density of {self.part} in {self.bars}"

    def __str__(self) -> str:
        return _in_bars(f"{self.direction} {self.part}" if self.part else self.direction, self.bars)


class Rewrite(BaseCheck):
    """The tune has other notes in some bars."""

    item_type = "harmony"
    read_from = "score"

    kind: Literal["rewrite"] = "rewrite"
    bars: Bars
    pitches_before: tuple[int, ...] = Field(repr=False)
    """The MIDI pitches that it had there."""

    @property
    def subject(self) -> str:
        return f"tune in {self.bars}"

    def __str__(self) -> str:
        return _in_bars("another tune", self.bars)


class BarLevel(BaseCheck):
    """Some bars are marked so many `steps` louder, as from p to mp: in every voice, or in one `part`."""

    item_type = "production"
    read_from = "score"

    kind: Literal["bar-level"] = "bar-level"
    part: PartName | None = Field(default=None, exclude_if=absent)
    bars: Bars
    steps: int = Field(ge=-7, le=7)
    mark_before: Number
    """The mean mark of the notes there, from 0 for ppp."""

    @property
    def subject(self) -> str:
        return f"dynamics of {self.part} in {self.bars}"

    def __str__(self) -> str:
        direction = "louder" if self.steps > 0 else "quieter"
        return _in_bars(f"{self.part} {direction}" if self.part else direction, self.bars)


class Level(BaseCheck):
    """One part is so much louder against the others."""

    item_type = "production"
    read_from = "score"

    kind: Literal["level"] = "level"
    part: PartName
    db: Number = Field(ge=-40, le=40)
    volumes_before: tuple[tuple[str, int], ...] = Field(repr=False)
    """Each voice's label and MIDI channel volume."""

    @property
    def subject(self) -> str:
        return f"level of {self.part}"

    def __str__(self) -> str:
        return f"{self.part} {abs(self.db):g} dB {'louder' if self.db > 0 else 'quieter'}"


class Handover(BaseCheck):
    """An instrument has taken over a part or, with none named, the part is gone."""

    item_type = "instrumentation"
    read_from = "score"

    kind: Literal["handover"] = "handover"
    part: PartName
    to: PartName | None = None

    @property
    def subject(self) -> str:
        return f"player of {self.part}"

    def __str__(self) -> str:
        if self.to is None:
            return f"without the {self.part} part"
        return f"{self.part} on {self.to}" if self.part in (MELODY, ACCOMPANIMENT) else f"{self.to} for {self.part}"


class Players(BaseCheck):
    """The voices with these labels still play."""

    item_type = "instrumentation"
    read_from = "score"

    kind: Literal["players"] = "players"
    labels: tuple[str, ...]

    def __str__(self) -> str:
        return "the same players"


Relative = Register | Density | Rewrite | BarLevel | Level | Handover | Players

MELODY_RULES = frozenset({"range", "final", "rhythm", "leap", "structure"})
"""The kinds of check that a score comes to meet by changing notes of its tune."""
EDITED_ON_A_SCORE = MELODY_RULES | {
    *("key", "tempo", "length", "duration", "instrument", "loudness", "loop"),
    *("register", "density", "rewrite", "bar-level", "level", "handover", "arrangement", "chords"),
}
"""The kinds of check that a note can ask of a score without a new take."""
