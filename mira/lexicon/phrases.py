"""Finding known phrases in free text."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, Generic, TypeVar

Entry = TypeVar("Entry")
Words = tuple[str, ...]

_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+|&")
_JOINER = re.compile(r"(?:[^\S\r\n]|[-‐‑–_'’])*")


@dataclass(frozen=True, slots=True)
class Mention(Generic[Entry]):
    """`text[start:end]` names `entry`."""

    start: int
    end: int
    entry: Entry


class Phrasebook(Generic[Entry]):
    """Matches whole words, whatever their case, accents, hyphens or number. The longest phrase wins.

    A phrase whose entry is None is a false friend: it uses up its words and is not reported.
    """

    def __init__(self, phrases: Iterable[tuple[str, Entry | None]]) -> None:
        written = {words(phrase): entry for phrase, entry in phrases}
        self._entries = {(*key[:-1], _plural(key[-1])): entry for key, entry in written.items()} | written
        self._prefixes = {key[:length] for key in self._entries for length in range(1, len(key) + 1)}

    def lookup(self, phrase: str) -> Entry | None:
        return self._entries.get(words(phrase))

    def find(self, text: str) -> list[Mention[Entry]]:
        """Mentions in reading order. They never overlap."""
        tokens = list(_WORD.finditer(text))
        mentions = []
        first = 0
        while first < len(tokens):
            key = self._longest(text, tokens, first)
            if (entry := self._entries.get(key)) is not None:
                mentions.append(Mention(tokens[first].start(), tokens[first + len(key) - 1].end(), entry))
            first += len(key) or 1
        return mentions

    def _longest(self, text: str, tokens: list[re.Match[str]], first: int) -> Words:
        longest: Words = ()
        key: Words = ()
        for place in range(first, len(tokens)):
            key += (_fold(tokens[place][0]),)
            if key not in self._prefixes:
                break
            if place > first and not _JOINER.fullmatch(text, tokens[place - 1].end(), tokens[place].start()):
                break
            if key in self._entries:
                longest = key
        return longest


def load(file_name: str) -> dict[str, Any]:
    """One of this package's data files."""
    return tomllib.loads(files("mira.lexicon").joinpath(file_name).read_text(encoding="utf-8"))


def words(phrase: str) -> Words:
    """What is left of a phrase once the differences that do not matter are gone."""
    return tuple(_fold(word) for word in _WORD.findall(phrase))


def _fold(word: str) -> str:
    if word in ("&", "n", "N"):
        return "and"
    return "".join(sign for sign in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(sign))


def _plural(word: str) -> str:
    if word.endswith(("s", "x", "z", "ch", "sh")):
        return word + "es"
    return re.sub(r"(?<=[^aeiou])y$", "ie", word) + "s"
