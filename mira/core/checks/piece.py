"""Checks on a whole piece: its key, meter, form, tempo, length and players."""

import re
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, field_validator

from mira.core.checks.base import (
    MAX_BARS,
    MAX_SECONDS,
    BaseCheck,
    Mode,
    NoteName,
    Number,
    absent,
    lower_case,
)
from mira.core.wording import count


def _overlap(centre: float, slack: float, other_centre: float, other_slack: float) -> tuple[float, float] | None:
    """The centre and half-width of what two ranges share."""
    low, high = max(centre - slack, other_centre - other_slack), min(centre + slack, other_centre + other_slack)
    return ((low + high) / 2, (high - low) / 2) if low <= high else None


class Key(BaseCheck):
    """`tonic` is None for "in a minor key"."""

    item_type = "harmony"
    can_be_timed = True
    prompt_forms = ("firmly {}", "stays {} throughout", "{}, with a clear home chord")

    kind: Literal["key"] = "key"
    tonic: NoteName | None = None
    mode: Mode = "major"

    @field_validator("mode", mode="before")
    @classmethod
    def _one_name_per_mode(cls, mode: object) -> object:
        return {"ionian": "major", "aeolian": "minor"}.get(name := str(lower_case(mode)), name)

    def merged(self, other: Self) -> Self | None:
        if self.mode != other.mode or (self.tonic and other.tonic):
            return None
        return self if self.tonic else other

    def __str__(self) -> str:
        return f"in {self.tonic} {self.mode}" if self.tonic else f"in a {self.mode} key"


class BarCheck(BaseCheck):
    """A check that counts bars or their beats."""

    pickup: bool = Field(default=True, exclude_if=bool)
    """Whether the music may open with an upbeat, which is then not counted as a bar."""

    def merged(self, other: Self) -> Self | None:
        stricter, looser = (other, self) if self.pickup else (self, other)
        return stricter if stricter == looser.model_copy(update={"pickup": stricter.pickup}) else None


class Meter(BarCheck):
    item_type = "rhythm"
    read_from = "score"
    can_be_timed = True

    kind: Literal["meter"] = "meter"
    signature: str

    @field_validator("signature")
    @classmethod
    def _is_a_signature(cls, signature: str) -> str:
        text = signature.replace(" ", "")
        if not re.fullmatch(r"([1-9]|[12][0-9]|3[0-2])/(1|2|4|8|16|32)", text):
            raise ValueError(f"{signature!r} is not a time signature such as 6/8")
        return text

    def __str__(self) -> str:
        return f"in {self.signature} time"


class Length(BarCheck):
    item_type = "structure"
    read_from = "score"

    kind: Literal["length"] = "length"
    bars: int = Field(ge=1, le=MAX_BARS)

    def __str__(self) -> str:
        return f"{count(self.bars, 'bar')} long"


class Structure(BarCheck):
    """Units with one letter are the same note for note, and units with different letters differ."""

    item_type = "structure"
    read_from = "score"

    kind: Literal["structure"] = "structure"
    form: Annotated[str, BeforeValidator(lambda form: str(form).strip().upper())] = Field(pattern=r"^[A-Z]{2,16}$")
    unit_bars: int = Field(default=4, ge=1, le=64)

    @property
    def bars(self) -> int:
        return len(self.form) * self.unit_bars

    def __str__(self) -> str:
        return f"{self.form} form in {self.unit_bars}-bar units"


class Tempo(BaseCheck):
    """Felt beats a minute: dotted quarters in 6/8, halves in 2/2."""

    item_type = "rhythm"
    can_be_timed = True
    prompt_forms = ("a steady pulse at {}", "strict time, {}, from the first bar", "a clear beat held at {}")

    kind: Literal["tempo"] = "tempo"
    bpm: Number = Field(ge=10, le=500)
    tolerance: Number | None = Field(default=None, ge=0, exclude_if=absent)
    pulse: Literal["free", "strong"] | None = Field(default=None, exclude_if=absent)
    """The tempo must hold unless the pulse is "free". A "strong" one is a beat that nobody could miss."""

    @property
    def slack(self) -> float:
        """How far off is still right, in BPM. The default, 4%, is the usual window in tempo research."""
        return self.bpm * 0.04 if self.tolerance is None else self.tolerance

    def merged(self, other: Self) -> Self | None:
        shared = _overlap(self.bpm, self.slack, other.bpm, other.slack)
        return type(self)(bpm=shared[0], tolerance=shared[1], pulse=self.pulse or other.pulse) if shared else None

    def __str__(self) -> str:
        if self.tolerance:
            return f"{self.bpm - self.tolerance:g}-{self.bpm + self.tolerance:g} BPM"
        return f"exactly {self.bpm:g} BPM" if self.tolerance == 0 else f"{self.bpm:g} BPM"


class Duration(BaseCheck):
    item_type = "structure"
    prompt_forms = ("a complete piece, {}", "{}, with music to the very end", "{}, no shorter")

    kind: Literal["duration"] = "duration"
    seconds: Number = Field(gt=0, le=MAX_SECONDS)
    tolerance: Number | None = Field(default=None, ge=0, exclude_if=absent)

    @property
    def slack(self) -> float:
        """How far off is still right, in seconds: by default 5%, and at least a second."""
        return max(1.0, self.seconds * 0.05) if self.tolerance is None else self.tolerance

    def merged(self, other: Self) -> Self | None:
        shared = _overlap(self.seconds, self.slack, other.seconds, other.slack)
        return type(self)(seconds=shared[0], tolerance=shared[1]) if shared else None

    def __str__(self) -> str:
        if self.tolerance:
            return f"{self.seconds - self.tolerance:g}-{self.seconds + self.tolerance:g} seconds long"
        return f"{self.seconds:g} seconds long"


class Instrument(BaseCheck):
    """`name` may also be "drums" or "vocals"."""

    item_type = "instrumentation"
    can_be_timed = True

    kind: Literal["instrument"] = "instrument"
    name: Annotated[str, BeforeValidator(lower_case)] = Field(min_length=1, max_length=60)
    present: bool = True

    @property
    def subject(self) -> str:
        return f"instrument {self.name}"

    def prompt_phrases(self) -> list[str]:
        wanted = ("prominent {}", "{} in front, heard from the start", "{} carrying the main part", "close, clear {}")
        banned = ("strictly no {}", "no {} at any point", "leave out all {}")
        return [form.format(self.name) for form in (wanted if self.present else banned)]

    def __str__(self) -> str:
        return f"{'with' if self.present else 'no'} {self.name}"
