"""How a recording ends. Its last chord cannot be named, so only what the level shows is judged."""

from mira.audio.analysis.fading import closing_fall
from mira.audio.analysis.recording import Recording
from mira.core.checks import Sound
from mira.core.checks.timeline import LONGEST_STING_S, Ending, Sting
from mira.core.verdict import Verdict
from mira.core.wording import clock
from mira.score import ritardando
from mira.score.model import Score
from mira.score.timeline import played_bars, playing_seconds
from mira.verifiers.notation.strokes import strokes
from mira.verifiers.signal.craft import judge_sound
from mira.verifiers.signal.scoring import credit

_AT_ONCE_S = 0.25
_RING_S = 4
"""A recording whose length is further than this from its score's is not played in the score's time."""


def judge_ending(recording: Recording, check: Ending) -> Verdict:
    """It must neither be cut off nor fade away. That a last chord is a button cannot be told."""
    for fault in (Sound(fault="abrupt end"), Sound(fault="fade-out")):
        if not (verdict := judge_sound(recording, fault)).passed:
            return verdict.model_copy(update={"span": None})
    if check.style == "button":
        return Verdict.unchecked("it ends by itself, but only a score shows whether on one short chord")
    return Verdict.measured(True, "the music keeps its level up to a last note, which rings out")


def judge_fade_by_score(recording: Recording, score: Score) -> Verdict | None:
    """A pass if the level falls away only once the score's last note has begun, which sound alone cannot tell."""
    seconds, starts_s = playing_seconds(score), [stroke.start_s for stroke in strokes(score)]
    if seconds is None or not starts_s or abs(seconds - recording.clip.seconds) > _RING_S:
        return None
    last_s = max(starts_s) + (ritardando.delay_s(list(played_bars(score.melody, score.order))) if score.feel else 0)
    if closing_fall(recording.music_levels).start_s < last_s:
        return None
    return Verdict.measured(True, f"the music keeps its level up to the score's last note, at {clock(round(last_s))}")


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
