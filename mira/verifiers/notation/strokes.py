"""A score as strokes: each note or chord that a part strikes, placed in seconds."""

from dataclasses import dataclass

from mira.score.clock import quarter_s
from mira.score.model import Score
from mira.score.timeline import played_bars

_LEVELS = {"ppp": 0, "pp": 1, "p": 2, "mp": 3, "mf": 4, "f": 5, "ff": 6, "fff": 7}


@dataclass(slots=True)
class Stroke:
    voice: int
    percussion: bool
    bar: int
    """The index of its bar, as they are played."""
    start_s: float
    end_s: float
    keys: frozenset[int]
    level: int
    """Its dynamic, in steps from ppp."""
    accent: bool


def strokes(score: Score) -> list[Stroke]:
    """Voice by voice, with repeats played out and ties joined."""
    found: list[Stroke] = []
    for place, voice in enumerate(score.voices):
        now_s, level, held = 0.0, _LEVELS["mf"], frozenset[int]()
        for index, bar in enumerate(played_bars(voice, score.order)):
            for note in bar.notes:
                start_s, now_s = now_s, now_s + float(note.quarters) * quarter_s(bar)
                keys, level = frozenset(pitch.midi for pitch in note.pitches), _LEVELS.get(note.dynamic or "", level)
                if keys - held:
                    accent = "accent" in note.articulations
                    found.append(Stroke(place, voice.percussion, index, start_s, now_s, keys, level, accent))
                elif keys:
                    found[-1].end_s = now_s
                held = frozenset(pitch.midi for pitch in note.tied)
    return found
