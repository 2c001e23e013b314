"""The whole melody: each phrase written once, and joined to every neighbour that it will ever have."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from random import Random

from mira.composer.form import Phrase, Section
from mira.composer.outline import Outline
from mira.composer.phrases import PhraseWriter, WrittenPhrase
from mira.composer.pitches import Ends

_DRAFTS = 8


def write_phrases(outline: Outline, sections: list[Section], rng: Random) -> dict[Phrase, WrittenPhrase] | None:
    """None if these draws led to a dead end, or left two of a stated form's letters alike."""
    order = [phrase for section in sections for phrase in section.phrases]
    joins = set(pairwise(order))
    if outline.loops and outline.simplicity < 0.5:
        joins.add((order[-1], order[0]))
    # While every phrase starts and stops within a leap of the last note, that note can always join them. A form of
    # many short units may need more room than that, so some late attempts let go.
    tether = [] if outline.structure and outline.simplicity > 0.3 and rng.random() < 0.5 else [outline.last]
    writer = PhraseWriter(outline, rng)
    written: dict[Phrase, WrittenPhrase] = {}
    for phrase in dict.fromkeys(order):
        place = order.index(phrase)
        earlier = [written[other].pitches[-1] for other, this in joins if this == phrase and other in written]
        later = [written[other].pitches[0] for this, other in joins if this == phrase and other in written]
        ends = Ends(
            first=_within_leap(outline, earlier + tether),
            last=[
                pitch
                for pitch in _within_leap(outline, later + tether)
                if phrase.cadence != "final" or pitch == outline.last
            ],
            before=written[order[place - 1]].pitches[-1] if place else None,
            after=max(later, default=None),
        )
        if not (music := _draft(outline, writer, phrase, ends, written, repeats=(phrase, phrase) in joins)):
            return None
        written[phrase] = music
    if outline.structure:
        units = {tuple(note for phrase in unit.phrases for note in written[phrase].notes) for unit in sections}
        if len(units) < len(set(outline.structure.form)):
            return None
    return written


def _within_leap(outline: Outline, others: list[int]) -> list[int]:
    pitches = range(outline.low, outline.high + 1)
    return [pitch for pitch in pitches if all(abs(pitch - other) <= outline.leap for other in others)]


def _draft(
    outline: Outline,
    writer: PhraseWriter,
    phrase: Phrase,
    ends: Ends,
    written: Mapping[Phrase, WrittenPhrase],
    *,
    repeats: bool,
) -> WrittenPhrase | None:
    """A phrase that is like no other if one can be found, with more noise at each try."""
    model = written.get(phrase.model) if phrase.model else None
    taken = [music.notes for other, music in written.items() if other.letter != phrase.letter]
    found = None
    for draft in range(_DRAFTS):
        music = writer.write(phrase, model, ends, noise=0.9 * 2**draft if found else 0.9 + 4 * outline.simplicity**3)
        if music and repeats and abs(music.pitches[-1] - music.pitches[0]) > outline.leap:
            last = music.pitches[-1]
            ends = replace(
                ends, first=[pitch for pitch in ends.first if abs(pitch - last) <= outline.leap], last=[last]
            )
        elif music:
            found = music
            if music.notes not in taken:
                break
    return found
