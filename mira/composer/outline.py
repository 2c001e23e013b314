"""The outline: everything that is fixed before a note is written."""

from dataclasses import dataclass
from fractions import Fraction

from mira.composer.grooves import Groove, Group
from mira.composer.lengths import Lengths
from mira.core.checks import Structure
from mira.core.pitch import Tonality
from mira.score.model import Metronome, TimeSignature


@dataclass(frozen=True, slots=True, kw_only=True)
class Outline:
    key: Tonality
    meter: TimeSignature
    bars: int
    tempo: Metronome
    low: int
    high: int
    last: int
    """The melody keeps from `low` to `high` and ends on `last`. All three are MIDI numbers."""
    leap: int
    lengths: Lengths | None
    structure: Structure | None
    groove: Groove
    notes_per_second: float
    gentle: bool
    """Every dynamic is one step softer."""
    swings: bool
    loops: bool
    turns_around: bool
    """The last bar leads back to the first instead of coming to rest."""
    simplicity: float
    """From 0 to 1: how much style to give up for the sake of controls that earlier attempts did not meet."""
    plain: bool = False
    """The tune starts on its downbeats and has no rests, and no note comes early."""
    upbeat: Fraction = Fraction(0)
    """How long before its first bar a phrase starts, where the phrase before leaves room."""
    pickup: bool = False
    """The first phrase has its upbeat too, in a short bar of its own."""
    staged: bool = False
    """Parts may come in one by one and drop out, as the groove has it."""
    opening: tuple[tuple[Group, ...], ...] = ()
    """Who rests in each of the first phrases."""

    def fills(self, bars: int) -> bool:
        """Whether so many bars can be filled exactly with the allowed note lengths."""
        return not self.lengths or self.lengths.fill(bars * self.meter.quarters)
