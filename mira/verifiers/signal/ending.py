"""How a recording ends. Its last chord cannot be named, so only what the level shows is judged."""

from mira.audio.analysis.recording import Recording
from mira.core.checks import Sound
from mira.core.checks.timeline import LONGEST_STING_S, Ending, Sting
from mira.core.verdict import Verdict
from mira.verifiers.signal.craft import judge_sound
from mira.verifiers.signal.scoring import credit

_AT_ONCE_S = 0.25


def judge_ending(recording: Recording, check: Ending) -> Verdict:
    """It must neither be cut off nor fade away. That a last chord is a button cannot be told."""
    for fault in (Sound(fault="abrupt end"), Sound(fault="fade-out")):
        if not (verdict := judge_sound(recording, fault)).passed:
            return verdict.model_copy(update={"span": None})
    if check.style == "button":
        return Verdict.unchecked("it ends by itself, but only a score shows whether on one short chord")
    return Verdict.measured(True, "the music keeps its level up to a last note, which rings out")


def judge_sting(recording: Recording, check: Sting) -> Verdict:
    music = recording.levels.span
    if music.seconds > LONGEST_STING_S:
        evidence = f"{music.seconds:.0f} s of music, and a sting has at most {LONGEST_STING_S}"
        return Verdict.measured(False, evidence, credit=credit(music.seconds - LONGEST_STING_S, hopeless=60))
    if music.start_s > _AT_ONCE_S:
        return Verdict.measured(False, f"it starts only after {music.start_s:.1f} s", credit=0.5)
    if not (end := judge_sound(recording, Sound(fault="abrupt end"))).passed:
        return end
    return Verdict.measured(True, f"{music.seconds:.1f} s of music, which starts at once and ends by itself")
