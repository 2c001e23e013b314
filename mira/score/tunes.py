"""A score's melody as one line, and as the check that asks for it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from mira.core.checks.material import Tune
from mira.core.errors import InputError
from mira.score import abc
from mira.score.model import Bar, Score, Voice
from mira.score.timeline import Sound, played_bars, sounds

_OPENING_BARS = 4
_OPENING_NOTES = 12


def tune_of(score: Score, *, name: str = "", whole: bool = False, except_bars: Collection[int] = ()) -> Tune:
    """The check that a piece has this score's melody.

    Raises:
        InputError: the score has no melody.
    """
    voice = melody_of(score)
    if voice is None:
        raise InputError(f"{name or 'The score'} has no melody, since none of its notes has a pitch.")
    line = Voice(tuple(map(_top_notes, voice.bars)))
    text = abc.write(Score((line,), score.title, score.order))
    return Tune.checked(abc=text, name=name, whole=whole, except_bars=tuple(sorted(except_bars)))


@lru_cache(maxsize=32)
def score_of(tune: Tune) -> Score:
    """Raises `InputError` if the check's ABC, which a user may have edited, cannot be read."""
    return abc.read(tune.abc)


def opening_notes(bar_numbers: Sequence[int]) -> int:
    """How many notes make a theme known, given the bar of each: those of its first four bars, and at least twelve."""
    first_bars = sum(number - max(bar_numbers[0], 1) < _OPENING_BARS for number in bar_numbers)
    return min(len(bar_numbers), max(first_bars, _OPENING_NOTES))


def melody_of(score: Score) -> Voice | None:
    """The first voice that plays a pitch."""
    pitched = (voice for voice in score.voices if not voice.percussion)
    return next((voice for voice in pitched if any(note.pitches for bar in voice.bars for note in bar.notes)), None)


def top_line(voice: Voice) -> list[Sound]:
    """The tune that one hears: ties joined, and of pitches struck together, the highest."""
    return sounds(replace(voice, bars=tuple(map(_top_notes, voice.bars))))


def played_out(voice: Voice, order: str) -> Voice:
    """The voice with its repeats written out. Short bars that a repeat sign had parted are joined again."""
    return replace(voice, bars=tuple(_joined(played_bars(voice, order))))


def written_out(score: Score) -> Score:
    """The score with no repeats left to take."""
    if not (score.order or any(bar.repeats for bar in score.melody.bars)):
        return score
    return replace(score, voices=tuple(played_out(voice, score.order) for voice in score.voices), order="", jumps=False)


def _joined(bars: Iterable[Bar]) -> list[Bar]:
    joined: list[Bar] = []
    for bar in bars:
        room = bar.meter.quarters if bar.meter else Fraction(0)
        if len(joined) > 1 and joined[-1].quarters + bar.quarters <= room:
            joined[-1] = replace(joined[-1], notes=joined[-1].notes + bar.notes)
        else:
            joined.append(replace(bar, opens_repeat=False, repeats=0, ending=(), part=""))
    return joined


def _top_notes(bar: Bar) -> Bar:
    notes = []
    for note in bar.notes:
        top = (max(note.pitches, key=lambda pitch: pitch.midi),) if note.pitches else ()
        notes.append(replace(note, pitches=top, tied=tuple(set(top) & set(note.tied)), dynamic=None))
    return replace(bar, notes=tuple(notes))
