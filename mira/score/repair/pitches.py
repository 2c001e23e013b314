"""The fewest changes of pitch that meet the range, the final note, the leaps, a form's contrast and the key."""

from dataclasses import replace
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from mira.core.controls import Controls
from mira.core.pitch import Pitch, Tonality
from mira.score.key_analysis import analyse_key, is_in_key, key_conditions, pitch_class_weights
from mira.score.model import Note, Score
from mira.score.repair import form
from mira.score.repair.helpers import with_melody, with_notes, without_loose_ties
from mira.score.repair.line import Costs, Keys, Line, interval_cost, top

_MARGIN = 1e-6
_NEARLY_BEST = 0.8
"""Of the changes that help the key at least this share as much as the best one, the smoothest is taken."""
_ROUNDS = 4
"""Telling two units apart can unsettle the key, and the other way round."""


def repitched(score: Score, controls: Controls) -> Score:
    key = score.melody.bars[0].key or analyse_key(score)
    if key is None or not any(note.pitches for bar in score.melody.bars for note in bar.notes):
        return score
    line = Line.of(score, controls, key)
    if not len(line.keys) or (chosen := _cheapest(line)) is None:
        return score
    written = _with_pitches(score, line, chosen, controls, key)
    fixed = np.zeros(len(chosen), bool)
    for _ in range(_ROUNDS):
        if controls.structure and not form.holds(written, controls.structure):
            before, chosen = chosen, _contrasted(line, chosen)
            fixed |= chosen != before
        elif controls.key and not is_in_key(written, key):
            chosen = _in_key(line, chosen, fixed, key, np.array(pitch_class_weights(written)))
        else:
            break
        written = _with_pitches(score, line, chosen, controls, key)
    return written


def _cheapest(line: Line) -> Keys | None:
    """Each unit's cheapest pitches, given the units before it. None if some unit has none."""
    chosen = np.full(len(line.own), -1)
    for unit in sorted((*line.units, *line.upbeats), key=lambda span: line.unknowns[-1] not in span):
        costs = line.costs[unit].copy()
        for pair, limit in line.limits.items():
            for unknown, other in (pair, pair[::-1]):
                if unknown in unit and chosen[other] >= 0:
                    costs[unknown - unit.start] += interval_cost(line.keys - chosen[other], limit)
        limits = [line.limits[unknown, unknown + 1] for unknown in unit[:-1]]
        trials = [costs]
        if (again := line.limits.get((unit[-1], unit[0]))) is not None and len(unit) > 1:
            # The unit follows itself, so each opening note rules out some closing ones.
            trials = [costs.copy() for _ in line.keys]
            for key, trial in zip(line.keys, trials, strict=True):
                trial[0, line.keys != key] = np.inf
                trial[-1] += interval_cost(line.keys - key, again)
        cost, path = min((_cheapest_path(line.keys, trial, limits) for trial in trials), key=lambda found: found[0])
        if cost == np.inf:
            return None
        chosen[unit] = path
    return chosen


def _cheapest_path(keys: Keys, costs: Costs, limits: list[int]) -> tuple[float, Keys]:
    """The Viterbi algorithm."""
    moves = {limit: interval_cost(keys[:, None] - keys, limit) for limit in set(limits)}
    totals, came_from = costs[0], []
    for own, limit in zip(costs[1:], limits, strict=True):
        arrivals = totals + moves[limit]
        came_from.append(arrivals.argmin(axis=1))
        totals = arrivals.min(axis=1) + own
    path = [totals.argmin()]
    for origins in reversed(came_from):
        path.append(origins[path[-1]])
    return float(totals.min()), keys[path[::-1]]


def _single_changes(line: Line, chosen: Keys) -> Costs:
    """By unknown and key, what it costs to change that one alone."""
    costs = line.costs - line.costs[np.arange(len(chosen)), chosen - line.keys[0]][:, None]
    pairs = np.array([(*pair, limit) for pair, limit in line.limits.items() if pair[0] != pair[1]], int).reshape(-1, 3)
    for own, other in ((0, 1), (1, 0)):
        np.add.at(costs, pairs[:, own], interval_cost(line.keys - chosen[pairs[:, other], None], pairs[:, 2:]))
    return np.where(line.keys == chosen[:, None], np.inf, costs)


def _contrasted(line: Line, chosen: Keys) -> Keys:
    """Change one note of each unit that has the pitches of another."""
    chosen = chosen.copy()
    for one, other in combinations(line.units, 2):
        if np.array_equal(chosen[one], chosen[other]):
            costs = _single_changes(line, chosen)[other]
            taken = {tuple(chosen[unit]) for unit in line.units}
            for flat in np.argsort(costs, axis=None, kind="stable")[: np.isfinite(costs).sum()]:
                place, key = divmod(flat, len(line.keys))
                trial = chosen[other]
                trial[place] = line.keys[key]
                if tuple(trial) not in taken:
                    chosen[other] = trial
                    break
    return chosen


def _in_key(line: Line, chosen: Keys, fixed: NDArray[np.bool_], key: Tonality, weights: Costs) -> Keys:
    """Change the notes that speak most against the key, until it is heard. If it never is, change none."""
    last = line.unknowns[-1]
    # Only a church mode is shown by its last note, which must then stay.
    ends_on_tonic = key.mode not in ("major", "minor") and chosen[last] % 12 == key.scale[0]
    conditions = np.array(key_conditions(key, ends_on_tonic=ends_on_tonic))
    quarters = np.bincount(line.unknowns, [float(note.quarters) for note in line.notes])
    lengths, length_of = np.unique(quarters, return_inverse=True)
    # By length, old pitch class and new pitch class, how a change moves the weights.
    shifts = lengths[:, None, None, None] * (np.eye(12)[None, :] - np.eye(12)[:, None])

    def shortfall(weights: Costs) -> Costs:
        missing: Costs = np.maximum(0, _MARGIN - np.einsum("...p,krp->...kr", weights, conditions))
        return missing.sum(axis=-1).min(axis=-1)  # type: ignore[no-any-return]

    trial = chosen.copy()
    while (missing := shortfall(weights)) > 0:
        costs = _single_changes(line, trial)
        allowed = np.isfinite(costs) & np.isin(line.keys % 12, key.scale) & ~fixed[:, None]
        allowed[last] &= not ends_on_tonic
        gains = (missing - shortfall(weights + shifts))[length_of, trial % 12][:, line.keys % 12] * allowed
        if (best := gains.max()) < min(_MARGIN / 2, missing):
            return chosen
        enough = best if best == missing else _NEARLY_BEST * best
        unknown, place = divmod(np.where(gains >= enough, costs, np.inf).argmin(), len(line.keys))
        weights = weights + shifts[length_of[unknown], trial[unknown] % 12, line.keys[place] % 12]
        trial[unknown] = line.keys[place]
    return trial


def _with_pitches(score: Score, line: Line, chosen: Keys, controls: Controls, default_key: Tonality) -> Score:
    """The score with these pitches. A chord loses the notes that lie outside the range or above its new top."""
    tops = iter(chosen[line.unknowns].tolist())
    lowest = line.keys[0] if controls.range else 0
    final = Pitch.parse(controls.final.note) if controls.final else None

    def spelled(midi: int, key: Tonality) -> Pitch:
        if final and final.pitch_class == midi % 12 and midi % 12 not in key.scale:
            return Pitch(final.letter, final.alter, final.octave + (midi - final.midi) // 12)
        return key.spell(midi)

    def changed(note: Note, key: Tonality) -> Note:
        old, midi = top(note), next(tops)
        new = old if old.midi == midi else spelled(midi, key)
        kept = {pitch: pitch for pitch in note.pitches if lowest <= pitch.midi < midi} | {old: new}
        return replace(
            note,
            pitches=tuple(kept[pitch] for pitch in note.pitches if pitch in kept),
            tied=tuple(kept[pitch] for pitch in note.tied if pitch in kept),
        )

    bars = score.melody.bars
    notes = (changed(note, bar.key or default_key) if note.pitches else note for bar in bars for note in bar.notes)
    return with_melody(score, without_loose_ties(with_notes(bars, notes)))
