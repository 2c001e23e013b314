"""Which spans of time a set of note lengths can fill exactly."""

import heapq
import math
from collections.abc import Iterable, Iterator
from fractions import Fraction

_FINEST_GRID = 5040


class Lengths:
    """The coin problem, solved once: the shortest fillable span for each remainder of the shortest length."""

    def __init__(self, allowed: Iterable[Fraction]) -> None:
        self._grid = 1
        kept = []
        # Tuplets of many kinds at once would need an endless grid, and no piece has to use them all.
        for length in sorted(allowed, key=lambda length: length.denominator):
            if (grid := math.lcm(self._grid, length.denominator)) <= _FINEST_GRID:
                self._grid = grid
                kept.append(length)
        self.allowed = tuple(sorted(kept))
        ticks = [int(length * self._grid) for length in self.allowed]
        self._shortest = ticks[0]
        self._least: dict[int, int] = {}
        spans = [0]
        while spans:
            span = heapq.heappop(spans)
            if span % self._shortest not in self._least:
                self._least[span % self._shortest] = span
                for length_ticks in ticks[1:]:
                    heapq.heappush(spans, span + length_ticks)

    def fill(self, quarters: Fraction) -> bool:
        ticks, left_over = divmod(quarters.numerator * self._grid, quarters.denominator)
        return not left_over and self._least.get(ticks % self._shortest, math.inf) <= ticks

    def split(self, quarters: Fraction) -> Iterator[Fraction]:
        """A span that can be filled, as lengths that are each the longest possible."""
        while quarters:
            length = next(length for length in reversed(self.allowed) if self.fill(quarters - length))
            quarters -= length
            yield length
