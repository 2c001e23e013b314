"""Between the pitch that sounds and the pitch that a player of a transposing instrument reads."""

import re
from dataclasses import replace
from typing import NamedTuple, Self

from mira.core.pitch import Pitch, Tonality
from mira.score.model import Bar, Note, Voice

_FIFTHS = "FCGDAEB"
_MOST_SHARPS = 6
_CHORD_ROOT = re.compile(r"(^\(?|/)([A-G][#b]?)")


class Interval(NamedTuple):
    """A spelled interval: so many semitones up, and so many places sharpward on the line of fifths."""

    semitones: int = 0
    fifths: int = 0

    @classmethod
    def of(cls, semitones: int, key: Tonality | None) -> Self:
        """The usual spelling, unless it would lead from `key` to a signature of more than six sharps or flats."""
        fifths = (7 * semitones + 5) % 12 - 5
        sharps = fifths + (key.sharps if key else 0)
        if fifths and abs(sharps) > _MOST_SHARPS:
            fifths -= 12 if sharps > 0 else -12
        return cls(semitones, fifths)

    def pitch(self, pitch: Pitch) -> Pitch:
        alter, place = divmod(_FIFTHS.index(pitch.letter) + 7 * pitch.alter + self.fifths, 7)
        octave = (pitch.midi + self.semitones - Pitch(_FIFTHS[place], alter, 0).midi) // 12
        return Pitch(_FIFTHS[place], alter, octave)

    def key(self, key: Tonality) -> Tonality:
        return Tonality(self._name(key.tonic), key.mode) if self.fifths else key

    def symbol(self, symbol: str) -> str:
        return _CHORD_ROOT.sub(lambda root: root[1] + self._name(root[2]), symbol) if self.fifths else symbol

    def note(self, note: Note) -> Note:
        return replace(
            note,
            pitches=tuple(map(self.pitch, note.pitches)),
            tied=tuple(map(self.pitch, note.tied)),
            symbol=note.symbol and self.symbol(note.symbol),
        )

    def _name(self, name: str) -> str:
        return self.pitch(Pitch.parse(name)).name


def transposed_key(key: Tonality, semitones: int) -> Tonality:
    return Interval.of(semitones, key).key(key)


def transposed_bar(bar: Bar, semitones: int) -> Bar:
    """The bar's notes, chord symbols and key, so many semitones higher."""
    interval = Interval.of(semitones, bar.key)
    return replace(bar, notes=tuple(map(interval.note, bar.notes)), key=bar.key and interval.key(bar.key))


def as_written(voice: Voice) -> Voice:
    """The voice as it stands on its player's page, and so with no transposition left."""
    if not voice.transposition:
        return voice
    return replace(voice, bars=tuple(transposed_bar(bar, voice.transposition) for bar in voice.bars), transposition=0)
