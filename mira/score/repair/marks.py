"""Keeping a bar's words and marks while its notes change."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from mira.score.model import Bar, Note
from mira.score.repair.changes import aligned
from mira.score.syllables import sung_together


def with_new_notes(bar: Bar, notes: Sequence[Note]) -> Bar:
    """The bar with the sounds of `notes` and its own marks. Those of a note that is gone move to the one before it."""
    new = [Note(note.pitches, note.quarters, note.tied) for note in notes]
    sounding = [place for place, note in enumerate(new) if note.pitches] or [0]
    place = -1
    for old, successor in aligned(bar.notes, notes) if new else ():
        place += successor is not None
        if old is None:
            continue
        target = max(place, 0)
        if old.pitches:
            target = max((each for each in sounding if each <= target), default=sounding[0])
        new[target] = _with_marks_of(new[target], old)
    return replace(bar, notes=tuple(new))


def _with_marks_of(note: Note, old: Note) -> Note:
    slurs = {slur for slur in (note.slur, old.slur) if slur}
    return replace(
        old,
        pitches=note.pitches,
        quarters=note.quarters,
        tied=note.tied,
        dynamic=old.dynamic or note.dynamic,
        symbol=note.symbol or old.symbol,
        articulations=tuple(dict.fromkeys(note.articulations + old.articulations)),
        slur=slurs.pop() if len(slurs) == 1 else None,
        syllables=tuple(sung_together(*pair) for pair in zip_longest(note.syllables, old.syllables, fillvalue="")),
    )
