"""The words of other languages, and the English for them. A language is one table in this folder."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from typing import Literal

from mira.core.record import Record
from mira.lexicon import dictionary
from mira.lexicon.phrases import Phrasebook, load

LATIN = ("es", "pt", "fr", "de")
CODES = (*LATIN, "zh", "ja", "ko")
"""Where two tables read a text equally well, the earlier is taken."""

Kind = Literal["noun", "adjective", "value", "word", "joiner", "negator", "filler", "particle", "unknown"]
Phrases = Mapping[str, tuple[str, ...]]

_SLOT = re.compile(r"\{([a-z]+)\}")
_DIGITS = r"(?<![0-9.])[0-9]{1,4}(?:[.,][0-9](?![0-9]))?"
_LATIN_WORD = r"[a-z]{2}|[0-9]{2}"
_SHORTEST_SIGN, _STEM = 3, 5
_COMMON = 300
"""A word that the dictionary counts more often is everyday English, whatever else it may be."""


@dataclass(frozen=True, slots=True)
class Term:
    """`text[start:end]` is `english`."""

    start: int
    end: int
    kind: Kind
    english: str = ""


class Language(Record):
    """A table. Case and accents do not matter in its phrases, and its patterns are written without them."""

    spaced: bool = True
    """Whether it is written as English is, in Latin letters and words that stand apart."""
    compounds: bool = False
    """Whether one word may be made of several entries. It is then read whole or not at all."""
    adjectives_follow: bool = False
    word: str = _LATIN_WORD
    """A pattern for two neighbouring signs of one word."""
    doubts: str
    """A pattern for unknown words that may negate, so that nothing near them can be trusted."""
    endings: tuple[str, ...] = ()
    """One of these stands for a + in a phrase, and one or none for a *."""
    variants: tuple[str, ...] = ()
    """Each is a sign, followed by another way to write it."""
    borrowed: tuple[str, ...] = ()
    """Words that English uses too, and that are no sign of this language."""
    fillers: tuple[str, ...]
    particles: tuple[str, ...] = ()
    """Fillers that only ever end a word."""
    negators_before: tuple[str, ...]
    negators_after: tuple[str, ...]
    values: Mapping[str, str]
    """Patterns for a tempo, length, key or meter, with their English. {n} and {m} are numbers, the rest `slots`."""
    phrases: Mapping[str, str]
    """Patterns like those, for what belongs with the words around it."""
    slots: Phrases
    """What may fill each slot, as "written=meaning". A number that means 0 joins two others."""
    joiners: Phrases
    nouns: Phrases
    adjectives: Phrases
    words: Phrases

    def terms(self, text: str) -> list[Term]:
        """All of a folded text but its spaces, in order. The longest entry wins, and none cuts a word."""
        inside = {match.start() + 1 for match in re.finditer(f"(?={_LATIN_WORD}|{self.word})", text)}
        matched = self._matches(text)
        best: dict[int, Term] = {}
        for start in reversed(range(len(text))):
            if self.compounds or start not in inside:
                found = sorted([*matched.get(start, ()), *self._listed(text, start)], key=lambda term: -term.end)
                whole = (t for t in found if t.end not in inside or _compound(text, t, best.get(t.end)))
                if term := next(whole, None):
                    best[start] = term
        terms, start = [], 0
        while start < len(text):
            end = start + 1
            while start not in best and end in inside:
                end += 1
            term = best.get(start) or Term(start, end, "unknown")
            if text[start] == "\n" or not text[start].isspace():
                terms.append(term)
            start = term.end
        return terms

    def is_shown_by(self, word: str) -> bool:
        """Whether a folded word is a sign of this language, as "segundos" is and "piano" and "die" are not."""
        if not self.spaced:
            return not word.isascii()
        if len(word) < _SHORTEST_SIGN or word in self.borrowed or dictionary.is_musical(word):
            return False
        if word in self._slots["mode"]:
            return True
        is_known = word[:_STEM] in self._vocabulary or self._is_compound(word)
        return is_known and dictionary.frequency(word) < _COMMON

    def negates(self, phrase: str, side: Literal["before", "after"]) -> bool:
        """Whether a negator may stand on this side of what it rules out."""
        return phrase in self._negators[side]

    def _is_compound(self, word: str) -> bool:
        return self.compounds and any(word[:end] in self._entries for end in range(_SHORTEST_SIGN, len(word)))

    def _listed(self, text: str, start: int) -> Iterator[Term]:
        end = start + 1
        while end <= len(text) and (phrase := text[start:end]) in self._openings:
            if entry := self._entries.get(phrase):
                kind, english = entry
                if kind != "particle":
                    yield Term(start, end, kind, english)
                elif text[start - 1 : start].strip():
                    yield Term(start, end, "filler")
            end += 1

    def _matches(self, text: str) -> dict[int, list[Term]]:
        found: dict[int, list[Term]] = {}
        for pattern, kind, english in self._patterns:
            for match in pattern.finditer(text):
                slots = {name: self._meaning(name, written) for name, written in match.groupdict("").items()}
                words = re.sub(r"(?<![\d.])(1 (?:second|minute|bar))s", r"\1", english.format_map(slots))
                found.setdefault(match.start(), []).append(Term(*match.span(1), kind, words))
        return found

    def _meaning(self, slot: str, written: str) -> str:
        if slot in self.slots:
            return self._slots[slot].get(written, "")
        if written[0].isdigit():
            return written.replace(",", ".")
        total = last = 0
        for word in re.findall(_any_of(self._slots["number"]), written):
            value = int(self._slots["number"][word])
            # A digit before ten or a hundred counts them, and all else adds up.
            total += last * (value - 1) if value in (10, 100) and 0 < last < 10 else value
            last = value
        return str(total)

    @cached_property
    def _entries(self) -> dict[str, tuple[Kind, str]]:
        tables: dict[Kind, Phrases] = {
            "particle": {"": self.particles},
            "filler": {"": self.fillers},
            "word": self.words,
            "joiner": self.joiners,
            "adjective": self.adjectives,
            "noun": self.nouns,
            "negator": {"without": self.negators_before + self.negators_after},
        }
        return {
            form: (kind, english)
            for kind, table in tables.items()
            for english, phrases in table.items()
            for form in self._forms(phrases)
        }

    @cached_property
    def _openings(self) -> set[str]:
        return {form[:length] for form in self._entries for length in range(1, len(form) + 1)}

    @cached_property
    def _negators(self) -> dict[str, set[str]]:
        return {"before": set(self._forms(self.negators_before)), "after": set(self._forms(self.negators_after))}

    @cached_property
    def _vocabulary(self) -> set[str]:
        """How the words of its phrases and patterns begin."""
        written = " ".join([*self._entries, *self.values, *self.phrases, *self._slots["number"]])
        return {word[:_STEM] for word in re.findall("[a-z]+", written)}

    @cached_property
    def _slots(self) -> dict[str, dict[str, str]]:
        pairs = {name: [entry.split("=") for entry in entries] for name, entries in self.slots.items()}
        return {name: {form: to for word, to in pairs[name] for form in self._forms((word,))} for name in pairs}

    @cached_property
    def _patterns(self) -> list[tuple[re.Pattern[str], Kind, str]]:
        counts = _any_of({word: value for word, value in self._slots["number"].items() if value != "0"})
        joints = _any_of({word: value for word, value in self._slots["number"].items() if value == "0"})
        number = rf"{_DIGITS}|(?:{counts})(?:(?>[ -]?(?:{joints})?[ -]?)(?:{counts})){{0,4}}"
        slots = {"n": number, "m": number} | {name: _any_of(words) for name, words in self._slots.items()}
        either = {ord(pair[0]): f"(?:{pair[0]}|{pair[1:]})" for pair in self.variants}
        both = {ord(pair[0]): pair for pair in self.variants}

        def compiled(source: str) -> re.Pattern[str]:
            source = re.sub(r"\[.*?\]|.", lambda m: m[0].translate(both if m[0][0] == "[" else either), source)
            source = _SLOT.sub(lambda slot: f"(?P<{slot[1]}>{slots[slot[1]]})", source)
            # Matches may overlap, and `terms` chooses among them.
            return re.compile(rf"(?<![a-z])(?=({source}))" if self.spaced else rf"(?=({source}))")

        tables: dict[Kind, Mapping[str, str]] = {"value": self.values, "word": self.phrases}
        return [(compiled(source), kind, table[source]) for kind, table in tables.items() for source in table]

    @cached_property
    def _variants(self) -> dict[int, str]:
        return {ord(pair[0]): pair[1:] for pair in self.variants}

    def _forms(self, phrases: tuple[str, ...]) -> Iterator[str]:
        choices = {"+": self.endings, "*": ("", *self.endings)}
        for phrase in phrases:
            for spelling in {fold(phrase), fold(phrase.translate(self._variants))}:
                for parts in product(*(choices.get(part, (part,)) for part in re.split("([*+])", spelling))):
                    form = "".join(parts)
                    yield from (form,) if self.spaced else (form, form.replace(" ", ""))


@cache
def language(code: str) -> Language:
    return Language(**load(f"languages/{code}.toml"))


def has_foreign_negator(text: str) -> bool:
    """Whether a text says "no" or "without" in another language than English, with a table or without."""
    return bool(_foreign_negators().find(text))


@cache
def _foreign_negators() -> Phrasebook[str]:
    table = load("languages/others.toml")
    negators = [(phrase, code) for code, phrases in table["negators"].items() for phrase in phrases]
    return Phrasebook([*negators, *((phrase, None) for phrase in table["borrowed"])])


def fold(text: str) -> str:
    """`text` at the same length, in lower case, with full-width signs narrowed and Latin letters unaccented."""
    return text.lower() if text.isascii() else "".join(map(_fold_sign, text))


@cache
def _fold_sign(sign: str) -> str:
    base = unicodedata.normalize("NFKD", sign)[0]
    return {"’": "'", "♯": "#", "♭": "b"}.get(sign) or (base if base.isascii() else sign).lower()[0]


def _any_of(words: Mapping[str, str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=len, reverse=True)))


def _compound(text: str, head: Term, tail: Term | None) -> bool:
    """Whether a word that starts with `head` can go on. In Latin letters, little words turn up inside any other."""
    if tail is None:
        return False
    return not text[head.end].isascii() or (head.kind == "noun" and tail.kind in ("noun", "negator"))
