"""Lyrics and transcripts, brought to a form in which they can be compared."""

import re
import unicodedata

_PART = r"(?:intro|verse|(?:pre|post)[- ]?chorus|chorus|refrain|bridge|hook|interlude|outro)(?: ?\d{1,2})?"
_HEADING = re.compile(rf"\A[#* ]*(?:repeat )?{_PART}[* ]*(?::|\Z)", re.IGNORECASE)
_ASIDE = re.compile(r"\[[^\[\]]*\]|\([^()]*\)|\{[^{}]*\}|【[^【】]*】|（[^（）]*）")
_REPEAT_MARK = re.compile(r"(?<!\w)(?:[x×] ?\d{1,2}|\d{1,2} ?[x×])\Z", re.IGNORECASE)
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]")
"""Latin, Greek and Cyrillic accents, and the optional vowel points of Hebrew and Arabic."""
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\s{_UNSPACED}]+")
"""Thai, Lao, Japanese and Chinese put no spaces between words, so two characters stand for one."""


def lines_to_sing(lyrics: str) -> list[str]:
    """The lines without section tags, repeat marks and whatever is in brackets, such as backing vocals."""
    bare = (" ".join(without_asides(line).split()) for line in lyrics.splitlines())
    lines = (_HEADING.sub("", _REPEAT_MARK.sub("", line)).strip(" *") for line in bare)
    return [line for line in lines if letters(line)]


def without_asides(text: str) -> str:
    return _ASIDE.sub(" ", text)


def words(text: str) -> list[str]:
    """Without case, accents or punctuation."""
    plain = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold())))
    kept = (each for each in plain if each.isspace() or unicodedata.category(each)[0] in "LMN")
    return _WORD.findall("".join(kept))


def letters(text: str) -> str:
    """Without spaces too, since where a sung word ends is a guess."""
    return "".join(words(text))


def scripts(text: str) -> set[str]:
    """The writing systems in use, such as LATIN and HANGUL."""
    return {unicodedata.name(each, "").partition(" ")[0] for each in set(letters(text)) if each.isalpha()}
