"""The scanner for chord progressions, in letters or in roman numerals."""

import re
from collections.abc import Iterator

from mira.core.chords import ChordSymbol, in_numerals
from mira.core.pitch import Tonality
from mira.planning.parser.findings import Finding, followed, pattern, preceded

_QUALITY = r"(?:maj|Maj|min|dim|aug|sus|add|[mM°ºøΔ+]|o(?=7|\b)|[#b]?\d{1,2}|\([#b\w]{1,5}\)){0,4}"
_NUMERAL = r"[b#]?(?:[IV]{1,3}|[iv]{1,3})"
_LETTER = r"[A-G][#b]?"
_SYMBOL = rf"{_LETTER}(?: (?:major|minor)\b|{_QUALITY})(?:/{_LETTER})?"
_CHORD = rf"(?-i:{_SYMBOL}|{_NUMERAL}{_QUALITY}(?:/{_NUMERAL})?)(?![\w#'/])"
_GAP = r" ?\|+ ?|(?P<gap> ?(?:->|[-—>→]) ?|, ?| )"
_SYMBOLS = (
    rf"(?<![\w#/])(?-i:{_SYMBOL}(?P<gap> ?(?:->|[-|>→]) ?|, ?| ){_SYMBOL}(?P<more>(?:(?P=gap){_SYMBOL})*))(?![\w#])"
)
_LABEL = r"(?:(?:chord )?(?:progression|sequence|changes|loop|vamp|turnaround|cadence)|chords)"
_PROGRESSION = (
    rf"(?P<label>\b(?:(?:the|an?) )?{_LABEL}(?: ?[:=] ?| (?:of|is|are|go(?:es)?) | ))?(?<![\w#/])(?:\|:? ?)?"
    rf"(?P<chords>{_CHORD}(?:(?:{_GAP}|(?(label) (?:and|then) |(?!))){_CHORD})"
    rf"(?:(?: ?\|+ ?|(?(gap)(?P=gap)| )|,? (?:and|then) ){_CHORD}){{0,126}})"
    rf"(?: ?:?\|+)?(?P<noun> (?!loop){_LABEL}\b)?"
)
_NOT_CHORDS = r"\b(?:notes|pitches|keys?|tun(?:ed|ing)|strings|form|structure|melody(?: goes)?|scale)(?: of| to|:)? "


def progressions(shape: str) -> Iterator[Finding]:
    """One progression is a check. Several belong to sections that a check cannot name, so they stay wishes."""
    found = [(match, text) for match in _lists(shape) if (text := _progression(match))]
    for match, text in found:
        if len({each for _, each in found}) == 1:
            yield Finding(*match.span(), "chords", {"progression": text})
        else:
            yield Finding(*match.span())


def chord_lists(text: str) -> list[tuple[int, int]]:
    """Where letters are listed as chords are. If they made no progression, they are still not keys."""
    return [
        match.span()
        for match in pattern(_SYMBOLS).finditer(text)
        if match["more"] or match["gap"].strip() not in ("", ",") or preceded(match, r"\bchords?:? ")
    ]


def _lists(shape: str) -> Iterator[re.Match[str]]:
    """In "in C, C-G-Am-F" the comma parts a key from the list, and does not set the list's own separator."""
    start = 0
    while match := pattern(_PROGRESSION).search(shape, start):
        opens_with_key = not match["label"] and match["gap"] and preceded(match, r"\b(?:in|key of) ")
        start = match.end("gap") if opens_with_key else match.end()
        if not opens_with_key:
            yield match


def _progression(match: re.Match[str]) -> str | None:
    bars = [
        [name.replace(" major", "").replace(" minor", "m") for name in pattern(rf"(?<!\w){_CHORD}").findall(bar)]
        for bar in match["chords"].split("|")
    ]
    names = [name for bar in bars for name in bar]
    if len(set(names)) < 2 or not all(ChordSymbol.parse(name, Tonality()) for name in names):
        return None
    numerals = [in_numerals(name) for name in names]
    if any(numerals) != all(numerals):
        return None
    labelled = match["label"] or match["noun"] or len(bars) > 1 or preceded(match, r"\bover (?:an? |the )?")
    if not labelled and (preceded(match, _NOT_CHORDS) or followed(match, r" (?:form|tuning|section)")):
        return None
    # A blues has its own order for its three chords.
    if len(bars) == 1 and len(names) == 3 and pattern(r"\bblues\b").search(match.string):
        return None
    if not (labelled or _can_only_be_chords(names, match["chords"], (match["gap"] or "").strip())):
        return None
    return " | ".join(" ".join(bar) for bar in bars if bar)


def _can_only_be_chords(names: list[str], words: str, gap: str) -> bool:
    """Bare letters may be notes, "C4 E4" are pitches, "C major, A minor" are keys, and "II, III, IV" may be sequels."""
    if all(re.fullmatch("[IV]+", name) for name in names):
        return len(names) > 2 and "I" in names and gap != ","
    coloured = any(re.search(r"[^A-G#b0-6]", name) for name in names) and " m" not in words
    return coloured and (len(names) > 2 or gap not in ("", ","))


SCANNERS = (progressions,)
