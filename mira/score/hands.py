"""Which voices one player has under the hands."""

from mira.lexicon import instruments
from mira.score.model import Score, Voice


def other_hands(score: Score) -> list[int]:
    """In a solo for a keyboard or the harp, the indices of the sounding voices after the melody. Otherwise none."""
    others = [place for place, voice in enumerate(score.voices) if place and sounds_pitched(voice)]
    players = {_program(score.melody)} | {_program(score.voices[p]) for p in others if not score.voices[p].lower_staff}
    if others and len(players) == 1 and players <= instruments.KEYBOARD_PROGRAMS:
        return others
    return others if all(score.voices[place].lower_staff for place in others) else []


def sounds_pitched(voice: Voice) -> bool:
    return not voice.percussion and any(note.pitches for bar in voice.bars for note in bar.notes)


def _program(voice: Voice) -> int | None:
    if voice.program is None and (entry := instruments.lookup(voice.name)):
        return entry.program
    return voice.program
