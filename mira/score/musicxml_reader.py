"""From a MusicXML file, plain or compressed, to a `Score`. music21 parses it."""

import warnings
import zlib
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import zip_longest
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring
from zipfile import BadZipFile, ZipFile, is_zipfile

from music21 import bar as barlines
from music21 import dynamics, harmony, instrument, key, meter, note, pitch, spanner, stream, tempo
from music21.musicxml.xmlToM21 import MusicXMLImporter

from mira.core.errors import InputError, describe
from mira.core.pitch import Pitch, Tonality
from mira.score import musicxml_marks as marks
from mira.score.key_analysis import is_in_key
from mira.score.model import Bar, Metronome, Note, Score, TimeSignature, Voice
from mira.score.musicxml_route import route, signs_in
from mira.score.signatures import inferred_key, key_of, with_opening_key
from mira.score.transposition import transposed_key

MAX_XML_BYTES = 50_000_000

_MODES = {"ionian": "major", "aeolian": "minor"} | {
    mode: mode for mode in ("major", "minor", "dorian", "phrygian", "lydian", "mixolydian", "locrian")
}
_SNARE = 38


def read_musicxml(path: Path) -> Score:
    """Each staff's voices in turn, at sounding pitch.

    Raises:
        InputError: the file is not MusicXML, is too large, or has no notes.
    """
    root = _document(path)
    if root.tag != "score-partwise":
        raise InputError(f"{path} holds <{root.tag[:40]}>, not a MusicXML score. Export it as partwise MusicXML.")
    try:
        with warnings.catch_warnings(action="ignore"):
            _silence_cues(root)
            importer = MusicXMLImporter()
            importer.xmlRootToScore(root, importer.stream)
            score = _score(importer.stream, root)
    except Exception as error:  # A faulty file raises anything from music21's own classes to AttributeError.
        raise InputError(f"{path} cannot be read as MusicXML ({describe(error)[:200]}). Export it again.") from error
    if not score.voices:
        raise InputError(f"{path} has no notes.")
    return _in_concert_key(score, any((mode.text or "").strip() in _MODES for mode in root.iterfind(".//key/mode")))


def _silence_cues(root: Element) -> None:
    """A cue shows another player's notes, so it is a rest."""
    for measure in root.iterfind("part/measure"):
        for cue in measure.findall("note[cue]"):
            if cue.find("chord") is not None or cue.find("grace") is not None:
                measure.remove(cue)
            else:
                cue[:] = [each for each in cue if each.tag in ("duration", "voice", "staff")]
                SubElement(cue, "rest")


def _in_concert_key(score: Score, states_mode: bool) -> Score:
    """Horns and timpani are often written without a signature, so such parts take the key of another."""

    def is_signed(voice: Voice) -> bool:
        return any(bar.key and transposed_key(bar.key, voice.transposition).sharps for bar in voice.bars)

    guide = max(score.voices, key=lambda voice: (not voice.percussion, is_signed(voice), not voice.transposition % 12))

    def guided(voice: Voice) -> Voice:
        bars = tuple(replace(bar, key=model.key) for bar, model in zip(voice.bars, guide.bars, strict=False))
        return voice if is_signed(voice) else replace(voice, bars=bars + voice.bars[len(bars) :])

    score = replace(score, voices=tuple(map(guided, score.voices)))
    opening = score.melody.bars[0].key
    is_default = opening is None or (
        opening.mode == "major" and not transposed_key(opening, guide.transposition).sharps
    )
    if opening and states_mode and (not is_default or is_in_key(score, opening)):
        return score
    return with_opening_key(score, inferred_key(score, opening.sharps if opening and not is_default else None))


def _document(path: Path) -> Element:
    try:
        if not is_zipfile(path):
            with path.open("rb") as file:
                return _parsed(file.read(MAX_XML_BYTES + 1), path)
        with ZipFile(path) as archive:
            with archive.open("META-INF/container.xml") as file:
                entry = _parsed(file.read(MAX_XML_BYTES + 1), path).find(".//{*}rootfile")
            with archive.open("" if entry is None else entry.get("full-path", "")) as file:
                return _parsed(file.read(MAX_XML_BYTES + 1), path)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except (BadZipFile, EOFError, KeyError, RuntimeError, zlib.error) as error:
        raise InputError(f"{path} is not a whole compressed MusicXML file. Export it again.") from error


def _parsed(content: bytes, path: Path) -> Element:
    if len(content) > MAX_XML_BYTES:
        raise InputError(f"{path} holds more than the limit of {MAX_XML_BYTES:,} bytes of MusicXML.")
    try:
        return fromstring(content.lstrip())
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path} is not XML: {error}.") from error


def _score(parsed: stream.Score, root: Element) -> Score:
    shifts = list(map(_transposition, parsed.parts))
    parsed.toSoundingPitch(inPlace=True)
    staves = [list(part.getElementsByClass(stream.Measure)) for part in parsed.parts]
    tempi = _tempi(staves)
    endings = {
        id(measure): tuple(bracket.numberRange)
        for bracket in parsed.recurse().getElementsByClass(spanner.RepeatBracket)
        for measure in _bracketed(bracket, staves)
    }
    lengths = [
        max((Fraction(each.highestTime) for each in column if each and _has_notes(each)), default=None)
        for column in zip_longest(*staves)
    ]
    signs = signs_in(root)
    letters, order = route(signs, len(lengths))
    voices: list[Voice] = []
    seen = set()
    for part, measures, shift in zip(parsed.parts, staves, shifts, strict=True):
        frames = [
            replace(bar, part=letter) for bar, letter in zip(_frames(measures, tempi, endings), letters, strict=False)
        ]
        player = str(part.id).rpartition("-Staff")[0]
        for layer, voice in enumerate(_voices(part, measures, frames, lengths)):
            voices.append(
                replace(voice, transposition=shift, lower_staff=bool(player) and player in seen and not layer)
            )
            seen.add(player)
    voices.sort(key=lambda voice: voice.percussion)
    title = root.findtext("work/work-title") or root.findtext("movement-title") or ""
    return Score(tuple(voices), " ".join(title.split()), order, jumps="dacapo" in signs or "dalsegno" in signs)


def _transposition(part: stream.Part) -> int:
    player = part.getInstrument(returnDefault=False)
    interval = player.transposition if player and part.atSoundingPitch is False else None
    return -round(interval.semitones) if interval else 0


def _has_notes(measure: stream.Measure) -> bool:
    return any(not isinstance(each, harmony.Harmony) for each in measure.recurse().notes)


def _bracketed(bracket: spanner.RepeatBracket, staves: list[list[stream.Measure]]) -> Iterator[stream.Measure]:
    """Every staff's measures under an ending. The bracket itself may name only the first and last of one staff."""
    for measures in staves:
        if places := [place for place, measure in enumerate(measures) if bracket.hasSpannedElement(measure)]:
            yield from (measure for staff in staves for measure in staff[places[0] : places[-1] + 1])


def _tempi(staves: list[list[stream.Measure]]) -> dict[int, Metronome]:
    """By bar, the first mark in any staff."""
    found: dict[int, Metronome] = {}
    for measures in staves:
        for place, measure in enumerate(measures):
            for mark in measure.recurse().getElementsByClass(tempo.MetronomeMark):
                if (
                    bpm := mark.numberSounding if mark.numberImplicit else mark.number or mark.numberSounding
                ) and bpm > 0:
                    found.setdefault(place, Metronome(float(bpm), Fraction(mark.referent.quarterLength)))
    return found


def _frames(
    measures: list[stream.Measure], tempi: dict[int, Metronome], endings: dict[int, tuple[int, ...]]
) -> Iterator[Bar]:
    """Each bar with all that is in force in it, and no notes yet."""
    bar = Bar((), None, None)
    opens_next = False
    for place, measure in enumerate(measures):
        signature = measure.getElementsByClass(meter.TimeSignature).first()
        keys = measure.getElementsByClass(key.KeySignature).first()
        left, right = measure.leftBarline, measure.rightBarline
        closes = isinstance(right, barlines.Repeat) and right.direction == "end"
        ending = endings.get(id(measure), ())
        bar = Bar(
            (),
            TimeSignature(signature.numerator, signature.denominator) if signature else bar.meter,
            _tonality(keys) if keys else bar.key,
            tempi.get(place, bar.tempo),
            opens_repeat=(isinstance(left, barlines.Repeat) and left.direction == "start")
            or (opens_next and not ending),
            repeats=max(1, min((getattr(right, "times", None) or 2) - 1, 15)) if closes else 0,
            ending=ending,
            section=marks.section_of(measure),
            direction=marks.direction_of(measure),
        )
        # A repeat with no opening sign goes back to the one before it.
        opens_next = closes or (opens_next and bool(ending))
        yield bar


def _tonality(signature: key.KeySignature) -> Tonality | None:
    if signature.sharps is None:
        return None
    return key_of(signature.sharps, _MODES.get(getattr(signature, "mode", ""), "major"))


def _voices(
    part: stream.Part, measures: list[stream.Measure], frames: list[Bar], lengths: list[Fraction | None]
) -> Iterator[Voice]:
    player = part.getInstrument(returnDefault=False)
    layers = [list(measure.voices) or [measure] for measure in measures]
    for layer in range(max(map(len, layers), default=0)):
        holders = [own[layer] if layer < len(own) else None for own in layers]
        heard = [each for holder in holders if holder is not None for each in holder.notes]
        verses = marks.verses_of(heard)
        written = (
            replace(frame, notes=tuple(_notes(holder, measure, verses, marked=layer == 0)))
            for frame, holder, measure in zip(frames, holders, measures, strict=True)
        )
        bars = tuple(map(_rested, written, lengths))
        if any(each.pitches for bar in bars for each in bar.notes):
            unpitched = any(isinstance(head, note.Unpitched) for each in heard for head in _heads(each))
            yield Voice(
                bars,
                name=" ".join((part.partName or "").split()),
                program=None if unpitched or player is None else player.midiProgram,
                percussion=unpitched or isinstance(player, instrument.UnpitchedPercussion),
                has_lyrics=bool(verses),
            )


def _rested(bar: Bar, length: Fraction | None) -> Bar:
    """A whole-bar rest lasts as long as the other staves play, as in a pickup."""
    if length and len(bar.notes) == 1 and not bar.notes[0].pitches:
        return replace(bar, notes=(replace(bar.notes[0], quarters=length),))
    return bar


def _notes(
    holder: stream.Stream[note.GeneralNote] | None, measure: stream.Measure, verses: list[int], *, marked: bool
) -> Iterator[Note]:
    """One voice of a measure, with rests for its gaps. Grace notes are passed over."""
    symbols = {each.offset: each.figure for each in measure.getElementsByClass(harmony.ChordSymbol) if marked}
    levels = {each.offset: each.value for each in measure.getElementsByClass(dynamics.Dynamic)}
    now = Fraction(0)
    for each in () if holder is None else holder.notesAndRests:
        onset, quarters = Fraction(each.offset), Fraction(each.quarterLength)
        if not quarters or onset < now or isinstance(each, harmony.Harmony):
            continue
        if onset > now:
            yield Note((), onset - now)
        heads = _heads(each)
        tied = tuple(_pitch(head) for head in heads if head.tie and head.tie.type in ("start", "continue"))
        symbol = symbols.get(each.offset)
        yield Note(
            tuple(map(_pitch, heads)),
            quarters,
            tied,
            levels.get(each.offset),
            symbol and symbol.replace("-", "b"),
            marks.articulations_of(each),
            marks.slur_of(each),
            marks.syllables_of(each, verses),
        )
        now = onset + quarters
    if (end := Fraction(measure.highestTime) or Fraction(measure.barDuration.quarterLength)) > now:
        yield Note((), end - now)


def _heads(element: note.GeneralNote) -> list[note.NotRest]:
    return list(getattr(element, "notes", [element])) if isinstance(element, note.NotRest) else []


def _pitch(head: note.NotRest) -> Pitch:
    sounding: pitch.Pitch | None = getattr(head, "pitch", None)
    if sounding is None:
        return Tonality().spell(getattr(head.storedInstrument, "percMapPitch", None) or _SNARE)
    return Pitch(sounding.step, round(sounding.alter), sounding.implicitOctave)
