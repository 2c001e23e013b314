"""A pickup into the melody's first note, made up for in the last bar."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from random import Random

from mira.composer.lengths import Lengths
from mira.composer.playing.needs import Needs
from mira.core.checks.playing import Pickup
from mira.core.errors import GenerationFailed
from mira.core.pitch import Pitch, Tonality
from mira.score.model import Bar, Note, Score, TimeSignature, Voice

_EIGHTH = Fraction(1, 2)
_FOURTH = 5


def with_pickup(score: Score, pickup: Pickup, needs: Needs, rng: Random) -> Score:
    """The others rest until the first full bar.

    Raises:
        GenerationFailed: the pickup is no shorter than a bar, or the allowed note lengths cannot fill it.
    """
    opening = score.melody.bars[0]
    lengths = _lengths(pickup, opening.meter or TimeSignature(), needs, rng)
    quarters = sum(lengths, Fraction(0))
    pitches = _pitches(score.melody, len(lengths), needs, rng)
    notes = [Note((pitch,), length) for pitch, length in zip(pitches, lengths, strict=True)]
    endings = [_shortened(voice.bars[-1], quarters) for voice in score.voices]
    if len(score.melody.bars) == 1 or not _ends_alike(score.melody.bars[-1], endings[0], needs):
        endings = [voice.bars[-1] for voice in score.voices]
    voices = []
    for place, (voice, ending) in enumerate(zip(score.voices, endings, strict=True)):
        first = voice.bars[0]
        upbeat = Bar((Note((), quarters),) if place else tuple(notes), first.meter, first.key, first.tempo)
        voices.append(replace(voice, bars=(upbeat, *voice.bars[:-1], ending)))
    return replace(score, voices=(_dynamic_first(voices[0]), *voices[1:]))


def _lengths(pickup: Pickup, meter: TimeSignature, needs: Needs, rng: Random) -> list[Fraction]:
    usual = _EIGHTH if meter.unit > 4 else Fraction(1)
    stock = needs.controls.rhythm.lengths if needs.controls.rhythm else ()
    choices = [length for length in (usual, _EIGHTH, *stock) if needs.allows(length)]
    asked = pickup.quarters or (pickup.beats and pickup.beats * meter.beat)
    quarters = Fraction(asked).limit_denominator(48) if asked else next(iter(choices), usual)
    if quarters >= meter.quarters:
        raise GenerationFailed(f"A piece in {meter} cannot be {pickup}, which fills a bar. Ask for a shorter one.")
    is_lively = needs.grade and needs.grade.level > 2 and not asked and rng.random() < 0.5
    for length in (_EIGHTH if is_lively else usual, quarters, *choices):
        if quarters % length == 0 and needs.allows(length):
            return [length] * int(quarters / length)
    if not stock:
        return [quarters]
    if not Lengths(stock).fill(quarters):
        raise GenerationFailed(f"No piece is {pickup} and has {needs.controls.rhythm}. Change one of them.")
    return list(Lengths(stock).split(quarters))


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
