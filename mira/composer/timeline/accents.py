"""Chords that the whole band strikes together: hits, and the last one. They carry the "accent" articulation."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from mira.composer.balance import DRUM_VOLUME
from mira.composer.timeline.bars import (
    DYNAMICS,
    closed,
    is_silent,
    opened,
    placed,
    rests,
    silenced,
    since,
    stepped,
    until,
    written,
)
from mira.composer.timeline.parts import holding
from mira.core.checks import Hit, Instrument
from mira.core.checks.timeline import Ending, Hits, Sting
from mira.core.controls import Controls
from mira.core.cue import cued, first_cued
from mira.core.pitch import Pitch, Tonality
from mira.lexicon import instruments
from mira.score.clock import Clock, quarter_s
from mira.score.lengths import RELEASE_S
from mira.score.model import Bar, Note, Score, Voice
from mira.score.staves import players

_KICK, _CRASH = 36, 49
_PRECISION_S = 0.015
_BREATH_S = 0.35
"""The band rests for at least this long before a hit."""
_SHORTEST_HIT_S = 0.5
_AROUND_A_HIT_S = 2
_HIT_STEPS = 2
"""How much louder a hit is than the loudest of the rest, so that a gentle piece gets a gentle one."""
_EIGHTH = Fraction(1, 2)


def may_rewrite_tune(controls: Controls) -> bool:
    """Whether a bar of the melody can be changed without breaking a rule that it was written to."""
    return not (controls.rhythm or controls.structure or controls.leap)


def _keeps_its_notes(voice: Voice, score: Score, controls: Controls) -> bool:
    """The rules on a melody bind its player's other hand too."""
    return not may_rewrite_tune(controls) and any(voice is own for own in players(score)[0])


class HitPlaces(NamedTuple):
    times_s: list[float]
    bars: list[int]


def hit_places(controls: Controls) -> HitPlaces:
    single, listed = cued(controls.timeline, Hit), cued(controls.timeline, Hits)
    times_s = [*(hit.at_s for hit, _ in single), *(at_s for hits, _ in listed for at_s in hits.times_s)]
    return HitPlaces(times_s, [bar for hits, _ in listed for bar in hits.bars])


def struck_on_the_hit(controls: Controls) -> dict[str, int]:
    """The key of each drum or cymbal that is asked for only around a hit."""
    near = [
        instruments.lookup(check.name)
        for check, span in cued(controls.timeline, Instrument)
        for at_s in hit_places(controls).times_s
        if check.present and at_s - _AROUND_A_HIT_S <= span.start_s <= at_s
        if at_s < (span.end_s or math.inf) <= at_s + _AROUND_A_HIT_S
    ]
    return {entry.name: entry.drum_keys[0] for entry in near if entry and entry.drum_keys and entry.name != "drums"}


def with_hits(score: Score, controls: Controls) -> Score:
    """The band takes a breath, and then strikes its loudest chord on time, on the beat or off it."""
    clock, asked = Clock.of(score), hit_places(controls)
    places = {_place_of(at_s, clock) for at_s in asked.times_s if at_s < clock.seconds - _PRECISION_S}
    places |= {(clock.first + bar - 1, Fraction(0)) for bar in asked.bars if bar <= clock.bar_count}
    if not places:
        return score
    drums = list(struck_on_the_hit(controls).values())
    if drums and not any(voice.percussion for voice in score.voices):
        tacet = tuple(replace(bar, notes=tuple(rests(bar, Fraction(0), bar.quarters))) for bar in score.melody.bars)
        score = replace(score, voices=(*score.voices, Voice(tacet, name="Drums", percussion=True, volume=DRUM_VOLUME)))
    parts = [[_no_louder(bar, "f") for bar in opened(voice)] for voice in score.voices]
    marks = {note.dynamic or "mf" for bars in parts for bar in bars for note in bar.notes if note.pitches}
    dynamic = stepped(max(marks, key=DYNAMICS.index), _HIT_STEPS)
    pitched = [voice for voice in score.voices[1:] if not voice.percussion]
    for index, place in sorted(places):
        # The bass plays through the breath, which would otherwise pass for a fault in the recording.
        bass = next((voice for voice in reversed(pitched) if not is_silent(voice.bars[index])), None)
        for voice, bars in zip(score.voices, parts, strict=True):
            if _keeps_its_notes(voice, score, controls):
                bars[index] = _stressed(bars[index], place, dynamic)
            elif pitches := _drums(voice, controls, drums) if voice.percussion else _chord(score, voice, index, place):
                chord, breath_s = Note(pitches, place, dynamic=dynamic), 0 if voice is bass else _BREATH_S
                _strike(bars, clock, index, place, chord, drum=voice.percussion, breath_s=breath_s)
    return replace(score, voices=tuple(map(closed, score.voices, parts)))


def _place_of(at_s: float, clock: Clock) -> tuple[int, Fraction]:
    index, quarters = clock.place(at_s + _PRECISION_S)
    return index, _on_a_grid(quarters - _PRECISION_S / quarter_s(clock.bars[index]), clock.bars[index])


def _stressed(bar: Bar, place: Fraction, dynamic: str) -> Bar:
    """For a part that must keep its notes: an accent on the one that starts at this place, if any does."""
    notes = (
        replace(note, dynamic=dynamic, articulations=("accent",)) if start == place and note.pitches else note
        for start, note in placed(bar)
    )
    return replace(bar, notes=tuple(notes))


def with_last_chord(score: Score, controls: Controls) -> Score:
    """Make the last bar one chord, if an ending is asked for or the stated time is up before the bar is."""
    clock, ending = Clock.of(score), first_cued(controls.timeline, Ending)
    last = clock.bars[-1]
    left_s = controls.duration.seconds - RELEASE_S - clock.lines_s[-2] if controls.duration else math.inf
    room = min(left_s / quarter_s(last), float(last.quarters))
    is_cut = 0 < room < last.quarters and may_rewrite_tune(controls)
    stressed = first_cued(controls.timeline, Sting) or (ending and ending.style == "button")
    if controls.loop or clock.bar_count < 2 or not (is_cut or ending or stressed):
        return score
    length = max(1, math.floor(room / _EIGHTH)) * _EIGHTH if is_cut else last.quarters
    if ending and ending.style == "button":
        length = min(length, last.meter.beat if last.meter else Fraction(1))
    voices = []
    for voice in score.voices:
        if is_silent(voice.bars[-1]) or _keeps_its_notes(voice, score, controls):
            voices.append(voice)
            continue
        bars = opened(voice)
        chord = _last_chord(bars[-1], drum=voice.percussion)
        if stressed:
            chord = replace(chord, articulations=("accent",), dynamic=stepped(chord.dynamic or "mf", 1))
        held = written(bars[-1], chord, Fraction(0), length, drum=voice.percussion)
        bars[-1] = replace(bars[-1], notes=(*held, *rests(bars[-1], length, last.quarters)))
        bars[-2] = replace(bars[-2], notes=(*bars[-2].notes[:-1], replace(bars[-2].notes[-1], tied=())))
        voices.append(closed(voice, bars))
    return replace(score, voices=tuple(voices))


def _last_chord(bar: Bar, *, drum: bool) -> Note:
    """Where a part comes to rest. The drums' is their first stroke, and the others' their last."""
    note = [note for note in bar.notes if note.pitches][0 if drum else -1]
    symbols = [note.symbol for note in bar.notes if note.symbol]
    return Note(note.pitches, note.quarters, dynamic=note.dynamic, symbol=symbols[-1] if symbols else None)


def _on_a_grid(quarters: float, bar: Bar) -> Fraction:
    """The simplest place in a bar that is near enough."""
    places = (Fraction(round(quarters * 2**halvings), 2**halvings) for halvings in range(12))
    near = (place for place in places if abs(place - quarters) * quarter_s(bar) <= _PRECISION_S + 1e-9)
    return next((place for place in near if 0 <= place < bar.quarters), Fraction(0))


def _no_louder(bar: Bar, most: str) -> Bar:
    notes = (replace(note, dynamic=min(note.dynamic or most, most, key=DYNAMICS.index)) for note in bar.notes)
    return replace(bar, notes=tuple(notes))


def _chord(score: Score, voice: Voice, index: int, place: Fraction) -> tuple[Pitch, ...]:
    """What a part plays at a place, or else last before it, or else first after it. One that rests joins the bass."""
    if is_silent(bar := voice.bars[index]) and not all(map(is_silent, voice.bars)):
        bar = holding(score, voice, bar, index)
    sounding = [(start, note.pitches) for start, note in placed(bar) if note.pitches]
    earlier = [pitches for start, pitches in sounding if start <= place]
    return earlier[-1] if earlier else sounding[0][1] if sounding else ()


def _drums(voice: Voice, controls: Controls, asked: Sequence[int]) -> tuple[Pitch, ...]:
    """Those asked for, and a kit's crash and kick unless they are ruled out."""
    played = {pitch.midi for bar in voice.bars for note in bar.notes for pitch in note.pitches}
    banned = [check.name for check in controls.instruments if not check.present and instruments.lookup(check.name)]
    usual = [
        key
        for key in ((_KICK, _CRASH) if _KICK in played else played)
        if all(instruments.plays(name, program=None, percussion=True, drum_keys=(key,)) is False for name in banned)
    ]
    return tuple(Tonality().spell(key) for key in sorted({*asked, *usual}))


def _strike(
    bars: list[Bar], clock: Clock, index: int, place: Fraction, chord: Note, *, drum: bool, breath_s: float
) -> None:
    """Put a breath before a place, and hold `chord` from there to a beat, on which the music goes on."""
    at_s = clock.time_s(index, place)
    first, breath = clock.place(max(0, at_s - breath_s))
    rests_from = Fraction(math.floor(breath)) if breath_s else place
    if any("accent" in note.articulations for start, note in placed(bars[first]) if start >= rests_from):
        first, rests_from = index, place  # The hit before is too near for a breath.
    last, release = clock.place(min(at_s + _SHORTEST_HIT_S, clock.seconds))
    note = replace(chord, articulations=("accent",))
    for at in range(first, last + 1):
        bar = bars[at]
        start = rests_from if at == first else Fraction(0)
        end = min(Fraction(max(1, math.ceil(release))), bar.quarters) if at == last else bar.quarters
        bars[at] = bar = silenced(bar, start, end, drum=drum)
        if at >= index:
            start = place if at == index else Fraction(0)
            symbol = next((each.symbol for position, each in placed(bar) if position == start), None)
            tied = chord.pitches if at < last and not drum else ()
            held = written(bar, replace(note, tied=tied, symbol=symbol), start, end, drum=drum)
            bars[at] = replace(bar, notes=(*until(bar, start), *held, *since(bar, end, drum=drum)))
            note = replace(chord, pitches=() if drum else chord.pitches)
