"""Controls: the checks that a backend takes in fields of its own, beside the prompt."""

from collections.abc import Collection, Iterable
from operator import not_
from typing import Annotated, Any, Self

from pydantic import Field

from mira.core.checks import (
    Check,
    Chords,
    Duration,
    Final,
    Instrument,
    Key,
    Leap,
    Length,
    Loop,
    Loudness,
    Meter,
    Range,
    Rhythm,
    Structure,
    Tempo,
    Tune,
)
from mira.core.checks.base import absent
from mira.core.checks.material import Underlay
from mira.core.checks.playing import PLAYING_KINDS, PlayingCheck
from mira.core.cue import Cue
from mira.core.record import Record


class Controls(Record):
    """One field per kind of check. None leaves the choice to the backend."""

    key: Key | None = None
    meter: Meter | None = None
    length: Length | None = None
    range: Range | None = None
    final: Final | None = None
    rhythm: Rhythm | None = None
    leap: Leap | None = None
    structure: Structure | None = None
    tempo: Tempo | None = None
    duration: Duration | None = None
    loudness: Loudness | None = None
    loop: Loop | None = None
    tune: Tune | None = Field(default=None, exclude_if=absent)
    chords: Chords | None = Field(default=None, exclude_if=absent)
    underlay: Underlay | None = Field(default=None, exclude_if=absent)
    instruments: tuple[Instrument, ...] = ()
    playing: tuple[Annotated[PlayingCheck, Field(discriminator="kind")], ...] = Field(default=(), exclude_if=not_)
    """What a player needs of the page."""
    timeline: tuple[Cue, ...] = Field(default=(), exclude_if=not_)
    """What is to happen when. It is not among `checks`, which hold for the whole piece."""

    @classmethod
    def of(cls, checks: Iterable[Check], kinds: Collection[str] | None = None) -> Self:
        """Gather checks, or only those of some `kinds`. Of two checks of one kind, the first counts."""
        fields: dict[str, Any] = {}
        instruments: dict[str, Instrument] = {}
        for check in checks:
            if kinds is not None and check.kind not in kinds:
                continue
            if isinstance(check, Instrument):
                instruments.setdefault(check.name, check)
            elif check.kind in PLAYING_KINDS:
                fields.setdefault("playing", []).append(check)
            elif check.kind in cls.model_fields:
                fields.setdefault(check.kind, check)
        return cls(**fields, instruments=tuple(instruments.values()))

    @property
    def checks(self) -> tuple[Check, ...]:
        return (
            *(check for name, check in self if name not in ("instruments", "playing", "timeline") and check),
            *self.instruments,
            *self.playing,
        )

    @property
    def vocals(self) -> bool | None:
        """True if singing is wanted, False if it is ruled out, None if nothing was said."""
        return next((check.present for check in self.instruments if check.name == "vocals"), None)


CONTROL_KINDS = frozenset({*Controls.model_fields, "instrument", *PLAYING_KINDS} - {"instruments", "playing"})
"""All that a backend can declare."""
