"""A score on paper: the full score, and a part for each player."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from math import inf
from statistics import fmean

from mira.lexicon import instruments
from mira.lexicon.instruments import InstrumentEntry
from mira.score.engrave import to_pages
from mira.score.model import Note, Score, Voice
from mira.score.musicxml import to_musicxml
from mira.score.parts import instrument_of
from mira.score.staves import for_instrument, players

_MIDDLE_C, _OCTAVE, _ONE_HAND = 60, 12, 16


def to_pdf(score: Score) -> bytes:
    """A4 pages.

    Raises:
        InputError: a note is too short to print.
    """
    from mira.score.pdf import pages_to_pdf

    score = with_grand_staves(score)
    if len(players(score)) == 1 and score.melody.name:
        # A name before the first staff would leave that line less room than the others.
        title = f"{score.title} ({score.melody.name})" if score.title else score.melody.name
        upper, *lower = (replace(voice, name="") for voice in score.voices)
        score = replace(score, title=title, voices=(upper, *(replace(voice, lower_staff=True) for voice in lower)))
    return pages_to_pdf(to_pages(to_musicxml(score), staves=len(score.voices)), score.title)


def with_grand_staves(score: Score) -> Score:
    """The score with each keyboard that accompanies in one voice set on two staves."""
    own, *others = players(score)
    shared = (_on_grand_staff(each[0]) if len(each) == 1 and _is_keyboard(each[0]) else each for each in others)
    return replace(score, voices=(*own, *chain.from_iterable(shared)))


def parts(score: Score) -> list[Score]:
    """Each player's own page, at the pitch and on the staves that they read, under the melody's tempo and words."""
    return [Score(tuple(_as_read(staves, score.melody)), score.title) for staves in players(score)]


def _as_read(staves: tuple[Voice, ...], melody: Voice) -> Iterator[Voice]:
    first, *others = staves
    bars = (
        replace(own, tempo=top.tempo, section=top.section, direction=own.direction or top.direction)
        for own, top in zip(first.bars, melody.bars, strict=False)
    )
    first = replace(first, bars=(*bars, *first.bars[len(melody.bars) :]))
    instrument = _instrument(first)
    if _is_keyboard(first) and not others:
        yield from _on_grand_staff(first)
    elif instrument and instrument.transposition and not first.transposition and " in " not in first.name:
        yield for_instrument(first, instrument, instrument.transposition)
    else:
        yield from (first, *others)


def _instrument(voice: Voice) -> InstrumentEntry | None:
    is_named = voice.program is not None and not voice.percussion
    return instruments.lookup(instrument_of(voice) or "") if is_named else None


def _is_keyboard(voice: Voice) -> bool:
    instrument = _instrument(voice)
    return bool(instrument and instrument.is_keyboard)


def _on_grand_staff(voice: Voice) -> Iterator[Voice]:
    """A bar that one hand can play stays in the hand nearest to the part. A wider one is divided in its middle."""
    keys = [[pitch.midi for note in bar.notes for pitch in note.pitches] for bar in voice.bars]
    is_low = fmean([key for own in keys for key in own] or [_MIDDLE_C]) < _MIDDLE_C
    divides = [
        (max(own) + min(own)) / 2 if own and max(own) - min(own) > _ONE_HAND else inf if is_low else -inf
        for own in keys
    ]

    def share(note: Note, divide: float, *, is_left: bool) -> Note:
        is_own = bool(note.pitches) and (note.pitches[0].midi < divide) == is_left
        if len(note.pitches) < 2 or abs(note.pitches[-1].midi - note.pitches[0].midi) <= _OCTAVE:
            return note if is_own else Note((), note.quarters)
        pitches = tuple(pitch for pitch in note.pitches if (pitch.midi < divide) == is_left)
        tied = tuple(pitch for pitch in note.tied if pitch in pitches)
        return replace(note, pitches=pitches, tied=tied) if pitches else Note((), note.quarters)

    for clef, is_left in (("treble", False), ("bass", True)):
        bars = (
            replace(bar, notes=tuple(share(note, divide, is_left=is_left) for note in bar.notes))
            for bar, divide in zip(voice.bars, divides, strict=True)
        )
        yield replace(voice, bars=tuple(bars), clef=clef, lower_staff=is_left)
