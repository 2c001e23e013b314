"""A chord progression that the user states, laid over a piece's phrases."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import cycle, islice

from mira.composer.beat_groups import middle
from mira.composer.form import Phrase, Section
from mira.composer.harmonising import chord_of
from mira.composer.harmony import Change, Progression
from mira.composer.outline import Outline
from mira.core.checks.material import Chords
from mira.core.chords import ChordSymbol
from mira.core.controls import Controls
from mira.core.pitch import Tonality
from mira.score.model import TimeSignature

Bars = tuple[tuple[ChordSymbol, ...], ...]


def given_chords(outline: Outline, phrase: Phrase) -> Progression:
    """The phrase's stated chords, or none."""
    return tuple(changes_of(bar, outline.key, outline.meter) for bar in phrase.chords)


def changes_of(chords: Sequence[ChordSymbol], key: Tonality, meter: TimeSignature) -> tuple[Change, ...]:
    """Chords share a bar by whole pulses where they can, and the earlier ones take what is over."""
    pulses = meter.count
    while pulses < len(chords):
        pulses *= 2
    places = [meter.quarters * (-(-number * pulses // len(chords))) / pulses for number in range(len(chords))]
    if len(chords) == 2 and (half := middle(meter)) and half * 2 >= meter.quarters:
        places = [Fraction(0), half]
    return tuple(Change(place, chord_of(chord, key)) for place, chord in zip(places, chords, strict=True))


def round_of(chords: Chords, key: Tonality, bars: int) -> Bars:
    """One round of the progression, in the first of its layouts that fits so many bars."""
    layouts = chords.layouts(key)
    return next((layout for layout in layouts if len(layout) <= bars), min(layouts, key=len))


def over_chords(outline: Outline, sections: list[Section], controls: Controls) -> tuple[Outline, list[Section]]:
    """The plan with the stated chords under every phrase, and a last note that belongs to the last of them."""
    if controls.chords is None:
        return outline, sections
    one_round = round_of(controls.chords, outline.key, outline.bars)
    stream = cycle(one_round)
    latest: dict[Phrase, Phrase] = {}
    laid = []
    for section in sections:
        # A section that has room for a whole round starts one, so that it can come back note for note.
        if outline.structure or sum(phrase.bars for phrase in section.phrases) % len(one_round) == 0:
            stream = cycle(one_round)
        phrases = []
        for phrase in section.phrases:
            bars = tuple(islice(stream, phrase.bars))
            model = latest.get(phrase.model) if phrase.model else None
            latest[phrase] = replace(phrase, chords=bars, model=model if model and model.chords[0] == bars[0] else None)
            phrases.append(latest[phrase])
        laid.append(replace(section, phrases=tuple(phrases)))
    closing = laid[-1].phrases[-1].chords[-1][-1].tones[:3]
    if not controls.final and outline.last % 12 not in closing:
        fitting = (pitch for pitch in range(outline.low, outline.high + 1) if pitch % 12 in closing)
        outline = replace(outline, last=min(fitting, key=lambda pitch: abs(pitch - outline.last), default=outline.last))
    return outline, laid
