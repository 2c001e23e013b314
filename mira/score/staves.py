"""Which voices of a score one player reads."""

from mira.lexicon.instruments import KEYBOARD_PROGRAMS
from mira.score.model import Score, Voice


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
