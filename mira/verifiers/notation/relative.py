"""Checks of a score against the take that a note spoke of."""

from collections.abc import Callable, Mapping
from itertools import zip_longest
from statistics import median
from typing import Any

from mira.core.checks.relative import (
    ACCOMPANIMENT,
    MELODY,
    BarLevel,
    Density,
    Handover,
    Level,
    Players,
    Register,
    Rewrite,
)
from mira.core.verdict import Verdict
from mira.core.wording import count
from mira.score import parts
from mira.score.model import Score

_PITCH_SLACK = 2
"""In semitones. A note that also changes the mode or the length moves the mean pitch a little."""
_LEVEL_SLACK_DB = 1.5
_LEAST_CHANGE = 0.03
"""A smaller share of notes gained or lost is not heard as busier or simpler."""
_LEAST_REWRITTEN = 1 / 3


def judge_register(score: Score, check: Register) -> Verdict:
    part, pitch = check.part or MELODY, parts.mean_pitch(score, check.part)
    if pitch is None:
        return Verdict.measured(False, f"the {part} has no pitches")
    moved = pitch - check.pitch_before
    passed = moved / (check.semitones or 1) >= 0.5 and abs(moved - check.semitones) <= _PITCH_SLACK
    return Verdict.measured(passed, f"the {part} lies {abs(moved):.1f} semitones {'higher' if moved > 0 else 'lower'}")


def judge_density(score: Score, check: Density) -> Verdict:
    found = parts.notes_per_bar(score, parts.places_of(score, check.part), check.bars)
    gained = (found - check.notes_before) * (1 if check.direction == "busier" else -1)
    passed = found > 0 and gained > _LEAST_CHANGE * check.notes_before
    return Verdict.measured(passed, f"{found:.1f} notes a bar and voice, from {check.notes_before:.1f}")


def judge_rewrite(score: Score, check: Rewrite) -> Verdict:
    found, before = parts.tune_pitches(score, check.bars), check.pitches_before
    pairs = list(zip_longest(found, before))
    new = sum(now != was for now, was in pairs)
    passed = bool(found) and new >= _LEAST_REWRITTEN * len(pairs)
    return Verdict.measured(passed, f"{new} of the tune's {count(len(pairs), 'note')} there changed")


def judge_bar_level(score: Score, check: BarLevel) -> Verdict:
    if (mark := parts.mean_mark(score, check.part, check.bars)) is None:
        return Verdict.measured(False, "no note starts there")
    moved = mark - check.mark_before
    return Verdict.measured(moved / (check.steps or 1) >= 0.5, f"the dynamics there moved by {moved:+.1f} marks")


def judge_level(score: Score, check: Level) -> Verdict:
    """The mix is levelled as a whole, so only a change against the other voices is heard."""
    before, places = dict(check.volumes_before), parts.places_of(score, check.part)
    own: list[float] = []
    others: list[float] = []
    for place, (name, volume) in enumerate(parts.volumes(score).items()):
        if name in before:
            (own if place in places else others).append(parts.gain_db(before[name], volume))
    if not own:
        return Verdict.unchecked(f"the earlier take has no such {check.part} to compare with")
    moved = median(own) - (min(others, key=lambda gain: abs(median(own) - gain - check.db)) if others else 0)
    passed = moved * check.db > 0 and abs(moved - check.db) <= _LEVEL_SLACK_DB
    return Verdict.measured(passed, f"the {check.part} moved by {moved:+.1f} dB against the other parts")


def judge_handover(score: Score, check: Handover) -> Verdict:
    found = [parts.instrument_of(voice) for voice in score.voices]
    if check.part in (MELODY, ACCOMPANIMENT):
        playing = {found[place] for place in parts.places_of(score, check.part)} - {"drums"}
        names = ", ".join(sorted(name or "an unknown instrument" for name in playing)) or "nothing"
        return Verdict.measured(playing == {check.to}, f"the {check.part} is on {names}")
    if check.part in found:
        return Verdict.measured(False, f"the {check.part} still plays")
    if check.to is None:
        return Verdict.measured(True, f"no voice is named {check.part}")
    if check.to not in found:
        return Verdict.measured(False, f"no voice is {check.to}")
    return Verdict.measured(True, f"the {check.to} plays, and the {check.part} does not")


def judge_players(score: Score, check: Players) -> Verdict:
    playing = {parts.label(voice) for voice in score.voices if any(n.pitches for b in voice.bars for n in b.notes)}
    if gone := [name for name in check.labels if name not in playing]:
        return Verdict.measured(False, f"no longer playing: {', '.join(gone)}")
    return Verdict.measured(True, f"still playing: {', '.join(check.labels)}" if check.labels else "none was to stay")


JUDGES: Mapping[str, Callable[[Score, Any], Verdict]] = {
    "register": judge_register,
    "density": judge_density,
    "rewrite": judge_rewrite,
    "bar-level": judge_bar_level,
    "level": judge_level,
    "handover": judge_handover,
    "players": judge_players,
}
