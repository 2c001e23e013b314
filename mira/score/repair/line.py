"""A melody's pitches as unknowns: what each may be, and what it costs to change."""

from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mira.core.controls import Controls
from mira.core.pitch import Pitch, Tonality
from mira.score.model import Note, Score
from mira.score.repair import form
from mira.score.timeline import closing_bar

Keys = NDArray[np.int64]
Costs = NDArray[np.float64]

CHANGE = 1000.0
"""So far above the costs in semitones that they only choose among edits of equally many notes."""
_OUT_OF_KEY = 5 * CHANGE
_OCTAVE, _REPEATED = 3, 3
_ANY_LEAP = 127


@dataclass(frozen=True)
class Line:
    """One unknown for the top of each note. Notes that a form makes alike share theirs."""

    notes: list[Note]
    """Without the rests."""
    unknowns: Keys
    """For each note, its unknown."""
    units: list[range]
    """The unknowns of each letter of the form, starting with the one that ends the tune."""
    upbeats: list[range]
    """The unknowns of each lead-in to a unit, which are not shared."""
    limits: dict[tuple[int, int], int]
    """For unknowns that follow one another, the widest leap. Under a tie it is 0."""
    keys: Keys
    """The MIDI keys to choose from."""
    own: Keys
    """Each unknown's key as it was written."""
    costs: Costs
    """By unknown and key. What a check forbids is infinite."""

    @classmethod
    def of(cls, score: Score, controls: Controls, default_key: Tonality) -> Self:
        bars = score.melody.bars
        notes = [note for bar in bars for note in bar.notes if note.pitches]
        scales = [(bar.key or default_key).scale for bar in bars for note in bar.notes if note.pitches]
        unknowns, units, upbeats = _unknowns(score, controls, len(notes))
        tops = np.array([top(note).midi for note in notes])
        first_notes = np.unique(unknowns, return_index=True)[1]
        own = tops[first_notes]

        limits: dict[tuple[int, int], int] = {}
        widest = controls.leap.semitones if controls.leap else _ANY_LEAP
        for place, pair in enumerate(pairwise(unknowns.tolist())):
            tied = top(notes[place]) in notes[place].tied and tops[place] == tops[place + 1]
            limits[pair] = min(limits.get(pair, widest), 0 if tied else widest)
        # Units are settled before the upbeats between them, and have to leave those a way across.
        free = {unknown for span in upbeats for unknown in span}
        for start, stop in pairwise(place for place, unknown in enumerate(unknowns.tolist()) if unknown not in free):
            path = unknowns[start : stop + 1].tolist()
            reach = sum(limits[pair] for pair in pairwise(path))
            limits[path[0], path[-1]] = min(limits.get((path[0], path[-1]), reach), reach)

        low, high = max(0, own.min() - 12), min(127, own.max() + 12)
        if controls.range:
            low, high = Pitch.parse(controls.range.low).midi, Pitch.parse(controls.range.high).midi
        keys = np.arange(low, high + 1)
        distance = abs(keys - own[:, None])
        in_key = np.array([[each in scales[note] for each in range(12)] for note in first_notes])[:, keys % 12]
        price = CHANGE + np.where(distance % 12, distance, distance // 12 * _OCTAVE) + _OUT_OF_KEY * ~in_key
        costs = (np.where(distance, price, 0) * np.bincount(unknowns)[:, None]).astype(float)
        if controls.final and (closing := keys % 12 == Pitch.parse(controls.final.note).pitch_class).any():
            played = bars[: (closing_bar(score.melody, score.order) or 0) + 1]
            costs[unknowns[sum(bool(note.pitches) for bar in played for note in bar.notes) - 1], ~closing] = np.inf
        return cls(notes, unknowns, units, upbeats, limits, keys, own, costs)


def top(note: Note) -> Pitch:
    return max(note.pitches, key=lambda pitch: pitch.midi)


def interval_cost(intervals: Keys, limits: Keys | int) -> Costs:
    """What it costs to move by these intervals: steps are best, and a leap past the limit is ruled out."""
    sizes = abs(intervals)
    return np.where(sizes > limits, np.inf, np.where(sizes, sizes / 2, _REPEATED))


def _unknowns(score: Score, controls: Controls, count: int) -> tuple[Keys, list[range], list[range]]:
    if not (structure := controls.structure) or not (letters := form.letters(score, structure)):
        return np.arange(count), [range(count)], []
    units: dict[str, range] = {}
    upbeats: list[range] = []
    order: list[range] = []
    used = 0
    for letter, run in groupby(letters):
        length = len(list(run))
        if letter is None:
            upbeats.append(range(used, used := used + length))
            order.append(upbeats[-1])
            continue
        size = letters.count(letter) // structure.form.count(letter)
        if letter not in units:
            units[letter] = range(used, used := used + size)
        order += [units[letter]] * (length // size)
    closing = [span for span in order if span not in upbeats][-1:]
    return np.concatenate(order), list(dict.fromkeys([*closing, *units.values()])), upbeats
