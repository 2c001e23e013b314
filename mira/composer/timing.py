"""Meter, bars and tempo, chosen together so that the note lengths fit and the piece lasts as long as was asked."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from mira.composer.lengths import Lengths
from mira.composer.preferences import Preferences
from mira.core.checks import MAX_BARS, Duration
from mira.core.controls import Controls
from mira.core.errors import GenerationFailed
from mira.score.model import Metronome, TimeSignature

_RING_OUT_S = 2.0
_USUAL_S = 40
_COMMON_METERS = ("4/4", "3/4", "6/8", "2/4", "2/2", "12/8", "9/8", "3/2", "6/4", "5/4", "4/2", "3/8")
_ALL_METERS = tuple(f"{count}/{unit}" for unit in (4, 8, 2, 16, 1, 32) for count in range(1, 33))
_FREE_TEMPO = (10.0, 500.0)
_MARGIN = 1e-6


@dataclass(frozen=True, slots=True)
class Timing:
    meter: TimeSignature
    bars: int
    tempo: Metronome

    @property
    def seconds(self) -> float:
        return float(self.bars * self.meter.quarters) * 60 / self.tempo.quarters_per_minute


def choose_timing(preferences: Preferences, controls: Controls, lengths: Lengths | None, rng: Random) -> Timing:
    if controls.length and controls.structure and controls.length.bars != controls.structure.bars:
        raise GenerationFailed(f"No piece is both {controls.length} and in {controls.structure}.")
    search = _Search(
        preferences, controls, lengths, controls.tempo.bpm if controls.tempo else rng.randint(*preferences.tempo)
    )
    rounds = [(controls.meter.signature,)] if controls.meter else [(preferences.meter, *_COMMON_METERS), _ALL_METERS]
    # Notes are tied over bar lines only when no meter that is allowed can hold them.
    for tied in (False, True):
        for signatures in rounds:
            meters = [meter for meter in map(TimeSignature.parse, signatures) if tied or search.fills(meter, 1)]
            if timings := [timing for meter in meters for timing in search.timings(meter)]:
                return min(timings, key=search.cost)
    stated = (controls.meter, controls.length, controls.structure, controls.rhythm, controls.tempo, controls.duration)
    raise GenerationFailed(f"No piece is all of these: {', '.join(str(check) for check in stated if check)}.")


def ring_out_s(written_s: float, duration: Duration | None) -> float:
    """How long the last notes may ring on: as nearly as can be, until the stated time is up."""
    if duration is None:
        return _RING_OUT_S
    wanted_s = min(max(duration.seconds, written_s + min(0.3, duration.slack / 4)), written_s + _RING_OUT_S)
    return max(0, min(wanted_s, duration.seconds + duration.slack * 0.99) - written_s)


@dataclass(frozen=True, slots=True)
class _Search:
    preferences: Preferences
    controls: Controls
    lengths: Lengths | None
    bpm: float
    """The tempo that was stated, or else one that suits the style."""

    def fills(self, meter: TimeSignature, bars: int) -> bool:
        return not self.lengths or self.lengths.fill(bars * meter.quarters)

    def timings(self, meter: TimeSignature) -> Iterator[Timing]:
        structure, duration = self.controls.structure, self.controls.duration
        for bars in self._bar_counts(meter):
            if self.fills(meter, structure.unit_bars if structure else bars):
                for bpm in self._tempos(float(bars * meter.quarters / meter.beat)):
                    timing = Timing(meter, bars, Metronome(bpm, meter.beat))
                    if not duration or abs(timing.seconds - duration.seconds) <= duration.slack + _MARGIN:
                        yield timing

    def cost(self, timing: Timing) -> float:
        tempo, duration, bars = self.controls.tempo, self.controls.duration, timing.bars
        signature, bpm = str(timing.meter), timing.tempo.bpm
        cost = 1000.0 * (signature in self.preferences.exclusions.meters)
        if signature != self.preferences.meter:
            cost += 10 + (_COMMON_METERS.index(signature) if signature in _COMMON_METERS else 20) / 4
        twelves = self.preferences.groove.harmony == "blues"
        cost += sum(0.5 for size in (2, 4, 12 if twelves else 8) if bars % size) + (twelves and bars % 12 != 0)
        cost += 10 * abs(math.log(bpm / self.bpm)) + 0.5 * (bpm != round(bpm))
        if tempo and not tempo.tolerance and bpm != tempo.bpm:
            cost += 8
        if duration:
            return cost + 3 * abs(timing.seconds - self._written_s(duration)) / max(duration.slack, 0.1)
        return cost + 4 * abs(math.log(timing.seconds / _USUAL_S)) + 3 * (not 12 <= bars <= 32) + (bars < 16)

    def _bar_counts(self, meter: TimeSignature) -> list[int]:
        if fixed := self.controls.length or self.controls.structure:
            return [fixed.bars]
        if not (duration := self.controls.duration):
            return [16, 24, 32, 12, 8] if self.fills(meter, 4) else list(range(1, 65))
        ideal = duration.seconds * self.bpm / 60 * float(meter.beat / meter.quarters)
        nearest = min(round(ideal), MAX_BARS)
        reach = 8 if self.fills(meter, 1) else 64
        return list(range(max(1, nearest - reach), min(MAX_BARS, nearest + reach) + 1))

    def _tempos(self, beats: float) -> list[float]:
        tempo, duration = self.controls.tempo, self.controls.duration
        if not duration:
            return [self.bpm]
        slowest, fastest = (tempo.bpm - tempo.slack, tempo.bpm + tempo.slack) if tempo else _FREE_TEMPO
        slowest = max(slowest, 1)
        needed = min(max(beats * 60 / self._written_s(duration), slowest), fastest)
        near = (round(needed), math.floor(needed * 100) / 100, math.ceil(needed * 100) / 100, needed)
        return [self.bpm, *(bpm for bpm in near if slowest <= bpm <= fastest)]

    def _written_s(self, duration: Duration) -> float:
        """The notes stop a little early, so that the last one can die away within the time."""
        return duration.seconds - (0 if self.controls.loop else min(0.5, duration.slack / 3, duration.seconds / 10))
