"""A voice as a music21 part that is ready to export.

music21's own notation pass copies the score and searches it for each note's context. Ties, brackets and accidentals
are already known here, so they are set directly and that pass is never run.
"""

import math
import re
from fractions import Fraction
from functools import lru_cache

from music21 import bar as barlines
from music21 import (
    beam,
    chord,
    clef,
    duration,
    dynamics,
    expressions,
    harmony,
    key,
    meter,
    percussion,
    stream,
    tempo,
    tie,
)
from music21 import note as notes
from music21 import pitch as pitches

from mira.music.score import Bar, TimeSignature, Voice
from mira.music.spelling import Accidentals, DrumPlace, Printed, brackets, clef_of, drum_places, printed, tuplet_span

_SYMBOL = re.compile(r"([A-G][#b]?)(.*?)(?:/([A-G][#b]?))?")
_CHORD_KINDS = {suffix: kind for kind, (_, suffixes) in harmony.CHORD_TYPES.items() for suffix in suffixes}
_NO_BAR = Bar((), None, None)
_TIES = {(False, True): "start", (True, True): "continue", (True, False): "stop"}


def to_part(voice: Voice, *, with_tempo: bool) -> stream.Part:
    part = stream.Part()
    drums = drum_places(voice) if voice.percussion else None
    bars = voice.bars or (_NO_BAR,)
    pickup = bool(len(bars) > 1 and bars[0].meter and bars[0].quarters < bars[0].meter.quarters)
    before = _NO_BAR
    held: set[int] = set()
    offset = Fraction(0)
    for number, bar in enumerate(bars, 0 if pickup else 1):
        measure = stream.Measure(number=number)
        if number == 0:
            measure.showNumber = stream.enums.ShowNumber.NEVER
        if before is _NO_BAR:
            measure.coreInsert(0, _clef(voice))
        _mark_changes(measure, bar, before, with_key=drums is None, with_tempo=with_tempo)
        held = _fill(measure, bar, held, drums)
        measure.coreElementsChanged()
        part.coreInsert(offset, measure)
        offset += bar.quarters
        before = bar
    measure.rightBarline = barlines.Barline("final")
    part.coreElementsChanged()
    return part


def _clef(voice: Voice) -> clef.Clef:
    if voice.percussion:
        return clef.PercussionClef()
    chosen = clef_of(voice)
    return clef.clefFromString(f"{chosen.sign}{chosen.line}", octaveShift=chosen.octaves)


def _mark_changes(measure: stream.Measure, bar: Bar, before: Bar, *, with_key: bool, with_tempo: bool) -> None:
    if with_key and bar.key and bar.key != before.key:
        measure.coreInsert(0, key.Key(_name(bar.key.tonic), bar.key.mode))
    if bar.meter and bar.meter != before.meter:
        measure.coreInsert(0, meter.TimeSignature(str(bar.meter)))
    if with_tempo and bar.tempo and bar.tempo != before.tempo:
        mark = tempo.MetronomeMark(number=round(bar.tempo.bpm, 2), referent=duration.Duration(bar.tempo.beat))
        mark.placement = "above"  # type: ignore[assignment]  # music21 leaves it unannotated.
        measure.coreInsert(0, mark)


def _fill(measure: stream.Measure, bar: Bar, held: set[int], drums: dict[int, DrumPlace] | None) -> set[int]:
    """Add a bar's notes. `held` is tied over from the bar before, and what is returned is tied into the next."""
    if bar.meter and bar.quarters == bar.meter.quarters and not any(note.pitches or note.symbol for note in bar.notes):
        measure.coreInsert(0, notes.Rest(quarterLength=bar.quarters, fullMeasure=True))
        return set()
    shapes = printed(bar)
    accidentals = Accidentals(bar.key)
    elements = []
    offset = Fraction(0)
    for shape, beams in zip(shapes, _beams(bar, shapes), strict=True):
        if shape.note.dynamic:
            dynamic = dynamics.Dynamic(shape.note.dynamic)
            dynamic.placement = "below"
            measure.coreInsert(offset, dynamic)
        if shape.note.symbol:
            measure.coreInsert(offset, _symbol(shape.note.symbol))
        element = _pitched(shape, held, accidentals) if drums is None else _struck(shape, held, drums)
        if beams and isinstance(element, notes.NotRest):
            element.beams = beams
        measure.coreInsert(offset, element)
        elements.append(element)
        held = {pitch.midi for pitch in shape.note.tied}
        offset += shape.note.quarters
    for group in brackets(shapes):
        elements[group[0]].duration.tuplets[0].type = "start"
        elements[group[-1]].duration.tuplets[0].type = "stop" if len(group) > 1 else "startStop"
    return held


def _pitched(shape: Printed, held: set[int], accidentals: Accidentals) -> notes.GeneralNote:
    length = _duration(shape.value, shape.tuplet)
    heads = []
    for pitch in shape.note.pitches:
        sounding = pitches.Pitch(_name(pitch.name), octave=pitch.octave)
        shown = pitch.midi not in held and accidentals.needs_sign(pitch)
        if shown or pitch.alter:
            sounding.accidental = sign = pitches.Accidental(pitch.alter)
            sign.displayStatus = shown
        heads.append(head := notes.Note(sounding, duration=length))
        head.tie = _tie(pitch.midi in held, pitch in shape.note.tied)
    if len(heads) > 1:
        return chord.Chord(heads, duration=length)
    return heads[0] if heads else notes.Rest(duration=length, fullMeasure=False)


def _struck(shape: Printed, held: set[int], drums: dict[int, DrumPlace]) -> notes.GeneralNote:
    length = _duration(shape.value, shape.tuplet)
    heads = []
    for pitch in shape.note.pitches:
        place = drums[pitch.midi]
        heads.append(head := notes.Unpitched(displayName=place.note, duration=length))
        head.notehead, head.stemDirection = place.head, "up"
        head.tie = _tie(pitch.midi in held, pitch in shape.note.tied)
    if len(heads) > 1:
        return percussion.PercussionChord(heads, duration=length)
    return heads[0] if heads else notes.Rest(duration=length, fullMeasure=False)


def _tie(arrives: bool, leaves: bool) -> tie.Tie | None:
    kind = _TIES.get((arrives, leaves))
    return tie.Tie(kind) if kind else None


def _duration(value: Fraction, tuplet: int) -> duration.Duration:
    length = duration.Duration(value)
    if tuplet > 1:
        length.appendTuplet(duration.Tuplet(tuplet, tuplet_span(tuplet), length.type))
    return length


def _beams(bar: Bar, shapes: list[Printed]) -> list[beam.Beams | None]:
    """An even tuplet gets a beam of its own, which music21 would break at the plain subdivisions of the beat."""
    own: dict[int, beam.Beams] = {}
    for group in brackets(shapes):
        value = shapes[group[0]].value
        if len(group) > 1 and value < 1 and all(shapes[at].value == value and shapes[at].note.pitches for at in group):
            for place in group:
                own[place] = beam.Beams()
                own[place].fill(
                    duration.Duration(value).type, {group[0]: "start", group[-1]: "stop"}.get(place, "continue")
                )
    rhythm = tuple(
        (shape.value, shape.tuplet, bool(shape.note.pitches) and place not in own) for place, shape in enumerate(shapes)
    )
    by_meter = _beam_rhythm(rhythm, bar.meter or TimeSignature(), bar.quarters)
    return [own.get(place, beams) for place, beams in enumerate(by_meter)]


@lru_cache(maxsize=1024)
def _beam_rhythm(
    rhythm: tuple[tuple[Fraction, int, bool], ...], signature: TimeSignature, quarters: Fraction
) -> list[beam.Beams | None]:
    """Beams for (value, tuplet, may be beamed) triples. Most bars repeat the rhythm of another, and this is slow."""
    if len(rhythm) < 2 or all(value >= 1 for value, _, _ in rhythm):
        return [None] * len(rhythm)
    if quarters > signature.quarters:
        signature = TimeSignature(math.ceil(quarters), 4)
    elements = [
        (notes.Note if beamed else notes.Rest)(duration=_duration(value, tuplet)) for value, tuplet, beamed in rhythm
    ]
    # A short bar is most often a pickup, so it is beamed as the end of a full one.
    return _meter(signature).getBeams(elements, measureStartOffset=signature.quarters - quarters)


@lru_cache(maxsize=64)
def _meter(signature: TimeSignature) -> meter.TimeSignature:
    return meter.TimeSignature(str(signature))


def _symbol(text: str) -> harmony.ChordSymbol | expressions.TextExpression:
    """A chord symbol that reads as it was written. What is not one stays as text above the staff."""
    parts = _SYMBOL.fullmatch(text)
    if parts is None or parts[2] not in _CHORD_KINDS:
        words = expressions.TextExpression(text)
        words.placement = "above"
        return words
    root, suffix, bass = parts.groups()
    symbol = harmony.ChordSymbol()
    symbol.root(pitches.Pitch(_name(root)))
    symbol.bass(pitches.Pitch(_name(bass or root)), allow_add=True)
    symbol.inversion(0, transposeOnSet=False)
    symbol.chordKind, symbol.chordKindStr = _CHORD_KINDS[suffix], suffix
    return symbol


def _name(name: str) -> str:
    """music21 writes a flat as "-"."""
    return name[0] + name[1:].replace("b", "-")
