"""The piece laid out bar by bar, with what every player needs to know about each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from mira.composer.beat_groups import groups
from mira.composer.events import Event
from mira.composer.form import Phrase, Section
from mira.composer.grooves import Group
from mira.composer.harmony import Change
from mira.composer.outline import Outline
from mira.composer.phrases import WrittenPhrase
from mira.composer.phrasing import lead_in

_PHRASES_FOR_A_BREAKDOWN = 6


@dataclass(frozen=True, slots=True, kw_only=True)
class Measure:
    melody: tuple[Event, ...]
    changes: tuple[Change, ...]
    intensity: int
    opens_section: bool
    closes_section: bool
    stops: bool
    """It is the last bar of a piece that comes to rest."""
    resting: tuple[Group, ...] = ()
    place: int = 0
    """How many bars of its section came before it. `arrange` counts them."""


def lay_out(outline: Outline, sections: list[Section], written: Mapping[Phrase, WrittenPhrase]) -> list[Measure]:
    order = [phrase for section in sections for phrase in section.phrases]
    resting = _resting(outline, sections)
    tunes = [() if "lead" in rests else written[phrase].notes for phrase, rests in zip(order, resting, strict=True)]
    phrases = zip(order, tunes, (*tunes[1:], ()), resting, strict=True)
    measures: list[Measure] = []
    for section in sections:
        start, bars = len(measures), sum(phrase.bars for phrase in section.phrases)
        for _, (phrase, tune, following, rests) in zip(section.phrases, phrases, strict=False):
            chords = written[phrase].chords
            notes = _with_upbeat(outline, phrase, tune, following, chords[-1][-1])
            for melody, changes in zip(_split_into_bars(outline, phrase, notes), chords, strict=True):
                measures.append(
                    Measure(
                        melody=melody,
                        changes=changes,
                        intensity=section.intensity,
                        opens_section=len(measures) == start,
                        closes_section=len(measures) == start + bars - 1 and bars >= 4,
                        stops=len(measures) == outline.bars - 1 and outline.bars > 1 and not outline.loops,
                        resting=rests,
                    )
                )
    return measures


def _resting(outline: Outline, sections: list[Section]) -> list[tuple[Group, ...]]:
    """Who rests in each phrase. Everyone has come in by a third of the way through."""
    count = sum(len(section.phrases) for section in sections)
    opening = outline.opening[: count // 3]
    resting = [*opening, *[()] * (count - len(opening))]
    before_last = count - len(sections[-1].phrases) - 1
    if outline.staged and count >= _PHRASES_FOR_A_BREAKDOWN and before_last > len(opening):
        resting[before_last] = outline.groove.breakdown
    return resting


def _with_upbeat(
    outline: Outline, phrase: Phrase, tune: Sequence[Event], following: Sequence[Event], change: Change
) -> Sequence[Event]:
    """The phrase's notes and the next one's upbeat, if the cadence can spare the time."""
    if not outline.upbeat or not following or following[0].place:
        return tune
    start = phrase.bars * outline.meter.quarters - outline.upbeat
    notes = lead_in(outline, following[0].pitches[0], change.chord, outline.upbeat)
    upbeat = [replace(note, place=start + note.place) for note in notes]
    if not (tune and upbeat):
        return tune or upbeat
    last = tune[-1]
    too_far = abs(notes[0].pitches[0] - last.pitches[0]) > outline.leap
    if too_far or last.place + groups(outline.meter)[-1].pulse > start:
        return tune
    return [*tune[:-1], replace(last, quarters=min(last.quarters, start - last.place)), *upbeat]


def _split_into_bars(outline: Outline, phrase: Phrase, notes: Sequence[Event]) -> list[tuple[Event, ...]]:
    bars: list[list[Event]] = [[] for _ in range(phrase.bars)]
    for note in notes:
        onset: Fraction = note.place
        while onset < note.end:
            bar, place = divmod(onset, outline.meter.quarters)
            quarters = min(note.end - onset, outline.meter.quarters - place)
            onset += quarters
            bars[bar].append(Event(place, quarters, note.pitches, tied=onset < note.end))
    return [tuple(bar) for bar in bars]
