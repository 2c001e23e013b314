"""The hands of a keyboard player: a left hand that keeps the rules that the right keeps, and chords within reach."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, pairwise

from mira.composer.lengths import Lengths
from mira.composer.playing.needs import Needs
from mira.core.chords import ChordSymbol
from mira.core.pitch import Pitch, Tonality
from mira.score.model import Bar, Note, TimeSignature, Voice
from mira.score.spelling import easiest_clef
from mira.score.timeline import sounds

_FIFTH, _OCTAVE, _FINGERS = 7, 12, 5
_LOWEST_TONIC = 43
_LAST_FIXED_LEVEL, _LAST_PLAIN_LEVEL = 2, 4


def left_hand(melody: Voice, lower: Voice, needs: Needs) -> Voice:
    """The accompaniment as it is, or a plain one where it would break a rule on lengths or be too hard."""
    level = needs.grade.level if needs.grade else None
    is_too_hard = needs.five_fingers or (level and level <= _LAST_PLAIN_LEVEL)
    breaks_rule = needs.controls.rhythm and (
        not all(needs.allows(sound.quarters) for sound in sounds(lower))
        or not all(note.pitches for bar in lower.bars for note in bar.notes)
    )
    if is_too_hard or breaks_rule:
        bars = tuple(
            _plain_bars(melody, lower, needs, is_fixed=needs.five_fingers or (level or 9) <= _LAST_FIXED_LEVEL)
        )
        lower = replace(lower, bars=bars, clef=easiest_clef(bars, ("bass", "treble")))
    return replace(lower, lower_staff=True)


def within_reach(voice: Voice, semitones: int) -> Voice:
    """The left hand keeps the notes nearest to its lowest, and the right those nearest to its highest."""

    def reached(note: Note) -> Note:
        outward = sorted(note.pitches, key=lambda pitch: pitch.midi, reverse=not voice.lower_staff)
        kept = [pitch for pitch in outward[:_FINGERS] if abs(pitch.midi - outward[0].midi) <= semitones]
        if len(kept) == len(note.pitches):
            return note
        pitches, tied = (tuple(pitch for pitch in own if pitch in kept) for own in (note.pitches, note.tied))
        return replace(note, pitches=pitches, tied=tied)

    return replace(voice, bars=tuple(replace(bar, notes=tuple(map(reached, bar.notes))) for bar in voice.bars))


def _plain_bars(melody: Voice, lower: Voice, needs: Needs, *, is_fixed: bool) -> Iterator[Bar]:
    """Single notes of the melody's chords. A hand that `is_fixed` stays over the first five notes of the scale."""
    home = melody.bars[0].key or Tonality()
    under = min((sound.pitch.midi for sound in sounds(melody)), default=127)
    tonic = _LOWEST_TONIC + (home.scale[0] - _LOWEST_TONIC) % 12
    if tonic + _FIFTH >= under:
        tonic -= _OCTAVE
    room = range(tonic, tonic + _FIFTH + 1) if is_fixed else range(tonic - 5, tonic + _FIFTH + 1)
    widest = needs.limits.leap if needs.limits and not is_fixed else _OCTAVE
    chord, before, held = ChordSymbol(Pitch.parse(home.tonic), "m" if home.mode == "minor" else ""), None, False
    for number, (tune, bar) in enumerate(zip(melody.bars, lower.bars, strict=True), 1):
        key, onsets = tune.key or home, accumulate((note.quarters for note in tune.notes), initial=Fraction(0))
        symbols = ((onset, note.symbol) for onset, note in zip(onsets, tune.notes, strict=False) if note.symbol)
        changes = {onset: found for onset, symbol in symbols if (found := ChordSymbol.parse(symbol, key))}
        rhythm = _rhythm(tune, sorted(changes), needs, moves=not is_fixed and number < len(melody.bars))
        notes, place, turn = [], Fraction(0), 0
        for quarters, ties in rhythm:
            for onset in [onset for onset in changes if onset <= place]:
                chord, turn = changes.pop(onset), 0
            if before is None or not held:
                before = _pitch(chord, key, room, before, turn=turn, widest=widest, is_fixed=is_fixed)
            notes.append(Note((before,), quarters, (before,) if ties else ()))
            place, turn, held = place + quarters, turn + 1, ties
        chord = next(reversed(changes.values()), chord)
        notes[0] = replace(notes[0], dynamic=next((note.dynamic for note in bar.notes if note.dynamic), None))
        yield replace(bar, notes=tuple(notes))


def _rhythm(tune: Bar, changes: Sequence[Fraction], needs: Needs, *, moves: bool) -> list[tuple[Fraction, bool]]:
    """Lengths, each with whether it is tied. Where no others are allowed to fill the bar, the melody's own are."""
    meter = tune.meter or TimeSignature()
    pulse = meter.beat if needs.grade is None or meter.quarters % (2 * meter.beat) else meter.quarters / 2
    spans = [end - start for start, end in pairwise(sorted({Fraction(0), *changes, tune.quarters}))]
    stock = needs.controls.rhythm.lengths if needs.controls.rhythm else ()
    for slots in (spans, [tune.quarters]):
        filled = [_filled(slot, [pulse, slot, *stock] if moves else [slot, *stock], needs) for slot in slots]
        if all(filled):
            return [(length, False) for lengths in filled for length in lengths]
    return [(note.quarters, bool(note.tied)) for note in tune.notes]


def _filled(quarters: Fraction, choices: Sequence[Fraction], needs: Needs) -> list[Fraction]:
    """The first choice over and over, or else the longest that leave no gap."""
    if quarters % choices[0] == 0 and needs.allows(choices[0]):
        return [choices[0]] * int(quarters / choices[0])
    allowed = [length for length in choices if needs.allows(length)]
    return list(Lengths(allowed).split(quarters)) if allowed and Lengths(allowed).fill(quarters) else []


def _pitch(
    chord: ChordSymbol, key: Tonality, room: range, before: Pitch | None, *, turn: int, widest: int, is_fixed: bool
) -> Pitch:
    """The root where a chord enters, then its fifth and third in turn, or the nearest to that in the key."""
    root, third, fifth = chord.tones[:3]
    liked = (root, third, fifth) if turn == 0 or is_fixed else ((fifth, third) if turn % 2 else (third, fifth))

    def cost(midi: int) -> float:
        leap = abs(midi - before.midi) if before else midi - room[0]
        rank = liked.index(midi % 12) if midi % 12 in liked else 3 if midi % 12 in chord.tones else 9
        is_foreign = midi % 12 not in key.scale and (is_fixed or turn > 0)
        return 100 * is_foreign + 50 * bool(before and leap > widest) + 10 * rank + leap / 2

    return key.spell(min(room, key=cost))
