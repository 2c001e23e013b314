"""How a voice is played: each note's weight, timing and touch, and the pedal. It follows from the score alone."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from hashlib import blake2s
from itertools import accumulate, groupby, pairwise
from statistics import fmean
from typing import NamedTuple

from mira.score import ritardando
from mira.score.clock import quarter_s
from mira.score.directions import PEDAL
from mira.score.model import Feel, Note, Score, TimeSignature, Voice
from mira.score.timeline import Sound, sounds

_VELOCITIES = {"ppp": 32, "pp": 44, "p": 56, "mp": 68, "mf": 80, "f": 94, "ff": 106, "fff": 118}
_STRESSES = {"accent": 14, "tenuto": 4}
_PHRASE_BARS = 4
_CLIMAX = 0.55
"""How far into a phrase it is loudest."""
_STACCATO = 0.5
_TONGUED_S = 0.045
"""The gap after a note that is not slurred to the next, in a part that has slurs."""
_OVERLAP_S = 0.015
_GUITARS, _BASSES = range(24, 28), range(32, 40)
_PEDAL_LAG = Fraction(1, 16)
"""The pedal goes down after the new chord, once the dampers have stopped the old one."""


class Stroke(NamedTuple):
    """A sound as it is played. Times are in quarter notes from the start."""

    sound: Sound
    velocity: int
    start: float
    end: float


@dataclass(frozen=True)
class Player:
    """One voice of a score whose repeats are played out."""

    score: Score
    voice: Voice

    @property
    def room(self) -> int | None:
        """The reverb level. A bass and drums get less, which keeps the low end clear."""
        if not (feel := self.score.feel):
            return None
        return feel.room // 2 if self.voice.percussion or self.voice.program in _BASSES else feel.room

    def strokes(self) -> list[Stroke]:
        """In written order. A key comes up before it is struck again."""
        strokes = []
        for _, group in groupby(self._sounds, lambda sound: self._phrases[sound.bar - 1]):
            phrase = list(group)
            middle = fmean(sound.pitch.midi for sound in phrase)
            strokes += [self._stroke(sound, middle) for sound in phrase]
        again: dict[int, float] = {}
        for place, stroke in reversed(list(enumerate(strokes))):
            key = stroke.sound.pitch.midi
            if stroke.start < again.get(key, math.inf) < stroke.end:
                strokes[place] = stroke._replace(end=again[key])
            again[key] = stroke.start
        return strokes

    def pedalling(self) -> Iterator[tuple[Fraction, Fraction]]:
        """When the pedal goes down and comes up. It is lifted at each bar line, new chord, rest and staccato."""
        first = next((index for index, bar in enumerate(self.voice.bars) if bar.direction == PEDAL), None)
        if first is None:
            return
        changes = sorted({*self._lines, *_chord_changes(self.score.melody)})
        held = (s for s in self._sounds if s.bar > first and "staccato" not in self._note(s).articulations)
        for change, chord in groupby(held, lambda sound: bisect_right(changes, sound.onset)):
            for start, end in _unbroken(list(chord)):
                if (down := start + _PEDAL_LAG) < (up := min(end, changes[change])):
                    yield down, up

    @cached_property
    def _feel(self) -> Feel:
        return self.score.feel or Feel()

    @cached_property
    def _slows_down(self) -> bool:
        """A piece that slows down also ends softly."""
        return any(ritardando.paces(self.score.melody.bars))

    @cached_property
    def _sounds(self) -> list[Sound]:
        return [sound for sound in sounds(self.voice) if sound.quarters]

    @cached_property
    def _lines(self) -> list[Fraction]:
        return bar_lines(self.voice)

    @cached_property
    def _downbeats(self) -> list[Fraction]:
        """A pickup's downbeat lies before the start."""
        meter = self.voice.bars[0].meter
        return [min(Fraction(0), self._lines[1] - meter.quarters) if meter else Fraction(0), *self._lines[1:]]

    @cached_property
    def _section_starts(self) -> set[int]:
        return {0, *(index for index, bar in enumerate(self.score.melody.bars) if bar.section)}

    @cached_property
    def _phrases(self) -> list[range]:
        """For each bar, the bars of its phrase. They are counted from the start of each section, after any pickup."""
        count = len(self.voice.bars)
        starts = sorted({*(at for at in self._section_starts if at < count), int(bool(self.voice.pickup)), count})
        firsts = [first for start, stop in pairwise(starts) for first in range(start, stop, _PHRASE_BARS)]
        return [range(first, after) for first, after in pairwise([*firsts, count]) for _ in range(first, after)]

    @cached_property
    def _slurred(self) -> set[tuple[int, int]]:
        """The bar and place of each note that is slurred to the next."""
        found, is_open = set(), False
        for number, bar in enumerate(self.voice.bars, 1):
            for place, note in enumerate(bar.notes, 1):
                if is_open := note.slur == "start" or (is_open and note.slur != "stop"):
                    found.add((number, place))
        return found

    def _note(self, sound: Sound) -> Note:
        return self.voice.bars[sound.bar - 1].notes[sound.place - 1]

    def _stroke(self, sound: Sound, middle_key: float) -> Stroke:
        bar, note = self.voice.bars[sound.bar - 1], self._note(sound)
        velocity = _VELOCITIES.get(sound.dynamic or "mf", _VELOCITIES["mf"])
        velocity += _beat_stress(sound.onset - self._downbeats[sound.bar - 1], bar.meter)
        velocity += sum(_STRESSES.get(name, 0) for name in note.articulations)
        if "accent" not in note.articulations:
            velocity += round(self._feel.phrasing * self._shape(sound, note, middle_key))
        onset, quarters, seconds = float(sound.onset), float(sound.quarters), quarter_s(bar)
        late = min(max(self._late_s(sound, note) / seconds, -quarters / 4, -onset), quarters / 4)
        end = onset + late + self._held_s(sound, note, quarters * seconds) / seconds
        return Stroke(sound, min(max(velocity, 1), 127), onset + late, end)

    def _shape(self, sound: Sound, note: Note, middle_key: float) -> float:
        """About -1 to 1: a swell through the phrase, the line's own rise and fall, and a hand's unevenness."""
        phrase = self._phrases[sound.bar - 1]
        start, end = float(self._lines[phrase.start]), float(self._lines[phrase.stop])
        along = (float(sound.onset) - start) / (end - start)
        swell = math.sin(math.pi * along ** math.log(0.5, _CLIMAX)) - 2 / math.pi
        if sound.bar == len(self.voice.bars) and self._slows_down:
            swell = -1
        uneven = self._chance(sound.onset, sound.pitch.midi)
        if self.voice.percussion:
            return swell / 2 + uneven
        if self.voice is not self.score.melody:
            is_inner = len(note.pitches) > 2 and sound.pitch.midi < max(pitch.midi for pitch in note.pitches)
            return swell + uneven / 2 - (0.3 if is_inner else 0)
        height = min(max((sound.pitch.midi - middle_key) / 10, -0.6), 0.6)
        return swell + uneven / 3 + height + {"start": 0.3, "stop": -0.5, None: 0}[note.slur]

    def _late_s(self, sound: Sound, note: Note) -> float:
        """Accents and the starts of sections are on time, which keeps hits and a loop's seam exact."""
        is_anchor = sound.place == 1 and sound.bar - 1 in self._section_starts
        if is_anchor or "accent" in note.articulations or not (most_s := self._feel.timing_ms / 1000):
            return 0
        chance = self._chance(sound.onset)
        if self.voice.percussion:
            return most_s * chance / 2
        if self.voice.program in _GUITARS and len(note.pitches) > 2:  # A strum crosses the strings from the lowest.
            return most_s * (2 * sorted(p.midi for p in note.pitches).index(sound.pitch.midi) / len(note.pitches) - 1)
        return most_s * chance

    def _held_s(self, sound: Sound, note: Note, written_s: float) -> float:
        if "staccato" in note.articulations:
            return written_s * _STACCATO
        if (sound.bar, sound.place) in self._slurred:
            return written_s + _OVERLAP_S
        if self._slurred and not {"tenuto", "fermata"}.intersection(note.articulations):
            return max(written_s - _TONGUED_S, written_s * 3 / 4)
        return written_s

    def _chance(self, onset: Fraction, key: int = 0) -> float:
        """From -1 to 1, and mostly near 0. It depends on the place alone, so an edit leaves the other notes be."""
        first, second = blake2s(f"{self.voice.name} {onset} {key}".encode(errors="replace"), digest_size=2).digest()
        return (first - second) / 255


def bar_lines(voice: Voice) -> list[Fraction]:
    return list(accumulate((bar.quarters for bar in voice.bars), initial=Fraction(0)))


def _beat_stress(offset: Fraction, meter: TimeSignature | None) -> int:
    """The velocity that a player adds: most on the downbeat, some in the middle of the bar, less between beats."""
    if meter is None:
        return 0
    if offset == 0:
        return 8
    if offset % meter.beat:
        return -6
    return 4 if 2 * offset == meter.quarters else 0


def _chord_changes(voice: Voice) -> Iterator[Fraction]:
    notes = [note for bar in voice.bars for note in bar.notes]
    onsets = accumulate((note.quarters for note in notes), initial=Fraction(0))
    return (onset for onset, note in zip(onsets, notes, strict=False) if note.symbol)


def _unbroken(heard: Sequence[Sound]) -> Iterator[tuple[Fraction, Fraction]]:
    """The stretches in which something sounds."""
    start = end = heard[0].onset
    for sound in heard:
        if sound.onset > end:
            yield start, end
            start = sound.onset
        end = max(end, sound.onset + sound.quarters)
    yield start, end
