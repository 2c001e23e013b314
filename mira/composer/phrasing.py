"""What makes a row of note lengths breathe: rests, late entries, notes that come early, and upbeats."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate
from random import Random
from typing import NamedTuple

from mira.composer.beat_groups import groups, middle
from mira.composer.events import Event
from mira.composer.harmony import Chord
from mira.composer.outline import Outline
from mira.composer.rhythm import Rhythm

_EIGHTH = Fraction(1, 2)
_QUICK_NOTES_PER_SECOND = 2.4


class Timed(NamedTuple):
    """A note's place in its bar and its length."""

    place: Fraction
    quarters: Fraction


Motif = tuple[Timed, ...]


def placed(rhythm: Rhythm) -> Motif:
    return tuple(map(Timed, accumulate(rhythm, initial=Fraction(0)), rhythm))


def entering_late(outline: Outline, motif: Motif, rng: Random) -> Motif:
    """A rest in place of the first note or two, or of the start of a long one."""
    pulse = groups(outline.meter)[0].pulse
    entries = [
        number for number, note in enumerate(motif[:-1]) if 0 < note.place <= 2 * pulse and not note.place % _EIGHTH
    ]
    if entries:
        return motif[rng.choice(entries) :]
    first, *others = motif
    return (Timed(pulse, first.quarters - pulse), *others) if first.quarters > pulse else motif


def with_a_gap(outline: Outline, motif: Motif, rng: Random) -> Motif:
    """One of the longer notes is cut to half its length, or one of many is left out."""
    pulse = groups(outline.meter)[0].pulse
    number = rng.randrange(len(motif))
    note = motif[number]
    if note.quarters >= pulse and not note.quarters % pulse:
        return (*motif[:number], Timed(note.place, note.quarters / 2 if pulse >= 1 else pulse), *motif[number + 1 :])
    return motif[:number] + motif[number + 1 :] if len(motif) > 3 and number and note.quarters >= _EIGHTH else motif


def breathing(outline: Outline, motif: Motif, rng: Random) -> Motif:
    """The last note is let go a pulse or more before the bar line, if it is long enough."""
    *opening, last = motif
    pulse, bar = groups(outline.meter)[0].pulse, outline.meter.quarters
    ends = [pulse * count for count in range(1, int(bar / pulse)) if pulse * count >= last.place + pulse]
    return (*opening, Timed(last.place, rng.choice(ends) - last.place)) if ends else motif


def arrival(outline: Outline, rng: Random, *, final: bool) -> Fraction:
    """Where in its bar a cadence reaches its last note. A piece ends on a strong beat."""
    row = groups(outline.meter)
    half = middle(outline.meter) if len(row) > 1 else None
    weights = {Fraction(0): 3.0} | ({half: 3.0} if half else {})
    if not final and row[0].pulses > 1 and row[0].pulse >= 1:
        weights.setdefault(row[0].pulse, 2)
        weights.setdefault(outline.meter.quarters - row[-1].pulse, 0.7)
    return rng.choices(list(weights), list(weights.values()))[0]


def pushed_beats(outline: Outline, rng: Random) -> frozenset[Fraction]:
    """The strong beats of two bars on which a note comes an eighth early."""
    row = groups(outline.meter)
    beats = [bar * outline.meter.quarters + group.start for bar in (0, 1) for group in row if group.pulse == 1]
    return frozenset(beat for beat in beats if rng.random() < outline.groove.tune.pushes)


def pushed(notes: Sequence[Event], beats: Collection[Fraction], period: Fraction) -> list[Event]:
    """The notes, with those on the `beats` of each `period` brought forward where the note before leaves room."""
    moved = list(notes)
    for number, note in enumerate(notes[1:], 1):
        before, early = moved[number - 1], note.place - _EIGHTH
        if note.place % period in beats and before.place + _EIGHTH <= early and not before.place % _EIGHTH:
            moved[number - 1] = replace(before, quarters=min(before.quarters, early - before.place))
            moved[number] = replace(note, place=early, quarters=note.quarters + _EIGHTH)
    return moved


def lead_in(outline: Outline, goal: int, chord: Chord, quarters: Fraction) -> tuple[Event, ...]:
    """An upbeat of this length, placed from 0: steps to the `goal`, or a rising fourth. None fits a narrow range."""
    count = 2 if quarters >= 1 and outline.notes_per_second > _QUICK_NOTES_PER_SECOND else 1
    scale = [pitch for pitch in range(outline.low, outline.high + 1) if pitch % 12 in chord.scale]
    lines = [
        [pitch for pitch in scale if pitch < goal][-count:],
        [pitch for pitch in scale if pitch > goal][:count][::-1],
    ]
    if count == 1 and goal - 5 in scale:
        lines.insert(0, [goal - 5])

    def cost(line: list[int]) -> tuple[bool, bool]:
        augmented = abs(line[0] - line[-1]) > 2 or abs(line[-1] - goal) == 3
        return augmented, line[0] % 12 not in chord.tones

    usable = [line for line in lines if len(line) == count and abs(line[0] - goal) <= outline.leap]
    line = min(usable, key=cost, default=[])
    return tuple(Event(quarters / count * number, quarters / count, (pitch,)) for number, pitch in enumerate(line))
