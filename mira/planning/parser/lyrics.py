"""Telling the words to be sung from the words that describe the music."""

import re

from mira.core.checks import Instrument, Lyrics
from mira.core.rubric import Item
from mira.lexicon import instruments, styles
from mira.planning.parser.findings import pattern
from mira.planning.parser.wishes import ADJECTIVE, content_words

_SUNG = r"(?:(?:final|last|first|second) )?(?:verse|(?:pre|post)?[- ]?chorus|hook|refrain|bridge)(?: ?\d{1,2})?"
_SECTION = rf"(?:{_SUNG}|intro|outro)"
_HEADING = (
    rf"\[ *{_SECTION}\b[^\[\]\n]{{0,80}}\]"
    rf"|^[ \t*#]*\(?(?P<bare>{_SECTION})\)?[ \t*:]*$|[*#]{{0,3}}\b(?P<label>lyrics)[ \t*]*:[ \t*]*$"
)
_SETTING = r"^[ \t*#]*(?:style|genre|tags|mood|tempo|bpm|key|instruments?|prompt|duration|length)[ \t*]*:"
_INTRODUCED = r"\b(?:(?:with|using|use) )?(?:lyrics *:|(?:these|the following|my|the)(?: lyrics *:)?)\Z"
_ASIDE = r"\[[^\[\]\n]*\]|^ *\([^()\n]*\) *$"
_PERSON = r"\b(?:i|me|my|you|your|we|us|our|he|she|him|his|her|they)\b"
_SHOP_TALK = (
    r"\d ?(?:bpm|bars?|s|sec\w*)\b|\d[:/]\d|\b(?:chords?|melod\w+|riffs?|tempo|groove|arpeggi\w+|reverb|full band"
    r"|instrumental|crescendo|sparse|fades? (?:in|out)|(?-i:[A-G][#b]?) (?:major|minor))\b"
)
_SHORTEST_LINE_WORDS = 3


def split_lyrics(request: str) -> tuple[str, str | None]:
    """The request without the lyrics that are pasted into it, and those lyrics under headings such as "[Verse]".

    They run from the first heading to the end, or to a last paragraph that describes the music again. Headings over
    nothing, or over directions such as "soft piano, no drums", hold no lyrics.
    """
    start, end = lyrics_span(request)
    if start == end:
        return request, None
    lyrics = _lines(_HEADING).sub(_in_brackets, request[start:end])
    lines = "\n".join(line.strip() for line in lyrics.splitlines())
    before = pattern(_INTRODUCED).sub("", request[:start].rstrip())
    return f"{before}\n{request[end:]}".strip(), re.sub(r"\n{3,}", "\n\n", lines).strip()


def lyrics_span(request: str) -> tuple[int, int]:
    """Where the pasted lyrics start and end. The two are equal if there are none."""
    none = len(request), len(request)
    heading = _lines(_HEADING).search(request)
    if heading is None:
        return none
    start = heading.start()
    setting = _lines(_SETTING).search(request, heading.end())
    end = setting.start() if setting else len(request)
    *earlier, last = re.split(r"\n\s*\n", request[start:end].rstrip())
    if any(map(_text_lines, earlier)) and not _lines(_HEADING).search(last) and _describes(_text_lines(last)):
        end = request.rindex(last, start, end)
    lines = _text_lines(request[start:end])
    is_verse = any(len(line.split()) >= _SHORTEST_LINE_WORDS for line in lines) and not _describes(lines)
    return (start, end) if is_verse else none


def lyric_items(lyrics: str | None) -> list[Item]:
    """What lyrics ask for: a singer, and their words."""
    checks = [Instrument(name="vocals"), Lyrics(text=lyrics)] if lyrics else []
    return [Item(text=str(check), type="vocal", check=check) for check in checks]


def _lines(source: str) -> re.Pattern[str]:
    return pattern(f"(?m){source}".replace("$", r"\r?$"))


def _text_lines(text: str) -> list[str]:
    bare = _lines(_ASIDE).sub("\n", _lines(_HEADING).sub("\n", text))
    return [line for line in bare.splitlines() if any(sign.isalpha() for sign in line)]


def _describes(lines: list[str]) -> bool:
    """Whether most of the lines speak of the music and of no person."""
    return 2 * sum(_is_a_direction(line) for line in lines) > len(lines)


def _is_a_direction(line: str) -> bool:
    if pattern(_PERSON).search(line):
        return False
    if all(pattern(ADJECTIVE).fullmatch(word) for word in content_words(line)):
        return True
    return bool(instruments.find(line) or pattern(_SHOP_TALK).search(line) or len(styles.find(line)) > 1)


def _in_brackets(heading: re.Match[str]) -> str:
    """Generators know a heading by its brackets, on a line of its own."""
    if heading["label"]:
        return ""
    if heading["bare"]:
        return f"[{heading['bare']}]"
    before, after = heading.string[: heading.start()].rstrip(" \t"), heading.string[heading.end() :].lstrip(" \t")
    opening = "" if before.endswith("\n") else "\n"
    closing = "" if after.startswith(("\n", "\r")) else "\n"
    return f"{opening}{heading[0]}{closing}"
