"""A score's parts by the names that people give them, and how high, busy and loud each is."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from math import log10
from statistics import fmean

from mira.core.checks.relative import ACCOMPANIMENT, MELODY
from mira.lexicon import instruments
from mira.score.model import Score, Voice
from mira.score.timeline import sounds
from mira.score.tunes import top_line

FULL_VOLUME = 127
_DEFAULT_VOLUME = 100
_MARKS = ("ppp", "pp", "p", "mp", "mf", "f", "ff", "fff")


def plays(voice: Voice, name: str) -> bool | None:
    """Whether a voice is this instrument, or None where General MIDI cannot tell."""
    keys = {pitch.midi for bar in voice.bars if voice.percussion for note in bar.notes for pitch in note.pitches}
    return instruments.plays(
        name, program=voice.program, percussion=voice.percussion, drum_keys=keys, voice_name=voice.name
    )


def places_of(score: Score, part: str | None) -> list[int]:
    """The indices of a part's voices, or with no part of all. "Strings" are the family if no voice is so named."""
    every = range(len(score.voices))
    if part in (None, MELODY, ACCOMPANIMENT):
        return list(every[:1] if part == MELODY else every[1:] if part else every)
    assert part is not None
    named = [place for place in every if instrument_of(score.voices[place]) == part]
    return named or [place for place in every if plays(score.voices[place], part)]


def with_part(score: Score, part: str | None, edit: Callable[[Voice], Voice]) -> Score:
    """The score with each voice of a part edited."""
    places = places_of(score, part)
    return replace(score, voices=tuple(edit(each) if at in places else each for at, each in enumerate(score.voices)))


def instrument_of(voice: Voice) -> str | None:
    """What plays a voice, by its name or else by its program."""
    if voice.percussion:
        return "drums"
    for mention in instruments.find(voice.name):
        if plays(voice, mention.entry.name) is not False:
            return mention.entry.name
    real = [entry for entry in instruments.entries() if (voice.program or 0) in entry.programs]
    return min(real, key=lambda entry: len(entry.programs)).name if real else None


def label(voice: Voice) -> str:
    """What tells a voice from the others through an edit."""
    return instrument_of(voice) or voice.name or f"program {voice.program}"


def volume(voice: Voice) -> int:
    return _DEFAULT_VOLUME if voice.volume is None else voice.volume


def volumes(score: Score) -> dict[str, int]:
    """Each voice's channel volume by its label, with a number where an instrument has several voices."""
    found: dict[str, int] = {}
    for voice in score.voices:
        names = (f"{label(voice)} {number}" for number in range(1, len(score.voices) + 1))
        found[next(name for name in names if name not in found)] = volume(voice)
    return found


def gain_db(before: float, after: float) -> float:
    """General MIDI's volume is the square root of amplitude."""
    return 40 * log10(max(after, 1) / max(before, 1))


def mean_pitch(score: Score, part: str | None) -> float | None:
    """The mean MIDI pitch of a part, or else of the melody, with each note weighed by its length."""
    voices = (score.voices[place] for place in places_of(score, part or MELODY))
    heard = [sound for voice in voices if not voice.percussion for sound in sounds(voice) if sound.quarters]
    return fmean([each.pitch.midi for each in heard], [float(each.quarters) for each in heard]) if heard else None


def bar_indices(score: Score, bars: tuple[int, int] | None) -> range:
    """Where the bars with these numbers are. A pickup has no number."""
    if bars is None:
        return range(score.bar_count)
    shift = 0 if score.pickup else 1
    return range(bars[0] - shift, min(bars[1] - shift + 1, score.bar_count))


def numbered_bars(score: Score) -> int:
    return score.bar_count - bool(score.pickup)


def tune_pitches(score: Score, bars: tuple[int, int]) -> tuple[int, ...]:
    within = bar_indices(score, bars)
    return tuple(sound.pitch.midi for sound in top_line(score.melody) if sound.bar - 1 in within)


def mean_mark(score: Score, part: str | None, bars: tuple[int, int]) -> float | None:
    """The mean dynamic of the notes that start in these bars, from 0 for ppp. None if there are none."""
    within = bar_indices(score, bars)
    heard = (sound for place in places_of(score, part) for sound in sounds(score.voices[place]))
    marks = [sound.dynamic for sound in heard if sound.bar - 1 in within]
    return fmean(_MARKS.index(mark if mark in _MARKS else "mf") for mark in marks) if marks else None


def notes_per_bar(score: Score, places: Iterable[int], bars: tuple[int, int] | None) -> float:
    """How often one of these voices strikes in one of these bars, on average. A chord is struck once."""
    within = bar_indices(score, bars)
    counts = [
        len({sound.onset for sound in sounds(score.voices[place]) if sound.bar - 1 in within}) for place in places
    ]
    return fmean(counts) / len(within) if counts and within else 0
