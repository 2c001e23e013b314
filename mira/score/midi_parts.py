"""Who plays what in a MIDI file: each part's instruments and words, and which part is the melody."""

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field
from operator import itemgetter
from statistics import median

import mido

from mira.score import midi_words
from mira.score.midi_events import PERCUSSION_CHANNEL, Keystroke, keystrokes, timed

_BACKING_NAME = re.compile(r"\b(?:bass|chords?|accomp\w*|backing|counter\w*|harmony|pads?|left|l\.?h)\b", re.IGNORECASE)
_MELODY_NAME = re.compile(r"\b(?:melod\w+|tune|vocals?|soprano)\b|^lead$", re.IGNORECASE)
_LOWEST_TUNE = 50
"""A part that lies mostly below this D is a bass line."""


@dataclass
class Part:
    """One channel of one track. Times are in the file's ticks."""

    name: str
    track: int
    channel: int
    strokes: list[Keystroke] = field(default_factory=list)
    programs: tuple[int, ...] = ()
    """Those that sound, in their order."""
    words: list[tuple[int, str]] = field(default_factory=list)

    @property
    def percussion(self) -> bool:
        return self.channel == PERCUSSION_CHANNEL

    @property
    def tops(self) -> dict[int, int]:
        """By tick, the highest key that is struck."""
        return {stroke.start: stroke.key for stroke in sorted(self.strokes, key=lambda stroke: stroke.key)}


def parts_of(file: mido.MidiFile) -> list[Part]:
    """The melody, the other pitched parts in their order, and then the drums."""
    found: dict[tuple[int, int], Part] = {}
    for number, track in enumerate(file.tracks):
        name = midi_words.track_name(track)
        for stroke in keystrokes(track):
            found.setdefault((number, stroke.channel), Part(name, number, stroke.channel)).strokes.append(stroke)
    parts = [found[place] for place in sorted(found)]
    pitched = [part for part in parts if not part.percussion]
    if not pitched:
        return parts
    _assign_programs(file, pitched)
    _assign_words(file, pitched)
    melody = _melody(pitched)
    return sorted(parts, key=lambda part: (part is not melody, part.percussion))


def _assign_programs(file: mido.MidiFile, parts: list[Part]) -> None:
    """A part follows its own track's changes or, if that has none, those that any track makes on its channel."""
    changes: defaultdict[tuple[int | None, int], list[tuple[int, int]]] = defaultdict(list)
    for number, track in enumerate(file.tracks):
        for tick, message in timed(track):
            if message.type == "program_change":
                for owner in (number, None):
                    changes[owner, message.channel].append((tick, message.program))
    for part in parts:
        if own := sorted(changes[part.track, part.channel] or changes[None, part.channel], key=itemgetter(0)):
            places = (bisect_right(own, tick, key=itemgetter(0)) for tick in sorted(part.tops))
            part.programs = tuple(dict.fromkeys(own[place - 1][1] if place else 0 for place in places))


def _assign_words(file: mido.MidiFile, parts: list[Part]) -> None:
    """Words on a track of their own go to the part whose notes come most nearly with them."""
    karaoke = midi_words.is_karaoke(file)
    step = max(1, file.ticks_per_beat // 4)
    onsets = [{round(tick / step) for tick in part.tops} for part in parts]
    for number, track in enumerate(file.tracks):
        if words := list(midi_words.syllables(track, karaoke=karaoke)):
            sung = {round(tick / step) for tick, _ in words}
            fits = [
                (part.track == number, len(sung & own) / len(sung | own))
                for part, own in zip(parts, onsets, strict=True)
            ]
            singer = parts[fits.index(max(fits))]
            singer.words = max(singer.words, words, key=len)


def _melody(parts: list[Part]) -> Part:
    """The first that has words, or else the first that is named as the melody, or else the first that is no backing."""
    heights = [median(part.tops.values()) for part in parts]

    def claim(place: int) -> tuple[bool, bool, bool, float]:
        part, height = parts[place], heights[place]
        chords_below = len(part.strokes) >= 2 * len(part.tops) and height < max(heights)
        backs = bool(_BACKING_NAME.search(part.name)) or height < _LOWEST_TUNE or chords_below
        named = bool(_MELODY_NAME.search(part.name)) and not _BACKING_NAME.search(part.name)
        return bool(part.words), named, not backs, height if backs else 0

    return parts[max(range(len(parts)), key=claim)]
