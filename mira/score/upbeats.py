"""Pickups, and the other bars that are rightly short."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Self

from mira.core.checks import Structure
from mira.score.model import Bar, Note, Score
from mira.score.timeline import played


@dataclass(frozen=True)
class Barring:
    """How written bars are counted. Bars are named by their indices.

    An upbeat is a short bar that opens the piece, or that completes the short bar before it. The latter has to be
    the smaller piece, as long as the pickup, or marked as a new phrase. It is not counted. A bar may also be short
    before an upbeat, and where it closes a section and makes up for the upbeat that opened it or the piece.
    """

    bars: Sequence[Bar]
    upbeats: frozenset[int] = frozenset()
    short: frozenset[int] = frozenset()
    """The upbeats, and the bars that make up for them."""

    @classmethod
    def of(cls, bars: Sequence[Bar], *, pickup: bool = True) -> Self:
        """Without `pickup`, every bar counts and has to be full."""
        gaps = {index: gap for index, bar in enumerate(bars) if pickup and (gap := _gap(bar))}
        opening = bars[0].quarters if 0 in gaps and len(bars) > 1 else None
        upbeats, short = ({0}, {0}) if opening else (set(), set())
        latest = opening
        for index, gap in gaps.items():
            if index in upbeats:
                continue
            bar, after = bars[index], bars[index + 1] if index + 1 < len(bars) else None
            if after and _completes(bar, after) and (gap == opening or gap < bar.quarters or _are_parted(bar, after)):
                upbeats.add(index + 1)
                short |= {index, index + 1}
                latest = gap
            elif gap in (opening, latest) and (after is None or bar.repeats):
                short.add(index)
        return cls(bars, frozenset(upbeats), frozenset(short))

    @classmethod
    def of_score(cls, score: Score, *, pickup: bool = True) -> Self:
        """That of the longest voice, which the others have to follow."""
        return cls.of(max((voice.bars for voice in score.voices), key=len), pickup=pickup)

    @property
    def count(self) -> int:
        return len(self.bars) - len(self.upbeats)

    @property
    def lead_in(self) -> Fraction:
        """How much of a phrase's last bar leads into the next phrase."""
        return max((self.bars[index].quarters for index in self.upbeats), default=Fraction(0))

    def span(self, index: int, bar: Bar) -> Fraction | None:
        """How long a bar of any voice should be at this place. None in free time."""
        if index in self.short:
            return self.bars[index].quarters
        return bar.meter.quarters if bar.meter else None

    def route(self, *, repeats: bool) -> list[int]:
        """The counted bars, as they are written or as they are played."""
        indices = played(self.bars) if repeats else range(len(self.bars))
        return [index for index in indices if index not in self.upbeats]

    def units(self, form: Structure) -> list[list[int]] | None:
        """The bars of each unit, or None if there are too few or too many. Repeat signs are a way to write AABB."""
        route = self.route(repeats=self.count != form.bars)
        if len(route) != form.bars:
            return None
        return [route[start : start + form.unit_bars] for start in range(0, form.bars, form.unit_bars)]

    def cut(self, bar: Bar) -> tuple[tuple[Note, ...], tuple[Note, ...]]:
        """A unit's last bar as its own notes and the join. That is the lead-in to the next unit, and the tie to it."""
        own, join = list(bar.notes), list[Note]()
        if self.upbeats and bar.meter and self.lead_in < bar.meter.quarters:
            excess = bar.quarters - (bar.meter.quarters - self.lead_in)
            while excess > 0:
                last = own.pop()
                if last.quarters > excess:
                    own.append(replace(last, quarters=last.quarters - excess))
                    last = Note(last.pitches, excess, last.tied)
                join.insert(0, last)
                excess -= last.quarters
        return (*own[:-1], *(replace(note, tied=()) for note in own[-1:])), tuple(join)


def _gap(bar: Bar) -> Fraction | None:
    """What a short bar lacks."""
    return bar.meter.quarters - length if bar.meter and 0 < (length := bar.quarters) < bar.meter.quarters else None


def _completes(bar: Bar, after: Bar) -> bool:
    """Two endings are alternatives, so the second does not complete the first."""
    rival = bar.ending and after.ending and after.ending != bar.ending
    return not rival and _gap(after) == bar.quarters


def _are_parted(bar: Bar, after: Bar) -> bool:
    """Whether a sign shows that a section or a phrase ends between two bars."""
    signs = bar.repeats or after.opens_repeat or after.section or (bar.ending, bar.part) != (after.ending, after.part)
    return bool(signs) or "fermata" in bar.notes[-1].articulations
