"""A pickup into the melody's first note, made up for in the last bar."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from random import Random

from mira.composer.lengths import Lengths
from mira.composer.playing.needs import Needs
from mira.core.checks.playing import Pickup
from mira.core.controls import Controls
from mira.core.errors import GenerationFailed
from mira.core.pitch import Pitch, Tonality
from mira.score.model import Bar, Metronome, Note, Score, TimeSignature, Voice

_EIGHTH = Fraction(1, 2)
_FOURTH = 5


def pickup_quarters(pickup: Pickup, meter: TimeSignature, needs: Needs) -> Fraction:
    """What is asked for, or else the first length that is usual and allowed."""
    asked = pickup.quarters or (pickup.beats and pickup.beats * meter.beat)
    return Fraction(asked).limit_denominator(48) if asked else next(iter(_choices(meter, needs)), _usual(meter))


def pickup_s(controls: Controls, meter: TimeSignature, tempo: Metronome) -> float:
    """When bar 1 will start."""
    if not (controls.playing and (needs := Needs.of(controls)).pickup):
        return 0
    return 60 * float(pickup_quarters(needs.pickup, meter, needs)) / tempo.quarters_per_minute


def with_pickup(score: Score, pickup: Pickup, needs: Needs, rng: Random, *, player: int = 0) -> Score:
    """It is played by the voice with the index `player`, and the others rest until the first full bar.

    A loop that comes after an intro keeps its last bar whole.

    Raises:
        GenerationFailed: the pickup is no shorter than a bar, or the allowed note lengths cannot fill it.
    """
    opening = score.melody.bars[0]
    lengths = _lengths(pickup, opening.meter or TimeSignature(), needs, rng)
    quarters = sum(lengths, Fraction(0))
    pitches = _pitches(score.voices[player], len(lengths), needs, rng)
    notes = [Note((pitch,), length) for pitch, length in zip(pitches, lengths, strict=True)]
    endings = [_shortened(voice.bars[-1], quarters) for voice in score.voices]
    loop = needs.controls.loop
    if (
        len(score.melody.bars) == 1
        or (loop and loop.intro)
        or not _ends_alike(score.melody.bars[-1], endings[0], needs)
    ):
        endings = [voice.bars[-1] for voice in score.voices]
    voices = []
    for place, (voice, ending) in enumerate(zip(score.voices, endings, strict=True)):
        first = voice.bars[0]
        upbeat = Bar(tuple(notes) if place == player else (Note((), quarters),), first.meter, first.key, first.tempo)
        voices.append(replace(voice, bars=(upbeat, *voice.bars[:-1], ending)))
    voices[player] = _dynamic_first(voices[player])
    return replace(score, voices=tuple(voices))


def _usual(meter: TimeSignature) -> Fraction:
    return _EIGHTH if meter.unit > 4 else Fraction(1)


def _choices(meter: TimeSignature, needs: Needs) -> list[Fraction]:
    stock = needs.controls.rhythm.lengths if needs.controls.rhythm else ()
    return [length for length in (_usual(meter), _EIGHTH, *stock) if needs.allows(length)]


def _lengths(pickup: Pickup, meter: TimeSignature, needs: Needs, rng: Random) -> list[Fraction]:
    quarters, rhythm = pickup_quarters(pickup, meter, needs), needs.controls.rhythm
    if quarters >= meter.quarters:
        raise GenerationFailed(f"A piece in {meter} cannot be {pickup}, which fills a bar. Ask for a shorter one.")
    is_lively = needs.grade and needs.grade.level > 2 and not (pickup.quarters or pickup.beats) and rng.random() < 0.5
    for length in (_EIGHTH if is_lively else _usual(meter), quarters, *_choices(meter, needs)):
        if quarters % length == 0 and needs.allows(length):
            return [length] * int(quarters / length)
    if not rhythm:
        return [quarters]
    if not Lengths(rhythm.lengths).fill(quarters):
        raise GenerationFailed(f"No piece is {pickup} and has {rhythm}. Change one of them.")
    return list(Lengths(rhythm.lengths).split(quarters))


def _pitches(melody: Voice, count: int, needs: Needs, rng: Random) -> list[Pitch]:
    """From the dominant, or by step. They keep to the melody's own range, and so to every limit that it keeps."""
    sung = [note.pitches[-1] for bar in melody.bars for note in bar.notes if note.pitches]
    key, goal = melody.bars[0].key or Tonality(), sung[0]
    # Notes that the melody has are spelt and raised as its key needs.
    known = sorted({pitch.step: pitch for pitch in reversed(sung)}.values(), key=lambda pitch: pitch.step)
    widest = needs.controls.leap.semitones if needs.controls.leap else _FOURTH
    below, above = [p for p in known if p.step < goal.step], [p for p in reversed(known) if p.step > goal.step]
    ways = [side[-count:] for side in (below, above) if len(side) >= count]
    dominants = [pitch for pitch in known if pitch.pitch_class == key.scale[4] and pitch != goal]
    ways += [[pitch] * count for pitch in dominants if count < 3] * 2

    def is_near(way: list[Pitch]) -> bool:
        steps = zip(way, [*way[1:], goal], strict=True)
        return all(abs(after.midi - before.midi) <= min(widest, _FOURTH) for before, after in steps)

    return rng.choice([way for way in ways if is_near(way)] or [[goal] * count])


def _shortened(bar: Bar, by: Fraction) -> Bar:
    def kept(left: Fraction) -> Iterator[Note]:
        for note in bar.notes:
            if left > 0:
                yield note if note.quarters < left else replace(note, quarters=left, tied=())
            left -= note.quarters

    return replace(bar, notes=tuple(kept(bar.quarters - by)))


def _ends_alike(bar: Bar, shortened: Bar, needs: Needs) -> bool:
    """Whether the melody has lost no note, and its last is still of a length that is allowed."""
    before, after = ([note for note in each.notes if note.pitches] for each in (bar, shortened))
    return len(before) == len(after) and (before == after or needs.allows(after[-1].quarters))


def _dynamic_first(melody: Voice) -> Voice:
    upbeat, first, *rest = melody.bars
    if not (dynamic := first.notes[0].dynamic):
        return melody
    upbeat = replace(upbeat, notes=(replace(upbeat.notes[0], dynamic=dynamic), *upbeat.notes[1:]))
    first = replace(first, notes=(replace(first.notes[0], dynamic=None), *first.notes[1:]))
    return replace(melody, bars=(upbeat, first, *rest))
