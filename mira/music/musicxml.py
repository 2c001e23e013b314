"""A score as MusicXML, for notation programs and for engraving."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from mira.music.score import Score, Voice
from mira.music.spelling import drum_places

_PROLOGUE = (
    '<?xml version="1.0" encoding="UTF-8"?>\n'
    '<!DOCTYPE score-partwise PUBLIC "-//Recordare//DTD MusicXML 4.0 Partwise//EN"'
    ' "http://www.musicxml.org/dtds/partwise.dtd">\n'
)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_musicxml(score: Score) -> str:
    """A staff for each voice, at sounding pitch. The same score always gives the same text.

    Raises:
        InputError: a note is too short to print.
    """
    # music21 writes the measures. Its header would add a date, random ids and itself as the composer.
    root = Element("score-partwise", version="4.0")
    if score.title:
        _add(SubElement(root, "work"), "work-title", score.title)
    _add(SubElement(SubElement(root, "identification"), "encoding"), "software", "mira")
    part_list = SubElement(root, "part-list")
    for number, voice in enumerate(score.voices, 1):
        part = SubElement(root, "part", id=f"P{number}")
        part.extend(_measures(voice, with_tempo=number == 1))
        part_list.append(_describe(voice, f"P{number}"))
        if voice.percussion:
            _name_drums(voice, part)
    indent(root)
    return _PROLOGUE + _NOT_XML.sub("", tostring(root, encoding="unicode")) + "\n"


def _measures(voice: Voice, *, with_tempo: bool) -> list[Element]:
    from music21.musicxml.m21ToXml import PartExporter

    from mira.music.parts import to_part

    exporter = PartExporter(to_part(voice, with_tempo=with_tempo))
    exporter.makeNotation = False
    measures: list[Element] = exporter.parse().findall("measure")
    return measures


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


def _add(parent: Element, tag: str, text: str) -> None:
    SubElement(parent, tag).text = text
