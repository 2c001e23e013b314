"""A score as it is written: voices of bars of notes. All lengths are in quarter notes."""

from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from typing import Literal, Self

from mira.core.pitch import Pitch, Tonality

Articulation = Literal["staccato", "tenuto", "accent", "fermata"]
Slur = Literal["start", "stop"]


@dataclass(frozen=True, slots=True)
class TimeSignature:
    count: int = 4
    unit: int = 4

    @classmethod
    def parse(cls, signature: str) -> Self:
        count, unit = signature.split("/")
        return cls(int(count), int(unit))

    @property
    def quarters(self) -> Fraction:
        """The length of a full bar."""
        return Fraction(4 * self.count, self.unit)

    @property
    def compound(self) -> bool:
        return self.count > 3 and self.count % 3 == 0

    @property
    def beat(self) -> Fraction:
        """The beat that a tempo counts: a dotted quarter in 6/8 and 3/8, a half in 2/2, a quarter in 7/8."""
        if self.compound or (self.count == 3 and self.unit >= 8):
            return Fraction(12, self.unit)
        return Fraction(4, min(self.unit, 4))

    def __str__(self) -> str:
        return f"{self.count}/{self.unit}"


@dataclass(frozen=True, slots=True)
class Metronome:
    """A tempo mark: `bpm` beats a minute, each `beat` quarter notes long."""

    bpm: float
    beat: Fraction = Fraction(1)

    @property
    def quarters_per_minute(self) -> float:
        return self.bpm * float(self.beat)


@dataclass(frozen=True, slots=True)
class Note:
    """One written note, a chord, or with no pitches a rest. In percussion, a pitch is a General MIDI drum key."""

    pitches: tuple[Pitch, ...]
    quarters: Fraction
    tied: tuple[Pitch, ...] = ()
    """The pitches that are held on into the next note."""
    dynamic: str | None = None
    """A mark from "ppp" to "fff", which holds until the next."""
    symbol: str | None = None
    """The chord symbol above it, such as "Em", or the row form, such as "RI5"."""
    articulations: tuple[Articulation, ...] = ()
    slur: Slur | None = None
    syllables: tuple[str, ...] = ()
    """What is sung on it, one for each verse. A syllable ends in "-" where its word goes on, and is empty for none."""


@dataclass(frozen=True, slots=True)
class Bar:
    """What stands between two bar lines, whether or not it adds up, with the meter, key and tempo in force."""

    notes: tuple[Note, ...]
    meter: TimeSignature | None
    key: Tonality | None
    tempo: Metronome | None = None
    opens_repeat: bool = False
    repeats: int = 0
    """How many times the sign at its end sends the player back."""
    ending: tuple[int, ...] = ()
    """Under a numbered ending, the passes on which it is played."""
    part: str = ""
    """The letter of the part that it belongs to, which `Score.order` refers to."""
    section: str = ""
    """The name of the section that starts here, such as "Chorus"."""
    direction: str = ""
    """Words for the player at its start, such as "rit."."""

    @property
    def quarters(self) -> Fraction:
        # Integers over a common denominator add several times as fast as fractions do.
        ratios = [note.quarters.as_integer_ratio() for note in self.notes]
        common = lcm(*[denominator for _, denominator in ratios])
        return Fraction(sum([numerator * common // denominator for numerator, denominator in ratios]), common)

    @property
    def felt_bpm(self) -> float | None:
        """The tempo in the meter's own beats, whichever note the mark counts."""
        if self.tempo is None:
            return None
        return self.tempo.quarters_per_minute / float(self.meter.beat) if self.meter else self.tempo.bpm


@dataclass(frozen=True, slots=True)
class Voice:
    bars: tuple[Bar, ...]
    name: str = ""
    program: int | None = None
    """The General MIDI program, from 0 to 127."""
    percussion: bool = False
    clef: str | None = None
    volume: int | None = None
    """The MIDI channel volume, from 0 to 127."""
    pan: int | None = None
    """From 0, left, to 127, right."""
    has_lyrics: bool = False
    transposition: int = 0
    """How many semitones higher it is written than it sounds: 2 for a clarinet in B-flat. Notes hold what sounds."""
    lower_staff: bool = False
    """It is the left hand of the voice before it, and the two share a grand staff."""

    @property
    def pickup(self) -> Fraction:
        """The length of an upbeat before the first full bar, or 0."""
        bars = self.bars
        short = len(bars) > 1 and bars[0].meter is not None and bars[0].quarters < bars[0].meter.quarters
        return bars[0].quarters if short else Fraction(0)


@dataclass(frozen=True, slots=True, kw_only=True)
class Feel:
    """How a style is played, beyond what its notes and marks say."""

    phrasing: int = 0
    """How far the velocity rises and falls within a phrase."""
    timing_ms: int = 0
    """The most by which a note comes early or late."""
    room: int = 40
    """The MIDI reverb level, from 0 to 127."""
    lowpass_hz: int = 0
    """Where the treble is cut, or 0."""
    pedal: bool = False
    """A piano that accompanies is pedalled."""
    ritardando: bool = False
    """The close slows down, where nothing that was asked forbids it."""


@dataclass(frozen=True, slots=True)
class Score:
    """The first voice is the melody."""

    voices: tuple[Voice, ...]
    title: str = ""
    order: str = ""
    """The parts as they are played, such as "ABA". If empty, the score is played from top to bottom."""
    jumps: bool = False
    """A da capo or dal segno is marked."""
    backing: tuple[Voice, ...] = ()
    """Voices without bars, for instruments that playback directives bring in beside the written voices' own."""
    key_is_inferred: bool = False
    """The file has no signature, a default one or one without a mode, so the notes have settled the key."""
    feel: Feel | None = None
    """With none, it is played in strict time."""

    @property
    def melody(self) -> Voice:
        return self.voices[0]

    @property
    def pickup(self) -> Fraction:
        return self.melody.pickup

    @property
    def bar_count(self) -> int:
        """The written bars of the longest voice."""
        return max(len(voice.bars) for voice in self.voices)
