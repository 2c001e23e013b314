"""A long MusicXML score as several short ones. Engraving it whole takes far more time and memory."""

from collections.abc import Iterator
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

_STRETCH_CHARACTERS = 1_000_000
_ATTRIBUTES = ("divisions", "key", "time", "staves", "clef", "staff-details", "transpose")
"""What holds until it is changed, in the order that the schema wants."""


def stretches(musicxml: str) -> Iterator[str]:
    """For what `to_musicxml` wrote. Each starts with a line of its own, and a tie or slur into it is not drawn."""
    if len(musicxml) < 2 * _STRETCH_CHARACTERS:
        yield musicxml
        return
    root = fromstring(musicxml)
    parts = root.findall("part")
    count, starts = max(map(len, parts)), [0]
    for place, measure in enumerate(parts[0]):
        is_due = (place - starts[-1]) / count * len(musicxml) >= _STRETCH_CHARACTERS
        if is_due and measure.find("print[@new-system]") is not None:
            starts.append(place)
    for start, stop in pairwise([*starts, count]):
        stretch = Element(root.tag, root.attrib)
        stretch.extend(each for each in root if each.tag == "part-list" or (each.tag != "part" and not start))
        for part in parts:
            if start and (measures := part[start:stop]):
                _state_attributes(measures[0], part[: start + 1])
            SubElement(stretch, "part", part.attrib).extend(part[start:stop])
        yield tostring(stretch, encoding="unicode")


def _state_attributes(measure: Element, so_far: list[Element]) -> None:
    """Open a measure with the key, meter and clefs that are in force."""
    in_force = {(each.tag, each.get("number")): each for bar in so_far for each in bar.iterfind("attributes/*")}
    for replaced in (*measure.findall("attributes"), *measure.findall("print")):
        measure.remove(replaced)
    measure.insert(0, attributes := Element("attributes"))
    attributes.extend(each for name in _ATTRIBUTES for each in in_force.values() if each.tag == name)
