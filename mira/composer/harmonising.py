"""Chords for music that is given: from its chord symbols, or else from its notes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, lru_cache
from itertools import pairwise
from operator import add
from typing import NamedTuple

from mira.composer.beat_groups import accent, middle
from mira.composer.harmony import Change, Chord
from mira.core.chords import ChordSymbol
from mira.core.pitch import Pitch, Tonality
from mira.score.model import Bar, TimeSignature

# What a chord costs on each degree of the scale, in any mode, against 1 for a bar of notes that all miss it.
_DEGREE_COSTS = (0.0, 0.09, 0.16, 0.04, 0.02, 0.1, 0.12)
_DIMINISHED = 0.3
_SEVENTH = 0.07
_BORROWED = 0.2
# By how many semitones the root rises: a fifth down is the strongest move, and a step down the weakest.
_MOVE_COSTS = {0: 0.01, 5: -0.02, 7: 0.01, 1: 0.02, 2: 0.01, 8: 0.01, 9: 0.01, 10: 0.06}
_ODD_MOVE = 0.07
_WITHIN_A_BAR = 0.07
_CLOSING = 0.3
_HALF_CLOSE = 0.1
_OFF_THE_BEAT = 0.4
_ACCOMPANIMENT = 1.5


@dataclass(frozen=True, slots=True)
class NamedChord(Chord):
    """A chord that keeps the name and spelling of its symbol."""

    named: ChordSymbol = field(kw_only=True)

    def root(self, key: Tonality) -> Pitch:
        return self.named.root

    def symbol(self, key: Tonality) -> str:
        return str(self.named)


class _Slot(NamedTuple):
    """The part of a bar that has one chord."""

    bar: int
    start: Fraction
    weights: tuple[float, ...]
    pauses: bool
    """The tune rests on one note here before it goes on, which invites the dominant."""


@lru_cache(maxsize=1024)
def chord_of(symbol: ChordSymbol, key: Tonality, *, stated: bool = True) -> NamedChord:
    """The key's scale is bent to hold the chord: each foreign note takes the place of the degree that it alters."""
    scale = list(key.scale)
    for tone in (tone for tone in symbol.tones if tone not in key.scale):
        altered = (tone - key.spell(60 + tone).alter + key.signature[key.spell(60 + tone).letter]) % 12
        rivals = [each for each in (altered, (tone + 1) % 12, (tone - 1) % 12) if each in scale]
        if free := [each for each in rivals if each not in symbol.tones]:
            scale[scale.index(free[0])] = tone
    return NamedChord(
        symbol.tones, tuple(scale), bass=symbol.bass.pitch_class if symbol.bass else None, stated=stated, named=symbol
    )


def harmonise(
    voices: Sequence[Sequence[Bar]], meter: TimeSignature, key: Tonality, *, sevenths: bool = False, closes: bool = True
) -> list[tuple[Change, ...]]:
    """One or two chords for each of the full bars of `voices`, whose first is the melody.

    Chord symbols are followed wherever they stand. A passage that `closes` leans towards the tonic at its end.
    """
    marked = _marked(voices, key)
    if any(marked):
        return _carried(marked, key)
    half = middle(meter)
    edges = [Fraction(0), *([half] if half else []), meter.quarters]
    slots = [
        _Slot(number, start, _weights(bars, start, end, meter), _pauses(bars[0]) and number < len(voices[0]) - 2)
        for number, bars in enumerate(zip(*voices, strict=True))
        for start, end in pairwise(edges)
    ]
    path = _cheapest(slots, _candidates(key, sevenths=sevenths), key, closes=closes)
    changes: list[list[Change]] = [[] for _ in voices[0]]
    for (number, start, *_), symbol in zip(slots, path, strict=True):
        chord = chord_of(symbol, key, stated=False)
        if not changes[number] or changes[number][-1].chord != chord:
            changes[number].append(Change(start, chord))
    return [tuple(bar) for bar in changes]


def _marked(voices: Sequence[Sequence[Bar]], key: Tonality) -> list[list[Change]]:
    marked: list[dict[Fraction, Change]] = [{} for _ in voices[0]]
    for bars in voices:
        for changes, bar in zip(marked, bars, strict=True):
            place = Fraction(0)
            for note in bar.notes:
                if note.symbol and (symbol := ChordSymbol.parse(note.symbol, key)):
                    changes.setdefault(place, Change(place, chord_of(symbol, key)))
                place += note.quarters
    return [[changes[place] for place in sorted(changes)] for changes in marked]


def _carried(marked: Sequence[Sequence[Change]], key: Tonality) -> list[tuple[Change, ...]]:
    """A symbol holds until the next, and the tonic before the first."""
    chord: Chord = chord_of(next(iter(_candidates(key, sevenths=False))), key)
    bars = []
    for changes in marked:
        opening = [] if changes and not changes[0].place else [Change(Fraction(0), chord)]
        bars.append((*opening, *changes))
        chord = bars[-1][-1].chord
    return bars


def _pauses(bar: Bar) -> bool:
    return len({note.pitches for note in bar.notes}) == 1 and len(bar.notes) <= 2 and bar.notes[0].quarters > 2


def _weights(bars: Sequence[Bar], start: Fraction, end: Fraction, meter: TimeSignature) -> tuple[float, ...]:
    """How much each pitch class counts in a part of a bar: by its length, and more on a beat or under the tune."""
    weights = [0.0] * 12
    for number, bar in enumerate(bars):
        place = Fraction(0)
        for note in bar.notes:
            if (overlap := min(place + note.quarters, end) - max(place, start)) > 0:
                stress = _OFF_THE_BEAT + accent(meter, max(place, start))
                for pitch in note.pitches:
                    weights[pitch.pitch_class] += float(overlap) * stress * (_ACCOMPANIMENT if number else 1)
            place += note.quarters
    scale = float((end - start) / meter.quarters) / (sum(weights) or 1)
    return tuple(weight * scale for weight in weights)


@cache
def _candidates(key: Tonality, *, sevenths: bool) -> dict[ChordSymbol, float]:
    """The chords to choose from, the tonic first, each with its cost for a bar."""
    costs: dict[ChordSymbol, float] = {}
    for symbol, cost in (*_of_the_scale(key, sevenths=sevenths), *_borrowed(key)):
        costs.setdefault(symbol, cost)
    return costs


def _of_the_scale(key: Tonality, *, sevenths: bool) -> Iterator[tuple[ChordSymbol, float]]:
    for degree, cost in enumerate(_DEGREE_COSTS):
        stack = tuple(key.scale[(degree + step) % 7] for step in (0, 2, 4, 6))
        for quality in ("", "m", "dim", "7", "maj7", "m7", "m7b5"):
            symbol = ChordSymbol(Pitch.parse(key.spell(60 + stack[0]).name), quality)
            if symbol.tones == stack[: len(symbol.tones)]:
                unusual = (len(symbol.tones) == 4) != sevenths
                colour = _SEVENTH * (1 if quality == "7" or sevenths else 3) if unusual else 0
                yield symbol, cost + colour + (_DIMINISHED if quality in ("dim", "m7b5") else 0)


def _borrowed(key: Tonality) -> Iterator[tuple[ChordSymbol, float]]:
    """The major dominant, which is at home in a minor key, and the chords that explain other accidentals."""
    dominant = 0.01 if key.mode == "minor" else _BORROWED
    names = {"V": dominant, "V7": dominant + _SEVENTH, **dict.fromkeys(("II", "III", "VI", "I7", "bVII"), _BORROWED)}
    for name, cost in (names | dict.fromkeys(("I", "IV", "iv", "bVI", "bIII"), _BORROWED)).items():
        if symbol := ChordSymbol.parse(name, key):
            yield symbol, cost


def _cheapest(
    slots: Sequence[_Slot], costs: dict[ChordSymbol, float], key: Tonality, *, closes: bool
) -> list[ChordSymbol]:
    """The Viterbi path through the chords: notes outside a chord cost, and so do rare chords and weak moves."""
    chords = list(costs)
    tones = [chord.tones for chord in chords]
    moves = [
        [0.0 if old == new else _MOVE_COSTS.get((new[0] - old[0]) % 12, _ODD_MOVE) for old in tones] for new in tones
    ]
    totals = [0.0 if each[0] == key.scale[0] else _WITHIN_A_BAR for each in tones]
    origins = []
    for _, start, weights, pauses in slots:
        # Within a bar a change costs more than staying, which is the same as a reward for staying.
        stay = _WITHIN_A_BAR if start else 0
        steps = [_best_way(totals, row, new, stay) for new, row in enumerate(moves)]
        origins.append([old for _, old in steps])
        totals = [
            total
            + _misfit(weights, each)
            + (costs[chord] - (_HALF_CLOSE if pauses and each[0] == key.scale[4] else 0)) * sum(weights)
            for (total, _), chord, each in zip(steps, chords, tones, strict=True)
        ]
    place = min(
        range(len(chords)), key=lambda at: totals[at] + (_CLOSING if closes and tones[at][0] != key.scale[0] else 0)
    )
    path = []
    for origin in reversed(origins):
        path.append(chords[place])
        place = origin[place]
    return path[::-1]


def _best_way(totals: Sequence[float], moves: Sequence[float], new: int, stay: float) -> tuple[float, int]:
    """The least cost of reaching a chord, and the chord that it is reached from."""
    ways = list(map(add, totals, moves))
    ways[new] -= stay
    return (least := min(ways)), ways.index(least)


@lru_cache(maxsize=8192)
def _misfit(weights: tuple[float, ...], tones: tuple[int, ...]) -> float:
    """The weight of the notes outside a chord. One that rubs against it from a semitone above counts for more."""
    return sum(
        weight * (1.3 if (tone - 1) % 12 in tones else 1) for tone, weight in enumerate(weights) if tone not in tones
    )
