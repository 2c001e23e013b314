"""A written voice as it sounds: ties joined, and every note placed in time."""

from dataclasses import dataclass
from fractions import Fraction

from mira.music.pitch import Pitch
from mira.music.score import Voice


@dataclass(slots=True)
class Sound:
    """One pitch from attack to release. `bar` and `place` (of the note in its bar) count from 1."""

    pitch: Pitch
    onset: Fraction
    quarters: Fraction
    bar: int
    place: int
    dynamic: str | None


def sounds(voice: Voice) -> list[Sound]:
    """Every sounding pitch, in written order. Repeats are not played out."""
    found: list[Sound] = []
    held: dict[int, Sound] = {}
    onset = Fraction(0)
    dynamic = None
    for number, bar in enumerate(voice.bars, 1):
        for place, note in enumerate(bar.notes, 1):
            dynamic = note.dynamic or dynamic
            holding = {}
            for pitch in note.pitches:
                if sound := held.pop(pitch.midi, None):
                    sound.quarters += note.quarters
                else:
                    found.append(sound := Sound(pitch, onset, note.quarters, number, place, dynamic))
                if pitch in note.tied:
                    holding[pitch.midi] = sound
            held = holding
            onset += note.quarters
    return found
