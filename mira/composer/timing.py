"""Meter, bars and tempo, chosen together so that the note lengths fit and the piece lasts as long as was asked."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

from mira.composer.lengths import Lengths
from mira.composer.playing.pickup import pickup_s
from mira.composer.preferences import Preferences
from mira.composer.timeline.accents import hit_places, may_rewrite_tune
from mira.composer.timeline.chart import chart, has_changes
from mira.composer.timeline.sections import section_bars, usual_bars
from mira.core.checks import MAX_BARS, MAX_SECONDS, Duration, Tempo
from mira.core.checks.timeline import Ending, KeyChange, Sections, TempoChange
from mira.core.controls import Controls
from mira.core.cue import cued, first_cued
from mira.core.errors import GenerationFailed
from mira.core.span import Span
from mira.score.lengths import RELEASE_S
from mira.score.model import Metronome, TimeSignature

_RING_OUT_S = 2.0
_USUAL_S = 40
_COMMON_METERS = ("4/4", "3/4", "6/8", "2/4", "2/2", "12/8", "9/8", "3/2", "6/4", "5/4", "4/2", "3/8")
_ALL_METERS = tuple(f"{count}/{unit}" for unit in (4, 8, 2, 16, 1, 32) for count in range(1, 33))
_FREE_TEMPO = (10.0, 500.0)
_MARGIN = 1e-6
_ON_TIME_S = 0.01
_RING_S = (1.2, 2.0)
"""The time that suits a last chord. One that is held may have more."""

# What the search gives up first. A tempo a tenth away from the style's own costs 1.
_BENT_LOOP = 4
"""A loop cannot shrink, so its stated tempo gives way sooner."""
_SHORT_SCORE = 8
"""Only the ring-out of its last notes brings it to an exact length."""
_UNEVEN_LOOP = 10
_NO_LAST_CHORD = 11
_BENT_TEMPO = 12
_OTHER_METER = 16
_ODD_LOOP = 24
_MISSED_CUE = 100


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
            if timing := search.best(meters):
                return timing
    stated = (controls.meter, controls.length, controls.structure, controls.rhythm, controls.tempo, controls.duration)
    checks = ", ".join(str(check) for check in (search.sections, *stated) if check)
    raise GenerationFailed(f"No piece is all of these: {checks}.")


@dataclass(frozen=True)
class _Search:
    preferences: Preferences
    controls: Controls
    lengths: Lengths | None
    bpm: float
    """The tempo that was stated, or else one that suits the style."""

    @cached_property
    def sections(self) -> Sections | None:
        return first_cued(self.controls.timeline, Sections)

    def fills(self, meter: TimeSignature, bars: int) -> bool:
        return not self.lengths or self.lengths.fill(bars * meter.quarters)

    def best(self, meters: Iterable[TimeSignature]) -> Timing | None:
        best, lowest = None, math.inf
        for meter in meters:
            for timing in self._timings(meter) if self._meter_cost(meter) < lowest else ():
                if (cost := self._cost(timing)) < lowest:
                    best, lowest = timing, cost
        return best

    def _timings(self, meter: TimeSignature) -> Iterator[Timing]:
        structure = self.controls.structure
        for bars in self._bar_counts(meter):
            if self.fills(meter, structure.unit_bars if structure else bars):
                timings = (Timing(meter, bars, Metronome(bpm, meter.beat)) for bpm in self._tempos(meter, bars))
                yield from (timing for timing in timings if self._length_cost(timing) is not None)

    def _meter_cost(self, meter: TimeSignature) -> float:
        signature = str(meter)
        cost = 1000.0 if signature in self.preferences.exclusions.meters else 0
        if signature != self.preferences.meter:
            cost += _OTHER_METER + (_COMMON_METERS.index(signature) if signature in _COMMON_METERS else 20) / 4
        return cost

    def _cost(self, timing: Timing) -> float:
        tempo, bpm = self.controls.tempo, timing.tempo.bpm
        cost = self._meter_cost(timing.meter) + 10 * abs(math.log(bpm / self.bpm)) + 0.5 * (bpm != round(bpm))
        if tempo and not tempo.tolerance and bpm != tempo.bpm:
            cost += _BENT_LOOP + 100 * abs(bpm / tempo.bpm - 1) if self.controls.loop else _BENT_TEMPO
        return cost + self._phrasing_cost(timing.bars) + (self._length_cost(timing) or 0) + self._cue_cost(timing)

    def _phrasing_cost(self, bars: int) -> float:
        twelves = self.preferences.groove.harmony == "blues"
        bars -= self._intro_bars
        cost = sum(0.5 for size in (2, 4, 12 if twelves else 8) if bars % size) + (3 if twelves and bars % 12 else 0)
        if self.controls.loop and bars > 2:
            # A loop is heard many times over, and a limping phrase each time.
            return cost + (_ODD_LOOP if bars % 2 else _UNEVEN_LOOP if bars % 4 else 0)
        # A last chord in a bar of its own comes after whole phrases.
        return min(cost, 0.75) if bars % 4 == 1 else cost + 1.5 * (bars % 4 == 3)

    def _length_cost(self, timing: Timing) -> float | None:
        """How badly the piece fills the stated time, or None if it does not fit."""
        bars, duration, lines_s = timing.bars, self.controls.duration, self._lines_s(timing)
        seconds = lines_s[-1] - lines_s[self._intro_bars]
        if duration is None:
            if self.sections:
                return 8 * abs(math.log(bars / usual_bars(self.sections.order)))
            return 4 * abs(math.log(seconds / _USUAL_S)) + 3 * (not 12 <= bars <= 32) + (bars < 16)
        # The last bar can shrink to a chord that ends in time, which spares the tempo.
        gives_way = bars > 1 and not self.controls.loop and may_rewrite_tune(self.controls)
        ring_s, shortest_s = duration.seconds - lines_s[-2], RELEASE_S + 30 / timing.tempo.quarters_per_minute
        idle_s = max(0, ring_s - _RING_S[1]) if self._ends_short else 0
        if gives_way and ring_s >= shortest_s and seconds > duration.seconds - RELEASE_S:
            return 0.5 + 3 * max(0, _RING_S[0] - ring_s) + 2 * idle_s
        if gives_way and not duration.slack and 0 < duration.seconds - seconds < shortest_s:
            return _SHORT_SCORE
        if abs(seconds - duration.seconds) > duration.slack + _MARGIN or seconds > MAX_SECONDS + _MARGIN:
            return None
        cost = 3 * abs(seconds - self._written_s(duration)) / max(duration.slack, 0.1) + 2 * idle_s
        return cost + (_NO_LAST_CHORD if bars == 1 and not self.controls.loop else 0)

    def _cue_cost(self, timing: Timing) -> float:
        """Each cue should fall inside the piece, and on a bar line. A hit is best at the start of a phrase."""
        spans = self._spans
        if not (spans or self._times_s):
            return 0
        lines_s, beat_s = self._lines_s(timing), 60 / timing.tempo.bpm
        cost: float = sum(_MISSED_CUE for span in spans if (span.last_bar or span.first_bar or 0) > timing.bars)
        cost += sum(_MISSED_CUE for span in spans if (span.end_s or 0) > lines_s[-1] + _RING_OUT_S)
        for time_s in self._times_s:
            bar = bisect_left(lines_s, time_s - _ON_TIME_S)
            if time_s > lines_s[-1] - beat_s:
                cost += _MISSED_CUE
            elif not self.controls.duration and bar > timing.bars - 4:
                cost += 5
            elif lines_s[bar] - time_s <= _ON_TIME_S:
                cost += 0.4 * (bar % 2) + 0.4 * (bar % 4 != 0)
            else:
                cost += 3 if abs(math.remainder(lines_s[bar] - time_s, beat_s)) <= _ON_TIME_S else 5
        return cost

    @cached_property
    def _spans(self) -> list[Span]:
        """Of each cue that has a time."""
        cues = self.controls.timeline
        changes = [cue.check.span for cue in cues if isinstance(cue.check, KeyChange | TempoChange)]
        hits = [Span(first_bar=bar) for bar in hit_places(self.controls).bars]
        return [span for span in (*(cue.span for cue in cues), *changes, *hits) if span]

    @cached_property
    def _times_s(self) -> list[float]:
        """The moments at which something is to happen, with the hits first."""
        hits_s = hit_places(self.controls).times_s
        times_s = [time_s for span in self._spans if not span.in_bars for time_s in span.edges if time_s]
        end_s = self.controls.duration.seconds - 1 if self.controls.duration else math.inf
        times_s = [time_s for time_s in times_s if time_s < end_s and all(abs(time_s - each) > 1 for each in hits_s)]
        return list(dict.fromkeys([*hits_s, *times_s]))

    @cached_property
    def _intro_bars(self) -> int:
        """The bars that lead into a loop, and do not count towards its duration."""
        leads_in = self.controls.loop and self.controls.loop.intro
        return (self.sections.order[0].bars or 0) if self.sections and leads_in else 0

    @cached_property
    def _ends_short(self) -> bool:
        return first_cued(self.controls.timeline, Ending) == Ending(style="button")

    def _lines_s(self, timing: Timing) -> Sequence[float]:
        """When each bar starts, and then when the last ends. Bar 1 takes in any pickup, which the last makes up for."""
        lead_s, bar_s = pickup_s(self.controls, timing.meter, timing.tempo), timing.seconds / timing.bars
        if has_changes(self.controls):
            ends_s = [slot.end_s for slot in chart(timing.meter, timing.bars, timing.tempo, self.controls)]
        else:
            ends_s = [lead_s + bar * bar_s for bar in range(1, timing.bars + 1)]
        return [0, *ends_s[:-1], ends_s[-1] - (0 if self._intro_bars else lead_s)]

    def _bar_counts(self, meter: TimeSignature) -> list[int]:
        return [bars for bars in self._any_bar_counts(meter) if not self.sections or section_bars(self.sections, bars)]

    def _any_bar_counts(self, meter: TimeSignature) -> Iterable[int]:
        if fixed := self.controls.length or self.controls.structure:
            return [fixed.bars]
        bars_a_second = self.bpm / 60 * float(meter.beat / meter.quarters)
        usual = [usual_bars(self.sections.order)] if self.sections else []
        if not (duration := self.controls.duration):
            reach = [time_s * bars_a_second for time_s in self._times_s]
            reach += [span.last_bar or span.first_bar or 0 for span in self._spans]
            further = [min(MAX_BARS, 8 * (math.ceil(max(reach) / 8) + more)) for more in range(3)] if reach else []
            return [*usual, *([16, 24, 32, 12, 8] if self.fills(meter, 4) else range(1, 65)), *filter(None, further)]
        # A faster or slower passage moves the count, so it is looked for around each tempo.
        tempos = [check.bpm for check, _ in cued(self.controls.timeline, Tempo)]
        tempos += [change.to.bpm for change, _ in cued(self.controls.timeline, TempoChange)]
        nearest = [round(duration.seconds * bars_a_second * bpm / self.bpm) for bpm in (self.bpm, *tempos)]
        low, high = (min(bars + self._intro_bars, MAX_BARS) for bars in (min(nearest), max(nearest)))
        around = 8 if self.fills(meter, 1) else 64
        return [*usual, *range(max(1, low - around), min(MAX_BARS, high + around) + 1)]

    def _tempos(self, meter: TimeSignature, bars: int) -> list[float]:
        """The usual one, those that fill the time or leave some for a last chord, and those that suit a cue."""
        tempo, duration = self.controls.tempo, self.controls.duration
        slowest, fastest = (tempo.bpm - tempo.slack, tempo.bpm + tempo.slack) if tempo else _FREE_TEMPO
        slowest, beats = max(slowest, 1), float(meter.quarters / meter.beat)
        near: list[float] = []
        if duration:
            needed = min(max((bars - self._intro_bars) * beats * 60 / self._written_s(duration), slowest), fastest)
            near += [round(needed), math.floor(needed * 100) / 100, math.ceil(needed * 100) / 100, needed]
            if self.controls.loop:
                near += range(math.ceil(slowest), math.floor(fastest) + 1) if tempo else ()
            else:
                landing_s = max(duration.seconds - _RING_S[0], 0.55 * duration.seconds)
                near.append(round((bars - 1) * beats * 60 / landing_s))
        lead = pickup_s(self.controls, meter, Metronome(60, meter.beat))  # At this tempo, seconds count beats.
        for time_s in self._times_s[:2]:
            line = round(time_s * self.bpm / 60 / beats)
            near += [round((lead + each * beats) * 60 / time_s, 2) for each in range(line - 2, line + 3)]
        return list(dict.fromkeys([self.bpm, *(bpm for bpm in near if slowest <= bpm <= fastest)]))

    def _written_s(self, duration: Duration) -> float:
        """The notes stop a little early, so that the last one can die away within the time."""
        return duration.seconds - (0 if self.controls.loop else min(0.5, duration.slack / 3, duration.seconds / 10))
