"""Mending misspelled words of music. A word that may be meant as it stands is never changed."""

import re
from collections.abc import Iterator
from functools import cache
from string import ascii_lowercase

from rapidfuzz import process
from rapidfuzz.distance import OSA

from mira.lexicon import dictionary, instruments, styles
from mira.planning.parser.findings import followed, preceded

_PARSED = (
    *("without", "seconds", "minute", "minutes", "tempo", "major", "minor", "measures"),
    *("seamless", "melody", "acoustic", "electric"),
)
"""Words that change a reading, though they name no instrument or style."""
_UNITS = ("bpm", "lufs")
_WORD = re.compile(r"(?<![^\W\d])(?<!['@#])[A-Za-z]{3,20}(?![\w'])")
_DERIVED = re.compile(r"(?:s|y|ie|ed|er|[aio])\Z")
"""What makes a new word of an old one, as in "synthy" and "violino"."""
_SHORTEST, _LONG = 5, 9
_FAR_RARER = 20


def corrections(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each misspelled word, and the word that was meant."""
    for match in _WORD.finditer(text):
        if meant := _unit(match) or (None if _may_be_a_name(match) else _meant(match[0].lower())):
            yield match, meant


def _unit(match: re.Match[str]) -> str | None:
    """Beside a number, "bmp" is no kind of picture."""
    word = match[0].lower()
    unit = next((unit for unit in _UNITS if unit != word and sorted(unit) == sorted(word)), None)
    beside_number = unit and (preceded(match, r"\d\d[ -]?") or followed(match, r"[ :=]{1,3}\d\d"))
    return unit if beside_number else None


def _may_be_a_name(match: re.Match[str]) -> bool:
    """A capital is a sign of a name, unless it opens a clause and the next word has none."""
    opens = not preceded(match, r"[\w'&]\.? ?-? ?") or preceded(match, r"\w\w\w\. ")
    return not match[0].islower() and (not opens or followed(match, r" (?-i:[A-Z][a-z])"))


def _meant(word: str) -> str | None:
    if len(word) < _SHORTEST or dictionary.is_musical(word):
        return None
    near = process.extract(
        word, _targets(word[0]), scorer=OSA.distance, score_cutoff=2 if len(word) >= _LONG else 1, limit=None
    )
    nearest = {target: distance for target, distance, _ in near if distance == near[0][1]}
    if not nearest or dictionary.frequency(word):
        return None
    target = max(nearest, key=dictionary.frequency)
    if any(_is_rival(other, target) for other in nearest):
        return None
    if not _is_slip(word, target, nearest[target]):
        return None
    if nearest[target] == 1 and sorted(word) == sorted(target):
        return target
    # "Drumk" is as near to "drunk" as to "drums", and that is the commoner word.
    rivals = (other for other in _neighbours(word) if other.removesuffix("s") != target.removesuffix("s"))
    bar = dictionary.frequency(target) if nearest[target] == 1 else 0
    return None if any(dictionary.frequency(other) > bar for other in rivals) else target


def _is_rival(other: str, target: str) -> bool:
    """Between "regal" and "reggae" there is no telling, as there is between "minuets" and "minutes"."""
    differs = other.removesuffix("s") != target.removesuffix("s")
    return differs and _FAR_RARER * dictionary.frequency(other) >= dictionary.frequency(target)


def _is_slip(word: str, target: str, distance: int) -> bool:
    """Whether the difference looks like an accident, and not like another word with the same root."""
    if distance > 1:
        return _skeleton(word) == _skeleton(target)
    root = target.removesuffix("s").removesuffix("e")
    return not (word.startswith(root) and _DERIVED.match(word, len(root)))


def _skeleton(word: str) -> str:
    """Vowels and doubled letters are what people misremember in a long word. Its ending tells its form."""
    return re.sub(r"(.)\1", r"\1", re.sub(r"[aeiouyh]", "", word[:-1])) + word[-1]


def _neighbours(word: str) -> Iterator[str]:
    """Every string one slip away that keeps the first letter."""
    for place in range(1, len(word) + 1):
        head, tail = word[:place], word[place:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_lowercase:
            yield head + letter + tail
            yield head + letter + tail[1:]


@cache
def _targets(initial: str) -> list[str]:
    """The words that say something alone. People seldom get the first letter wrong."""
    alone = [word for word in dictionary.musical_words() if word[0] == initial and len(word) >= 4]
    played = [form for word in alone if instruments.lookup(word) for form in (word, word.removesuffix("s") + "s")]
    others = [word for word in (*alone, *_PARSED) if word in _PARSED or styles.find(word)]
    return sorted({word for word in (*played, *others) if word[0] == initial})
