"""A request in the English that the parser knows: other languages translated by table, and misspellings mended."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from mira.core.rubric import MAX_REQUEST_CHARACTERS
from mira.lexicon import languages
from mira.planning.parser.findings import NAME, cover
from mira.planning.parser.foreign import is_foreign
from mira.planning.parser.lyrics import lyrics_span
from mira.planning.parser.normalising import plain
from mira.planning.parser.spelling import corrections
from mira.planning.parser.translated_clause import Clause, clauses, with_negated_lists

_WAY_OUT = "Say it in English, or use `--planner llm`, which reads any language."
_TITLE = re.compile(r"「[^」\n]{1,80}」|『[^』\n]{1,80}』|《[^》\n]{1,80}》")
_SENTENCE_END = re.compile(r"[\n;!?|]|\.(?!\w)")
_PAUSES = str.maketrans(
    {"，": ", ", "、": ", ", "。": ". ", "；": "; ", "：": ": ", "！": "! ", "？": "? ", "（": " (", "）": ") "}
    | {"¿": "", "¡": ""}
)


@dataclass(frozen=True, slots=True)
class Translation:
    text: str
    warnings: tuple[str, ...] = ()
    """How it was read, and what was not."""


@lru_cache(maxsize=256)
def in_english(text: str) -> Translation:
    """Lyrics, titles and well-spelled English stay as they are."""
    if len(text) > MAX_REQUEST_CHARACTERS:  # The parser words the refusal.
        return Translation(text)
    english = _in_english(text)
    if len(english.text) > MAX_REQUEST_CHARACTERS:
        return Translation(text, (f"The request is too long to be put into plain English. {_WAY_OUT}",))
    return english


def _in_english(text: str) -> Translation:
    start, end = lyrics_span(text)
    if start < end:
        before, after = _in_english(text[:start]), _in_english(text[end:])
        return Translation(before.text + text[start:end] + after.text, before.warnings + after.warnings)
    composed = unicodedata.normalize("NFC", text)
    masked = _masked(composed)
    if foreign := _foreign_clauses(composed, masked):
        return _translated(composed, with_negated_lists(foreign))
    if any(map(is_foreign, _SENTENCE_END.split(masked))):
        return Translation(text, (f"mira's rules cannot read this language, so wishes may go unchecked. {_WAY_OUT}",))
    if not (mended := list(corrections(masked))):
        return Translation(text)
    for match, meant in reversed(mended):
        composed = composed[: match.start()] + meant + composed[match.end() :]
    told = ", ".join(dict.fromkeys(f'"{match[0]}" as "{meant}"' for match, meant in mended))
    return Translation(composed, (f"Read {told}.",))


def _masked(text: str) -> str:
    """`text` with what must stay as written covered."""
    names = [match.span() for match in re.finditer(f"{NAME}+", plain(text))]
    return cover(text, [*names, *(match.span() for match in _TITLE.finditer(text))], NAME)


def _foreign_clauses(text: str, masked: str) -> list[Clause]:
    """The clauses to translate, by the table that reads most. In an English request, each must make its own case."""
    codes = languages.LATIN if masked.isascii() else languages.CODES
    readings = []
    for code in codes:
        found = clauses(languages.language(code), text, masked)
        throughout = any(c.has_foreign_wish for c in found) and sum(c.foreignness for c in found) > 0
        readings.append([c for c in found if (c.foreignness >= 0 if throughout else _stands_alone(c))])
    return max(readings, key=lambda found: sum(clause.coverage for clause in found))


def _stands_alone(clause: Clause) -> bool:
    """Among English, capitals make a name: "Valse Triste" is a title."""
    return clause.has_foreign_wish and clause.foreignness > 0 and not clause.written.istitle()


def _translated(text: str, foreign: Sequence[Clause]) -> Translation:
    english, unread, done = "", [], 0
    for clause in foreign:
        words, left = clause.in_english()
        english += text[done : clause.terms[0].start].translate(_PAUSES) + words
        unread += left
        done = clause.terms[-1].end
    english = (english + text[done:].translate(_PAUSES)).rstrip(" ")
    warnings = [] if unread == [clause.written for clause in foreign] else [f"Read as: {' '.join(english.split())}"]
    if unread:
        quoted = ", ".join(f'"{words}"' for words in dict.fromkeys(unread))
        warnings.append(f"Not understood: {quoted}. {_WAY_OUT}")
    return Translation(english, tuple(warnings))
