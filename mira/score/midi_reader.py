"""From a Standard MIDI File to a `Score`. MIDI holds key presses, so note values and voices are worked out."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, TypeVar

import mido

from mira.core.errors import InputError
from mira.core.pitch import Tonality
from mira.score.midi_events import DEFAULT_MICROSECONDS, open_midi, timed
from mira.score.midi_parts import Part, parts_of
from mira.score.midi_words import track_name
from mira.score.model import Bar, Metronome, Note, Score, TimeSignature, Voice
from mira.score.signatures import inferred_key, with_opening_key
from mira.score.syllables import sung_together

MAX_BARS = 100_000
"""In all voices together."""
MAX_LAYERS = 128

_PLAIN_GRIDS = (1, 2, 4, 3)
_GRIDS = (*_PLAIN_GRIDS, 8, 6, 5, 12, 16)
"""Divisions of a quarter note, the plainest first. A player's timing is only ever rounded to the plain ones."""
_SEQUENCED = 0.9
"""A track was written and not played if this share of its notes start exactly on a division."""
_EXACT, _PLAYED = Fraction(1, 200), Fraction(1, 24)
_ARTICULATION, _LONGEST_ARTICULATION = Fraction(1, 3), Fraction(1, 2)
"""A gap or an overlap before the next note is articulation, up to this share of the note and this many quarters."""
_LEGATO = Fraction(1, 10)
"""The share of a note by which a key may come up late."""

Value = TypeVar("Value")


class _Press(NamedTuple):
    start: Fraction
    end: Fraction
    keys: tuple[int, ...]
    syllable: str = ""


def read_midi(path: Path) -> Score:
    """The melody, the other pitched tracks and then the drums. Notes that overlap within one go to further voices.

    Raises:
        InputError: the file is not MIDI, is too large, or has no notes.
    """
    file = open_midi(path)
    events = [(Fraction(tick, file.ticks_per_beat), each) for track in file.tracks for tick, each in timed(track)]
    events.sort(key=lambda event: event[0])
    parts = parts_of(file)
    layers = [(part, layer) for part in parts for layer in _part_layers(part, file.ticks_per_beat, path)]
    if not layers:
        raise InputError(f"{path} has no notes.")
    frames = []
    for frame in _frames(events, end=max(layer[-1].end for _, layer in layers)):
        frames.append(frame)
        if len(frames) * len(layers) > MAX_BARS:
            raise InputError(f"{path} has more than the limit of {MAX_BARS:,} bars in all its voices.")
    later = (Voice((), "program change", program) for part in parts for program in part.programs[1:])
    backing = tuple(dict.fromkeys(later))

    def score(frames: Sequence[tuple[Fraction, Fraction, Bar]]) -> Score:
        voices = (
            Voice(
                tuple(_bars(layer, frames)),
                name=part.name,
                program=next(iter(part.programs), None),
                percussion=part.percussion,
                has_lyrics=bool(part.words),
            )
            for part, layer in layers
        )
        return Score(tuple(voices), track_name(file.tracks[0]), backing=backing)

    written, opening = score(frames), frames[0][2].key
    if opening and opening.mode == "minor":
        return written
    # Most programs write every signature as major, and C major where they are told none.
    key = inferred_key(written, (opening.sharps or None) if opening else None)
    if key and (opening is None or key.sharps != opening.sharps):  # The notes are spelled by the signature.
        written = score(
            [(start, end, replace(bar, key=key) if bar.key == opening else bar) for start, end, bar in frames]
        )
    return with_opening_key(written, key)


def _part_layers(part: Part, per_quarter: int, path: Path) -> list[list[_Press]]:
    """Each syllable goes to the note of the top layer that starts nearest to it."""
    presses = [
        _Press(Fraction(stroke.start, per_quarter), Fraction(stroke.end, per_quarter), (stroke.key,))
        for stroke in part.strokes
    ]
    layers = _layers(presses, path)
    top = layers[0]
    borders = [(press.start + after.start) / 2 for press, after in pairwise(top)]
    for tick, syllable in part.words:
        place = bisect_left(borders, Fraction(tick, per_quarter))
        top[place] = top[place]._replace(syllable=sung_together(top[place].syllable, syllable))
    return layers


def _on_grid(time: Fraction, grids: Sequence[int], tolerance: Fraction) -> Fraction | None:
    places = (Fraction(round(time * grid), grid) for grid in grids)
    return next((place for place in places if abs(place - time) <= tolerance), None)


def _snapped(time: Fraction, *, sequenced: bool = True) -> Fraction:
    if sequenced and (exact := _on_grid(time, _GRIDS, _EXACT)) is not None:
        return exact
    near = _on_grid(time, _PLAIN_GRIDS, _PLAYED)
    return Fraction(round(time * 4), 4) if near is None else near


def _layers(presses: Sequence[_Press], path: Path) -> list[list[_Press]]:
    """Notes that start and end together are a chord. From the top down, each goes to the first voice that is free."""
    on_time = sum(_on_grid(press.start, _GRIDS, _EXACT) is not None for press in presses)
    sequenced = on_time >= _SEQUENCED * len(presses)
    starts = [_snapped(press.start, sequenced=sequenced) for press in presses]
    onsets = sorted(set(starts))
    chords: defaultdict[tuple[Fraction, Fraction], set[int]] = defaultdict(set)
    for start, press in zip(starts, presses, strict=True):
        chords[start, _written_end(start, press.end, onsets, sequenced=sequenced)].update(press.keys)
    layers: list[list[_Press]] = []
    for (start, end), keys in sorted(chords.items(), key=lambda chord: (chord[0][0], -max(chord[1]))):
        layer = next((layer for layer in layers if layer[-1].end <= start), None)
        if layer is None:
            if len(layers) == MAX_LAYERS:
                raise InputError(f"{path} has a track with more than the limit of {MAX_LAYERS} overlapping notes.")
            layers.append(layer := [])
        layer.append(_Press(start, end, tuple(sorted(keys))))
    return layers


def _written_end(start: Fraction, release: Fraction, onsets: Sequence[Fraction], *, sequenced: bool) -> Fraction:
    """The next note's start if the key comes up near it, or else the plainest place soon after it does."""
    if sequenced and (exact := _on_grid(release, _PLAIN_GRIDS, _EXACT)) and exact > start:
        return exact
    place = bisect_left(onsets, release)
    later = [onset for onset in onsets[max(0, place - 1) : place + 1] if onset > start]
    plain = [Fraction(math.ceil((release - (release - start) * _LEGATO) * grid), grid) for grid in (1, 2, 4)]
    for end in (*sorted(later, key=lambda onset: abs(onset - release)), *plain):
        if end > start and abs(end - release) < min(_ARTICULATION * (end - start), _LONGEST_ARTICULATION):
            return end
    near = _snapped(release, sequenced=sequenced)
    return near if near > start else min([start + Fraction(1, 8), *later])


def _frames(events: Sequence[tuple[Fraction, mido.Message]], end: Fraction) -> Iterator[tuple[Fraction, Fraction, Bar]]:
    """Each bar's start and end, with the meter and key in force and its mean tempo. A new meter starts a new bar."""
    meters = {
        _snapped(time): TimeSignature(each.numerator, each.denominator)
        for time, each in events
        if each.type == "time_signature" and each.numerator
    }
    keys = {_snapped(time): _tonality(each.key) for time, each in events if each.type == "key_signature"}
    tempi = {_snapped(time): each.tempo for time, each in events if each.type == "set_tempo" and each.tempo}
    changes, key_times, tempo_times = sorted(meters), sorted(keys), sorted(tempi)
    start, pickup = Fraction(0), Fraction(0)
    while start < end:
        meter = _in_force(meters, changes, start) or TimeSignature()
        following = changes[place] if (place := bisect_right(changes, start)) < len(changes) else None
        stop = min(start + meter.quarters, following or start + meter.quarters)
        if not start and following is not None and stop == following < meters[following].quarters:
            # A pickup is stored as one short bar in a meter of its own.
            meter, pickup = meters[following], stop
        elif pickup and stop - pickup >= end:
            stop = max(end, stop - pickup)
        marks = [start, *tempo_times[bisect_right(tempo_times, start) : bisect_left(tempo_times, stop)], stop]
        microseconds = sum(
            (_in_force(tempi, tempo_times, mark) or DEFAULT_MICROSECONDS) * (until - mark) / (stop - start)
            for mark, until in pairwise(marks)
        )
        tempo = Metronome(round(60e6 / microseconds / meter.beat, 2), meter.beat)
        yield start, stop, Bar((), meter, _in_force(keys, key_times, start), tempo)
        start = stop


def _in_force(values: dict[Fraction, Value], times: Sequence[Fraction], time: Fraction) -> Value | None:
    place = bisect_right(times, time)
    return values[times[place - 1]] if place else None


def _tonality(name: str) -> Tonality:
    return Tonality(name.removesuffix("m"), "minor" if name.endswith("m") else "major")


def _bars(presses: Sequence[_Press], frames: Sequence[tuple[Fraction, Fraction, Bar]]) -> Iterator[Bar]:
    place = 0
    for now, stop, frame in frames:
        notes = []
        while now < stop:
            press = presses[place] if place < len(presses) else _Press(stop, stop, ())
            if press.start > now:
                notes.append(Note((), min(press.start, stop) - now))
            else:
                pitches = tuple(map((frame.key or Tonality()).spell, press.keys))
                tied = pitches if press.end > stop else ()
                sung = (press.syllable,) if press.syllable and press.start == now else ()
                notes.append(Note(pitches, min(press.end, stop) - now, tied, syllables=sung))
                place += press.end <= stop
            now += notes[-1].quarters
        yield replace(frame, notes=tuple(notes))
