"""A score as it is written: voices of bars of notes. All lengths are in quarter notes."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from mira.music.pitch import Pitch, Tonality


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
    """The chord symbol above it, such as "Em"."""


@dataclass(frozen=True, slots=True)
class Bar:
    """What stands between two bar lines, whether or not it adds up, with the meter, key and tempo in force."""

    notes: tuple[Note, ...]
    meter: TimeSignature | None
    key: Tonality | None
    tempo: Metronome | None = None

    @property
    def quarters(self) -> Fraction:
        return sum((note.quarters for note in self.notes), Fraction(0))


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


@dataclass(frozen=True, slots=True)
class Score:
    """The first voice is the melody."""

    voices: tuple[Voice, ...]
    title: str = ""

    @property
    def melody(self) -> Voice:
        return self.voices[0]
