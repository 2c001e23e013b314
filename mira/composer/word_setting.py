"""Lyrics set under the tune: a syllable to a note, with the stresses on the stronger beats."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, pairwise

from mira.composer.events import Event
from mira.composer.lengths import Lengths
from mira.composer.measures import Measure
from mira.composer.outline import Outline
from mira.composer.remetering import Tone
from mira.lexicon.syllables import Syllable, lines_of
from mira.score.model import TimeSignature, Voice
from mira.score.stress import BEAT, DOWNBEAT, STRONG_BEAT, WEAKEST, strength

Words = list[tuple[str, ...]]
"""What is sung on each note of a tune, as `Note.syllables` holds it."""

_Sung = tuple[Event, tuple[str, ...]]

_WRENCHED, _WRENCHED_ACROSS_WORDS, _OFF_THE_BEAT, _SYNCOPATED, _NEW_NOTE = 30.0, 2.5, 1.2, 3.0, 0.4
_LONGEST_MELISMA = 8
_BREATH = Fraction(1, 2)


def bars_for(lyrics: str, meter: TimeSignature) -> int:
    """The bars in which the words can be sung at ease."""
    return sum(_bars_of(line, meter) for line in lines_of(lyrics))


def _bars_of(line: Sequence[Syllable], meter: TimeSignature) -> int:
    """An even number, with a little over an eighth note for each syllable and a held last one."""
    return 2 * math.ceil((len(line) + 3) * Fraction(4, 7) / meter.quarters / 2)


def fitted_to_words(
    outline: Outline, measures: Sequence[Measure], lyrics: str, *, first_bar: int = 0
) -> tuple[list[Measure], Words]:
    """The melody with one note for each syllable. It keeps its pitches and, where the words allow, its rhythm.

    The words start in the bar with the index `first_bar`. Bars that they do not need keep their notes. Lines that
    find no room are left out.
    """
    full, meter = outline.meter.quarters, outline.meter
    lines = lines_of(lyrics)
    old = _joined(measures, full)
    if not (lines and old):
        return list(measures), []
    notes: list[_Sung] = []
    sung_from = sung_until = first_bar * full
    for line, (first, stop) in zip(lines, _spans(lines, meter, first_bar, len(measures)), strict=False):
        start = max(first * full - meter.beat, notes[-1][0].place + meter.beat if notes else sung_from)
        places = _rhythm(line, outline, start, first * full, stop * full, {event.place for event in old})
        if not places:
            break
        if notes:
            last = notes[-1][0]
            room = places[0] - last.place
            notes[-1] = (
                replace(last, quarters=min(last.quarters, room - _BREATH if room > 1.5 else room)),
                notes[-1][1],
            )
        sung_until = stop * full
        pitches = _pitches(places, [event for event in old if event.place < sung_until] or old[:1], first * full)
        for syllable, place, end, pitch in zip(line, places, [*places[1:], sung_until], pitches, strict=True):
            notes.append((Event(place, end - place, pitch), (syllable.text,)))
    before = [replace(each, quarters=min(each.end, sung_from) - each.place) for each in old if each.place < sung_from]
    if outline.lengths and notes:
        notes = list(_in_lengths(notes, outline.lengths, sung_from, sung_until))
    notes = [*((event, ()) for event in before), *notes]
    notes += [(event, ()) for event in old if event.place >= sung_until]
    bars = _by_bar([event for event, _ in notes], full, len(measures))
    return [replace(each, melody=bar) for each, bar in zip(measures, bars, strict=True)], [words for _, words in notes]


def on_given_notes(tones: Sequence[Tone], meter: TimeSignature, lyrics: str) -> Words:
    """The words for a tune that must stay as it is. A syllable is held over any notes that are to spare."""
    lines = lines_of(lyrics)
    syllables = [syllable for line in lines for syllable in line][: len(tones)]
    line_starts = set(accumulate(map(len, lines)))
    strengths = [strength(meter, tone.start % 1 * meter.quarters) for tone in tones]
    gaps = [float(after.start - tone.start) for tone, after in pairwise(tones)]

    def step(number: int, before: int, note: int) -> float:
        cost = _stress_cost(syllables[number - 1], strengths[before], syllables[number], strengths[note])
        # A line is best begun after a long note, and a syllable is best held over short ones.
        held = sum(0.5 + 4 * gap for gap in gaps[before : note - 1])
        return cost + held - (6 * min(gaps[note - 1], 1) if number in line_starts else 0)

    chosen = _cheapest(syllables, strengths, step, first=lambda note: 4.0 * note, reach=_LONGEST_MELISMA)
    words = dict(zip(chosen, syllables, strict=False))
    return [(words[at].text,) if at in words else () for at in range(len(tones))]


def sung(voice: Voice, words: Words) -> Voice:
    """The voice with the words under its attacks, in order."""
    ahead, held = iter(words), False
    bars = []
    for bar in voice.bars:
        notes = []
        for note in bar.notes:
            notes.append(replace(note, syllables=next(ahead, ())) if note.pitches and not held else note)
            held = bool(note.tied)
        bars.append(replace(bar, notes=tuple(notes)))
    return replace(voice, bars=tuple(bars))


def _in_lengths(notes: Sequence[_Sung], lengths: Lengths, start: Fraction, end: Fraction) -> Iterator[_Sung]:
    """With no rests, and a syllable that lasts too long for one allowed note held over several."""
    if (first := notes[0][0]).place > start:
        notes = [(replace(first, place=start), ()), *notes]
    for (event, text), stop in zip(notes, [*(event.place for event, _ in notes[1:]), end], strict=True):
        place, words, span = event.place, text, stop - event.place
        for quarters in lengths.split(span) if lengths.fill(span) else (span,):
            yield replace(event, place=place, quarters=quarters), words
            place, words = place + quarters, ()


def _spans(
    lines: Sequence[Sequence[Syllable]], meter: TimeSignature, start: int, end: int
) -> Iterator[tuple[int, int]]:
    """Each line's first bar and the one after its last. Lines grow or shrink alike to fill the piece, up to double."""
    needed = list(accumulate((_bars_of(line, meter) for line in lines), initial=0))
    bars = end - start
    scale = Fraction(bars, needed[-1]) if bars < needed[-1] else min(2, bars // needed[-1])
    stop = 0
    for edge in needed[1:]:
        first, stop = stop, max(stop + 1, round(edge * scale))
        if stop <= bars:
            yield start + first, start + stop


def _rhythm(
    line: Sequence[Syllable],
    outline: Outline,
    start: Fraction,
    downbeat: Fraction,
    end: Fraction,
    kept: set[Fraction],
) -> list[Fraction]:
    """Where each syllable comes, between `start` and `end`. Empty if there is no room for them all."""
    meter, unit = outline.meter, Fraction(1, 2 if outline.swings else 4)
    if outline.lengths:
        unit = next((each for each in outline.lengths.allowed if meter.beat % each == 0), unit)
    grid = [unit * slot for slot in range(math.ceil(start / unit), math.ceil((end - meter.beat / 2) / unit))]
    strengths = [strength(meter, place % meter.quarters) for place in grid]
    pace = float((end - downbeat - max(meter.quarters / 2, meter.beat)) / unit) / max(1, len(line) - 1) or 1
    new = [0 if place in kept else _NEW_NOTE for place in grid]
    held = [float((end - place) / meter.quarters) for place in grid]

    def step(number: int, before: int, slot: int) -> float:
        cost = _stress_cost(line[number - 1], strengths[before], line[number], strengths[slot])
        cost += math.log2((slot - before) / pace) ** 2 + new[slot] + (2 if strengths[slot] == WEAKEST else 0)
        if max(strengths[before:slot]) > strengths[before] < STRONG_BEAT:
            cost += _SYNCOPATED
        if number == len(line) - 1:
            cost += 6 * abs(held[slot] - 0.75) + (_SYNCOPATED if strengths[slot] < BEAT else 0)
        return cost

    def first(slot: int) -> float:
        return 2 * abs(float((grid[slot] - downbeat) / meter.quarters)) + (3 if strengths[slot] == WEAKEST else 0)

    return [grid[slot] for slot in _cheapest(line, strengths, step, first=first, reach=max(4, math.ceil(3 * pace)))]


def _stress_cost(before: Syllable, strength_before: int, syllable: Syllable, strength_here: int) -> float:
    """A stressed syllable beside an unstressed one must not be on the weaker place."""
    if {before.stressed, syllable.stressed} != {True, False}:
        return 0
    lead = strength_here - strength_before if syllable.stressed else strength_before - strength_here
    if lead > 0:
        return 0
    return (_WRENCHED_ACROSS_WORDS if before.ends_word else _WRENCHED) / (1 if lead else 4)


def _cheapest(
    syllables: Sequence[Syllable],
    strengths: Sequence[int],
    step: Callable[[int, int, int], float],
    *,
    first: Callable[[int], float],
    reach: int,
) -> list[int]:
    """A rising choice of places, one for each syllable and at most `reach` apart. Empty if there are too few."""

    def own(syllable: Syllable, place: int) -> float:
        if syllable.stressed:
            return 0.3 * (DOWNBEAT - strengths[place]) + (_OFF_THE_BEAT if strengths[place] < BEAT else 0)
        return _OFF_THE_BEAT if syllable.stressed is False and strengths[place] >= STRONG_BEAT else 0

    spare = len(strengths) - len(syllables)
    if spare < 0 or not syllables:
        return []
    rows = [{place: (first(place) + own(syllables[0], place), 0) for place in range(spare + 1)}]
    for number, syllable in enumerate(syllables[1:], 1):
        row: dict[int, tuple[float, int]] = {}
        # Only the likeliest places go on, which keeps a long song linear.
        for before, (cost, _) in sorted(rows[-1].items(), key=lambda entry: entry[1])[:48]:
            for place in range(before + 1, min(before + reach, spare + number) + 1):
                total = cost + step(number, before, place) + own(syllable, place)
                row[place] = min(row.get(place, (total, before)), (total, before))
        rows.append(row)
    path = [min(rows[-1], key=rows[-1].__getitem__)]
    for row in reversed(rows[1:]):
        path.append(row[path[-1]][1])
    return path[::-1]


def _pitches(places: Sequence[Fraction], tune: Sequence[Event], downbeat: Fraction) -> list[tuple[int, ...]]:
    """What the tune was playing at each place. The line's last note is the tune's last, so its cadence stays."""
    inside = [event for event in tune if event.place + event.quarters > downbeat] or tune[-1:]
    sounding = [next((each for each in reversed(inside) if each.place <= place), inside[0]) for place in places[:-1]]
    return [event.pitches for event in (*sounding, inside[-1])]


def _joined(measures: Sequence[Measure], full: Fraction) -> list[Event]:
    """The melody with its ties joined, and places counted from the start of the piece."""
    events: list[Event] = []
    for number, measure in enumerate(measures):
        for event in measure.melody:
            if events and events[-1].tied:
                events[-1] = replace(events[-1], quarters=events[-1].quarters + event.quarters, tied=event.tied)
            else:
                events.append(replace(event, place=number * full + event.place))
    return events


def _by_bar(events: Sequence[Event], full: Fraction, count: int) -> list[tuple[Event, ...]]:
    bars: list[list[Event]] = [[] for _ in range(count)]
    for event in events:
        onset, end = event.place, event.place + event.quarters
        while onset < end:
            bar, place = divmod(onset, full)
            quarters = min(end - onset, full - place)
            onset += quarters
            bars[bar].append(Event(place, quarters, event.pitches, tied=onset < end))
    return [tuple(bar) for bar in bars]
