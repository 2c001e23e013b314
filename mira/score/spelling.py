"""How notes are put on a staff: their printed values, accidentals and clef, and the places of the drums."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from mira.core.errors import InputError
from mira.core.pitch import Pitch, Tonality
from mira.score.model import Bar, Note, Voice

_SHORTEST_QUARTERS = Fraction(1, 64)
_VALUES = [Fraction(2) ** power * dot for power in range(3, -7, -1) for dot in (Fraction(3, 2), 1)]


@dataclass(frozen=True, slots=True)
class Clef:
    """`sign` stands on `line`, counted from the bottom. The staff sounds `octaves` higher than it reads."""

    sign: str
    line: int
    octaves: int = 0

    @property
    def middle_step(self) -> int:
        """The note on the middle line."""
        anchor = Pitch(self.sign, octave=3 if self.sign == "F" else 4)
        return anchor.step + 2 * (3 - self.line) + 7 * self.octaves


_CLEFS = {
    name + suffix: Clef(sign, line, octaves)
    for name, sign, line in (("treble", "G", 2), ("bass", "F", 4), ("alto", "C", 3), ("tenor", "C", 4))
    for suffix, octaves in (("", 0), ("+8", 1), ("-8", -1))
}


@dataclass(frozen=True, slots=True)
class DrumPlace:
    """Where a drum is drawn, named as in the treble clef, and with which MusicXML notehead."""

    note: str
    head: str = "normal"


_DRUMS = {
    35: DrumPlace("E4"),
    36: DrumPlace("F4"),
    37: DrumPlace("C5", "x"),
    38: DrumPlace("C5"),
    39: DrumPlace("B4", "x"),
    40: DrumPlace("C5", "diamond"),
    41: DrumPlace("G4"),
    42: DrumPlace("G5", "x"),
    43: DrumPlace("A4"),
    44: DrumPlace("D4", "x"),
    45: DrumPlace("B4"),
    46: DrumPlace("G5", "diamond"),
    47: DrumPlace("D5"),
    48: DrumPlace("E5"),
    49: DrumPlace("A5", "x"),
    50: DrumPlace("F5"),
    51: DrumPlace("F5", "x"),
    53: DrumPlace("F5", "diamond"),
    57: DrumPlace("B5", "x"),
}
_HAND_PERCUSSION = [DrumPlace(note, "diamond") for note in ("E5", "A4", "F4", "D5", "B4", "G4", "E4")]


@dataclass(frozen=True, slots=True)
class Printed:
    """One printed note, chord or rest. `value` is its shape's length, which a tuplet shortens to `note.quarters`."""

    note: Note
    value: Fraction
    tuplet: int
    """How many notes the tuplet has, such as 3. It is 1 outside a tuplet."""


def printed(bar: Bar) -> list[Printed]:
    """The bar's notes, with each length that no one shape has divided into tied notes.

    Raises:
        InputError: a note is too short to print.
    """
    found: list[Printed] = []
    offset = Fraction(0)
    for note in bar.notes:
        denominator = note.quarters.denominator
        tuplet = denominator // (denominator & -denominator)
        stretch = Fraction(tuplet, tuplet_span(tuplet))
        values = list(_values(note.quarters * stretch, compound=bool(bar.meter and bar.meter.compound)))
        if offset % (bar.meter.beat if bar.meter else 1):
            values.reverse()  # The short part first, to get back onto the beat.
        for place, value in enumerate(values):
            part = _part_of(note, value / stretch, is_first=place == 0, is_last=place == len(values) - 1)
            found.append(Printed(part, value, tuplet))
        offset += note.quarters
    return found


def _part_of(note: Note, quarters: Fraction, *, is_first: bool, is_last: bool) -> Note:
    """One of the tied notes that make up a note. Its marks go on the first, but those of its release on the last."""
    return replace(
        note if is_first else Note(note.pitches, quarters),
        quarters=quarters,
        tied=note.tied if is_last else note.pitches,
        slur=note.slur if (is_last if note.slur == "stop" else is_first) else None,
        articulations=tuple(
            name for name in note.articulations if (is_last if name in ("staccato", "fermata") else is_first)
        ),
    )


def tuplet_span(tuplet: int) -> int:
    """How many plain notes a tuplet fills: 2 for a triplet, 4 for five or seven."""
    return 1 << (tuplet.bit_length() - 1)


def brackets(notes: Sequence[Printed]) -> Iterator[range]:
    """The places of each tuplet group. A group closes once it fills a plain length."""
    first, filled = 0, Fraction(0)
    for place, each in enumerate(notes):
        filled += each.note.quarters
        following = notes[place + 1].tuplet if place + 1 < len(notes) else None
        if filled.denominator.bit_count() == 1 or following != each.tuplet:
            if each.tuplet > 1:
                yield range(first, place + 1)
            first, filled = place + 1, Fraction(0)


class Accidentals:
    """Which notes of one bar need a sign, asked in order. A sign lasts to the bar line, in its own octave."""

    def __init__(self, key: Tonality | None) -> None:
        self._signature = (key or Tonality()).signature
        self._in_force: dict[int, int] = {}

    def needs_sign(self, pitch: Pitch) -> bool:
        expected = self._in_force.get(pitch.step, self._signature[pitch.letter])
        self._in_force[pitch.step] = pitch.alter
        return pitch.alter != expected


def clef_of(voice: Voice) -> Clef:
    """The clef that the voice names, or else the easiest."""
    return _CLEFS.get(voice.clef or "") or _CLEFS[easiest_clef(voice.bars, ("treble", "bass", "treble+8", "bass-8"))]


def easiest_clef(bars: Iterable[Bar], names: Sequence[str]) -> str:
    """Of some clefs, by their names in ABC, the one that needs the fewest ledger lines."""
    steps = [pitch.step for bar in bars for note in bar.notes for pitch in note.pitches]

    def ledger_lines(name: str) -> float:
        # An octave clef or the tenor clef is harder to read, so it has to save about a line a note.
        clef = _CLEFS[name]
        middle, strain = clef.middle_step, 1.25 * abs(clef.octaves) + 0.75 * (name == "tenor")
        return sum(max(0, abs(step - middle) - 4) / 2 + strain for step in steps)

    return min(names, key=ledger_lines)


def drum_places(voice: Voice) -> dict[int, DrumPlace]:
    """A place for each General MIDI key in use: the customary one for a kit, and the next free one for the rest."""
    keys = sorted({pitch.midi for bar in voice.bars for note in bar.notes for pitch in note.pitches})
    others = [key for key in keys if key not in _DRUMS]
    return {key: _DRUMS.get(key) or _HAND_PERCUSSION[others.index(key) % len(_HAND_PERCUSSION)] for key in keys}


@lru_cache(maxsize=256)
def _values(quarters: Fraction, *, compound: bool) -> tuple[Fraction, ...]:
    """Shapes that add up to a length, longest first. Compound meters prefer dotted ones, which show the beats."""
    if quarters % _SHORTEST_QUARTERS:
        raise InputError(f"A length of {quarters} quarter notes cannot be printed. The shortest is a 256th note.")
    values = []
    while quarters:
        fitting = [value for value in _VALUES if value <= quarters and not value % _SHORTEST_QUARTERS]
        beats = [value for value in fitting if compound and value % Fraction(3, 2) == 0]
        value = fitting[0] if fitting[0] == quarters or not beats else beats[0]
        quarters -= value
        values.append(value)
    return tuple(values)
