"""A second voice that answers the tune: where the tune holds or rests, it takes up the figure just heard."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from mira.composer.beat_groups import groups
from mira.composer.events import Event, Part
from mira.composer.harmony import chord_at
from mira.composer.measures import Measure
from mira.composer.outline import Outline
from mira.lexicon.instruments import InstrumentEntry

_FEWEST_NOTES, _MOST_NOTES = 2, 5
_SLOW_NOTES_PER_SECOND = 1.3
_WIDEST_MOVE = 3


def answers(outline: Outline, measures: Sequence[Measure], instrument: InstrumentEntry) -> Part:
    """An answer at the end of each pair of bars, if the tune leaves room for one."""
    part: Part = [() for _ in measures]
    for number, (before, measure) in enumerate(pairwise(measures), 1):
        call = [event.pitches[0] for event in before.melody if not event.tied]
        if measure.place % 2 and not measure.stops and len(call) >= _FEWEST_NOTES:
            places = _places(outline, measure, held_over=before.melody[-1].tied)
            if len(places) > _FEWEST_NOTES:
                part[number] = _imitation(outline, measure, instrument, call, places)
    return part


def _places(outline: Outline, measure: Measure, *, held_over: bool) -> list[Fraction]:
    """Where the answer's notes start, and then where it ends, in the longest wait between two notes of the tune."""
    pulse, bar = groups(outline.meter)[0].pulse, outline.meter.quarters
    step = pulse if pulse < 1 or outline.notes_per_second < _SLOW_NOTES_PER_SECOND else pulse / 2
    struck = [event.place for event in measure.melody[held_over:]]
    start, end = max(pairwise((-pulse / 2, *struck, bar)), key=lambda wait: wait[1] - wait[0])
    first, last = math.ceil((start + pulse) / step), math.floor(end / step)
    count = min(last - first, _MOST_NOTES)
    if count == _FEWEST_NOTES and step < 1:
        return []  # Two quick notes would be an interruption.
    return [*(step * place for place in range(first, first + count)), step * last]


def _imitation(
    outline: Outline, measure: Measure, instrument: InstrumentEntry, call: list[int], places: list[Fraction]
) -> tuple[Event, ...]:
    """The call's moves along the scale, from the step that suits the chords and keeps clear of the tune."""
    steps = [outline.key.spell(pitch).step for pitch in call]
    moves = [max(-_WIDEST_MOVE, min(after - before, _WIDEST_MOVE)) for before, after in pairwise(steps)]
    rungs = [0]
    for number in range(len(places) - 2):
        rungs.append(rungs[-1] + (moves[number] if number < len(moves) and any(moves) else -1))
    chords = [chord_at(measure.changes, place) for place in places[:-1]]
    ladders = [[key for key in range(instrument.low, instrument.high + 1) if key % 12 in each.scale] for each in chords]
    tune = next((event.pitches[0] for event in reversed(measure.melody) if event.place <= places[0]), call[-1])
    lines = [
        [ladder[first + rung] for ladder, rung in zip(ladders, rungs, strict=True)]
        for first in range(-min(rungs), min(map(len, ladders)) - max(rungs))
    ]

    def cost(line: list[int]) -> float:
        outside = [pitch % 12 not in chord.tones for pitch, chord in zip(line, chords, strict=True)]
        rubs = sum(abs(pitch - tune) < 3 for pitch in line) + 4 * ((line[-1] - tune) % 12 in (1, 11))
        return 12 * outside[-1] + 2 * outside[0] + sum(outside) + rubs + abs(sum(line) / len(line) - tune + 6) / 3

    line = min(lines, key=cost, default=[])
    return tuple(
        Event(start, end - start, (pitch,)) for (start, end), pitch in zip(pairwise(places), line, strict=False)
    )
