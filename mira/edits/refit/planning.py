"""From a recording and a goal to one plan."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mira.audio.analysis.arrivals import arrivals, strongest
from mira.audio.analysis.levels import Span
from mira.audio.analysis.recording import Recording
from mira.audio.editing import RING_S
from mira.core.checks import Shift
from mira.core.errors import GenerationFailed
from mira.edits.refit.goal import FADED_OUT, Goal
from mira.edits.refit.joins import Grid
from mira.edits.refit.loop import LoopPlanner
from mira.edits.refit.material import Material
from mira.edits.refit.piece import PiecePlanner
from mira.edits.refit.plan import Plan
from mira.edits.refit.routes import Mask

_FEWEST_BEATS = 6
_LONGEST_FADE_S = 3.0
_HELD_S = 0.3
_NEAR_S = 1.0
_MOST_HITS, _HIT_SHARE = 2, 0.93
"""So many arrivals are tried as the hit, if they are this near the strongest."""
_SPARE = 1.5
"""A piece that is to be cut short is first fitted to any length up to this many times the wanted one."""


def plan_for(recording: Recording, goal: Goal, sung: Sequence[Span] = ()) -> Plan:
    """Joins keep clear of the `sung` spans where they can.

    Raises:
        GenerationFailed: the recording has no way to the goal.
    """
    if goal.rearranges:
        material = Material(Grid.of(recording, goal.bpm, goal.beats_per_bar, sung), goal)
        fades = goal.fade == "wanted" and goal.seconds and goal.seconds[1] < material.span.seconds and not goal.loop
        plan = (None if fades and goal.hit_s is None else _rearranged(material)) or _cut_short(material)
    else:
        plan = _whole(recording, goal)
    return replace(plan, semitones=goal.semitones, changes=(*plan.changes, *_describe(plan, recording, goal)))


def _rearranged(material: Material) -> Plan | None:
    grid = material.grid
    if np.count_nonzero(~material.blocked) < _FEWEST_BEATS:
        return None
    avoided = np.zeros(len(grid), dtype=bool)
    plan = _best(material, avoided)
    for _ in range(material.goal.choice):
        if plan is None or not plan.joins_s:
            raise GenerationFailed("There is no other way to join it.")
        cuts_s = [at_s for piece in plan.pieces for at_s in piece]
        for at_s in cuts_s if plan.loop else cuts_s[1:-1]:
            avoided |= np.abs(grid.times_s - at_s) < _NEAR_S
        plan = _best(material, avoided)
    return plan


def _best(material: Material, avoided: Mask) -> Plan | None:
    recording = material.grid.recording
    if material.goal.loop:
        return next(LoopPlanner(material).plans(avoided), None)
    if material.goal.hit_s is None:
        return next(PiecePlanner(material).plans(avoided), None)
    hits = strongest(arrivals(recording.levels, recording.rhythm.onsets), _HIT_SHARE)[:_MOST_HITS]
    plans = (next(PiecePlanner(material, hit.at_s).plans(avoided), None) for hit in hits)
    return min(filter(None, plans), key=lambda plan: plan.cost, default=None)


def _whole(recording: Recording, goal: Goal) -> Plan:
    span = recording.music_levels.span if goal.trim_silence else Span(0, recording.clip.seconds)
    speed = 1 if goal.speeds.low <= 1 <= goal.speeds.high else goal.speeds.asked or 1
    plan = Plan(pieces=((span.start_s, span.end_s),), speed=speed, seconds=span.seconds / speed)
    return plan if span.end_s < recording.clip.seconds else replace(plan, fade_out_s=0)


def _cut_short(material: Material) -> Plan:
    """The last resort, where no whole bars fit: the music is stopped when its time is up."""
    goal, recording = material.goal, material.grid.recording
    if goal.loop or goal.seconds is None or goal.hit_s is not None:
        raise GenerationFailed("The music has no place at which it can be joined so.")
    seconds = goal.seconds[1]
    plan = _whole(recording, goal.model_copy(update={"trim_silence": True}))
    if goal.remove or plan.seconds < seconds:
        longer = goal.model_copy(update={"seconds": (seconds + RING_S, _SPARE * seconds + 2 * RING_S), "choice": 0})
        if (lengthened := _rearranged(Material(material.grid, longer))) is None:
            raise GenerationFailed(f"The music does not repeat itself enough to be made {seconds:g} s long.")
        plan = lengthened
    if goal.fade != "banned":
        fade_s = min(_LONGEST_FADE_S, seconds / 8)
        why = "" if goal.fade == "wanted" else ", as no whole bars fit"
        return replace(
            plan, seconds=seconds, fade_out_s=fade_s, changes=(*plan.changes, f"{FADED_OUT} over {fade_s:.1f} s{why}")
        )
    left_s, pieces = (seconds - min(RING_S * 0.7, seconds / 2)) * plan.speed, []
    for start_s, end_s in plan.pieces:
        if left_s > 0:
            pieces.append((start_s, min(end_s, start_s + left_s)))
            left_s -= end_s - start_s
    changes = (*plan.changes, "stopped early on a chord that rings out, as no whole bars fit")
    return replace(plan, pieces=tuple(pieces), held_s=_HELD_S, seconds=seconds, fade_out_s=_HELD_S, changes=changes)


def _describe(plan: Plan, recording: Recording, goal: Goal) -> Iterator[str]:
    if plan.speed != 1:
        change = f"{abs(plan.speed - 1):.1%} {'faster' if plan.speed > 1 else 'slower'}"
        yield f"{change}, from {goal.bpm:.1f} to {goal.bpm * plan.speed:.1f} BPM" if goal.bpm else change
    if goal.semitones:
        yield str(Shift(semitones=goal.semitones))
    music, whole_s = recording.music_levels.span, recording.clip.seconds
    if not plan.loop and (goal.rearranges or goal.trim_silence) and whole_s - music.seconds > 0.1:
        yield f"trimmed {whole_s - music.seconds:.1f} s of silence"
    elif not plan.changes and plan.speed == 1 and abs(plan.seconds - whole_s) > 1e-4:
        verb = "lengthened" if plan.seconds > whole_s else "shortened"
        yield f"{verb} the rest after the last note by {abs(plan.seconds - whole_s):.3g} s"
