"""Telling words that were sung from words that Whisper invents over instruments.

Whisper's own no-speech probability is not used: it runs as high over real singing as over instruments.
"""

import re
import zlib
from collections.abc import Callable, Mapping
from itertools import pairwise

from mira.verifiers.listeners.lyrics.text import without_asides, words
from mira.verifiers.listeners.lyrics.whisper import Hearing, Passage, Transcript

MIN_DISTINCT_WORDS = 4
MIN_SHARED_PAIRS = 2
# These two are the limits at which Whisper's authors distrust a window (Radford et al., 2022).
MIN_LOG_PROBABILITY = -1.0
MAX_COMPRESSION = 2.4

_STOCK = re.compile(
    r"thank(?:s| you)[\w ]{0,15} for (?:watching|listening)|subscribe|see you (?:in the )?next (?:time|video|one)"
    r"|(?:subtitle|caption|transcri)\w+ by|amara\.org|sous-titr|untertitel|subtítulos|субтитр|продолжение следует"
    r"|ご視聴|字幕|订阅|訂閱|시청해|구독",
    re.IGNORECASE,
)
"""The sign-offs and credits of the subtitled videos that Whisper learnt from, where they often lie over music."""


def credible(transcript: Transcript) -> list[Passage]:
    """The passages that pass every guard."""
    sides = (transcript.first, transcript.shifted), (transcript.shifted, transcript.first)
    return [
        passage
        for hearing, other in sides
        for passage in hearing
        if all(guard(passage, other) for guard in GUARDS.values())
    ]


def _is_a_phrase(passage: Passage, other: Hearing) -> bool:
    return len(set(_spoken(passage))) >= MIN_DISTINCT_WORDS


def _is_likely(passage: Passage, other: Hearing) -> bool:
    return passage.log_probability >= MIN_LOG_PROBABILITY


def _is_no_loop(passage: Passage, other: Hearing) -> bool:
    """A loop grows surer of itself with each turn, so its probability does not give it away."""
    text = passage.text.encode()
    return len(text) <= MAX_COMPRESSION * len(zlib.compress(text))


def _is_no_stock_phrase(passage: Passage, other: Hearing) -> bool:
    return not _STOCK.search(passage.text)


def _is_heard_twice(passage: Passage, other: Hearing) -> bool:
    """Real words stay when the window moves, and invented ones change."""
    overlapping = (each for each in other if each.start_s < passage.end_s and passage.start_s < each.end_s)
    again = [word for each in overlapping for word in _spoken(each)]
    return len(set(pairwise(_spoken(passage))) & set(pairwise(again))) >= MIN_SHARED_PAIRS


def _spoken(passage: Passage) -> list[str]:
    return [word for word in words(without_asides(passage.text)) if not word.isdecimal()]


GUARDS: Mapping[str, Callable[[Passage, Hearing], bool]] = {
    "length": _is_a_phrase,
    "probability": _is_likely,
    "repetition": _is_no_loop,
    "stock phrases": _is_no_stock_phrase,
    "agreement": _is_heard_twice,
}
