"""A voice as a music21 part that is ready to export.

music21's own notation pass copies the score and searches it for each note's context. Ties, brackets and accidentals
are already known here, so they are set directly and that pass is never run.
"""

import math
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import groupby

from music21 import (
    articulations,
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
    spanner,
    stream,
    tempo,
    tie,
)
from music21 import bar as barlines
from music21 import note as notes
from music21 import pitch as pitches

from mira.score.beams import joins
from mira.score.model import Bar, Note, TimeSignature, Voice
from mira.score.spelling import Accidentals, DrumPlace, Printed, brackets, clef_of, drum_places, printed, tuplet_span

_SYMBOL = re.compile(r"([A-G][#b]?)(.*?)(?:/([A-G][#b]?))?")
_CHORD_KINDS = {suffix: kind for kind, (_, suffixes) in harmony.CHORD_TYPES.items() for suffix in suffixes}
_NO_BAR = Bar((), None, None)
_SPANS = {(False, True): "start", (True, True): "continue", (True, False): "stop"}
_SYLLABICS: dict[tuple[bool, bool], notes.SyllabicChoices] = {
    (False, False): "single",
    (False, True): "begin",
    (True, True): "middle",
    (True, False): "end",
}
_ARTICULATIONS: dict[str, Callable[[], articulations.Articulation]] = {
    "staccato": articulations.Staccato,
    "tenuto": articulations.Tenuto,
    "accent": articulations.Accent,
}

_Placed = list[tuple[Note, notes.GeneralNote]]
"""Each printed note with its element."""


def to_part(voice: Voice) -> stream.Part:
    part = stream.Part()
    drums = drum_places(voice) if voice.percussion else None
    bars = voice.bars or (_NO_BAR,)
    before = _NO_BAR
    placed: _Placed = []
    measures = []
    offset = Fraction(0)
    for number, bar in enumerate(bars, 0 if voice.pickup else 1):
        measure = stream.Measure(number=number)
        if number == 0:
            measure.showNumber = stream.enums.ShowNumber.NEVER
        if before is _NO_BAR:
            measure.coreInsert(0, _clef(voice))
        _mark_changes(measure, bar, before, with_key=drums is None)
        placed += _fill(measure, bar, _tied_over(before), drums)
        measures.append(measure)
        measure.coreElementsChanged()
        part.coreInsert(offset, measure)
        offset += bar.quarters
        before = bar
    if not bar.repeats:
        measure.rightBarline = barlines.Barline("final")
    for each in (*_slurs(placed), *_endings(bars, measures)):
        part.coreInsert(0, each)
    _add_lyrics(placed)
    part.coreElementsChanged()
    return part


def _tied_over(bar: Bar) -> set[int]:
    return {pitch.midi for note in bar.notes[-1:] for pitch in note.tied}


def _slurs(placed: _Placed) -> Iterator[spanner.Slur]:
    """Of slurs that overlap or lack an end, what can be drawn."""
    first = None
    for note, element in placed:
        if note.slur == "start" and first is None:
            first = element
        elif note.slur == "stop" and first is not None:
            yield spanner.Slur(first, element)
            first = None


def _endings(bars: tuple[Bar, ...], measures: list[stream.Measure]) -> Iterator[spanner.RepeatBracket]:
    for passes, run in groupby(zip(bars, measures, strict=True), key=lambda pair: pair[0].ending):
        if passes:
            yield spanner.RepeatBracket([measure for _, measure in run], number=list(passes))


def _add_lyrics(placed: _Placed) -> None:
    in_word: dict[int, bool] = {}
    for note, element in placed:
        for verse, syllable in enumerate(note.syllables, 1):
            if syllable:
                lyric = notes.Lyric(syllable.removesuffix("-"), verse, applyRaw=True)
                lyric.syllabic = _SYLLABICS[in_word.get(verse, False), syllable.endswith("-")]
                in_word[verse] = syllable.endswith("-")
                element.lyrics.append(lyric)


def _clef(voice: Voice) -> clef.Clef:
    if voice.percussion:
        return clef.PercussionClef()
    chosen = clef_of(voice)
    return clef.clefFromString(f"{chosen.sign}{chosen.line}", octaveShift=chosen.octaves)


def _mark_changes(measure: stream.Measure, bar: Bar, before: Bar, *, with_key: bool) -> None:
    if with_key and bar.key and bar.key != before.key:
        measure.coreInsert(0, key.Key(_name(bar.key.tonic), bar.key.mode))
    if bar.meter and bar.meter != before.meter:
        measure.coreInsert(0, meter.TimeSignature(str(bar.meter)))
    if bar.tempo and bar.tempo != before.tempo:
        mark = tempo.MetronomeMark(number=round(bar.tempo.bpm, 2), referent=duration.Duration(bar.tempo.beat))
        mark.placement = "above"  # type: ignore[assignment]  # music21 leaves it unannotated.
        measure.coreInsert(0, mark)
    if bar.section:
        measure.coreInsert(0, expressions.RehearsalMark(bar.section))
    if bar.direction:
        measure.coreInsert(0, _words(bar.direction))
    if bar.opens_repeat:
        measure.leftBarline = barlines.Repeat("start")
    if bar.repeats:
        measure.rightBarline = barlines.Repeat("end", bar.repeats + 1 if bar.repeats > 1 else None)


def _fill(measure: stream.Measure, bar: Bar, held: set[int], drums: dict[int, DrumPlace] | None) -> _Placed:
    """Add a bar's notes. `held` is tied over from the bar before."""
    if bar.meter and bar.quarters == bar.meter.quarters and not any(note.pitches or note.symbol for note in bar.notes):
        measure.coreInsert(0, rest := notes.Rest(quarterLength=bar.quarters, fullMeasure=True))
        _articulate(rest, bar.notes[-1])
        return []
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
        _articulate(element, shape.note)
        measure.coreInsert(offset, element)
        elements.append(element)
        held = {pitch.midi for pitch in shape.note.tied}
        offset += shape.note.quarters
    for group in brackets(shapes):
        elements[group[0]].duration.tuplets[0].type = "start"
        elements[group[-1]].duration.tuplets[0].type = "stop" if len(group) > 1 else "startStop"
    return [(shape.note, element) for shape, element in zip(shapes, elements, strict=True)]


def _articulate(element: notes.GeneralNote, note: Note) -> None:
    for name in note.articulations:
        if name == "fermata":
            element.expressions.append(fermata := expressions.Fermata())
            fermata.type = "upright"
        else:
            element.articulations.append(_ARTICULATIONS[name]())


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
    kind = _SPANS.get((arrives, leaves))
    return tie.Tie(kind) if kind else None


def _duration(value: Fraction, tuplet: int) -> duration.Duration:
    length = duration.Duration(value)
    if tuplet > 1:
        length.appendTuplet(duration.Tuplet(tuplet, tuplet_span(tuplet), length.type))
    return length


def _beams(bar: Bar, shapes: list[Printed]) -> list[beam.Beams | None]:
    signature = bar.meter or TimeSignature()
    values = [shape.value for shape in shapes]
    # A short bar is most often a pickup, so it is beamed as the end of a full one.
    start = max(Fraction(0), signature.quarters - bar.quarters) if bar.meter else Fraction(0)
    joined = [*joins([shape.note for shape in shapes], values, signature, start=start), False]
    flags = [(math.ceil(1 / value) - 1).bit_length() for value in values]
    return [
        _beam_levels(
            own,
            before=flags[place - 1] if joined[place] else 0,
            after=flags[place + 1] if joined[place + 1] else 0,
            after_dot=values[place - 1].numerator == 3,
        )
        for place, own in enumerate(flags)
    ]


def _beam_levels(own: int, *, before: int, after: int, after_dot: bool) -> beam.Beams | None:
    """A note's beams, from its own number of flags and those of the notes that it is joined to."""
    if not (before or after):
        return None
    beams = beam.Beams()
    for level in range(1, own + 1):
        if kind := _SPANS.get((level <= before, level <= after)):
            beams.append(kind)
        else:
            beams.append("partial", "left" if not after or (before and after_dot) else "right")
    return beams


def _symbol(text: str) -> harmony.ChordSymbol | expressions.TextExpression:
    """A chord symbol that reads as it was written. What is not one stays as text above the staff."""
    parts = _SYMBOL.fullmatch(text)
    if parts is None or parts[2] not in _CHORD_KINDS:
        return _words(text)
    root, suffix, bass = parts.groups()
    symbol = harmony.ChordSymbol()
    symbol.root(pitches.Pitch(_name(root)))
    symbol.bass(pitches.Pitch(_name(bass or root)), allow_add=True)
    symbol.inversion(0, transposeOnSet=False)
    symbol.chordKind, symbol.chordKindStr = _CHORD_KINDS[suffix], suffix
    return symbol


def _words(text: str) -> expressions.TextExpression:
    words = expressions.TextExpression(text)
    words.placement = "above"
    return words


def _name(name: str) -> str:
    """music21 writes a flat as "-"."""
    return name[0] + name[1:].replace("b", "-")
