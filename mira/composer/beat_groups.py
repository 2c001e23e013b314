"""Any meter as a row of twos and threes, so that one set of patterns serves them all."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from mira.score.beams import twos_and_threes
from mira.score.model import TimeSignature


@dataclass(frozen=True, slots=True)
class Group:
    """Two or three pulses under one accent: half of 4/4, a whole bar of 3/4, one beat of 6/8."""

    start: Fraction
    pulses: int
    pulse: Fraction

    @property
    def quarters(self) -> Fraction:
        return self.pulses * self.pulse


@cache
def groups(meter: TimeSignature) -> tuple[Group, ...]:
    """A bar's groups: 5/4 is 3+2, 7/8 is 2+2+3, 9/8 is 3+3+3, and 2/2 is 2+2 in quarters."""
    pulse, count = Fraction(4, meter.unit), meter.count
    if meter.compound:
        sizes = [3] * (count // 3)
    else:
        if pulse > 1:
            pulse, count = Fraction(1), int(meter.quarters)
        sizes = twos_and_threes(count)
    return tuple(Group(pulse * sum(sizes[:place]), size, pulse) for place, size in enumerate(sizes))


def middle(meter: TimeSignature) -> Fraction | None:
    """Where a second chord may enter, if the bar has room for one."""
    row = groups(meter)
    if len(row) > 1:
        return row[(len(row) + 1) // 2].start
    return row[0].pulse * (row[0].pulses - 1) if row[0].pulses > 1 and row[0].pulse >= 1 else None


@cache
def accent(meter: TimeSignature, place: Fraction) -> float:
    """How strong a place in the bar is, from 1 on the downbeat to 0 between pulses."""
    row = groups(meter)
    if any(group.start == place for group in row):
        return 0.8 if place else 1.0
    return 0.35 if row[0].pulse >= 1 and place % row[0].pulse == 0 else 0.0
