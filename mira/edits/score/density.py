"""Fewer notes or more, in the bars and voices that are named. Every bar keeps its length and its chords."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from mira.core.pitch import LETTERS, Pitch, Tonality
from mira.score import parts
from mira.score.model import Bar, Note, Score, TimeSignature, Voice
from mira.score.repair.helpers import without_loose_ties

_HEARD_SHARE = 0.2
"""A voice has to gain or lose this share of its notes, if it can, for the change to be plain."""
_SHORTEST_SPLIT = Fraction(1, 2)


def simpler(score: Score, part: str | None, bars: tuple[int, int] | None) -> Score:
    """Of the notes that start within one stretch of a bar, the first is held through the rest."""
    return _edited(score, part, bars, _thinned)


def busier(score: Score, part: str | None, bars: tuple[int, int] | None) -> Score:
    """The longest notes are split. The melody moves on by a step, and other voices strike again."""
    return _edited(score, part, bars, lambda voice, within: _filled(voice, within, steps=voice is score.melody))


def _edited(
    score: Score, part: str | None, bars: tuple[int, int] | None, edit: Callable[[Voice, range], Sequence[Bar]]
) -> Score:
    within = parts.bar_indices(score, bars)
    return parts.with_part(score, part, lambda voice: replace(voice, bars=tuple(edit(voice, within))))


def _struck(bars: Sequence[Bar], within: range) -> list[Note]:
    return [note for bar in bars[within.start : within.stop] for note in bar.notes if note.pitches]


def _thinned(voice: Voice, within: range) -> Sequence[Bar]:
    """On the finest grid that makes a plain difference."""
    before, bars = len(_struck(voice.bars, within)), list(voice.bars)
    for coarseness in range(4):
        bars = [
            replace(bar, notes=tuple(_on_grid(bar, _grids(bar)[coarseness]))) if index in within else bar
            for index, bar in enumerate(voice.bars)
        ]
        if len(_struck(bars, within)) <= (1 - _HEARD_SHARE) * before:
            break
    return without_loose_ties(bars)


def _grids(bar: Bar) -> tuple[Fraction, ...]:
    meter = bar.meter or TimeSignature()
    half = meter.quarters / 2 if meter.quarters / meter.beat % 2 == 0 else meter.quarters
    return meter.beat / (3 if meter.compound else 2), meter.beat, half, meter.quarters


def _on_grid(bar: Bar, grid: Fraction) -> list[Note]:
    notes: list[Note] = []
    onset, filled = Fraction(0), None
    for note in bar.notes:
        # A new chord and a sung syllable each need their note.
        if note.pitches and onset // grid == filled and not (note.symbol or any(note.syllables)):
            notes[-1] = _held_through(notes[-1], note)
        else:
            notes.append(note)
            filled = onset // grid if note.pitches else filled
        onset += note.quarters
    return notes


def _held_through(note: Note, lost: Note) -> Note:
    return replace(
        note,
        quarters=note.quarters + lost.quarters,
        tied=tuple(pitch for pitch in lost.tied if pitch in note.pitches),
        dynamic=note.dynamic or lost.dynamic,
        slur=None if note.slur and lost.slur else note.slur or lost.slur,
    )


def _filled(voice: Voice, within: range, *, steps: bool) -> Sequence[Bar]:
    struck = _struck(voice.bars, within)
    notes = [note for bar in voice.bars for note in bar.notes]
    # The last note of the piece has nothing to lead to, and is left to ring.
    leading = struck[:-1] if within.stop >= len(voice.bars) and notes and notes[-1].pitches else struck
    lengths = Counter(note.quarters for note in leading if _can_split(note))
    shortest, gained = None, 0
    for shortest in sorted(lengths, reverse=True):
        if (gained := gained + lengths[shortest]) >= _HEARD_SHARE * len(struck):
            break
    if shortest is None:
        return voice.bars

    place = iter(range(1, len(notes) + 1))

    def split(bar: Bar, *, named: bool) -> Iterator[Note]:
        for note, after in zip(bar.notes, place, strict=False):
            if named and after < len(notes) and _can_split(note) and note.quarters >= shortest:
                yield from _in_two(note, notes[after] if steps else None, bar.key or Tonality())
            else:
                yield note

    return [replace(bar, notes=tuple(split(bar, named=index in within))) for index, bar in enumerate(voice.bars)]


def _can_split(note: Note) -> bool:
    return bool(note.pitches) and not note.tied and note.quarters >= _SHORTEST_SPLIT and note.quarters * 4 % 1 == 0


def _in_two(note: Note, after: Note | None, key: Tonality) -> tuple[Note, Note]:
    """A dotted note gives up its dot, and any other the largest plain value up to its half."""
    value = Fraction(1, 4)
    while 4 * value <= note.quarters:
        value *= 2
    pitches = note.pitches
    if after and len(pitches) == 1 and after.pitches:
        pitches = (_leading(pitches[0], max(after.pitches, key=lambda pitch: pitch.midi), key),)
    return replace(note, quarters=note.quarters - value), Note(pitches, value)


def _leading(pitch: Pitch, to: Pitch, key: Tonality) -> Pitch:
    """A passing note into a leap, the lower neighbour of a repeated note, and before a step its anticipation."""
    gap = to.step - pitch.step
    if abs(gap) == 1:
        return to
    octave, letter = divmod(to.step + (1 if gap < 0 else -1), 7)
    return Pitch(LETTERS[letter], key.signature[LETTERS[letter]], octave)
