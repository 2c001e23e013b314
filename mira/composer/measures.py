"""The piece laid out bar by bar, with what every player needs to know about each."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from mira.composer.events import Event
from mira.composer.form import Phrase, Section
from mira.composer.harmony import Change
from mira.composer.outline import Outline
from mira.composer.phrases import WrittenPhrase

_BREATH = Fraction(1)


@dataclass(frozen=True, slots=True, kw_only=True)
class Measure:
    melody: tuple[Event, ...]
    changes: tuple[Change, ...]
    intensity: int
    opens_section: bool
    closes_section: bool
    stops: bool
    """It is the last bar of a piece that comes to rest."""


def lay_out(outline: Outline, sections: list[Section], written: Mapping[Phrase, WrittenPhrase]) -> list[Measure]:
    tunes = {phrase: _split_into_bars(outline, phrase, music) for phrase, music in written.items()}
    measures: list[Measure] = []
    for section in sections:
        bars = [bar for phrase in section.phrases for bar in zip(tunes[phrase], written[phrase].chords, strict=True)]
        for place, (melody, changes) in enumerate(bars):
            measures.append(
                Measure(
                    melody=melody,
                    changes=changes,
                    intensity=section.intensity,
                    opens_section=place == 0,
                    closes_section=place == len(bars) - 1 and len(bars) >= 4,
                    stops=len(measures) == outline.bars - 1 and outline.bars > 1 and not outline.loops,
                )
            )
    return measures


def _split_into_bars(outline: Outline, phrase: Phrase, music: WrittenPhrase) -> list[tuple[Event, ...]]:
    notes = music.notes
    pitch, held = notes[-1]
    if not outline.lengths and phrase.cadence != "final" and held >= 4 * _BREATH and not outline.meter.compound:
        notes[-1] = (pitch, held - _BREATH)
    bars: list[list[Event]] = [[] for _ in range(phrase.bars)]
    onset = Fraction(0)
    for pitch, left in notes:
        while left:
            bar, place = divmod(onset, outline.meter.quarters)
            quarters = min(left, outline.meter.quarters - place)
            onset, left = onset + quarters, left - quarters
            bars[bar].append(Event(place, quarters, (pitch,), tied=left > 0))
    return [tuple(bar) for bar in bars]
