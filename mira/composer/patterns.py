"""Patterns: rows of signs that say what a part plays on each step of a bar.

`-` holds, `.` rests and `|` starts the next bar of a longer pattern. `grooves.toml` lists the other signs.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Self

from mira.composer.beat_groups import groups
from mira.score.model import TimeSignature

_FASTEST_STEP_S = 0.095


def _lilting(eighths: str) -> str:
    return "".join(
        first + ("." if first == "." else "-") + second
        for first, second in zip(eighths[:4:2], eighths[1:4:2], strict=True)
    )


@dataclass(frozen=True, slots=True)
class Pattern:
    """The same figure in 4/4, 3/4 and 6/8. Other meters are put together from their halves."""

    four: str
    three: str
    six: str

    @classmethod
    def parse(cls, text: str) -> Self:
        """From rows for 4/4, 3/4 and 6/8 with spaces between them, or from the first alone.

        Then 3/4 leaves out the third beat, and 6/8 is the first two beats with a lilt.
        """
        four, *others = text.split()
        bars = four.split("|")
        if len(others) not in (0, 2) or any(len(bar) not in (8, 16) for bar in bars):
            raise ValueError(f"{text!r} needs 8 or 16 steps to a bar of 4/4, and rows for both 3/4 and 6/8 or neither")
        three = "|".join(bar[: len(bar) // 2] + bar[-len(bar) // 4 :] for bar in bars)
        six = "|".join(_lilting(bar[:: len(bar) // 8]) for bar in bars)
        return cls(four, *(others or (three, six)))

    def bar(self, number: int) -> "Pattern":
        """One bar of a pattern that goes round."""
        rows = (row.split("|") for row in (self.four, self.three, self.six))
        return Pattern(*(bars[number % len(bars)] for bars in rows))

    def translate(self, table: Mapping[int, int | str]) -> "Pattern":
        return Pattern(*(row.translate(table) for row in (self.four, self.three, self.six)))


@dataclass(frozen=True, slots=True)
class Stroke:
    place: Fraction
    quarters: Fraction
    sign: str


HELD = Pattern.parse("x-------")
HALVES = Pattern.parse("x---x--- x----- x--x--")
BEATS = Pattern.parse("x-x-x-x- x-x-x- x-xx-x")
WALK = Pattern.parse("r-t-f-a- r-f-a- r-tf-a")


@lru_cache(maxsize=1024)
def strokes(
    pattern: Pattern, meter: TimeSignature, quarters_per_minute: float, changes: tuple[Fraction, ...] = ()
) -> tuple[Stroke, ...]:
    """One bar of a pattern laid over a meter. A note that is held where the chord `changes` is struck again there."""
    found: list[Stroke] = []
    sounding = False
    for step in _steps(pattern, meter, quarters_per_minute):
        if step.sign == "-" and sounding and step.place not in changes:
            last = found.pop()
            found.append(Stroke(last.place, last.quarters + step.quarters, last.sign))
        elif step.sign == "-" and sounding:
            found.append(Stroke(step.place, step.quarters, found[-1].sign))
        elif sounding := step.sign not in "-.":
            found.append(step)
    return tuple(found)


def _steps(pattern: Pattern, meter: TimeSignature, quarters_per_minute: float) -> list[Stroke]:
    steps = []
    for number, group in enumerate(groups(meter)):
        if group.pulse < 1 or meter.compound:
            signs = _half(pattern.six, number)[: group.pulses]
        elif group.pulses == 3:
            signs = pattern.three
        else:
            signs = _half(pattern.four, number)[: len(pattern.four) * group.pulses // 4]
        while len(signs) > 1 and group.quarters / len(signs) * 60 / quarters_per_minute < _FASTEST_STEP_S:
            signs = signs[:: 3 if len(signs) % 2 else 2]  # What is too fast to play is thinned.
        length = group.quarters / len(signs)
        steps += [Stroke(group.start + place * length, length, sign) for place, sign in enumerate(signs)]
    return steps


def _half(signs: str, number: int) -> str:
    return signs[len(signs) // 2 :] if number % 2 else signs[: len(signs) // 2]
