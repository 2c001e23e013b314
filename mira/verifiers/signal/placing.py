"""Where the hits fall, and how far the pitch has moved."""

import numpy as np

from mira.audio.analysis.arrivals import arrivals, strongest
from mira.audio.analysis.recording import Recording
from mira.core.checks import Hit, Shift
from mira.core.checks.timeline import Hits
from mira.core.verdict import Verdict
from mira.core.wording import clock
from mira.verifiers.signal.scoring import credit

_HIT_PRECISION_S = 0.05
_WEAKEST_ARRIVAL = 6
"""An accent in music that keeps its level is weaker than this."""
_FEW, _RARE_S = 3, 8
"""Equal arrivals that come more often than this are only the music's beat."""
_SHIFT_PRECISION = 0.25
_MIN_LIKENESS = 0.6


def judge_hit(recording: Recording, check: Hit) -> Verdict:
    alike = strongest(arrivals(recording.levels, recording.rhythm.onsets))
    rivals = [each for each in alike if each.strength >= _WEAKEST_ARRIVAL]
    if not rivals or len(alike) > max(_FEW, recording.clip.seconds / _RARE_S):
        return Verdict.measured(False, "the music has no arrival that stands out")
    nearest = min(rivals, key=lambda each: abs(each.at_s - check.at_s))
    miss_s = nearest.at_s - check.at_s
    passed = abs(miss_s) <= _HIT_PRECISION_S
    heard = nearest if passed else rivals[0]
    which = "the strongest arrival" if heard is rivals[0] else "one of the strongest arrivals"
    evidence = f"{which}, a rise of about {heard.strength:.0f} dB, is at {clock(heard.at_s)}"
    if heard is nearest and abs(miss_s) < 1:
        evidence += f", {abs(miss_s) * 1000:.0f} ms {'late' if miss_s > 0 else 'early'}"
    if not passed:
        evidence += f", asked for {clock(check.at_s)}"
    verdict = Verdict.measured(passed, evidence, credit=credit(miss_s, hopeless=2))
    return verdict.model_copy(update={"observed": round(heard.at_s, 3)})


def judge_hits(recording: Recording, check: Hits) -> Verdict:
    """Each must be as strong as the last of the strongest arrivals, of which there are as many as hits."""
    if check.bars:
        return Verdict.unchecked("only a score can place a bar")
    found, others = arrivals(recording.levels, recording.rhythm.onsets), len(check.times_s) - 1
    alike = [*found[:others], *strongest(found[others:])]
    if len(alike) > others + max(_FEW, recording.clip.seconds / _RARE_S):
        alike = found[:others]
    heard = [each.at_s for each in alike if each.strength >= _WEAKEST_ARRIVAL]
    missing = [at_s for at_s in check.times_s if all(abs(each - at_s) > _HIT_PRECISION_S for each in heard)]
    if not missing:
        return Verdict.measured(True, "one of the strongest arrivals is at each of the times")
    evidence = f"no arrival stands out at {', '.join(map(clock, missing))}"
    return Verdict.measured(False, evidence, credit=credit(len(missing), hopeless=len(check.times_s)))


def judge_shift(recording: Recording, check: Shift) -> Verdict:
    """The shift heard is the one at which the source's pitch classes fit best, within half an octave either way."""
    if not check.source_profile:
        return Verdict.unchecked("there is no pitched recording to compare it with, as `mira edit` would have")
    source, own = np.array(check.source_profile), np.array(recording.pitch_profile)
    if source.shape != own.shape or not (source.std() and own.std()):
        return Verdict.unchecked("it has no pitches to compare with the source's")
    likeness = np.array([np.corrcoef(np.roll(source, steps), own)[0, 1] for steps in range(len(own))])
    if likeness.max() < _MIN_LIKENESS:
        return Verdict.unchecked("its pitches are too unlike the source's to tell")
    heard = round((12 * int(likeness.argmax()) / len(own) + 6) % 12 - 6, 1)
    miss = heard - check.semitones
    passed = abs(miss) <= min(_SHIFT_PRECISION, abs(check.semitones) / 2)
    evidence = f"sounds {Shift(semitones=heard)} than the source" if heard else "sounds at the source's pitch"
    return Verdict.measured(passed, evidence, credit=credit(miss, hopeless=6)).model_copy(update={"observed": heard})
