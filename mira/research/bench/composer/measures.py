"""What is measured of a tune: its phrase template, its rests, its rhythmic variety and its repetition."""

from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise
from typing import Literal, NamedTuple

from mira.research.bench.composer.tunes import Tune

# A shorter silence is a matter of touch, as between the staccato notes of a played arrangement.
_SHORTEST_REST = Fraction(1, 2)


class Template(NamedTuple):
    """The shape of the first phrase. There are 27, in any meter."""

    opening: Literal["on the downbeat", "on an upbeat", "after the downbeat"]
    fourth_bar: Literal["ends on a long note", "ends on a short note", "ends in a rest"]
    """A long note takes half of the bar or more."""
    fifth_bar: Literal["repeats the first", "has its rhythm", "is new"]

    def __str__(self) -> str:
        return f"starts {self.opening}, bar 4 {self.fourth_bar}, bar 5 {self.fifth_bar}"


def template(tune: Tune) -> Template:
    entry, (start, end), bars = tune.notes[0].start - tune.bar_lines[0], tune.bar_lines[3:5], tune.bars
    last = [note for note in tune.notes if note.start < end][-1]
    rests, holds = end - last.end >= _SHORTEST_REST, 2 * (end - last.start) >= end - start
    same_rhythm = _rhythm(bars[4]) == _rhythm(bars[0])
    return Template(
        "on an upbeat" if entry < 0 else "after the downbeat" if entry else "on the downbeat",
        "ends in a rest" if rests else "ends on a long note" if holds else "ends on a short note",
        "repeats the first" if bars[4] == bars[0] else "has its rhythm" if same_rhythm else "is new",
    )


def rests(tune: Tune) -> float:
    """The share of the time from the first note to the last that is silent."""
    gaps = (after.start - before.end for before, after in pairwise(tune.notes))
    return float(sum(gap for gap in gaps if gap >= _SHORTEST_REST) / (tune.notes[-1].end - tune.notes[0].start))


def rhythmic_variety(tune: Tune) -> float:
    """Of the bars with a note, the share whose rhythm is new."""
    rhythms = [_rhythm(bar) for bar in tune.bars if bar]
    return len(set(rhythms)) / len(rhythms)


def repetition(tune: Tune) -> float:
    """Of the bars with a note, the share that repeat an earlier one exactly."""
    bars = [bar for bar in tune.bars if bar]
    return 1 - len(set(bars)) / len(bars)


def _rhythm(bar: tuple[tuple[Fraction, int], ...]) -> tuple[Fraction, ...]:
    return tuple(place for place, _ in bar)


MEASURES: dict[str, Callable[[Tune], float]] = {
    "rests": rests,
    "rhythmic variety": rhythmic_variety,
    "repetition": repetition,
}
