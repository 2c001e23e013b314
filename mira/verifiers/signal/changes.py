"""A change of key or tempo at a stated time, heard on each side of it."""

from collections.abc import Callable
from typing import Any

from mira.audio import Clip
from mira.audio.analysis.recording import Recording
from mira.core.checks.timeline import KeyChange, TempoChange
from mira.core.verdict import Verdict
from mira.core.wording import clock
from mira.verifiers.signal.key import judge_key
from mira.verifiers.signal.musical import judge_tempo

_SHORTEST_SIDE_S = 1


def judge_change(recording: Recording, check: KeyChange | TempoChange) -> Verdict:
    if not (check.at_s and check.start and check.to):
        return Verdict.unchecked("a recording shows a change only if its time and both its values are given")
    clip, cut = recording.clip, round(check.at_s * recording.clip.rate)
    if not _SHORTEST_SIDE_S <= check.at_s <= clip.seconds - _SHORTEST_SIDE_S:
        return Verdict.measured(False, f"the take has no music on both sides of {clock(check.at_s)}")
    judge: Callable[[Recording, Any], Verdict] = judge_key if isinstance(check, KeyChange) else judge_tempo
    sides = [Recording(Clip(frames, clip.rate)) for frames in (clip.frames[:cut], clip.frames[cut:])]
    if any(side.levels.silent for side in sides):
        return Verdict.measured(False, f"one side of {clock(check.at_s)} is silent")
    before, after = judge(sides[0], check.start), judge(sides[1], check.to)
    evidence = f"before {clock(check.at_s)}, {before.evidence}; after it, {after.evidence}"
    if before.passed is False or after.passed is False:
        return Verdict.measured(False, evidence, credit=0.5 if before.passed or after.passed else 0)
    # Half and double time pass for one another, so what is heard before must not pass for what is asked after.
    if before.passed and after.passed and not judge(sides[0], check.to).passed:
        return Verdict.measured(True, evidence)
    return Verdict.unchecked(evidence)
