"""The language that a song is sung in, as an ISO 639 code."""

import re
from functools import cache
from typing import Any

from mira.lexicon.languages import fold
from mira.lexicon.phrases import load

_NEGATED = re.compile(r"\b(?:no|not|never|without|instead of|rather than)(?: [a-z]+)? \Z")
_NEGATION_REACH = 32
_SURE = 0.5


def named_in(prompt: str) -> str | None:
    """The first language that a prompt asks to be sung in."""
    text = fold(prompt)
    matches = sorted((match for pattern in _patterns() for match in pattern.finditer(text)), key=re.Match.start)
    wanted = (m for m in matches if not _NEGATED.search(text, max(0, m.start() - _NEGATION_REACH), m.start()))
    return next((_codes()[match[1]] for match in wanted), None)


def detected_in(lyrics: str) -> str | None:
    """The language of some words, if they are enough to tell it."""
    code, belief = _identifier().classify(lyrics.lower())
    return str(code) if belief >= _SURE else None


@cache
def _codes() -> dict[str, str]:
    return {name: code for code, names in load("languages/sung.toml")["names"].items() for name in names}


@cache
def _patterns() -> list[re.Pattern[str]]:
    names = f"({'|'.join(_codes())})"
    sources = load("languages/sung.toml")["patterns"]
    return [re.compile(rf"(?<![a-z]){source.replace('{}', names)}(?![a-z])") for source in sources]


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(sorted(set(_codes().values()) & set(identifier.nb_classes)))
    return identifier
