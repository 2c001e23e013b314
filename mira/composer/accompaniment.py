"""Chords and bass: each moves as little as it can, and keeps to its instrument's range."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise, permutations

from mira.composer.events import Event, Stroke, strokes
from mira.composer.grooves import HELD, WALK, Pattern
from mira.composer.harmony import Chord, chord_at
from mira.composer.measures import Measure
from mira.composer.outline import Outline
from mira.lexicon.instruments import InstrumentEntry

Part = list[tuple[Event, ...]]

_LOWEST_CLEAR_CHORD = 48
_LOWEST_ROOT = 33
_LOWEST_IN_THE_LEFT_HAND = 38
_WIDEST_STRIDE = 9
_SLOW_TO_SPEAK = ("synth pad", "choir")


def chords(outline: Outline, measures: Sequence[Measure], instrument: InstrumentEntry, *, over_bass: bool) -> Part:
    """Close chords under the tune.

    With no bass below them they lie lower and stand on their roots, or where the pattern leaves the downbeat to the
    bass, the player strikes the root there.
    """
    sustained = instrument.name in _SLOW_TO_SPEAK or outline.simplicity > 0.8
    part: Part = []
    voicing: tuple[int, ...] = ()
    for measure in measures:
        found = bar_strokes(outline, measure, HELD if sustained else outline.groove.chords[measure.intensity == 2], "x")
        events = [] if over_bass or not found[0].place else [_downbeat(measure, instrument, found[0].place)]
        on_root = not (over_bass or events)
        floor = max(instrument.low + 5 * bool(events), _LOWEST_CLEAR_CHORD - 3 * on_root)
        top = min(max(outline.low + 3 * over_bass, floor + 14), floor + 22, instrument.high)
        sounded = None
        for stroke in found:
            chord, sign = chord_at(measure.changes, stroke.place), stroke.sign
            if chord != sounded:
                voicing = _voicing(chord.tones, voicing, range(floor, instrument.high + 1), top, on_root=on_root)
                sign = "1" if sign.isdigit() else sign
            events.append(Event(stroke.place, stroke.quarters, _struck(voicing, sign, top, instrument)))
            sounded = chord
        part.append(tuple(events))
    return part


def _downbeat(measure: Measure, instrument: InstrumentEntry, quarters: Fraction) -> Event:
    floor = max(instrument.low, _LOWEST_IN_THE_LEFT_HAND)
    return Event(
        Fraction(0), quarters, (_into_range(floor + (measure.changes[0].chord.tones[0] - floor) % 12, instrument),)
    )


def bass(outline: Outline, measures: Sequence[Measure], instrument: InstrumentEntry, *, under_chords: bool) -> Part:
    """The groove's bass line. With no chords above it, it walks through them instead."""
    floor = max(min(_LOWEST_ROOT, instrument.high - 12), instrument.low)
    patterns = outline.groove.bass if under_chords else (WALK, WALK)
    part: Part = []
    before, was = floor, "o"
    for measure, following in zip(measures, (*measures[1:], measures[0]), strict=True):
        events: list[Event] = []
        sounded = None
        for stroke in bar_strokes(outline, measure, patterns[measure.intensity > 0], "r"):
            chord = chord_at(measure.changes, stroke.place)
            # A new chord is heard from its root, wherever the pattern has got to.
            sign = stroke.sign if chord == sounded else "r"
            if sign == "a" and stroke.place + stroke.quarters < outline.meter.quarters:
                sign = "f"
            pitch = _bass_note(sign, chord, following.changes[0].chord, floor, before=before)
            if sign == "r" and was != "o":
                pitch = _nearer(pitch, before, range(max(floor - 2, instrument.low), floor + 15))
            if sign == "a" and len(events) > 2 and events[-1].pitches[0] - pitch > _WIDEST_STRIDE:
                # The walk comes down in two strides and not in one.
                events[-1] = replace(events[-1], pitches=(_into_range(events[-1].pitches[0] - 12, instrument),))
            events.append(Event(stroke.place, stroke.quarters, (_into_range(pitch, instrument),)))
            sounded, before, was = chord, pitch, sign
        part.append(tuple(events))
    return part


def bar_strokes(outline: Outline, measure: Measure, pattern: Pattern, held: str) -> tuple[Stroke, ...]:
    """The pattern's strokes, or one `held` sign in the last bar and in a bar too short to reach its first stroke."""
    changes = measure.changes
    change = changes[-1].place if changes[-1].chord != changes[0].chord else Fraction(0)
    found = strokes(pattern, outline.meter, outline.tempo.quarters_per_minute, change)
    if found and not measure.stops:
        return found
    spans = pairwise(sorted({Fraction(0), change, outline.meter.quarters}))
    return tuple(Stroke(start, end - start, held) for start, end in spans)


@lru_cache(maxsize=4096)
def _voicing(
    tones: tuple[int, ...], before: tuple[int, ...], room: range, top: int, *, on_root: bool
) -> tuple[int, ...]:
    """The inversion nearest to the one before. Over a bass, a seventh chord leaves its root to it."""
    if len(tones) == 4:
        tones = (tones[0], tones[1], tones[3]) if on_root else tones[1:]
    candidates = [
        (lowest, middle := lowest + (second - lowest) % 12, middle + (third - middle) % 12)
        for first, second, third in permutations(tones)
        if first == tones[0] or not on_root
        for lowest in room[: 12 if on_root else None]
        if lowest % 12 == first
    ]

    def cost(voicing: tuple[int, ...]) -> float:
        motion = sum(abs(pitch - other) for pitch, other in zip(voicing, before, strict=False))
        parallel = bool(before) and voicing[2] - voicing[0] == before[2] - before[0] == 7 and voicing != before
        spread = 30 * (voicing[2] - voicing[0] > 12) + 100 * (voicing[2] not in room)
        return motion + abs(voicing[2] - top + 2) + 2 * max(0, voicing[2] - top) + 6 * parallel + spread

    return min(candidates, key=cost)


def _struck(voicing: tuple[int, ...], sign: str, top: int, instrument: InstrumentEntry) -> tuple[int, ...]:
    if sign == "x":
        pitches = voicing if instrument.polyphonic else voicing[1:2]
    else:
        # A broken chord turns back before it runs into the tune.
        octave = voicing[0] + 12 if voicing[0] + 12 <= top + 2 else voicing[1]
        pitches = ((*voicing, octave)[int(sign) - 1],)
    return tuple(sorted(_into_range(pitch, instrument) for pitch in pitches))


def _bass_note(sign: str, chord: Chord, following: Chord, floor: int, *, before: int) -> int:
    root = floor + (chord.tones[0] - floor) % 12
    third, fifth = (root + (tone - root) % 12 for tone in chord.tones[1:3])
    if sign == "a":
        goal = floor + (following.tones[0] - floor) % 12
        beside = [pitch for pitch in (goal - 1, goal + 1, goal - 2, goal + 2) if pitch % 12 in chord.scale]
        return min(beside, key=lambda pitch: abs(pitch - before) + 12 * (pitch % 12 == before % 12), default=fifth)
    if fifth >= floor + 14 + 2 * (before == third):
        fifth -= 12
    return {"r": root, "t": third, "f": fifth, "o": root + 12}[sign]


def _nearer(root: int, before: int, room: range) -> int:
    """A root a seventh or more away is close by in the next octave."""
    near = root + (12 if root < before else -12)
    return near if abs(root - before) >= 10 and near in room else root


def _into_range(pitch: int, instrument: InstrumentEntry) -> int:
    while pitch > instrument.high:
        pitch -= 12
    while pitch < instrument.low:
        pitch += 12
    return pitch
