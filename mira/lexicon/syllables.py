"""Lyrics as lines of syllables. Number and stress come from the CMU Pronouncing Dictionary."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

_HEADING = re.compile(r"\[[^\[\]\n]*\]")
_A_SYLLABLE_A_SIGN = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_WORD = re.compile(rf"[{_A_SYLLABLE_A_SIGN}]|['’]?[^\W_{_A_SYLLABLE_A_SIGN}]+(?:['’][^\W_]*)*[,.;:!?]?")
_VOWELS = re.compile(r"(?:(?<!q)u|[aeioаеиоуыэюяαεηιουω]|y(?![aeou])|(?<=[^aeiou])y)+")
_ONSETS = re.compile(r"(?:[bcfgp]l|[bcdfgpt]r|[cpstw]h|thr|qu|.)$")
_ENDINGS = re.compile(r"(?<=...)(?:ing|ly|ness|less|ful|ment)s?$")
_PARTED_VOWELS = re.compile(r"i(?=[aeou])|[eu](?=[ao])|[aeouy](?=ing)|[aeou](?=y[aeio])|[ouy](?=[ei])")
_WEAK_WORD = re.compile(
    "a|an|and|are|as|at|be|but|by|for|from|had|has|he|her|his|i|in|is|it|its|me|my|of|on|or|our|she|than|that|the"
    "|their|them|to|us|was|we|were|will|with|you|your"
)


@dataclass(frozen=True, slots=True)
class Syllable:
    text: str
    """As it is written under a note, with a hyphen where its word goes on."""
    stressed: bool | None
    """None where that is unknown or could go either way."""

    @property
    def ends_word(self) -> bool:
        return not self.text.endswith("-")


@lru_cache(maxsize=16)
def lines_of(lyrics: str) -> tuple[tuple[Syllable, ...], ...]:
    """Headings such as "[Verse]" are left out."""
    lines = unicodedata.normalize("NFC", _HEADING.sub("\n", lyrics)).splitlines()
    found = (tuple(each for word in _WORD.findall(line) for each in syllables_of(word)) for line in lines)
    return tuple(filter(None, found))


def syllables_of(word: str) -> list[Syllable]:
    # One letter for each, so that places in it are places in the word.
    plain = "".join(unicodedata.normalize("NFD", sign.lower())[0] for sign in word).replace("’", "'").rstrip(",.;:!?")
    stresses = _stresses(plain)
    pieces = [word[start:end] for start, end in pairwise([0, *_breaks(plain, len(stresses) or None), len(word)])]
    if len(pieces) == 1:
        return [Syllable(word, not _WEAK_WORD.fullmatch(plain) if stresses else None)]
    known = [{"1": True, "0": False}.get(mark) for mark in stresses] if len(stresses) == len(pieces) else None
    return [
        Syllable(piece + ("-" if number < len(pieces) - 1 else ""), known[number] if known else None)
        for number, piece in enumerate(pieces)
    ]


@lru_cache(maxsize=4096)
def _stresses(word: str) -> str:
    """A digit for each syllable: 1 for the main stress, 2 for a lesser one and 0 for none. Empty if unknown.

    Of several ways to say a word, singers take the shortest.
    """
    import pronouncing

    found = pronouncing.stresses_for_word(word) or pronouncing.stresses_for_word(re.sub(r"in'$", "ing", word))
    return str(min(found, key=len, default=""))


def _breaks(word: str, wanted: int | None) -> list[int]:
    """Where the spelling parts, into `wanted` syllables if that is known and the letters allow it."""
    for at in range(3, len(word) - 2) if wanted else ():
        # A compound, such as "someone", parts between its words.
        head, tail = len(_stresses(word[:at])), len(_stresses(word[at:]))
        if word[at - 1] in "ey" and head and tail and head + tail == wanted:
            return [*_breaks(word[:at], head), at, *(at + place for place in _breaks(word[at:], tail))]
    vowels = [match.span() for match in _VOWELS.finditer(word)]
    silent = [span for span in vowels[1:] if word[slice(*span)] == "e"]
    if wanted is None:
        if silent and re.search(r"(?:[^l]|[aeioul]l)e$|[^cghlsxz]es$|[^dlt]ed$", word):
            vowels.remove(silent[-1])
    else:
        # A final e is silent before one in the middle, as in "lovely" or "every", is.
        silent.sort(
            key=lambda span: (bool(re.match(r"e[sd]?'?s?$", word[span[0] :])), word[span[1] : span[1] + 1] not in "nd")
        )
        while len(vowels) > wanted:
            vowels.remove(silent.pop() if silent else vowels[max(1, len(vowels) - 2)])
        for match in _PARTED_VOWELS.finditer(word):
            inside = next((span for span in vowels if span[0] < match.end() < span[1]), None)
            if inside and len(vowels) < wanted:
                vowels = sorted({*vowels, (inside[0], match.end()), (match.end(), inside[1])} - {inside})
    return [_break(word, end, start) for (_, end), (start, _) in pairwise(vowels)]


def _break(word: str, end: int, start: int) -> int:
    """Between two vowels: before an ending, or else before the consonants that could open a word."""
    ending = _ENDINGS.search(word)
    if ending and end <= ending.start() <= start and word[start - 1] != word[start - 2]:
        return ending.start()
    if "e" in word[end:start]:
        return word.rindex("e", end, start) + 1
    if word[end:start] in ("ck", "x") or word[end - 1 : start] in ("ow", "ew"):
        return start
    onset = _ONSETS.search(word[end:start])
    if re.fullmatch(r"le[sd]?", word[start - 1 :]) and start - end > 1:
        return start - 2
    return end + onset.start() if onset else start
