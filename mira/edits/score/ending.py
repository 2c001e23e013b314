"""How an edited score ends, on paper and in its recording."""

from dataclasses import replace

from mira.composer.timing import recorded_s, ring_out_s
from mira.core.controls import Controls
from mira.core.pitch import Tonality
from mira.score.lengths import RING_S, is_exact
from mira.score.model import Note, Score, Voice
from mira.score.repair.helpers import without_loose_ties
from mira.score.timeline import playing_seconds

_SHORTEST_TAIL_S = 0.8


def recording_times(score: Score, asked: Controls) -> tuple[float | None, float]:
    """For how long the score is heard, and how long it then takes to die away."""
    if (written_s := playing_seconds(score)) is None:
        return None, RING_S
    if asked.duration and is_exact(asked.duration) and not asked.loop:
        tail_s = min(max(asked.duration.seconds - written_s, _SHORTEST_TAIL_S), RING_S, asked.duration.seconds / 2)
        return min(asked.duration.seconds - tail_s, written_s + RING_S), tail_s
    seconds = recorded_s(score, asked)
    return seconds, ring_out_s(seconds, asked.duration)


def closed(score: Score) -> Score:
    """A loop's last bar leads back to its first. Here it holds the home chord instead."""
    key = score.melody.bars[-1].key or Tonality()

    def closing(voice: Voice) -> Voice:
        *bars, last = voice.bars
        struck = next((note.pitches for bar in reversed(voice.bars) for note in bar.notes if note.pitches), ())
        degrees = key.scale[:5:2] if len(struck) > 1 else key.scale[:1]
        nearest = (
            min(
                (each.midi + (degree - each.midi + 6) % 12 - 6 for degree in degrees),
                key=lambda midi: abs(midi - each.midi),
            )
            for each in struck
        )
        pitches = struck if voice.percussion else tuple(map(key.spell, dict.fromkeys(nearest)))
        symbol = key.tonic + ("m" if (key.scale[2] - key.scale[0]) % 12 == 3 else "")
        has_symbols = any(note.symbol for bar in voice.bars for note in bar.notes)
        held = Note(pitches, last.quarters, symbol=symbol if has_symbols else None)
        return replace(voice, bars=tuple(without_loose_ties([*bars, replace(last, notes=(held,))])))

    return replace(score, voices=tuple(closing(voice) if voice.bars else voice for voice in score.voices))
