"""A score as MusicXML, for notation programs and for engraving."""

import re
from dataclasses import replace
from itertools import zip_longest
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from mira.core.pitch import Pitch
from mira.score.model import Score, Voice
from mira.score.spelling import drum_places
from mira.score.staves import players
from mira.score.transposition import Interval, as_written

_PROLOGUE = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN"'
    ' "http://www.musicxml.org/dtds/partwise.dtd">\n'
)
# In notes.
_SPARSE_LINE, _FULL_LINE = 32, 46
_DYNAMIC = ".//dynamics/*"
_AFTER_STAFF = ("beam", "notations", "lyric", "sound")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_musicxml(score: Score) -> str:
    """A staff for each voice, at the pitch that its player reads. The same score always gives the same text.

    Raises:
        InputError: a note is too short to print.
    """
    # music21 writes the measures. Its header would add a date, random ids and itself as the composer.
    root = Element("score-partwise", version="4.0")
    if score.title:
        _add(SubElement(root, "work"), "work-title", score.title)
    _add(SubElement(SubElement(root, "identification"), "encoding"), "software", "mira")
    part_list = SubElement(root, "part-list")
    line_starts = _line_starts(score)
    for number, (voice, *left_hand) in enumerate(players(score), 1):
        part = SubElement(root, "part", id=f"P{number}")
        part.extend(_measures(voice, score.melody if number > 1 else None))
        for lower in left_hand:
            _add_lower_staff(part, _measures(lower, score.melody))
        if voice.transposition:
            _state_transposition(voice, part)
        part_list.append(_describe(voice, f"P{number}"))
        if voice.percussion:
            _name_drums(voice, part)
        for place, measure in enumerate(part):
            if place in line_starts:
                measure.insert(0, Element("print", {"new-system": "yes"}))
    indent(root)
    return _PROLOGUE + _NOT_XML.sub("", tostring(root, encoding="unicode")) + "\n"


def _measures(voice: Voice, top: Voice | None) -> list[Element]:
    """Under a `top` staff, a voice leaves out the tempo, the sections and the directions that stand there."""
    from music21.musicxml.m21ToXml import PartExporter

    from mira.score.music21_parts import to_part

    if top:
        above = {place: bar.direction for place, bar in enumerate(top.bars)}
        bars = (
            replace(bar, tempo=None, section="", direction="" if bar.direction == above.get(place) else bar.direction)
            for place, bar in enumerate(voice.bars)
        )
        voice = replace(voice, bars=tuple(bars))
    exporter = PartExporter(to_part(as_written(voice)))
    exporter.makeNotation = False
    measures: list[Element] = exporter.parse().findall("measure")
    return measures


def _line_starts(score: Score) -> set[int]:
    """The bars that open a line. Lines are phrases: eight bars, halved until they fit."""
    pickup = int(score.pickup > 0)
    # A bar line, and the room after a long note, take about as much as two notes.
    widths = [
        2 + max(len(bar.notes) if bar else 0 for bar in bars) for bars in zip_longest(*(v.bars for v in score.voices))
    ]

    def starts(start: int, bars: int) -> set[int]:
        if bars == 1 or sum(widths[start : start + bars]) <= (_SPARSE_LINE if bars == 8 else _FULL_LINE):
            return {start}
        return starts(start, bars // 2) | starts(start + bars // 2, bars // 2)

    return {start for block in range(pickup, len(widths), 8) for start in starts(block, 8)} - {pickup}


def _add_lower_staff(part: Element, lower: list[Element]) -> None:
    """Put a second staff's measures into the part's own. The key, meter, bar lines and shared dynamics stand once."""
    attributes = part.find("measure/attributes")
    clef = lower[0].find("attributes/clef")
    assert attributes is not None, "the first measure has attributes"
    assert clef is not None, "the first measure has a clef"
    _insert(attributes, "staves", "2", before=("clef",))
    attributes.append(clef)
    for number, each in enumerate(attributes.iterfind("clef"), 1):
        each.set("number", str(number))
    marked: set[str] = set()
    for measure, other in zip(part, lower, strict=True):
        marked = {mark.tag for mark in measure.iterfind(_DYNAMIC)} or marked
        music = [
            each
            for each in other
            if each.tag in ("note", "direction", "harmony")
            and marked.isdisjoint(mark.tag for mark in each.iterfind(_DYNAMIC))
        ]
        for staff, elements in (("1", list(measure)), ("2", music)):
            for element in elements:
                _put_on_staff(element, staff)
        length = sum(int(note.findtext("duration", "0")) for note in measure if note.tag == "note" and _is_first(note))
        if length:
            music.insert(0, Element("backup"))
            _add(music[0], "duration", str(length))
        end = len(measure) - len(measure.findall("barline[@location='right']"))
        measure[end:end] = music


def _is_first(note: Element) -> bool:
    """The other notes of a chord take no time."""
    return note.find("chord") is None


def _put_on_staff(element: Element, staff: str) -> None:
    if element.tag == "note":
        _insert(element, "voice", staff, before=("type", "dot", "accidental", *_AFTER_STAFF))
        for slur in element.iter("slur"):
            slur.set("number", staff)
    if element.tag in ("note", "direction", "harmony"):
        _insert(element, "staff", staff, before=_AFTER_STAFF)


def _state_transposition(voice: Voice, part: Element) -> None:
    """Say how far from the written notes the part sounds, wherever a key could change the spelling of that."""
    stated = None
    for bar, measure in zip(voice.bars, part, strict=False):
        interval, attributes = Interval.of(voice.transposition, bar.key), measure.find("attributes")
        if interval == stated or attributes is None:
            continue
        stated, steps = interval, Pitch("C").step - interval.pitch(Pitch("C")).step
        octaves = int(-interval.semitones / 12)
        transpose = SubElement(attributes, "transpose")
        _add(transpose, "diatonic", str(steps - 7 * octaves))
        _add(transpose, "chromatic", str(-interval.semitones - 12 * octaves))
        if octaves:
            _add(transpose, "octave-change", str(octaves))


def _describe(voice: Voice, part_id: str) -> Element:
    """The part's name and its sounds: one program, or each drum that it strikes."""
    entry = Element("score-part", id=part_id)
    _add(entry, "part-name", voice.name)
    if voice.percussion:
        sounds = {f"{part_id}-I{key}": {"midi-channel": 10, "midi-unpitched": key + 1} for key in drum_places(voice)}
    else:
        sounds = {} if voice.program is None else {f"{part_id}-I1": {"midi-program": voice.program + 1}}
    for sound_id in sounds:
        _add(SubElement(entry, "score-instrument", id=sound_id), "instrument-name", voice.name)
    for sound_id, settings in sounds.items():
        sound = SubElement(entry, "midi-instrument", id=sound_id)
        for tag, value in settings.items():
            _add(sound, tag, str(value))
    return entry


def _name_drums(voice: Voice, part: Element) -> None:
    """Say which drum each note strikes, so that a notation program plays it back right."""
    keys = {(place.note, place.head): key for key, place in drum_places(voice).items()}
    for note in part.iterfind("measure/note[unpitched]"):
        position = f"{note.findtext('unpitched/display-step')}{note.findtext('unpitched/display-octave')}"
        key = keys[position, note.findtext("notehead", "normal")]
        after = max(place for place, child in enumerate(note) if child.tag in ("duration", "tie"))
        note.insert(after + 1, Element("instrument", id=f"{part.get('id')}-I{key}"))


def _insert(parent: Element, tag: str, text: str, *, before: tuple[str, ...]) -> None:
    """MusicXML fixes the order of an element's children."""
    child = Element(tag)
    child.text = text
    parent.insert(next((place for place, each in enumerate(parent) if each.tag in before), len(parent)), child)


def _add(parent: Element, tag: str, text: str) -> None:
    SubElement(parent, tag).text = text
