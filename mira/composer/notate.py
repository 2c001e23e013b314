"""Events written down as a musician expects to read them: rests, ties that show the beat, swing and spelling."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from mira.composer.beat_groups import groups
from mira.composer.events import Event
from mira.composer.harmony import Change, Chord, chord_at
from mira.composer.outline import Outline
from mira.core.pitch import LETTERS, Pitch, Tonality
from mira.score.model import Note, TimeSignature

_HALF = Fraction(1, 2)
_SWUNG_SIXTEENTHS = frozenset({Fraction(1, 6), Fraction(5, 6)})


def notate(
    outline: Outline, events: Sequence[Event], changes: tuple[Change, ...], *, whole: bool, symbols: bool
) -> tuple[Note, ...]:
    """One bar's notes. `whole` keeps each in one piece. With no `changes` they are drums, which are never tied."""
    notes: list[Note] = []
    shown = None
    filled = _with_rests(events, outline.meter.quarters)
    if symbols and not whole and changes[-1].chord != changes[0].chord:
        filled = [piece for event in filled for piece in _divided(event, changes[-1].place)]
    for event in filled:
        chord = chord_at(changes, event.place) if changes else None
        pitches = tuple(
            spell(outline.key, chord, pitch) if chord else Tonality().spell(pitch) for pitch in event.pitches
        )
        start, end = event.place, event.place + event.quarters
        if outline.swings:
            start, end = _swung(start), _swung(end)
        lengths = (end - start,) if whole else pieces(outline.meter, start, end)
        for number, quarters in enumerate(lengths, 1):
            held = chord is not None and (event.tied or number < len(lengths))
            symbol = chord.symbol(outline.key) if symbols and chord and chord != shown else None
            notes.append(
                Note(pitches if chord or number == 1 else (), quarters, pitches if held else (), symbol=symbol)
            )
            shown = chord
    return tuple(notes)


@lru_cache(maxsize=4096)
def spell(key: Tonality, chord: Chord, midi: int) -> Pitch:
    """A note of the chord is spelt in thirds above its root, and any other by the key."""
    if midi % 12 in key.scale or midi % 12 not in chord.tones:
        return key.spell(midi)
    letter = LETTERS[(LETTERS.index(chord.root(key).letter) + 2 * chord.tones.index(midi % 12)) % 7]
    alter = (midi - Pitch(letter).midi + 6) % 12 - 6
    return Pitch(letter, alter, 4 + (midi - alter - Pitch(letter).midi) // 12) if abs(alter) < 3 else key.spell(midi)


def _with_rests(events: Sequence[Event], bar: Fraction) -> list[Event]:
    filled, place = [], Fraction(0)
    for event in events:
        if event.place > place:
            filled.append(Event(place, event.place - place, ()))
        filled.append(event)
        place = event.place + event.quarters
    return [*filled, Event(place, bar - place, ())] if place < bar else filled


def _divided(event: Event, place: Fraction) -> list[Event]:
    """A note held across a change of chord is tied there, so that the symbol stands where the chord enters."""
    before = place - event.place
    if not 0 < before < event.quarters:
        return [event]
    return [replace(event, quarters=before, tied=True), replace(event, place=place, quarters=event.quarters - before)]


def _swung(place: Fraction) -> Fraction:
    return place + Fraction(1, 6) if place % 1 == _HALF else place


@lru_cache(maxsize=4096)
def pieces(meter: TimeSignature, start: Fraction, end: Fraction) -> tuple[Fraction, ...]:
    """Lengths that each take one note head, cut where a single note would hide the beat."""
    cut = _cut(meter, start, end)
    return (*pieces(meter, start, cut), *pieces(meter, cut, end)) if cut else (end - start,)


def _cut(meter: TimeSignature, start: Fraction, end: Fraction) -> Fraction | None:
    length, accents = end - start, [group.start for group in groups(meter)]
    crossed = [place for place in accents if start < place < end]
    beats = [Fraction(beat) for beat in range(math.floor(start) + 1, math.ceil(end))]
    if not beats and {start % 1, end % 1} & _SWUNG_SIXTEENTHS and start < (half := math.floor(start) + _HALF) < end:
        return half
    if start.denominator % 3 == 0 or end.denominator % 3 == 0:
        return None if not beats else beats[0] if start.denominator % 3 == 0 else beats[-1]
    one_head = _is_plain_or_dotted(length) and not (meter.compound and crossed and length.numerator % 3)
    if crossed and (start not in accents or not one_head):
        return crossed[0] if start not in accents else crossed[-1]
    if beats and start.denominator > 2 and meter.unit <= 4:
        return beats[0]
    return None if one_head else start + Fraction(2) ** math.floor(math.log2(length))


def _is_plain_or_dotted(length: Fraction) -> bool:
    count = length.numerator
    return (count if count % 3 else count // 3).bit_count() == 1
