"""Notes placed in a bar, and the patterns that place them."""

from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from mira.composer.beat_groups import groups
from mira.composer.grooves import Pattern
from mira.score.model import TimeSignature

_FASTEST_STEP_S = 0.095


@dataclass(frozen=True, slots=True)
class Event:
    """Pitches, as MIDI numbers, that start together at a place in the bar."""

    place: Fraction
    quarters: Fraction
    pitches: tuple[int, ...]
    tied: bool = False


@dataclass(frozen=True, slots=True)
class Stroke:
    place: Fraction
    quarters: Fraction
    sign: str


@lru_cache(maxsize=512)
def strokes(
    pattern: Pattern, meter: TimeSignature, quarters_per_minute: float, change: Fraction = Fraction(0)
) -> tuple[Stroke, ...]:
    """A pattern laid over one bar. A note that is held across a `change` of chord is struck again there."""
    found: list[Stroke] = []
    sounding = False
    for step in _steps(pattern, meter, quarters_per_minute):
        if step.sign == "-" and sounding and step.place != change:
            last = found.pop()
            found.append(Stroke(last.place, last.quarters + step.quarters, last.sign))
        elif step.sign == "-" and sounding:
            found.append(Stroke(step.place, step.quarters, found[-1].sign))
        elif sounding := step.sign not in "-.":
            found.append(step)
    return tuple(found)


def _steps(pattern: Pattern, meter: TimeSignature, quarters_per_minute: float) -> list[Stroke]:
    steps = []
    row = groups(meter)
    for number, group in enumerate(row):
        if group.pulse < 1 or meter.compound:
            signs = _half(pattern.six, number)[: group.pulses]
        elif group.pulses == 3:
            signs = pattern.three
        else:
            signs = _half(pattern.four, number)[: len(pattern.four) * group.pulses // 4]
        # What is too fast to play is thinned to every other step, or to one for the whole group.
        while len(signs) > 1 and group.quarters / len(signs) * 60 / quarters_per_minute < _FASTEST_STEP_S:
            signs = signs[:: 3 if len(signs) % 2 else 2]
        length = group.quarters / len(signs)
        steps += [Stroke(group.start + place * length, length, sign) for place, sign in enumerate(signs)]
    return steps


def _half(signs: str, number: int) -> str:
    return signs[len(signs) // 2 :] if number % 2 else signs[: len(signs) // 2]
