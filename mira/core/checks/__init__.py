"""Checks: the measurable form of a rubric item.

A kind of check is one class, named in `Check`. It knows how to say itself (`str(check)`) and how to merge with
another, and nothing about how it is measured.
"""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import Field

from mira.core.checks.base import (
    MAX_BARS,
    MAX_LYRICS_CHARACTERS,
    MAX_SECONDS,
    BaseCheck,
    ItemType,
    Mode,
    NoteName,
    Number,
    PitchName,
)
from mira.core.checks.delivery import Cut, DeliveryCheck, FileFormat, Stems
from mira.core.checks.material import Chords, Material, Tune
from mira.core.checks.melody import Final, Leap, Range, Rhythm
from mira.core.checks.piece import Duration, Instrument, Key, Length, Meter, Structure, Tempo
from mira.core.checks.playing import PlayingCheck, SheetMusic
from mira.core.checks.recording import Energy, Hit, Loop, Loudness, Lyrics, Shift, Sound
from mira.core.checks.relative import Relative
from mira.core.checks.timeline import TimelineCheck

__all__ = [
    "MAX_BARS",
    "MAX_LYRICS_CHARACTERS",
    "MAX_SECONDS",
    "BaseCheck",
    "Check",
    "Chords",
    "Cut",
    "Duration",
    "Energy",
    "FileFormat",
    "Final",
    "Hit",
    "Instrument",
    "ItemType",
    "Key",
    "Leap",
    "Length",
    "Loop",
    "Loudness",
    "Lyrics",
    "Meter",
    "Mode",
    "NoteName",
    "Number",
    "PitchName",
    "Range",
    "Rhythm",
    "Shift",
    "Sound",
    "Stems",
    "Structure",
    "Tempo",
    "Tune",
    "merge_checks",
    "merged_and_clashes",
]

_Written = Key | Meter | Length | Range | Final | Rhythm | Leap | Structure
Check = Annotated[
    _Written
    | Tempo
    | Duration
    | Instrument
    | Loudness
    | Loop
    | Hit
    | Shift
    | Energy
    | Sound
    | Lyrics
    | DeliveryCheck
    | TimelineCheck
    | Material
    | PlayingCheck
    | SheetMusic
    | Relative,
    Field(discriminator="kind"),
]


def merge_checks(checks: Iterable[Check]) -> list[Check]:
    """`checks` with those on one subject folded into one that implies them all."""
    return merged_and_clashes(checks)[0]


def merged_and_clashes(checks: Iterable[Check]) -> tuple[list[Check], list[tuple[Check, Check]]]:
    """The merged checks, and each pair that cannot both hold. Of such a pair, the earlier is kept."""
    merged: dict[str, Any] = {}
    clashes = []
    for check in checks:
        earlier = merged.setdefault(check.subject, check)
        if earlier == check:
            continue
        if both := earlier.merged(check):
            merged[check.subject] = both
        else:
            clashes.append((earlier, check))
    return list(merged.values()), clashes
