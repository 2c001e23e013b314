"""What a MIDI file holds, read with mido alone."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Self

import mido

_DRUM_CHANNEL, _VOLUME_CONTROL = 9, 7


@dataclass(frozen=True)
class Track:
    name: str
    program: int | None
    """None for drums."""
    volume: int
    notes: tuple[tuple[Fraction, int], ...]
    """Each note's onset in quarters, and its key."""

    @property
    def line(self) -> list[tuple[Fraction, int]]:
        """The highest note of each onset."""
        return sorted(dict(sorted(self.notes)).items())


@dataclass(frozen=True)
class Piece:
    tracks: tuple[Track, ...]
    bpm: float
    """In felt beats."""
    key: str
    pickup: Fraction
    bar: Fraction
    quarters: Fraction

    @classmethod
    def read(cls, path: Path) -> Self:
        file = mido.MidiFile(path)
        marks = list(mido.merge_tracks(file.tracks[:1]))
        meters = [(mark.numerator, mark.denominator) for mark in marks if mark.type == "time_signature"]
        count, unit = meters[-1]
        beat = Fraction(12, unit) if count % 3 == 0 and (count > 3 or unit >= 8) else Fraction(4, min(unit, 4))
        return cls(
            tracks=tuple(_track(track, file.ticks_per_beat) for track in file.tracks[1:]),
            bpm=next(mido.tempo2bpm(mark.tempo) for mark in marks if mark.type == "set_tempo") / float(beat),
            key=next(mark.key for mark in marks if mark.type == "key_signature"),
            pickup=Fraction(4 * meters[0][0], meters[0][1]) if len(meters) > 1 else Fraction(0),
            bar=Fraction(4 * count, unit),
            quarters=Fraction(
                max(sum(message.time for message in track) for track in file.tracks), file.ticks_per_beat
            ),
        )

    @property
    def bars(self) -> int:
        return round((self.quarters - self.pickup) / self.bar)

    def bar_of(self, onset: Fraction) -> int:
        return int((onset - self.pickup) // self.bar) + 1


def _track(messages: mido.MidiTrack, ticks_per_quarter: int) -> Track:
    now, program, volume, notes = 0, None, 100, []
    for message in messages:
        now += message.time
        if message.type == "program_change" and message.channel != _DRUM_CHANNEL:
            program = message.program
        elif message.type == "control_change" and message.control == _VOLUME_CONTROL:
            volume = message.value
        elif message.type == "note_on" and message.velocity:
            notes.append((Fraction(now, ticks_per_quarter), message.note))
    return Track(messages.name.lower().rstrip(" 0123456789"), program, volume, tuple(sorted(notes)))
