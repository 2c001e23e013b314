"""The piece laid out bar by bar, with what every player needs to know about each."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from mira.backends.composer.events import Event
from mira.backends.composer.form import Phrase, Section
from mira.backends.composer.frame import Frame
from mira.backends.composer.harmony import Change
from mira.backends.composer.theme import Theme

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


def lay_out(frame: Frame, sections: list[Section], themes: Mapping[Phrase, Theme]) -> list[Measure]:
    tunes = {phrase: _barred(frame, phrase, theme) for phrase, theme in themes.items()}
    measures: list[Measure] = []
    for section in sections:
        bars = [bar for phrase in section.phrases for bar in zip(tunes[phrase], themes[phrase].chords, strict=True)]
        for place, (melody, changes) in enumerate(bars):
            measures.append(
                Measure(
                    melody=melody,
                    changes=changes,
                    intensity=section.intensity,
                    opens_section=place == 0,
                    closes_section=place == len(bars) - 1 and len(bars) >= 4,
                    stops=len(measures) == frame.bars - 1 and frame.bars > 1 and not frame.loops,
                )
            )
    return measures


def _barred(frame: Frame, phrase: Phrase, theme: Theme) -> list[tuple[Event, ...]]:
    notes = theme.notes
    pitch, held = notes[-1]
    if not frame.lengths and phrase.cadence != "final" and held >= 4 * _BREATH and not frame.meter.compound:
        notes[-1] = (pitch, held - _BREATH)
    bars: list[list[Event]] = [[] for _ in range(phrase.bars)]
    onset = Fraction(0)
    for pitch, left in notes:
        while left:
            bar, place = divmod(onset, frame.meter.quarters)
            quarters = min(left, frame.meter.quarters - place)
            onset, left = onset + quarters, left - quarters
            bars[bar].append(Event(place, quarters, (pitch,), tied=left > 0))
    return [tuple(bar) for bar in bars]
