"""Changes to a finished melody for its player: room to breathe, and passages in another octave."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random

from mira.score.model import Bar, Note, TimeSignature, Voice
from mira.score.transposition import transposed_bar

PHRASE_BARS = 4
_TRIES = 12


def with_breaths(melody: Voice) -> Voice:
    """A long note that ends a phrase gives its last beat to a rest."""

    def breathing(bar: Bar) -> Bar:
        last, beat = bar.notes[-1], (bar.meter or TimeSignature()).beat
        if not last.pitches or last.tied or last.quarters < 2 * beat or last.quarters % beat:
            return bar
        return replace(bar, notes=(*bar.notes[:-1], replace(last, quarters=last.quarters - beat), Note((), beat)))

    ends = range(PHRASE_BARS - 1, len(melody.bars) - 1, PHRASE_BARS)
    return replace(melody, bars=tuple(breathing(bar) if n in ends else bar for n, bar in enumerate(melody.bars)))


def in_other_octaves(melody: Voice, room: range, rng: Random) -> Iterator[Voice]:
    """Some versions with two or four bars an octave away, which widens the range and the leaps."""
    bars = melody.bars
    moves = [(start, start + size, by) for start in range(2, len(bars) - 2, 2) for size in (2, 4) for by in (-12, 12)]
    for start, stop, by in rng.sample(moves, min(len(moves), _TRIES)):
        if stop >= len(bars) or bars[start - 1].notes[-1].tied or bars[stop - 1].notes[-1].tied:
            continue
        moved = [transposed_bar(bar, by) for bar in bars[start:stop]]
        if all(pitch.midi in room for bar in moved for note in bar.notes for pitch in note.pitches):
            yield replace(melody, bars=(*bars[:start], *moved, *bars[stop:]))
