"""Evening out how a request was typed, and hiding the names in it."""

import re
import unicodedata
from collections.abc import Iterator

from mira.planning.parser.findings import NAME, cover, followed, pattern, preceded

_SPELLED_OUT = str.maketrans({"¾": "3/4", "½": " and a half", "…": "...", "\u200b": None, "\ufeff": None, "\xad": None})
_PLAIN_SIGNS = str.maketrans("‐‑‒–−―♯♭’‘“”„«»、。⁄", '-----—#b\'\'""""",./')
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}

_MARKUP = r'\A *\d{1,2}[.)] |\*\*|`|"(\w{1,30})"(?=:)'
"""A list's numbers, Markdown's emphasis, and the quotes around a JSON key."""
_QUOTED = r"""\"[^"\n]{1,200}"|(?<![\w'])'(?!\d0s|n')(?:[^'\n]|(?<=\w)'(?=\w)){1,120}'(?!\w)"""
_VALUE_LABEL = (
    r"\b(?:key|tempo|bpm|meter|metre|signature|form|structure|length|duration|instruments?|bars|prompt|description)"
)
_NAME_CUE = (
    r"\b(?:(?:inspired|influenced) by|(?:style|vein|spirit|manner|aesthetic|reminiscent|cover|remix) of|similar to"
    r"|(?<!i )(?<!d )like|[aà] la|titled|entitled|called|named|title:|artist:|reference:|evok(?:e|es|ing)|emulat\w+"
    r"|resembl\w+|(?:draw|inspiration) from|think|(?<=\x03 )by) "
)
_CAPITALISED = r"(?!(?:For|With|Without|In|At|No|But|On)\b)[A-Z][a-z][\w'À-ž]*"
_NAME = (
    rf"(?-i:(?:(?:[Tt]he|\d+) )?{_CAPITALISED}(?:(?: (?:of|the|to|and|&|n'))* {_CAPITALISED}){{0,7}}"
    # The key of a famous work is part of its name.
    r"(?:(?:(?<=Canon)|(?<=Prelude)|(?<=Fugue)|(?<=Sonata)|(?<=Minuet)|(?<=Nocturne)|(?<=Concerto)|(?<=Adagio))"
    r" in [A-G][#b]?(?:[- ](?:sharp|flat))?(?: [Mm](?:aj|in)or)?(?!\w))?)"
)
_NAMED = rf"{_NAME_CUE}(?P<name>{_NAME})|\buse (?P<reference>[^\n,.]{{1,60}}) as (?:the|a) (?:\w+ )?reference"
_NUMBERED_NAME = r"(?-i:\b\d{1,3} [A-Z][a-z]+ (?:of|to) [A-Z][a-z]+)(?=[- ](?:vibe|style|like|esque|inspired|type))"
_LYRICS = r"\blyrics:\s(?P<lyrics>(?:[^\s,]+ ){3}[^\n]+)"
_ADDRESS = r"\bhttps?://[^\s]*[^\s,.;)]"


def tidy(request: str) -> str:
    """The request as items will quote it: one space between words, and nothing invisible."""
    lines = unicodedata.normalize("NFC", request).translate(_SPELLED_OUT).splitlines()
    lines = [re.sub(_MARKUP, r"\1", line) for line in lines]
    visible = ("".join(" " if unicodedata.category(sign) in ("Cc", "Cs") else sign for sign in line) for line in lines)
    text = "\n".join(" ".join(words) for line in visible if (words := line.split()))
    # A full stop inside closing quotes ends the sentence, not the title.
    return re.sub(r'([.,])(["”])(?!\S)', r"\2\1", text)


def plain(text: str) -> str:
    """Tidy text as scanners see it: the same length, in ASCII signs, with titles and artists covered."""
    text = text.translate(_FULL_WIDTH).translate(_PLAIN_SIGNS)
    text = re.sub(r"(?<=\d)—(?=\d)", "-", text).replace("*", " ").replace("_", " ")
    # The option "--no a, b" of other generators is a heading over a list, which ends at the next option.
    text = re.sub(r"(?<!\S)--no[ =-]", "; no:", text, flags=re.IGNORECASE)
    text = re.sub(r"(?<!\S)--(?=[a-z])", "; ", text)
    text = cover(text, [*_titles(text), *(match.span() for match in pattern(_ADDRESS).finditer(text))], NAME)
    names = [
        match.span(match.lastgroup or 0) for match in pattern(f"{_NAMED}|{_NUMBERED_NAME}|{_LYRICS}").finditer(text)
    ]
    return cover(text, names, NAME)


def _titles(text: str) -> Iterator[tuple[int, int]]:
    for match in pattern(_QUOTED).finditer(text):
        whole_request = match.span() == (0, len(text.rstrip(".")))
        value = preceded(match, rf"{_VALUE_LABEL} ?(?:[:=]|of) ?") or followed(match, r" form\b")
        if not whole_request and not value:
            yield match.span()
