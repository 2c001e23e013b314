"""The whole melody: each phrase written once, and joined to every neighbour that it will ever have."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from random import Random

from mira.backends.composer.form import Phrase, Section
from mira.backends.composer.frame import Frame
from mira.backends.composer.line import Ends
from mira.backends.composer.theme import Theme, ThemeWriter

_DRAFTS = 8


def write_themes(frame: Frame, sections: list[Section], rng: Random) -> dict[Phrase, Theme] | None:
    """None if these draws led to a dead end, or left two of a stated form's letters alike."""
    order = [phrase for section in sections for phrase in section.phrases]
    joins = set(pairwise(order))
    if frame.loops and frame.plainness < 0.5:
        joins.add((order[-1], order[0]))
    # While every phrase starts and stops within a leap of the last note, that note can always join them. A form of
    # many short units may need more room than that, so some late attempts let go.
    tether = [] if frame.structure and frame.plainness > 0.3 and rng.random() < 0.5 else [frame.last]
    writer = ThemeWriter(frame, rng)
    themes: dict[Phrase, Theme] = {}
    for phrase in dict.fromkeys(order):
        place = order.index(phrase)
        earlier = [themes[other].pitches[-1] for other, this in joins if this == phrase and other in themes]
        later = [themes[other].pitches[0] for this, other in joins if this == phrase and other in themes]
        ends = Ends(
            first=_within_leap(frame, earlier + tether),
            last=[
                pitch
                for pitch in _within_leap(frame, later + tether)
                if phrase.cadence != "final" or pitch == frame.last
            ],
            before=themes[order[place - 1]].pitches[-1] if place else None,
            after=max(later, default=None),
        )
        if not (theme := _draft(frame, writer, phrase, ends, themes, repeats=(phrase, phrase) in joins)):
            return None
        themes[phrase] = theme
    if frame.structure:
        units = {tuple(note for phrase in unit.phrases for note in themes[phrase].notes) for unit in sections}
        if len(units) < len(set(frame.structure.form)):
            return None
    return themes


def _within_leap(frame: Frame, others: list[int]) -> list[int]:
    pitches = range(frame.low, frame.high + 1)
    return [pitch for pitch in pitches if all(abs(pitch - other) <= frame.leap for other in others)]


def _draft(
    frame: Frame, writer: ThemeWriter, phrase: Phrase, ends: Ends, themes: Mapping[Phrase, Theme], *, repeats: bool
) -> Theme | None:
    """A theme that is like no other if one can be found, with more noise at each try."""
    model = themes.get(phrase.model) if phrase.model else None
    taken = [theme.notes for other, theme in themes.items() if other.letter != phrase.letter]
    found = None
    for draft in range(_DRAFTS):
        theme = writer.write(phrase, model, ends, noise=0.9 * 2**draft if found else 0.9 + 4 * frame.plainness**3)
        if theme and repeats and abs(theme.pitches[-1] - theme.pitches[0]) > frame.leap:
            last = theme.pitches[-1]
            ends = replace(ends, first=[pitch for pitch in ends.first if abs(pitch - last) <= frame.leap], last=[last])
        elif theme:
            found = theme
            if theme.notes not in taken:
                break
    return found
