"""What players can manage at grades 1 to 8."""

from fractions import Fraction
from functools import cache

from mira.core.pitch import Pitch
from mira.core.record import Record
from mira.lexicon import instruments
from mira.lexicon.instruments import InstrumentEntry
from mira.lexicon.phrases import load

LEVELS = range(1, 9)
_WHOLE_RANGE_LEVEL = 6


class GradeLimits(Record):
    """The most that a piece asks at one grade. Intervals are in semitones, and hold for each hand."""

    span: int
    """From the lowest note to the highest."""
    leap: int
    reach: int
    """The widest chord."""
    sharps: int
    """Or flats, in the signature that the player reads."""
    notes_per_second: float
    """The speed of the shortest note."""
    lengths: tuple[Fraction, ...]
    meters: tuple[str, ...]
    tempo: tuple[int, int]
    """The quarter notes a minute at which its shortest notes suit it."""
    syncopation: float = 0
    """How often the composer writes off-beat figures, where 1 is as often as plain ones."""


@cache
def limits(level: int) -> GradeLimits:
    rows = load("grades.toml")["grades"][:level]
    learnt = {name: [value for row in rows for value in row.get(name, ())] for name in ("lengths", "meters")}
    return GradeLimits(**rows[-1] | learnt)


@cache
def compass(instrument: InstrumentEntry, level: int) -> range | None:
    """The notes that a learner has met, as written MIDI numbers, where they are known for the instrument."""
    first_notes = load("grades.toml")["first_notes"]
    notes = next((notes for name, notes in first_notes.items() if instruments.covers(name, instrument.name)), None)
    if notes is None or level > _WHOLE_RANGE_LEVEL:
        return None
    low, high = (Pitch.parse(name).midi for name in notes)
    lowest, highest = instrument.low + instrument.transposition, instrument.high + instrument.transposition
    share = (level - 1) / (_WHOLE_RANGE_LEVEL - 1)
    return range(round(low - share * max(0, low - lowest)), round(high + share * max(0, highest - high)) + 1)
