"""How strong each place in a bar is."""

from fractions import Fraction
from functools import lru_cache
from itertools import accumulate

from mira.score.beams import twos_and_threes
from mira.score.model import TimeSignature

DOWNBEAT, STRONG_BEAT, BEAT, HALF_BEAT, WEAKEST = 4, 3, 2, 1, 0


@lru_cache(maxsize=4096)
def strength(meter: TimeSignature, place: Fraction) -> int:
    """`place` is in quarter notes from the bar line."""
    pulse = Fraction(4, meter.unit)
    sizes = [3] * (meter.count // 3) if meter.compound else twos_and_threes(meter.count)
    if place == 0:
        return DOWNBEAT
    if any(place == pulse * start for start in accumulate(sizes)) or (
        meter.count == 2 and pulse > 1 and place == pulse
    ):
        return STRONG_BEAT
    if pulse >= 1 and place % 1 == 0:
        return BEAT
    return HALF_BEAT if place % min(pulse, Fraction(1, 2)) == 0 else WEAKEST
