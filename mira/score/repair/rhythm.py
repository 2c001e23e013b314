"""Bars that add up, from the note lengths that are allowed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from mira.core.checks import Rhythm
from mira.core.controls import Controls
from mira.core.pitch import Pitch
from mira.score.hands import other_hands
from mira.score.model import Bar, Note, Score, TimeSignature, Voice
from mira.score.repair.helpers import barring_of, without_loose_ties
from mira.score.repair.marks import with_new_notes
from mira.score.timeline import sounds
from mira.score.upbeats import Barring

_USUAL = tuple(map(Fraction, ("1/8", "1/4", "1/2", "3/4", "1", "3/2", "2", "3", "4", "6")))
_MAX_TICKS = 2000
"""The finest division of a bar that is searched. A length that needs a finer one is not used."""

# Any edit of a note costs about 1, so the fewest win. The rest of each figure only settles ties.
_CHANGE, _INSERT, _DELETE, _REST = 1.0, 1.05, 1.1, 0.3
_PER_DOUBLING, _ACROSS_A_BEAT, _EARLY = 0.01, 0.02, 0.001


class _Step(NamedTuple):
    """A note of the fitted bar: which of the old ones it is, or None for a new one."""

    old: int | None
    quarters: Fraction


def fitted(score: Score, controls: Controls) -> Score:
    """Bars that add up wherever a check counts them, and the allowed lengths in the melody or both hands."""
    if check := controls.rhythm:
        voices = list(score.voices)
        for place in (0, *other_hands(score)):
            bars = _in_lengths(voices[place], check, controls, barring_of(score, controls), may_rest=place > 0)
            voices[place] = replace(voices[place], bars=tuple(bars))
            score = replace(score, voices=tuple(voices))
    barring = barring_of(score, controls)
    return replace(score, voices=tuple(_filled(voice, controls, barring) for voice in score.voices))


def can_fill(meter: TimeSignature, lengths: Sequence[Fraction]) -> bool:
    return _plan((), meter.quarters, meter.beat, tuple(lengths), _INSERT) is not None


def _required_span(bars: Sequence[Bar], index: int, controls: Controls, barring: Barring) -> Fraction | None:
    counted = controls.meter or (controls.length and index in (0, len(bars) - 1))
    return barring.span(index, bars[index]) if counted else None


def _filled(voice: Voice, controls: Controls, barring: Barring) -> Voice:
    bars = list(voice.bars)
    for index, bar in enumerate(bars):
        if (span := _required_span(bars, index, controls, barring)) is None or bar.quarters == span:
            continue
        if (gap := span - bar.quarters) > 0:
            rest = (Note((), gap),)
            bars[index] = replace(bar, notes=rest + bar.notes if index == 0 and len(bars) > 1 else bar.notes + rest)
        else:
            lengths = tuple(dict.fromkeys([*_USUAL, *(note.quarters for note in bar.notes)]))
            bars[index] = _refitted(bar, span, lengths, filler=()) or bar
    return voice if bars == list(voice.bars) else replace(voice, bars=tuple(without_loose_ties(bars)))


def _in_lengths(voice: Voice, check: Rhythm, controls: Controls, barring: Barring, *, may_rest: bool) -> Iterator[Bar]:
    bars, rests_allowed = voice.bars, may_rest or bool(check.banned)
    required = [_required_span(bars, index, controls, barring) for index in range(len(bars))]
    faulty = {sound.bar - 1 for sound in sounds(voice) if not check.allows(sound.quarters)}
    for index, bar in enumerate(bars):
        if required[index] not in (None, bar.quarters) or not (rests_allowed or all(n.pitches for n in bar.notes)):
            faulty.add(index)
    sounding = next((note.pitches for bar in bars for note in bar.notes if note.pitches), (Pitch("C"),))
    for group in _tied_together(bars):
        is_sound = faulty.isdisjoint(group)
        for index in group:
            bar = bars[index]
            if not is_sound:
                own = (note.quarters for note in bar.notes if check.allows(note.quarters))
                lengths = tuple(dict.fromkeys([*check.lengths, *own]))
                full = [bar.meter.quarters] if bar.meter else []
                if index in barring.upbeats:
                    spans = [bar.quarters, lengths[0]]
                else:
                    spans = [span, *full] if (span := required[index]) else [bar.quarters, *full, lengths[0]]
                filler = () if rests_allowed else sounding
                untied = _untied(bar, filler)
                bar = next(filter(None, (_refitted(untied, span, lengths, filler) for span in spans)), bar)
            sounding = next((note.pitches for note in reversed(bar.notes) if note.pitches), sounding)
            yield bar


def _tied_together(bars: Sequence[Bar]) -> Iterator[range]:
    start = 0
    for end, bar in enumerate(bars, 1):
        if end == len(bars) or not (bar.notes and bar.notes[-1].tied):
            yield range(start, end)
            start = end


def _untied(bar: Bar, filler: tuple[Pitch, ...]) -> Bar:
    """Each tied note struck again. Given a `filler` to open with, each rest is replaced by the note before it."""
    notes = []
    for note in bar.notes:
        filler = filler and (note.pitches or filler)
        notes.append(replace(note, pitches=note.pitches or filler, tied=()))
    return replace(bar, notes=tuple(notes))


def _refitted(bar: Bar, span: Fraction, lengths: tuple[Fraction, ...], filler: tuple[Pitch, ...]) -> Bar | None:
    """A bar of `span` quarters, or None if the lengths cannot fill that. With no `filler`, a gap gets a rest."""
    old = tuple(note.quarters for note in bar.notes)
    steps = _plan(old, span, (bar.meter or TimeSignature()).beat, lengths, _INSERT if filler else _REST)
    if steps is None:
        return None
    notes: list[Note] = []
    for step in steps:
        if step.old is not None:
            notes.append(replace(bar.notes[step.old], quarters=step.quarters))
        else:
            notes.append(Note(notes[-1].pitches if filler and notes else filler, step.quarters))
    kept = sum(step.old is not None for step in steps)
    return replace(bar, notes=tuple(notes)) if kept == len(old) else with_new_notes(bar, notes)


@lru_cache(maxsize=1024)
def _plan(
    old: tuple[Fraction, ...], span: Fraction, beat: Fraction, lengths: tuple[Fraction, ...], insertion: float
) -> tuple[_Step, ...] | None:
    """The cheapest edit of `old` that lasts `span`: a shortest path over the notes used and the time filled."""
    grid = math.lcm(span.denominator, beat.denominator)
    for length in sorted(lengths, key=lambda length: length.denominator):
        if math.lcm(grid, length.denominator) * span <= _MAX_TICKS:
            grid = math.lcm(grid, length.denominator)
    ticks = {int(length * grid): length for length in lengths if not grid % length.denominator}
    end, pulse = int(span * grid), int(beat * grid)

    def awkwardness(start: int, size: int) -> float:
        return _ACROSS_A_BEAT * (start % pulse > 0 and start % pulse + size > pulse)

    best: dict[int, tuple[float, tuple[_Step, ...]]] = {0: (0.0, ())}
    for place, own in enumerate(old):
        # Of two equal edits the later is taken, which leaves the downbeat alone.
        late = _EARLY * (1 - place / len(old))
        prices = {
            size: 0.0 if length == own else _CHANGE + late + _PER_DOUBLING * abs(math.log2(length / own))
            for size, length in ticks.items()
        }
        reached = {time: (cost + _DELETE + late, steps) for time, (cost, steps) in best.items()}
        for time, (cost, steps) in best.items():
            for size, price in prices.items():
                total = cost + price + awkwardness(time, size)
                if time + size <= end and total < reached.get(time + size, (math.inf,))[0]:
                    reached[time + size] = (total, (*steps, _Step(place, ticks[size])))
        best = reached
    for time in range(end):
        for size in ticks if time in best else ():
            total = best[time][0] + insertion + awkwardness(time, size)
            if time + size <= end and total < best.get(time + size, (math.inf,))[0]:
                best[time + size] = (total, (*best[time][1], _Step(None, ticks[size])))
    return best[end][1] if end in best else None
