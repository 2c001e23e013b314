"""The directive that holds a score's feel, such as `%%mira:feel phrasing=8 room=60`. Other programs pass over it."""

from dataclasses import asdict, replace
from typing import Any

from mira.score.abc.errors import Unreadable, quote
from mira.score.abc.fields import parse_integer
from mira.score.model import Feel

DIRECTIVE = "mira:feel"

_HIGHEST = {"phrasing": 40, "timing_ms": 50, "room": 127, "lowpass_hz": 20_000, "pedal": 1, "ritardando": 1}


def write(feel: Feel) -> str:
    plain = asdict(Feel())
    settings = (f"{name}={value:d}" for name, value in asdict(feel).items() if value != plain[name])
    return " ".join((f"%%{DIRECTIVE}", *settings))


def parse(words: list[str]) -> Feel:
    """From names and values by turns."""
    feel = Feel()
    for name, text in zip(words[::2], [*words[1::2], ""], strict=False):
        if name not in _HIGHEST:
            raise Unreadable(f"A feel has no {quote(name)}. Choose from: {', '.join(_HIGHEST)}.")
        value: Any = type(getattr(feel, name))(parse_integer(text, 0, _HIGHEST[name]))
        feel = replace(feel, **{name: value})
    return feel
