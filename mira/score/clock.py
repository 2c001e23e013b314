"""When a score's bars fall, so that times and bar numbers can be turned into each other."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import Self

from mira.core.span import Span
from mira.score.model import Bar, Score
from mira.score.timeline import played_bars

_USUAL_QUARTERS_PER_MINUTE = 120
_EPSILON_S = 1e-6


@dataclass(frozen=True)
class Clock:
    """The bars of a score as they are played. One with no metronome mark is counted at 120 quarter notes a minute."""

    bars: Sequence[Bar]
    lines_s: Sequence[float]
    """When each bar starts, and then when the last one ends."""
    first: int
    """The index of bar 1, which comes after any pickup."""

    @classmethod
    def of(cls, score: Score) -> Self:
        bars = list(played_bars(max(score.voices, key=lambda voice: len(voice.bars)), score.order))
        lines_s = list(accumulate((float(bar.quarters) * quarter_s(bar) for bar in bars), initial=0.0))
        return cls(bars, lines_s, 1 if score.pickup else 0)

    @property
    def seconds(self) -> float:
        return self.lines_s[-1]

    @property
    def bar_count(self) -> int:
        return len(self.bars) - self.first

    def time_s(self, index: int, quarters: Fraction = Fraction(0)) -> float:
        """When a place in the bar with this index falls."""
        return self.lines_s[index] + float(quarters) * quarter_s(self.bars[index])

    def place(self, seconds: float) -> tuple[int, float]:
        """The index of the bar in which a time falls, and the quarter notes from its start."""
        index = min(bisect_right(self.lines_s, seconds + _EPSILON_S), len(self.bars)) - 1
        return index, max(0, seconds - self.lines_s[index]) / quarter_s(self.bars[index])

    def edges_s(self, span: Span) -> tuple[float, float]:
        """When a span starts and ends. Neither is later than the score's end, and bar 1 takes in the pickup."""
        start, end = span.edges
        if span.in_bars:
            start, end = (
                self.lines_s[min(int(bars) + self.first, len(self.bars))] if bars else 0 for bars in (start, end)
            )
        return min(start, self.seconds), min(end or self.seconds, self.seconds)

    def indices(self, span: Span) -> range:
        """The bars between the bar lines that are nearest to a span's edges."""
        lines = range(len(self.lines_s))
        start, stop = (min(lines, key=lambda line: abs(self.lines_s[line] - edge_s)) for edge_s in self.edges_s(span))
        return range(start, stop)


def quarter_s(bar: Bar) -> float:
    return 60 / (bar.tempo.quarters_per_minute if bar.tempo else _USUAL_QUARTERS_PER_MINUTE)
