"""Pitches for a phrase whose rhythm and chords are known.

A backward pass finds the pitches from which the phrase can still end as it must, so range, leap and last note
hold by construction. Among those, a Viterbi search with a little noise picks the most singable line.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from random import Random
from typing import Literal, NamedTuple

from mira.composer.harmony import Chord
from mira.composer.outline import Outline

Role = Literal["plain", "peak", "approach", "open", "closed"]

_BEAM_WIDTH = 12
_BEAM_MARGIN = 4.5
# By semitones. Steps are free; tritones, sevenths and anything past the octave are not sung.
_INTERVAL_COSTS = (0.8, 0.0, 0.0, 0.2, 0.2, 0.15, 5.0, 0.4, 0.8, 0.8, 5.0, 7.0, 2.2)
_HUGE_LEAP_COST = 12.0
# How strongly a note is drawn to the contour.
_CONTOUR_WEIGHTS = {"plain": 0.016, "peak": 0.25, "approach": 0.09, "open": 0.08, "closed": 0.03}


@dataclass(frozen=True, slots=True, kw_only=True)
class Slot:
    """A note that has no pitch yet, with all that bears on the choice."""

    chord: Chord
    weight: float
    """How exposed it is, by accent and length, from 0 to 1."""
    downbeat: bool
    height: float
    """Where the phrase's contour passes, as a MIDI number."""
    ceiling: float
    """Higher notes would take from the high point."""
    role: Role = "plain"
    move: int | None = None
    """The scale steps by which its figure would reach it."""
    echo: int | None = None
    """The earlier slot of this phrase whose interval it takes up, in a sequence."""
    again: int | None = None
    """The earlier slot of this phrase whose very pitch it takes, in an ostinato."""
    apart: int | None = None
    """The earlier slot whose pitch it avoids, so that a sequence moves on."""
    quote: int | None = None
    """The pitch that it had in the phrase's model."""


@dataclass(frozen=True, slots=True)
class Ends:
    """The pitches on which a phrase may start and stop, and the notes on either side where they are known."""

    first: Collection[int]
    last: Collection[int]
    before: int | None
    after: int | None


class _Path(NamedTuple):
    cost: float
    pitches: tuple[int, ...]


def choose_pitches(
    outline: Outline, slots: Sequence[Slot], ends: Ends, rng: Random, *, noise: float
) -> tuple[int, ...] | None:
    """The best line, or None if no line joins the two ends."""
    options = _reachable(_usable_pitches(outline, slots), len(slots), ends, outline.leap)
    if not options[0]:
        return None
    costs = [
        {pitch: _note_cost(outline, slot, pitch) + noise * rng.random() for pitch in pitches}
        for slot, pitches in zip(slots, options, strict=True)
    ]
    paths = sorted(_Path(cost + _entry_cost(ends.before, pitch), (pitch,)) for pitch, cost in costs[0].items())
    positions = {pitch: outline.key.spell(pitch).step for pitch in range(outline.low, outline.high + 1)}
    for (last_slot, slot), own in zip(pairwise(slots), costs[1:], strict=True):
        # Every path can still be finished, so dropping the poor ones costs no constraint.
        survivors = [path for path in paths[:_BEAM_WIDTH] if path.cost <= paths[0].cost + _BEAM_MARGIN]
        paths = _extend(outline, survivors, last_slot, slot, own, positions)
    return paths[0].pitches


def _extend(
    outline: Outline, paths: list[_Path], last_slot: Slot, slot: Slot, own: dict[int, float], positions: dict[int, int]
) -> list[_Path]:
    """One note more, best first. Paths that reach a pitch by one kind of move share a future, so one is kept."""
    # A minor key's leading note is raised so that it can rise.
    raised = (outline.key.scale[0] - 1) % 12 if outline.key.mode == "minor" else None
    best: dict[tuple[int, int], _Path] = {}
    bound = math.inf
    for so_far, path in paths:
        last, wanted_step = path[-1], _motif_step(slot, path, positions)
        for pitch, note_cost in own.items():
            step, cost = pitch - last, so_far + note_cost
            if cost > bound or abs(step) > outline.leap:
                continue
            moved = positions[pitch] - positions[last]
            cost += _move_cost(last_slot, slot, path, pitch, moved) + _motif_cost(slot, wanted_step, moved)
            cost += 1.5 * (last % 12 == raised and step != 1)
            cost += 4 * (slot.again is not None and pitch != path[slot.again])
            cost += 2 * (slot.apart is not None and pitch == path[slot.apart])
            state = (pitch, (step > 0) - (step < 0) + (step > 4) - (step < -4))
            if state not in best or cost < best[state].cost:
                best[state] = _Path(cost, (*path, pitch))
                bound = min(bound, cost + _BEAM_MARGIN)
    return sorted(best.values())


def _entry_cost(before: int | None, pitch: int) -> float:
    size = 0 if before is None else abs(pitch - before)
    return 0.12 * size + 0.5 * max(0, size - 7)


def _usable_pitches(outline: Outline, slots: Sequence[Slot]) -> list[int]:
    """The pitches in play: the scales in use, or every semitone where those leave no way to move."""
    window = range(outline.low, outline.high + 1)
    classes = {outline.last % 12, *outline.key.scale, *_favourite_tones(outline)}.union(
        *(slot.chord.scale for slot in slots)
    )
    usable = [pitch for pitch in window if pitch % 12 in classes]
    return list(window) if outline.leap < 2 or len(usable) < 3 or outline.simplicity > 0.8 else usable


def _favourite_tones(outline: Outline) -> tuple[int, ...]:
    """The five pitch classes that the style's tunes keep to, if it has such. A church mode needs all of its own."""
    key, kind = outline.key, outline.groove.tune.scale
    if kind == "full" or key.mode not in ("major", "minor") or outline.simplicity:
        return ()
    steps = (0, 2, 4, 7, 9) if (kind, key.mode) == ("pentatonic", "major") else (0, 3, 5, 7, 10)
    return tuple((key.scale[0] + step) % 12 for step in steps)


def _reachable(usable: list[int], count: int, ends: Ends, leap: int) -> list[list[int]]:
    options = [[pitch for pitch in usable if pitch in ends.last]]
    while len(options) < count:
        onward = options[-1]
        if len(onward) < len(usable):
            onward = [pitch for pitch in usable if any(abs(pitch - other) <= leap for other in onward)]
        options.append(onward)
    options[-1] = [pitch for pitch in options[-1] if pitch in ends.first]
    return options[::-1]


def _note_cost(outline: Outline, slot: Slot, pitch: int) -> float:
    tone, chord, scale = pitch % 12, slot.chord, outline.key.scale
    cost = _CONTOUR_WEIGHTS[slot.role] * (pitch - slot.height) ** 2 + 0.6 * max(0, pitch - slot.ceiling)
    favourites = _favourite_tones(outline)
    blue = tone in favourites and tone not in scale
    if tone not in chord.scale and not blue:
        cost += 0.9 if outline.leap == 1 else 8
    if favourites and tone not in favourites:
        cost += 0.8 if tone in chord.tones else 2.5
    if tone not in chord.tones:
        # A semitone above a note of the chord is the harshest place to dwell.
        cost += slot.weight * (4.2 if (tone - 1) % 12 in chord.tones else 3.0)
    elif tone in chord.tones[3:]:
        cost += slot.weight
    elif tone == chord.tones[0] and slot.weight == 1 and tone != scale[0]:
        cost += 0.6  # The bass has the root, and bar after bar that would be octaves.
    if slot.downbeat and tone in scale[:5:2]:
        cost -= 0.35  # Bars that set out from the tonic chord keep the key in the ear.
    if slot.quote is not None and pitch != slot.quote:
        cost += 2.5
    if slot.role == "closed" and tone != scale[0]:
        cost += 3 if tone == scale[2] else 6
    if slot.role == "open" and (tone not in chord.tones[:3] or tone == scale[0]):
        cost += 4
    if outline.simplicity:
        cost -= 3 * outline.simplicity * {scale[0]: 1.0, scale[4]: 0.9, scale[2]: 0.8}.get(tone, 0)
    return cost


def _move_cost(last_slot: Slot, slot: Slot, path: tuple[int, ...], pitch: int, moved: int) -> float:
    last = path[-1]
    step, size = pitch - last, abs(pitch - last)
    cost = _INTERVAL_COSTS[size] if size <= 12 else _HUGE_LEAP_COST
    if size > 2:
        # Notes outside the chord are reached and left by step, and an augmented second is no step.
        cost += 1.1 * (last % 12 not in last_slot.chord.tones) + 0.7 * (pitch % 12 not in slot.chord.tones)
        cost += 4 * (abs(moved) == 1)
    elif size and not moved:
        cost += 1.5
    if slot.role == "closed" and len(path) > 1:
        cost += 0.8 * max(0, abs(last - path[-2]) - 4)
    if slot.role in ("open", "closed") and not 0 < size <= 2:
        cost += 2.0 if slot.role == "closed" and not size else 0.3
    return cost + _shape_cost(path, step) + 1.5 * _repeats_figure(path, pitch) if len(path) > 1 else cost


def _repeats_figure(path: tuple[int, ...], pitch: int) -> bool:
    """Whether a figure of three or four notes, just heard twice running, would go round again."""
    return pitch in path[-4:-2] and any(
        len(path) >= 2 * size and pitch == path[-size] and path[-size:] == path[-2 * size : -size] for size in (3, 4)
    )


def _shape_cost(path: tuple[int, ...], step: int) -> float:
    """Recover from a leap, and neither trill nor drone."""
    came = path[-1] - path[-2]
    if abs(came) > 4 and step * came >= 0:
        # A fourth or fifth may be the start of a broken chord, or of a run.
        return 0.0 if abs(came) <= 7 and abs(step) < 5 else 2.2
    if abs(came) > 4 and abs(step) > 4:
        return 1.2
    if step != -came:
        return 0.0
    if not step:
        return 1.6
    return 1.8 if len(path) > 2 and path[-3] == path[-1] else 0.35


def _motif_step(slot: Slot, path: tuple[int, ...], positions: dict[int, int]) -> int | None:
    if slot.echo is not None:
        return positions[path[slot.echo]] - positions[path[slot.echo - 1]]
    return slot.move


def _motif_cost(slot: Slot, wanted_step: int | None, moved: int) -> float:
    if wanted_step is None or wanted_step == moved:
        return 0.0
    return (2.2 if slot.echo is not None else 1.2) + 0.4 * (wanted_step * moved < 0)
