"""Writing the notes of one bar: accidentals, lengths, tuplets and beams."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from mira.core.pitch import Pitch, Tonality
from mira.score.abc.body import DYNAMICS, MAX_TUPLET_NUMBER, ROW_FORM
from mira.score.abc.fields import ACCIDENTALS
from mira.score.abc.text import escape
from mira.score.beams import joins
from mira.score.model import Bar, Note, TimeSignature

UNIT = Fraction(1, 2)
"""The unit note length, in quarter notes."""

_SIGNS = {alter: sign for sign, alter in ACCIDENTALS.items()}
_SLUR_SIGNS = {None: ("", ""), "start": ("(", ""), "stop": ("", ")")}


class _Speller:
    """Writes an accidental wherever readers could disagree without one.

    ABC carries an accidental to every octave and print only to its own, so a note goes bare only if both agree.
    """

    def __init__(self, key: Tonality | None, octaves: int) -> None:
        key = key or Tonality()
        # Few programs know signatures with double sharps or flats, so under one every letter gets its accidental.
        self._signature = key.signature if abs(key.sharps) <= 7 else {}
        self._octaves = octaves
        self._by_letter: dict[str, int] = {}
        self._by_line: dict[tuple[str, int], int] = {}

    def write(self, pitch: Pitch, held: Sequence[Pitch]) -> str:
        if pitch.alter not in _SIGNS:
            pitch = Tonality().spell(pitch.midi)
        letter, line = pitch.letter, (pitch.letter, pitch.octave)
        in_key = self._signature.get(letter)
        readings = {self._by_letter.get(letter, in_key), self._by_line.get(line, in_key)}
        readings.update(tied.alter for tied in held if (tied.letter, tied.octave) == line)
        sign = ""
        if readings != {pitch.alter}:
            sign = _SIGNS[pitch.alter]
            self._by_letter[letter] = self._by_line[line] = pitch.alter
        octave = pitch.octave - self._octaves
        return sign + (letter.lower() + "'" * (octave - 5) if octave > 4 else letter + "," * (4 - octave))


def write_bar(bar: Bar, octaves: int, held: Sequence[Pitch]) -> str:
    """A bar's notes, for a clef that sounds `octaves` higher than written. `held` is tied over from the bar before."""
    speller = _Speller(bar.key, octaves)
    runs = [(p, 1 << (p.bit_length() - 1), notes) for p, notes in _groups(bar.notes)]
    values = [note.quarters * p / q for p, q, notes in runs for note in notes]
    shapes = zip(values, joins(bar.notes, values, bar.meter or TimeSignature()), strict=True)
    text = ""
    words = _words(bar)
    for p, q, notes in runs:
        for place, (note, (value, joined)) in enumerate(zip(notes, shapes, strict=False)):
            if p > 1 and place == 0:
                text += " (3" if p == len(notes) == 3 else f" ({p}:{q}:{len(notes)}"
            elif not joined:
                text += " "
            opening, closing = _SLUR_SIGNS[note.slur]
            text += opening + words + _marks(note) + _note(note, value, speller, held) + closing
            held, words = note.tied, ""
    return text.strip()


def _groups(notes: Sequence[Note]) -> Iterator[tuple[int, list[Note]]]:
    """The notes in runs that make one tuplet, each with its number. A plain note is a run of its own, with 1."""
    run: list[Note] = []
    number, total = 1, Fraction(0)
    for note in notes:
        if run and _odd_part(note.quarters) != number:
            yield number, run
            run, total = [], Fraction(0)
        number, total = _odd_part(note.quarters), total + note.quarters
        run.append(note)
        if _odd_part(total) == 1 or len(run) == MAX_TUPLET_NUMBER:
            yield number, run
            run, total = [], Fraction(0)
    if run:
        yield number, run


def _odd_part(quarters: Fraction) -> int:
    """The denominator without its factors of two. Past the largest tuplet it is 1, and the length is a fraction."""
    odd = quarters.denominator // (quarters.denominator & -quarters.denominator)
    return odd if odd <= MAX_TUPLET_NUMBER else 1


def _words(bar: Bar) -> str:
    """A section's name is an annotation in brackets, since players take a P: field for a part of the playing order."""
    texts = (bar.section and f"[{bar.section}]", bar.direction)
    return "".join(f'"^{escape(text, quoted=True)}"' for text in texts if text)


def _marks(note: Note) -> str:
    above = "^" if note.symbol and ROW_FORM.fullmatch(note.symbol) else ""
    symbol = f'"{above}{escape(note.symbol, quoted=True)}"' if note.symbol else ""
    dynamic = f"!{note.dynamic}!" if note.dynamic in DYNAMICS else ""
    return symbol + dynamic + "".join("." if name == "staccato" else f"!{name}!" for name in note.articulations)


def _note(note: Note, quarters: Fraction, speller: _Speller, held: Sequence[Pitch]) -> str:
    units = quarters / UNIT
    length = "" if units.numerator == 1 else str(units.numerator)
    length += {1: "", 2: "/" if units.numerator == 1 else "/2"}.get(units.denominator, f"/{units.denominator}")
    if not note.pitches:
        return "z" + length
    all_tied = all(pitch in note.tied for pitch in note.pitches)
    tied_alone = () if all_tied else note.tied
    heads = [speller.write(pitch, held) + ("-" if pitch in tied_alone else "") for pitch in note.pitches]
    return (heads[0] if len(heads) == 1 else f"[{''.join(heads)}]") + length + ("-" if all_tied else "")
