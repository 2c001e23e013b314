"""The chart: the length, tempo and key of each bar of a piece that changes them."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeVar

from mira.composer.playing.pickup import pickup_s
from mira.composer.timeline.sections import section_starts
from mira.core.checks import Key, Tempo
from mira.core.checks.timeline import KeyChange, TempoChange
from mira.core.controls import Controls
from mira.core.cue import cued, first_cued
from mira.core.span import Span
from mira.score.model import Metronome, TimeSignature

Value = TypeVar("Value")

_NEAR_S = 0.3
"""A change that is asked for this near to a bar line is made on it."""


@dataclass(frozen=True, slots=True)
class Slot:
    """One bar. `key` is None for the key that the piece opens in."""

    start_s: float
    quarters: Fraction
    tempo: Metronome
    key: Key | KeyChange | None

    @property
    def end_s(self) -> float:
        return self.start_s + 60 * float(self.quarters) / self.tempo.quarters_per_minute


def has_changes(controls: Controls) -> bool:
    return any(isinstance(cue.check, Key | Tempo | KeyChange | TempoChange) for cue in controls.timeline)


def chart(meter: TimeSignature, bars: int, opening: Metronome, controls: Controls) -> list[Slot]:
    """A change falls on a bar line. To put one at a stated time, the bar before loses beats, if the meter is free."""
    cues = controls.timeline
    tempos = cued(cues, Tempo)
    keys: list[tuple[Key | KeyChange, Span]] = [*cued(cues, Key)]
    if faster := first_cued(cues, TempoChange):
        tempos.append((faster.to, _from(faster, controls, bars, Fraction(1, 2))))
    if higher := first_cued(cues, KeyChange):
        keys.append((higher, _from(higher, controls, bars, Fraction(2, 3))))
    may_cut = not (controls.meter or controls.rhythm or controls.structure or controls.loop)
    times_s = [time for _, span in (*tempos, *keys) if may_cut and not span.in_bars for time in span.edges if time]

    slots: list[Slot] = []
    start_s, tempo = pickup_s(controls, meter, opening), opening
    for index in range(bars):
        # What is asked for within half a bar starts here, unless this bar is cut short for it.
        early = _length(meter, tempo, start_s, times_s)
        middle_s = start_s + 30 * float(early) / tempo.quarters_per_minute
        asked = _in_force(tempos, index, middle_s)
        tempo = Metronome(asked.bpm, meter.beat) if asked and index else opening
        slots.append(Slot(start_s, _length(meter, tempo, start_s, times_s), tempo, _in_force(keys, index, middle_s)))
        start_s = slots[-1].end_s
    return slots


def _length(meter: TimeSignature, tempo: Metronome, start_s: float, times_s: Sequence[float]) -> Fraction:
    beat_s = 60 / tempo.bpm
    bar_s = float(meter.quarters / meter.beat) * beat_s
    inside = [time_s - start_s for time_s in times_s if max(_NEAR_S, beat_s / 2) < time_s - start_s < bar_s - _NEAR_S]
    return min(round(min(inside) / beat_s) * meter.beat, meter.quarters) if inside else meter.quarters


def _in_force(asked: Sequence[tuple[Value, Span]], index: int, time_s: float) -> Value | None:
    """Of those that hold in a bar, the one that began last."""
    holding = [
        (value, span)
        for value, span in asked
        if span.edges[0] <= (now := index if span.in_bars else time_s) < (span.edges[1] or now + 1)
    ]
    return max(holding, key=lambda pair: pair[1].edges[0])[0] if holding else None


def _from(change: KeyChange | TempoChange, controls: Controls, bars: int, share: Fraction) -> Span:
    """A change that has no time comes with the last chorus, or with a phrase about `share` of the way through."""
    if change.span:
        return change.span
    if choruses := [start for start, name in section_starts(controls, bars).items() if name == "chorus" and start]:
        return Span(first_bar=choruses[-1] + 1)
    phrase = next(size for size in (8, 4, 2, 1) if 2 * size <= bars or size == 1)
    return Span(first_bar=max(1, int(bars * share / phrase)) * phrase + 1)
