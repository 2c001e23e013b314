"""Which voices of a score one player reads, and at which pitch."""

import re
from dataclasses import replace

from mira.lexicon.instruments import KEYBOARD_PROGRAMS, InstrumentEntry
from mira.score.model import Score, Voice
from mira.score.spelling import easiest_clef
from mira.score.transposition import as_written


def players(score: Score) -> list[tuple[Voice, ...]]:
    """For each player one voice, or the two of a grand staff. The melody's player comes first."""
    found: list[tuple[Voice, ...]] = []
    for voice in score.voices:
        if found and len(found[-1]) == 1 and _is_left_hand(voice, found[-1][0]):
            found[-1] += (voice,)
        else:
            found.append((voice,))
    return found


def _is_left_hand(voice: Voice, upper: Voice) -> bool:
    """Files seldom say so, but two voices of one keyboard in a row are its two hands."""
    is_same = voice.program in KEYBOARD_PROGRAMS and (voice.name, voice.program) == (upper.name, upper.program)
    return (voice.lower_staff or is_same) and len(voice.bars) == len(upper.bars)


def for_instrument(voice: Voice, instrument: InstrumentEntry, semitones: int) -> Voice:
    """The voice written so much higher than it sounds, in the clef and under the name that go with that."""
    voice = replace(voice, transposition=semitones)
    built_in = next((key for key, own in instrument.pitched_in if own == semitones), "C")
    if built_in == "C" and len(instrument.pitched_in) < 2:
        return replace(voice, clef=easiest_clef(as_written(voice).bars, ("treble", "bass")))
    number = re.search(r" [0-9]+$|$", voice.name)
    name = f"{instrument.name.capitalize()}{number[0] if number else ''} in {built_in.replace('b', '-flat')}"
    return replace(voice, name=name, clef="treble")
