"""Lines of music: their tokens, and what each does to the voice being read."""

import re
from collections.abc import Callable

from mira.score.abc.bars import MAX_PASSES
from mira.score.abc.book import Line
from mira.score.abc.errors import AbcError, Unreadable, quote
from mira.score.abc.fields import parse_integer
from mira.score.abc.notes import LENGTH, NOTE, parse_head, parse_length
from mira.score.abc.text import unescape
from mira.score.abc.tune import TuneDraft
from mira.score.model import Articulation

MAX_CHORD_NOTES = 128
MAX_TUPLET_NUMBER = 64
DYNAMICS = {mark: mark for mark in ("ppp", "pp", "p", "mp", "mf", "f", "ff", "fff")} | {"pppp": "ppp", "ffff": "fff"}
_ARTICULATIONS: dict[str, Articulation] = {
    **dict.fromkeys((".", "staccato", "wedge"), "staccato"),
    **dict.fromkeys(("L", ">", "accent", "emphasis"), "accent"),
    **dict.fromkeys(("H", "fermata", "invertedfermata"), "fermata"),
    "tenuto": "tenuto",
}

# Be liberal (section 4.8): any run of thin and thick lines, with repeat dots on either side, or dots alone.
_BAR = r"(?:[.\[](?=\|)|:++\ ?(?=[|\]]))?+[|\]]++(?:\[\|)?+(?:\ ?:++(?!\|))?+|::++"
_PASSES = r"[0-9]++(?:[,-][0-9]++)*+"
# Spacing, line breaks, the characters that the standard reserves, and its one-character ornaments.
_SILENT = r"\s`\\$#*;?@~I-KM-Wuvk\ufeff\u200b\x1a"
# Every repeat is possessive or bounded, so no text can make the search backtrack.
_TOKEN = re.compile(
    rf"""(?:
        (?P<note>{NOTE})
      | (?P<bar>{_BAR})(?P<passes>{_PASSES})?+
      | (?P<rest>[zx]{LENGTH})
      | (?P<broken>>{{1,3}}+|<{{1,3}}+)
      | (?P<tie>-)
      | (?P<tuplet>\([0-9]++(?::[0-9]*+){{0,2}}+)
      | (?P<quoted>"(?:[^"\\]|\\"(?=[A-Za-z][^"]{{0,80}}+")|\\\\?+)*+"|“[^“”]*+”)
      | (?P<field>\[[A-Za-z]:(?:"[^"]*+"|[^\]])*+\])
      | (?P<ending>\[\ ?{_PASSES})
      | (?P<chord>\[(?:"[^"]*+"|[^\[\]|"])*+\]{LENGTH})
      | (?P<decoration>![^!\s|\[\]]*+!|\+[^+\s|]*+\+{LENGTH})
      | (?P<grace>\{{[^{{}}|]*+\}})
      | (?P<bar_rests>[ZX][0-9]*+)
      | (?P<overlay>(?<!\()&(?!\)))
      | (?P<slur>\.?+\((?![0-9])[,']?+|\.?+\))
      | (?P<articulation>\.(?!-)|[HL])
      | (?P<silent>%.*|y{LENGTH}|[.!:{_SILENT}])
      | (?P<other>.)
    )[{_SILENT}]*+""",
    re.VERBOSE,
)
_IN_CHORD = re.compile(rf"""({NOTE})\s?+(-?)|"[^"]*+"|![^!]*+!|[zx]{LENGTH}|[.()HL{_SILENT}]|(.)""")
_NOTES = re.compile(NOTE)
_CHORD_SYMBOL = re.compile(r"\(?[A-G](?:maj|Maj|min|dim|aug|sus|add|alt|no|/[A-Ga-g0-9]|[mMo0-9#b+°øΔ♯♭(),-])*+|N\.C\.")
ROW_FORM = re.compile(r"(?:P|I|RI?)\d\d?")
"""What twelve-tone music has in place of chord symbols. It is written as an annotation, which players do not sound."""
_JUMP = re.compile(r"\bD\. ?[CS]\b|^\W?D[CS]\b|(?i:\bda ?capo|\bdal ?segno)")
_UNCLOSED = {'"': "quotation mark", "[": "bracket", "{": "brace"}


def read_music(tune: TuneDraft, line: Line) -> None:
    match = None
    try:
        for match in _TOKEN.finditer(line.text):
            kind = match.lastgroup
            if kind == "note":
                tune.staff.add_note(parse_head(match[1]))
            elif kind == "passes":
                _bar(tune, match["bar"])
                _ending(tune, match["passes"])
            elif kind and kind != "silent":
                _ACTIONS[kind](tune, match[kind])
    except Unreadable as fault:
        raise AbcError(str(fault), line.number, line.column + (match.start() if match else 0)) from None


def _bar(tune: TuneDraft, text: str) -> None:
    if text != "]":
        tune.staff.close_bar(text.replace(" ", ""))


def _ending(tune: TuneDraft, text: str) -> None:
    passes: set[int] = set()
    for span in text.lstrip("[ ").split(","):
        ends = [parse_integer(number, 1, MAX_PASSES) for number in span.split("-")]
        passes.update(range(min(ends), max(ends) + 1))
    tune.staff.close_bar("|")
    tune.staff.bars.start_ending(tuple(sorted(passes)))


def _tuplet(tune: TuneDraft, text: str) -> None:
    p, q, r = (*text[1:].split(":"), "", "")[:3]
    tune.staff.start_tuplet(
        parse_integer(p, 1, MAX_TUPLET_NUMBER),
        parse_integer(q, 1, MAX_TUPLET_NUMBER) if q else None,
        parse_integer(r, 1, MAX_TUPLET_NUMBER) if r else None,
    )


def _quoted(tune: TuneDraft, text: str) -> None:
    words, marks = text[1:-1].strip(), tune.staff.marks
    if _JUMP.search(words):
        tune.jumps = True
    elif _CHORD_SYMBOL.fullmatch(words):
        marks.symbol = marks.symbol or words
    elif words.startswith("^") and ROW_FORM.fullmatch(words, 1):
        marks.symbol = marks.symbol or words[1:]
    elif words.startswith("^[") and words.endswith("]"):
        marks.section = unescape(words[2:-1])
    elif words.startswith("^"):
        marks.direction = marks.direction or unescape(words[1:])


def _slur(tune: TuneDraft, text: str) -> None:
    if "(" in text:
        tune.staff.marks.opens_slur = True
    else:
        tune.staff.close_slur()


def _articulation(tune: TuneDraft, name: str) -> None:
    marks = tune.staff.marks
    if name not in tune.symbols and _ARTICULATIONS[name] not in marks.articulations:
        marks.articulations += (_ARTICULATIONS[name],)


def _chord(tune: TuneDraft, text: str) -> None:
    inside, _, length = text[1:].rpartition("]")
    heads, tied = [], []
    for note, tie, other in _IN_CHORD.findall(inside):
        if other:
            _other(tune, other)
        elif note:
            heads.append(parse_head(note))
            tied.append(bool(tie))
    if len(heads) > MAX_CHORD_NOTES:
        raise Unreadable(f"This chord has more than the limit of {MAX_CHORD_NOTES} notes.")
    if heads:
        tune.staff.add_chord(heads, tied, parse_length(length))


def _decoration(tune: TuneDraft, text: str) -> None:
    name, _, length = text[1:].partition(text[0])
    if name in DYNAMICS:
        tune.staff.marks.dynamic = DYNAMICS[name]
    elif name in _ARTICULATIONS:
        _articulation(tune, name)
    elif _JUMP.search(name):
        tune.jumps = True
    elif text[0] == "+" and name[:1] not in "012345" and name != "ffz" and not _NOTES.sub("", name):
        _chord(tune, f"[{name}]{length}")  # ABC 1.2 wrote chords as +CEG+.


def _grace(tune: TuneDraft, text: str) -> None:
    """Grace notes take no time, but their accidentals last for the bar like any other."""
    if "^" in text or "_" in text or "=" in text:
        for note in _NOTES.findall(text):
            tune.staff.alteration(parse_head(note))


def _other(tune: TuneDraft, character: str) -> None:
    if character in tune.symbols:
        return
    if character in _UNCLOSED:
        raise Unreadable(f"This {_UNCLOSED[character]} is not closed. Close it within its line and bar.")
    if character in "^_=":
        raise Unreadable(f"{character!r} must stand right before a note, as in ^F. Microtones are not read.")
    if character == "&":
        raise Unreadable("Overlays across bars, (& and &), are not read. Write & in each bar.")
    raise Unreadable(f"{quote(character)} is not ABC music here. Remove it, or put % before a comment.")


_ACTIONS: dict[str, Callable[[TuneDraft, str], None]] = {
    "bar": _bar,
    "rest": lambda tune, text: tune.staff.add_rest(parse_length(text[1:])),
    "broken": lambda tune, text: tune.staff.break_rhythm(text),
    "tie": lambda tune, _: tune.staff.tie(),
    "tuplet": _tuplet,
    "quoted": _quoted,
    "slur": _slur,
    "articulation": _articulation,
    "field": lambda tune, text: tune.set_field(text[1], text[3:-1].strip()),
    "ending": _ending,
    "chord": _chord,
    "decoration": _decoration,
    "grace": _grace,
    "bar_rests": lambda tune, text: tune.staff.add_bar_rests(parse_integer(text[1:] or "1", 1, 9999)),
    "overlay": lambda tune, _: tune.staff.overlay(),
    "other": _other,
}
