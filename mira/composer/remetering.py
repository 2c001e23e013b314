"""A tune's rhythm moved into another meter, with every note kept and its accents where they can be."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, groupby

from mira.core.pitch import Pitch
from mira.score.model import TimeSignature, Voice
from mira.score.stress import BEAT, STRONG_BEAT, WEAKEST, strength
from mira.score.tunes import top_line

# Against 1 for a note that moves by a whole bar.
_LOST_ACCENT, _BETWEEN_PULSES, _SYNCOPATION, _TURNED_ROUND = 0.04, 0.1, 0.12, 0.3


@dataclass(frozen=True, slots=True)
class Tone:
    """A note of a tune. Time is counted in bars from the first downbeat, so a pickup starts below zero."""

    start: Fraction
    end: Fraction
    pitch: Pitch
    strength: int = WEAKEST
    syllables: tuple[str, ...] = ()

    def moved(self, bars: int) -> "Tone":
        return replace(self, start=self.start + bars, end=self.end + bars)


class Timescale:
    """From a voice's quarter notes to bars. A short first bar is a pickup, and an overfull one is squeezed."""

    def __init__(self, voice: Voice, *, pickup: bool) -> None:
        self._bars, self._pickup = voice.bars, pickup
        self._starts = list(accumulate((bar.quarters for bar in voice.bars), initial=Fraction(0)))

    def at(self, index: int, place: Fraction) -> Fraction:
        """`place` is in quarters from the start of the bar with that index, and may lie in a later one."""
        while place > self._bars[index].quarters and index + 1 < len(self._bars):
            place, index = place - self._bars[index].quarters, index + 1
        bar = self._bars[index]
        full = max(bar.quarters, bar.meter.quarters if bar.meter else 0) or 1
        gap = full - bar.quarters if self._pickup and not index else 0
        return index - self._pickup + (gap + place) / full

    def tones(self) -> list[Tone]:
        found = []
        for sound in top_line(Voice(self._bars)):
            index = sound.bar - 1
            bar, place = self._bars[index], sound.onset - self._starts[index]
            start, end = self.at(index, place), self.at(index, place + sound.quarters)
            weight = strength(bar.meter, start % 1 * bar.meter.quarters) if bar.meter else BEAT
            found.append(Tone(start, end, sound.pitch, weight, bar.notes[sound.place - 1].syllables))
        return found


def in_meter(tones: Sequence[Tone], meter: TimeSignature) -> list[Tone]:
    """Each bar's notes on the grid of `meter`, in their order. A note that ran up to the next still does."""
    starts = [
        bar + place / meter.quarters
        for bar, inside in groupby(tones, lambda tone: tone.start // 1)
        for place in _places(tuple((tone.start % 1, tone.strength) for tone in inside), meter)
    ]
    pulses = meter.count * (2 if meter.unit <= 2 else 1)
    moved = []
    for tone, start, after, limit in zip(tones, starts, [*tones[1:], None], [*starts[1:], None], strict=True):
        end = Fraction(max(round(tone.end * pulses), start * pulses // 1 + 1), pulses)
        if after and limit is not None:
            end = limit if tone.end >= after.start else min(end, limit)
        moved.append(replace(tone, start=start, end=end))
    return moved


@lru_cache(maxsize=1024)
def _places(tones: tuple[tuple[Fraction, int], ...], meter: TimeSignature) -> list[Fraction]:
    """The cheapest rising choice of places for one bar's notes, each given as its share of the bar and its strength.

    Paths are told apart by their last two places, since the cost of a rhythm depends on both.
    """
    step = min(Fraction(1, 4), Fraction(2, meter.unit))
    while meter.quarters / step < len(tones):
        step /= 2
    grid = [strength(meter, step * slot) for slot in range(int(meter.quarters / step))]
    shares = [float(share) for share, _ in tones]
    lengths = [after - share for share, after in zip(shares, [*shares[1:], 1], strict=True)]
    paths: dict[tuple[int, ...], tuple[float, tuple[int, ...]]] = {(): (0, ())}
    for number, ((_, own), share) in enumerate(zip(tones, shares, strict=True)):
        longer: dict[tuple[int, ...], tuple[float, tuple[int, ...]]] = {}
        for cost, path in paths.values():
            for slot in _free_slots(path, len(grid) - (len(tones) - number), on_downbeat=share == 0):
                total = cost + abs(slot / len(grid) - share) + _accent_cost(own, grid[slot])
                total += _step_cost((*path, slot), lengths, grid)
                if number == len(tones) - 1:
                    total += _step_cost((*path, slot, len(grid)), lengths, grid)
                if (ends := (*path[-1:], slot)) not in longer or total < longer[ends][0]:
                    longer[ends] = (total, (*path, slot))
        paths = dict(sorted(longer.items(), key=lambda entry: entry[1])[: 4 * len(grid)])
    return [step * slot for slot in min(paths.values())[1]]


def _free_slots(path: tuple[int, ...], last: int, *, on_downbeat: bool) -> Iterator[int]:
    """A downbeat stays one, and no other note takes its place while there is room."""
    return iter([0] if on_downbeat else range(path[-1] + 1 if path else min(1, last), last + 1))


def _accent_cost(own: int, offered: int) -> float:
    lost = max(0, min(own, STRONG_BEAT) - offered)
    return _LOST_ACCENT * lost + (_BETWEEN_PULSES if offered == WEAKEST else 0)


def _step_cost(path: tuple[int, ...], lengths: Sequence[float], grid: Sequence[int]) -> float:
    """For the note that ends at the path's last slot: held over a stronger place, or long where it was short."""
    if len(path) < 2:
        return 0
    cost = (
        _SYNCOPATION
        if max(grid[path[-2] : path[-1]]) > max(grid[path[-2]], BEAT if grid[path[-2]] >= BEAT else 0)
        else 0
    )
    if len(path) > 2:
        was = lengths[len(path) - 2] - lengths[len(path) - 3]
        if abs(was) > 1e-9 and was * (path[-1] - 2 * path[-2] + path[-3]) < 0:
            cost += _TURNED_ROUND
    return cost
