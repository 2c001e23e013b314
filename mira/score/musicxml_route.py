"""The way through a MusicXML score that has a da capo or a dal segno."""

import re
from collections import defaultdict
from itertools import pairwise
from string import ascii_uppercase
from xml.etree.ElementTree import Element

# By the attribute of <sound> that says the same to a player.
_WORDS = {
    "dacapo": re.compile(r"\bD\. ?C\b|(?i:\bda capo\b)"),
    "dalsegno": re.compile(r"\bD\. ?S\b|(?i:\bdal segno\b)"),
    "fine": re.compile(r"(?i)^fine\W*$"),
    "tocoda": re.compile(r"(?i)^(?:to|al) coda\b"),
    "coda": re.compile(r"(?i)^coda\W*$"),
    "segno": re.compile(r"(?i)^segno\W*$"),
}


def signs_in(root: Element) -> dict[str, list[int]]:
    """For each sign that any part has, the indices of its measures."""
    found: defaultdict[str, set[int]] = defaultdict(set)
    for part in root.iterfind("part"):
        for place, measure in enumerate(part.iterfind("measure")):
            names = {name for sound in measure.iter("sound") for name, value in sound.items() if value != "no"}
            names |= {each.tag for each in measure.iterfind("*//*") if each.tag in ("segno", "coda")}
            texts = [(words.text or "").strip() for words in measure.iter("words")]
            for name, pattern in _WORDS.items():
                if name in names or any(map(pattern.search, texts)):
                    found[name].add(place)
    return {name: sorted(places) for name, places in found.items()}


def route(signs: dict[str, list[int]], count: int) -> tuple[list[str], str]:
    """Each measure's part and the order of the parts. The order is empty unless there is one jump, with a clear way."""
    jumps = signs.get("dacapo", []) + signs.get("dalsegno", [])
    backs = [0] if "dacapo" in signs else signs.get("segno", [])
    if len(jumps) != 1 or len(backs) != 1 or backs[0] > jumps[0]:
        return [""] * count, ""
    turn, back = jumps[0] + 1, backs[0]
    # The coda's sign also marks the place to leave for it.
    leaves = [place + 1 for place in signs.get("tocoda", signs.get("coda", [])) if back <= place < turn]
    if fines := [place + 1 for place in signs.get("fine", []) if back <= place < turn]:
        stretches = [(0, turn), (back, fines[0])]
    else:
        stretches = [(0, turn), (back, leaves[0] if leaves else turn), (turn, count)]
    cuts = sorted({count, *(place for stretch in stretches for place in stretch)})
    parts = [letter for letter, ends in zip(ascii_uppercase, pairwise(cuts), strict=False) for _ in range(*ends)]
    return parts, "".join("".join(dict.fromkeys(parts[start:stop])) for start, stop in stretches)
