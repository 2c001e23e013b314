"""The melody's rhythm, bar by bar: idiomatic figures where they are allowed, and any exact filling where not."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, pairwise
from random import Random

from mira.composer.beat_groups import Group, accent, groups
from mira.composer.lengths import Lengths
from mira.composer.outline import Outline

Rhythm = tuple[Fraction, ...]


@dataclass(frozen=True, slots=True)
class _Figure:
    pulses: Rhythm
    weight: float
    syncopated: bool


def _figures(plain: dict[str, float], syncopated: tuple[str, ...] = ()) -> list[_Figure]:
    return [
        _Figure(tuple(Fraction(length) / 4 for length in text.split()), weight, text in syncopated)
        for text, weight in (plain | dict.fromkeys(syncopated, 0.6)).items()
    ]


# By the size of the group. A pulse is 4.
_FIGURES = {
    1: _figures({"4": 1, "2 2": 1, "3 1": 0.3}),
    2: _figures(
        {"8": 0.5, "4 4": 1, "6 2": 0.8, "4 2 2": 1.2, "2 2 4": 0.9, "2 2 2 2": 1, "3 1 4": 0.25, "3 1 2 2": 0.25}
        | {"2 1 1 2 2": 0.25, "2 2 1 1 1 1": 0.15, "1 1 1 1 2 2": 0.15, "2 1 1 4": 0.15, "4 4/3 4/3 4/3": 0.03},
        syncopated=("2 4 2", "2 6", "3 3 2", "2 2 1 2 1"),
    ),
    3: _figures(
        {"12": 0.4, "8 4": 1, "4 4 4": 1.2, "6 2 4": 0.4, "4 2 2 4": 0.3, "4 4 2 2": 0.4, "8 2 2": 0.4}
        | {"4 2 2 2 2": 0.3, "2 2 2 2 4": 0.2, "2 2 2 2 2 2": 0.25, "6 2 2 2": 0.3},
        syncopated=("4 8", "6 6"),
    ),
}
_SHORTEST_S = 0.11


class Rhythms:
    """Draws rhythms that keep to an outline's meter, pace and allowed note lengths."""

    def __init__(self, outline: Outline, rng: Random) -> None:
        self._outline, self._rng = outline, rng
        self._groups = groups(outline.meter)
        self._figures = [self._figures_for(group) for group in self._groups]
        self._second = outline.tempo.quarters_per_minute / 60
        covered = {length for choices in self._figures for figure, _ in choices for length in figure}
        # Longer notes find their place at cadences.
        longest = max(group.quarters for group in self._groups)
        wanted = [length for length in outline.lengths.allowed if length <= longest] if outline.lengths else []
        self._figures_suffice = covered.issuperset(wanted)

    def bar(self, pace: float) -> Rhythm:
        """A bar of about `pace` times the piece's usual number of notes."""
        lengths = self._outline.lengths
        if lengths and not (all(self._figures) and (self._figures_suffice or self._rng.random() < 0.5)):
            return self._fill(lengths, self._outline.meter.quarters, pace)
        return self._draw(pace)

    def cadence(self, arrival: Fraction) -> Rhythm:
        """A bar that moves until `arrival`, and holds from there."""
        bar, first = self._outline.meter.quarters, self._groups[0]
        if not arrival and first.pulses > 1 and self._rng.random() < self._moving_cadence_chance:
            arrival = self._groups[len(self._groups) // 2].start or first.pulse
        if lengths := self._outline.lengths:
            return self.ending(lengths, bar, bar - arrival)
        onsets = [onset for onset in accumulate(self._draw(0.9), initial=Fraction(0)) if onset < arrival]
        return tuple(end - start for start, end in pairwise((*onsets, arrival, bar)))

    def ending(self, lengths: Lengths, quarters: Fraction, held: Fraction) -> Rhythm:
        """Fill `quarters`, with a last note as near to `held` as is allowed."""
        possible = [length for length in lengths.allowed if lengths.fill(quarters - length)]
        last = min(possible, key=lambda length: abs(length - held) + self._outline.simplicity * self._rng.random() * 8)
        return (*self._fill(lengths, quarters - last, 0.9), last)

    @property
    def _moving_cadence_chance(self) -> float:
        """Units of a bar or two would be nothing but long notes, and could hardly differ, if every cadence held."""
        structure = self._outline.structure
        return 0.7 if self._outline.bars == 1 or (structure and structure.unit_bars <= 2) else 0.0

    def _figures_for(self, group: Group) -> list[tuple[Rhythm, float]]:
        outline, tune, choices = self._outline, self._outline.groove.tune, []
        for figure in _FIGURES[group.pulses]:
            rhythm = tuple(length * group.pulse for length in figure.pulses)
            weight = figure.weight * (tune.syncopation * (group.pulse >= 1) if figure.syncopated else 1)
            if len(rhythm) > 2 and len(set(rhythm)) == 1:
                weight *= tune.running
            if outline.lengths:
                usable = all(length in outline.lengths.allowed for length in rhythm)
            else:
                playable = min(rhythm) * 60 / outline.tempo.quarters_per_minute >= _SHORTEST_S
                fine = (tune.sixteenths and not outline.swings) or group.pulse < Fraction(1, 2)
                on_grid = all(length.denominator in ((1, 2, 4) if fine else (1, 2)) for length in rhythm)
                usable = (playable and on_grid) or len(rhythm) == 1
            if usable and weight:
                choices.append((rhythm, weight * (0.3 if group.pulse < 1 and min(figure.pulses) < 1 else 1)))
        return choices

    def _draw(self, pace: float) -> Rhythm:
        drawn: list[Fraction] = []
        for group, choices in zip(self._groups, self._figures, strict=True):
            weights = [weight * self._suits(group.quarters / len(rhythm), pace) for rhythm, weight in choices]
            drawn += self._rng.choices(choices, weights)[0][0]
        return tuple(drawn)

    def _fill(self, lengths: Lengths, quarters: Fraction, pace: float) -> Rhythm:
        drawn: list[Fraction] = []
        onset, meter = Fraction(0), self._outline.meter
        while onset < quarters:
            options = [length for length in lengths.allowed if lengths.fill(quarters - onset - length)]
            place = onset % meter.quarters
            weights = [self._suits(length, pace) ** 0.5 * self._sits(place, length) for length in options]
            drawn += self._rng.choices(options, weights)
            onset += drawn[-1]
        return tuple(drawn)

    def _suits(self, quarters: Fraction, pace: float) -> float:
        """A weight for notes of this mean length, which falls as they stray from the pace."""
        stray = math.log(float(quarters) / self._second * self._outline.notes_per_second * pace)
        return math.exp(-3 * (1 - self._outline.simplicity) * stray**2) + 1e-9

    def _sits(self, place: Fraction, length: Fraction) -> float:
        """A weight for a note at this place, which is low if it hides a beat or breaks up a tuplet."""
        meter = self._outline.meter
        beat = min(meter.beat, Fraction(3, 2))
        if place % beat == 0:
            return 1.0 if length < beat or accent(meter, (place + length) % meter.quarters) else 0.4
        in_step = (place % beat).denominator % 3 == 0, length.denominator % 3 == 0
        return 1.0 if place % beat + length <= beat and in_step[0] == in_step[1] else 0.02
