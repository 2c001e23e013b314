"""How an edited score ends."""

from dataclasses import replace

from mira.composer.timeline.bars import placed
from mira.core.pitch import Tonality
from mira.score.model import Note, Score, Voice
from mira.score.repair.helpers import without_loose_ties


def stopping_with(before: Score, after: Score) -> Score:
    """`after`, in whose last bar no voice plays on once those of `before` have stopped."""
    ends = [place + note.quarters for voice in before.voices for place, note in placed(voice.bars[-1]) if note.pitches]

    def stopped(voice: Voice) -> Voice:
        *bars, last = voice.bars
        if voice in before.voices or not ends or max(ends) >= last.quarters:
            return voice
        end = max(ends)
        notes = [replace(note, quarters=min(note.quarters, end - place)) for place, note in placed(last) if place < end]
        last = replace(last, notes=(*notes, Note((), last.quarters - end)))
        return replace(voice, bars=tuple(without_loose_ties([*bars, last])))

    return replace(after, voices=tuple(map(stopped, after.voices)))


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
