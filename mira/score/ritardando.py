"""How a close that is marked "rit." slows down."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from mira.score.model import Bar

RITARDANDO = "rit."

_CLOSING_BARS = 4
_LAST_PACE = 0.7
_STEP = Fraction(1, 2)


def paces(bars: Sequence[Bar]) -> Iterator[tuple[int, Fraction, Fraction, float]]:
    """For each eighth of the close: its bar's index, its start in that bar, its length, and its share of the tempo.

    The tempo falls as the speed of a runner who brakes evenly: gently at first, and most at the end.
    """
    close = range(len(bars))[-_CLOSING_BARS:]
    start = next((index for index in close if bars[index].direction == RITARDANDO), len(bars))
    total, done = sum(bar.quarters for bar in bars[start:]), Fraction(0)
    for index in range(start, len(bars)):
        quarters = bars[index].quarters
        for step in range(math.ceil(quarters / _STEP)):
            length = min(_STEP, quarters - step * _STEP)
            done += length
            yield index, step * _STEP, length, math.sqrt(1 - (1 - _LAST_PACE**2) * done / total)


def delay_s(bars: Sequence[Bar]) -> float:
    """How much later the bars end for it."""
    return sum(
        60 * float(length) / tempo.quarters_per_minute * (1 / pace - 1)
        for index, _, length, pace in paces(bars)
        if (tempo := bars[index].tempo)
    )
