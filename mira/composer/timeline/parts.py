"""Parts that enter, leave and play alone."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from statistics import median

from mira.composer.timeline.bars import closed, is_silent, opened, silenced, without_pitches, written
from mira.core.checks import Instrument
from mira.core.checks.timeline import Alone
from mira.core.controls import Controls
from mira.core.cue import cued
from mira.core.pitch import Pitch, Tonality
from mira.core.span import Span
from mira.lexicon import instruments
from mira.score.clock import Clock
from mira.score.excerpt import edge_s
from mira.score.model import Bar, Note, Score, Voice

_ON_TIME_S = 0.04


def with_parts(score: Score, controls: Controls) -> Score:
    """Whoever is asked for in a span plays from its start, and whoever is ruled out of one rests."""
    asked, alone = cued(controls.timeline, Instrument), cued(controls.timeline, Alone)
    for check, span in asked:
        if check.present:
            score = _playing(score, check.name, span, throughout=False)
    for soloist, span in alone:
        score = _playing(score, soloist.name, span, throughout=True)
    for check, span in asked:
        if not check.present and instruments.lookup(check.name):
            score = _resting(score, span, check.name, lambda plays: plays is not False)
    for soloist, span in alone:
        if any(_plays(voice, soloist.name) is not False for voice in score.voices):
            score = _resting(score, span, soloist.name, lambda plays: plays is False)
    return score


def _plays(voice: Voice, name: str, keys: set[int] | None = None) -> bool | None:
    keys = _keys(*voice.bars) if keys is None else keys
    return instruments.plays(name, program=voice.program, percussion=voice.percussion, drum_keys=keys)


def _keys(*bars: Bar) -> set[int]:
    return {pitch.midi for bar in bars for note in bar.notes for pitch in note.pitches}


def _playing(score: Score, name: str, span: Span, *, throughout: bool) -> Score:
    """Fill the instrument's silent bars, from the start of the span until it comes in by itself, or `throughout`."""
    players = [voice for voice in score.voices if _keys(*voice.bars) and _plays(voice, name) is not False]
    if not players:
        return score

    def is_heard(index: int) -> bool:
        return any((keys := _keys(each.bars[index])) and _plays(each, name, keys) is not False for each in players)

    clock, voice = Clock.of(score), players[0]
    start_s, end_s = clock.edges_s(span)
    indices = clock.indices(span)
    if not indices and start_s < end_s:
        indices = range(index := clock.place((start_s + end_s) / 2)[0], index + 1)
    bars = opened(voice)
    for index in indices:
        if is_heard(index) and not throughout:
            break
        if is_heard(index):
            continue
        if voice.percussion:
            model = min((at for at in range(len(bars)) if is_heard(at)), key=lambda at: abs(at - index))
            if bars[model].quarters == bars[index].quarters:
                bars[index] = replace(bars[index], notes=bars[model].notes)
        else:
            bars[index] = holding(score, voice, bars[index], index)
    return replace(score, voices=tuple(closed(each, bars) if each is voice else each for each in score.voices))


def holding(score: Score, voice: Voice, bar: Bar, index: int) -> Bar:
    """The bar filled with the note that the bass starts it on, in the middle of the part's own range."""
    starts = [
        next(note.pitches for note in other.bars[index].notes if note.pitches)
        for other in score.voices
        if not (other.percussion or is_silent(other.bars[index]))
    ]
    tonic = Pitch.parse((bar.key or Tonality()).tonic)
    root = min((pitch for pitches in starts for pitch in pitches), key=lambda pitch: pitch.midi, default=tonic)
    octaves = round((median(_keys(*voice.bars)) - root.midi) / 12)
    first = bar.notes[0]
    note = Note((Pitch(root.letter, root.alter, root.octave + octaves),), bar.quarters, (), first.dynamic, first.symbol)
    return replace(bar, notes=tuple(written(bar, note, Fraction(0), bar.quarters)))


def _resting(score: Score, span: Span, name: str, goes: Callable[[bool | None], bool]) -> Score:
    """Silence the parts and the drums that `goes` picks, by whether they are the instrument."""
    stretches = list(_stretches(Clock.of(score), span))

    def rested(voice: Voice) -> Voice:
        leaving = {key for key in _keys(*voice.bars) if goes(_plays(voice, name, {key}))}
        if not leaving:
            return voice
        bars = opened(voice)
        for index, start, end in stretches:
            if _keys(bars[index]) <= leaving:
                bars[index] = silenced(bars[index], start, end, drum=voice.percussion)
            else:
                bars[index] = without_pitches(bars[index], start, end, lambda pitch: pitch.midi in leaving)
        return closed(voice, bars)

    return replace(score, voices=tuple(map(rested, score.voices)))


def _stretches(clock: Clock, span: Span) -> Iterator[tuple[int, Fraction, Fraction]]:
    """Each bar's share of a span, widened to a bar line that is near, or else to whole beats."""
    start_s, end_s = clock.edges_s(span)
    near_s = edge_s(start_s, end_s)
    for index, bar in enumerate(clock.bars):
        opens_s, closes_s = clock.lines_s[index : index + 2]
        if closes_s > start_s + _ON_TIME_S and opens_s < end_s - _ON_TIME_S:
            beat = bar.meter.beat if bar.meter else Fraction(1)
            beat_s = clock.time_s(index, beat) - opens_s
            start = 0 if opens_s >= start_s - near_s else math.floor((start_s + _ON_TIME_S - opens_s) / beat_s)
            end = math.ceil(((closes_s if closes_s <= end_s + near_s else end_s) - _ON_TIME_S - opens_s) / beat_s)
            yield index, start * beat, min(end * beat, bar.quarters)
