"""The meter, the bar lines and the number of bars. No step here alters a note."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from mira.core.checks import MAX_BARS
from mira.core.controls import Controls
from mira.core.wording import count
from mira.score.model import Bar, Note, Score, TimeSignature
from mira.score.repair import markings, rhythm
from mira.score.repair.helpers import barring_of, with_each_bar, with_melody, without_loose_ties
from mira.score.timeline import played

_USUAL_METERS = tuple(map(TimeSignature.parse, ("4/4", "3/4", "6/8", "2/4", "3/2", "12/8", "9/8", "4/2")))


class Source(NamedTuple):
    """Where a bar of the repaired score comes from."""

    bar: int
    """An index into the bars before they were cut or extended."""
    is_copy: bool = False


def in_meter(score: Score, controls: Controls, edits: list[str]) -> Score:
    """The score under the meter that is asked for, or under one that the allowed note lengths can fill."""
    own = list(dict.fromkeys(bar.meter for bar in score.melody.bars if bar.meter))
    meter = TimeSignature.parse(controls.meter.signature) if controls.meter else None
    if not meter and controls.rhythm and controls.length:
        fillable = [each for each in (*own, *_USUAL_METERS) if rhythm.can_fill(each, controls.rhythm.lengths)]
        meter = fillable[0] if fillable and not set(own) <= set(fillable) else None
    if not meter or all(bar.meter == meter for voice in score.voices for bar in voice.bars):
        return score
    edits.append(f"set the meter to {meter}")
    return with_each_bar(score, lambda bar: replace(bar, meter=meter))


def bars_wanted(score: Score, controls: Controls) -> int | None:
    """None where the score may keep its own number."""
    if counted := controls.length or controls.structure:
        return counted.bars
    bars = markings.bars_for_duration(score, controls)
    return bars and min(bars, MAX_BARS)


def fit_bar_lines(score: Score, controls: Controls, wanted: int | None, edits: list[str]) -> Score:
    """The score as near to `wanted` bars as moving bar lines and writing out or dropping repeats can bring it."""
    bars = score.melody.bars
    counted = controls.length or controls.structure
    if (counted and barring_of(score, controls).count == wanted) or not (wanted or controls.meter):
        return score
    choices = [(score, "")]
    if wanted and (score.order or any(bar.repeats for bar in bars)):
        once = [index for index, bar in enumerate(bars) if 1 not in bar.ending]
        choices = [
            (_with_bars(score, once or range(len(bars))), "took out the repeats"),
            (_with_bars(score, list(played(bars))), "wrote out the repeats"),
        ]
    rebarred = [(_fix_bar_lines(choice, controls, straight=bool(wanted)), choice, edit) for choice, edit in choices]
    best, choice, edit = min(rebarred, key=lambda each: abs(barring_of(each[0], controls).count - (wanted or 0)))
    if edit:
        edits.append(edit)
    if best != choice:
        edits.append("moved bar lines")
    return best


def choose_bars(score: Score, controls: Controls, wanted: int | None, edits: list[str]) -> list[Source]:
    """The tune keeps its opening and its last bar, which holds the cadence. A short one starts over before that."""
    barring = barring_of(score, controls)
    if wanted is None or wanted == barring.count:
        return [Source(index) for index in range(score.bar_count)]
    own = barring.route(repeats=False)
    pickup = [Source(0)] if 0 in barring.upbeats else []
    if score.pickup and not pickup:
        edits.append("took out the pickup")
        del own[0]
    if len(own) > wanted:
        edits.append(f"cut {count(len(own) - wanted, 'bar')} before the last")
    elif len(own) < wanted:
        edits.append(f"added {count(wanted - len(own), 'bar')} by starting the tune over")
    body = [Source(own[place % len(own)], is_copy=place >= len(own) - 1) for place in range(wanted - 1)]
    return [*pickup, *body, Source(own[-1])]


def arranged(score: Score, sources: Sequence[Source]) -> Score:
    """Where the tune starts over, its pickup fills the last bar if that has left room for it."""
    route, last = [source.bar for source in sources], score.bar_count - 1
    if route == list(range(score.bar_count)):
        return score

    def led_on(bars: Sequence[Bar]) -> Iterator[Bar]:
        for place, (bar, index) in enumerate(zip(bars, route, strict=True), 1):
            restarts = score.pickup and route[0] == 0 and index == last and place < len(route)
            yield _joined(bar, bars[0]) if restarts and _are_one_bar(bar, bars[0]) else bar

    straight = _with_bars(score, route)
    return replace(straight, voices=tuple(replace(voice, bars=tuple(led_on(voice.bars))) for voice in straight.voices))


def _with_bars(score: Score, route: Sequence[int]) -> Score:
    """These bars of every voice, to be played straight through. A voice that has ended rests."""
    longest = max((voice.bars for voice in score.voices), key=len)

    def bar_at(bars: Sequence[Bar], index: int) -> Bar:
        bar = bars[index] if index < len(bars) else replace(longest[index], notes=(Note((), longest[index].quarters),))
        return replace(bar, opens_repeat=False, repeats=0, ending=(), part="")

    voices = (
        replace(voice, bars=tuple(without_loose_ties([bar_at(voice.bars, index) for index in route])))
        for voice in score.voices
    )
    return replace(score, voices=tuple(voices), order="", jumps=False)


def _fix_bar_lines(score: Score, controls: Controls, *, straight: bool) -> Score:
    """Put in the bar lines that a lone melody is missing, and take out those that split a bar in every voice.

    One before an upbeat stays, unless the score is to be played `straight` through. So does the one after a pickup
    that the last bar makes up for.
    """
    if len(score.voices) == 1:
        score = with_melody(score, (piece for whole in score.melody.bars for piece in _split(whole)))
    if any(len(voice.bars) != score.bar_count for voice in score.voices):
        return score
    barring = barring_of(score, controls)
    kept = set() if straight else set(barring.upbeats)
    if score.bar_count > 2 and {0, score.bar_count - 1} <= barring.short:
        kept.add(1)
    columns: list[tuple[Bar, ...]] = []
    for index, column in enumerate(zip(*(voice.bars for voice in score.voices), strict=True)):
        if columns and index not in kept and all(map(_are_one_bar, columns[-1], column)):
            columns[-1] = tuple(map(_joined, columns[-1], column))
        else:
            columns.append(column)
    voices = zip(score.voices, zip(*columns, strict=True), strict=True)
    return replace(score, voices=tuple(replace(voice, bars=bars) for voice, bars in voices))


def _joined(bar: Bar, after: Bar) -> Bar:
    section, direction = bar.section or after.section, bar.direction or after.direction
    return replace(bar, notes=bar.notes + after.notes, repeats=after.repeats, section=section, direction=direction)


def _are_one_bar(bar: Bar, after: Bar) -> bool:
    parted = bar.repeats or after.opens_repeat or (bar.ending, bar.part) != (after.ending, after.part)
    return not parted and bar.meter is not None and bar.quarters + after.quarters == bar.meter.quarters


def _split(bar: Bar) -> Iterator[Bar]:
    """Full bars from the front, for as long as more than half a bar is left over."""
    rest = replace(bar, opens_repeat=False, section="", direction="")
    start, filled, left = 0, Fraction(0), bar.quarters
    for end, note in enumerate(bar.notes, 1):
        filled, left = filled + note.quarters, left - note.quarters
        if bar.meter and filled >= bar.meter.quarters and 2 * left > bar.meter.quarters:
            yield replace(rest if start else bar, notes=bar.notes[start:end], repeats=0)
            start, filled = end, Fraction(0)
    yield replace(rest if start else bar, notes=bar.notes[start:])
