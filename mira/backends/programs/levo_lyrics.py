"""Lyrics as people write them, in the one-line form that SongGeneration reads.

[intro-short] ; [verse] First line. Second line. ; [outro-short]
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

_NAMES = r"(?:pre|post)[- ]?chorus|verse|chorus|refrain|hook|bridge|intro|outro|interlude|instrumental|solo"
_LABEL = rf"(?:{_NAMES})(?: *\d+)?(?: *\(?x *\d\)?)?"
_HEADING = re.compile(
    rf"[#* ]*(?:\[(?P<tag>[^\[\]]*)\]|\((?P<aside>{_LABEL})\)|(?P<label>{_LABEL})(?=[* ]*(?::|$)))[*: ]*", re.IGNORECASE
)
_OWN_TAG = re.compile(r"(?:intro|inst|outro)-(?:short|medium|long)|silence")
_TAGS = (
    (r"pre[- ]?chorus|bridge", "bridge"),
    (r"chorus|refrain|hook", "chorus"),
    (r"verse", "verse"),
    (r"intro", "intro-short"),
    (r"outro|\bend|fade", "outro-short"),
    (r"\binst|interlude|solo|break|drop", "inst-short"),
)
_SUNG = ("verse", "chorus", "bridge")
_LINE_END = re.compile(r"[.!?;。]+")
_CHINESE = re.compile(r"[\u4e00-\u9fff]$")


@dataclass
class _Section:
    tag: str | None
    """None for a stanza with no heading."""
    lines: list[str] = field(default_factory=list)


def convert(lyrics: str) -> str | None:
    """None if there is no word to sing."""
    sections = list(_named(_sections(lyrics)))
    if not any(section.lines for section in sections):
        return None
    # Without these the song starts on its first word and stops on its last.
    if sections[0].lines:
        sections.insert(0, _Section("intro-short"))
    if sections[-1].lines:
        sections.append(_Section("outro-short"))
    return " ; ".join(map(_written, sections))


def _sections(lyrics: str) -> list[_Section]:
    sections = [_Section(None)]
    # A semicolon before a tag is the model's own separator, so lyrics already in its form pass through.
    for line in re.sub(r"; *(?=\[)", "\n", unicodedata.normalize("NFKC", lyrics)).splitlines():
        words = line.strip()
        if not words and sections[-1].lines:
            sections.append(_Section(None))
        if heading := _HEADING.match(words):
            words = words[heading.end() :]
            if tag := _tag(heading["tag"] or heading["aside"] or heading["label"] or ""):
                sections.append(_Section(tag))
        sections[-1].lines += _lines(words)
    return sections


def _tag(heading: str) -> str | None:
    """None for a direction such as [whispered]."""
    heading = heading.strip().lower()
    if _OWN_TAG.fullmatch(heading):
        return heading
    return next((tag for pattern, tag in _TAGS if re.search(pattern, heading)), None)


def _lines(text: str) -> list[str]:
    text = re.sub(r"\[[^\[\]]*\]", " ", text).replace("’", "'").replace("、", ",")
    # Letters, their accents and digits stay. Other marks are either the format's own or unknown to the model.
    pieces = (
        "".join(sign if unicodedata.category(sign)[0] in "LMN" or sign in "',-" else " " for sign in piece)
        for piece in _LINE_END.split(text)
    )
    return [line for piece in pieces if (line := " ".join(piece.split()).strip(" ,-"))]


def _named(sections: list[_Section]) -> Iterator[_Section]:
    """Sung tags for sections with words and for no others. A stanza that comes twice is the chorus."""
    times = Counter(tuple(section.lines) for section in sections)
    chorus: list[str] = []
    for section in sections:
        # A bare [Chorus] means "again".
        lines = section.lines or (chorus if section.tag == "chorus" else [])
        if lines:
            tag = section.tag if section.tag in _SUNG else "chorus" if times[tuple(lines)] > 1 else "verse"
            chorus = lines if tag == "chorus" else chorus
            yield _Section(tag, lines)
        elif section.tag and section.tag not in _SUNG:
            yield section


def _written(section: _Section) -> str:
    if not section.lines:
        return f"[{section.tag}]"
    if _CHINESE.search(section.lines[-1]):
        return f"[{section.tag}] {'.'.join(section.lines)}"
    return f"[{section.tag}] {'. '.join(section.lines)}."
