"""The tune in a MIDI file, bar by bar. This reader shares no code with the composer or with mira's scores."""

import io
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

import mido

BARS = 16

_GRID = 12
_DRUM_CHANNEL = 9
_UPBEAT_FROM = Fraction(2, 3)
_FEWEST_NOTES = 32
_LOWEST_TUNE = 58
_MOST_CHORDS = 0.2


class Note(NamedTuple):
    """Times are in quarter notes."""

    start: Fraction
    end: Fraction
    pitch: int


@dataclass(frozen=True, slots=True)
class Tune:
    """Up to 16 bars from where the tune comes in. An upbeat lies before the first of the `bar_lines`."""

    notes: tuple[Note, ...]
    bar_lines: tuple[Fraction, ...]

    @property
    def bars(self) -> list[tuple[tuple[Fraction, int], ...]]:
        """The place and pitch of each note that starts in each bar."""
        return [
            tuple((note.start - start, note.pitch) for note in self.notes if start <= note.start < end)
            for start, end in pairwise(self.bar_lines)
        ]


def read_tune(midi: bytes, *, first_part: bool) -> Tune | None:
    """The `first_part`, or else the part most like a tune. None if there is none, or it has under eight bars."""
    file = mido.MidiFile(file=io.BytesIO(midi), clip=True)
    parts = _parts(file)
    if not first_part:
        parts = sorted(filter(_is_like_a_tune, parts), key=_prominence, reverse=True)
    if not parts:
        return None
    notes = _top_line(parts[0])
    lines = _bar_lines(file, notes[-1].end)
    first = bisect_right(lines, notes[0].start) - 1
    bar, following = lines[first + 1] - lines[first], lines[first + 2] - lines[first + 1]
    first += bar < following or notes[0].start - lines[first] >= _UPBEAT_FROM * bar
    kept = lines[first : bisect_right(lines, notes[-1].start) + 1][: BARS + 1]
    return Tune(tuple(note for note in notes if note.start < kept[-1]), tuple(kept)) if len(kept) > BARS // 2 else None


def _timed(file: mido.MidiFile, track: mido.MidiTrack) -> list[tuple[Fraction, mido.Message]]:
    ticks = accumulate(message.time for message in track)
    times = (Fraction(round(_GRID * tick / file.ticks_per_beat), _GRID) for tick in ticks)
    return list(zip(times, track, strict=True))


def _parts(file: mido.MidiFile) -> list[list[Note]]:
    parts: dict[tuple[int, int], list[Note]] = defaultdict(list)
    for number, track in enumerate(file.tracks):
        held: dict[tuple[int, int], Fraction] = {}
        for time, message in _timed(file, track):
            if message.type in ("note_on", "note_off") and message.channel != _DRUM_CHANNEL:
                if (start := held.pop((message.channel, message.note), None)) is not None:
                    parts[number, message.channel].append(Note(start, time, message.note))
                if message.type == "note_on" and message.velocity:
                    held[message.channel, message.note] = time
    return list(parts.values())


def _is_like_a_tune(part: list[Note]) -> bool:
    onsets = len({note.start for note in part})
    single = onsets >= (1 - _MOST_CHORDS) * len(part)
    return single and onsets >= _FEWEST_NOTES and fmean(note.pitch for note in part) >= _LOWEST_TUNE


def _prominence(part: list[Note]) -> Fraction:
    return sum((note.end - note.start for note in part), Fraction(0))


def _top_line(part: list[Note]) -> list[Note]:
    return list({note.start: note for note in sorted(part, key=lambda note: (note.start, note.pitch))}.values())


def _bar_lines(file: mido.MidiFile, end: Fraction) -> list[Fraction]:
    """Every bar line, to two beyond the `end`."""
    meters = {Fraction(0): Fraction(4)} | {
        time: Fraction(4 * message.numerator, message.denominator)
        for track in file.tracks
        for time, message in _timed(file, track)
        if message.type == "time_signature" and message.numerator
    }
    lines = [Fraction(0)]
    while len(lines) < 3 or lines[-2] <= end:
        lines.append(lines[-1] + meters[max(time for time in meters if time <= lines[-1])])
    return lines
