"""Which words are English."""

import gzip
import json
from functools import cache
from importlib.resources import files

from mira.lexicon import instruments, styles
from mira.lexicon.phrases import words

_JARGON = frozenset(("bpm", "lufs", "khz", "bgm", "sfx", "wav", "flac", "ogg", "daw", "vst", "sec", "secs", "mins"))


def frequency(word: str) -> int:
    """How often a word in lower case occurs in pyspellchecker's count of film subtitles. The rarest have 50."""
    return _frequencies().get(word, 0)


def is_musical(word: str) -> bool:
    """Whether a word in lower case is a unit, or part of the name of an instrument or a style."""
    return word in _JARGON or word in musical_words() or word.removesuffix("s") in musical_words()


@cache
def musical_words() -> frozenset[str]:
    names = [name for entry in instruments.entries() for name in (entry.name, *entry.aliases)]
    phrases = [phrase for style in styles.entries() for phrase in style.words]
    return frozenset(word for phrase in (*names, *phrases) for word in words(phrase))


@cache
def _frequencies() -> dict[str, int]:
    # Its `SpellChecker` takes four times as long to load the same file.
    counts: dict[str, int] = json.loads(gzip.decompress((files("spellchecker") / "resources/en.json.gz").read_bytes()))
    return counts
