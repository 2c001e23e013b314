"""Wishes that no music can meet together."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, product
from math import lcm

from mira.core.checks import Check, Instrument, merged_and_clashes
from mira.core.controls import Controls
from mira.core.pitch import Pitch
from mira.core.rubric import Item
from mira.lexicon import styles
from mira.lexicon.instruments import covers
from mira.lexicon.styles import Style
from mira.planning.parser.wishes import has_content
from mira.score.model import TimeSignature

# Felt beats in a bar of any meter in common use, from 3/8 to 12/4.
_BEATS_PER_BAR = (1, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9, 12)
_SLOW_BELOW_BPM, _FAST_FROM_BPM = 80, 120


def contradictions(checks: Sequence[Check]) -> list[str]:
    """One sentence for each clash among `checks`. An empty list does not prove that they can all be met."""
    merged, clashes = merged_and_clashes(checks)
    controls = Controls.of(merged)
    return [
        *(f'"{one}" and "{other}" cannot both hold' for one, other in clashes if not isinstance(one, Instrument)),
        *_instruments(checks),
        *_words(controls, checks),
        *_pitches(controls),
        *_bars(controls),
        *_time(controls),
    ]


def clashes_in_words(items: Sequence[Item]) -> list[str]:
    """One sentence for each pair of wishes that say no more than "slow" and "fast", both of the whole piece."""
    paces: dict[str, tuple[Item, Style]] = {}
    for item in items:
        found = [] if item.check or item.span or item.type == "negative" else styles.find(item.text)
        if len(found) == 1 and not has_content(item.text[: found[0].start] + item.text[found[0].end :]):
            paces.setdefault(found[0].entry.name, (item, found[0].entry))
    return [
        f'"{one.text}" and "{other.text}" cannot both hold'
        for (one, pace), (other, other_pace) in combinations(paces.values(), 2)
        if are_opposite(pace, other_pace)
    ]


def are_opposite(one: Style, other: Style) -> bool:
    """Whether one is a word for slow and the other a word for fast."""
    spans = sorted(style.tempo for style in (one, other) if style.tempo and "tempo" in style.defining)
    return len(spans) == 2 and spans[0][1] < _SLOW_BELOW_BPM and spans[1][0] >= _FAST_FROM_BPM


def _instruments(checks: Sequence[Check]) -> Iterator[str]:
    named = dict.fromkeys(check for check in checks if isinstance(check, Instrument))
    for wanted, banned in product((c for c in named if c.present), (c for c in named if not c.present)):
        if covers(banned.name, wanted.name):
            yield f'"{wanted}" and "{banned}" cannot both hold'


def _words(controls: Controls, checks: Sequence[Check]) -> Iterator[str]:
    if controls.vocals is False and any(check.kind == "lyrics" for check in checks):
        yield 'there are lyrics, and "no vocals" to sing them'


def _pitches(controls: Controls) -> Iterator[str]:
    if (span := controls.range) is None:
        return
    notes = range(_midi(span.low), _midi(span.high) + 1)
    if not notes:
        yield f"the lowest note, {span.low}, is above the highest, {span.high}"
    elif controls.final and all(note % 12 != _midi(controls.final.note) % 12 for note in notes):
        yield f"the melody cannot end on {controls.final.note}, as there is none between {span.low} and {span.high}"


def _bars(controls: Controls) -> Iterator[str]:
    form, length = controls.structure, controls.length
    if form and length and form.bars != length.bars:
        yield f'"{form}" makes {form.bars} bars, not {length.bars}'
    if controls.rhythm and controls.meter:
        bar = TimeSignature.parse(controls.meter.signature).quarters
        if not _fills(bar, controls.rhythm.lengths):
            yield f'"{controls.rhythm}" cannot fill a bar of {controls.meter.signature}'


def _fills(bar: Fraction, lengths: Sequence[Fraction]) -> bool:
    grid = min(lcm(bar.denominator, *(length.denominator for length in lengths)), 960)
    steps = [round(length * grid) for length in lengths]
    reached = {0}
    for tick in range(int(bar * grid)):
        if tick in reached:
            reached.update(tick + step for step in steps)
    return bar * grid in reached


def _time(controls: Controls) -> Iterator[str]:
    counted, tempo, duration = controls.length or controls.structure, controls.tempo, controls.duration
    if not (counted and tempo and duration):
        return
    meter = TimeSignature.parse(controls.meter.signature) if controls.meter else None
    slowest, fastest = max(tempo.bpm - tempo.slack, 1), tempo.bpm + tempo.slack
    for beats_per_bar in [float(meter.quarters / meter.beat)] if meter else _BEATS_PER_BAR:
        beats = counted.bars * beats_per_bar
        if 60 * beats / fastest - duration.slack <= duration.seconds <= 60 * beats / slowest + duration.slack:
            return
    meter = meter or TimeSignature()
    seconds = counted.bars * float(meter.quarters / meter.beat) * 60 / tempo.bpm
    yield f"{counted.bars} bars of {meter} at {tempo} last {seconds:.0f} seconds, not {duration.seconds:g}"


def _midi(name: str) -> int:
    return Pitch.parse(name).midi
