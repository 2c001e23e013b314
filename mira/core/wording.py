"""Small pieces of English that evidence and reports share."""

import re
from collections.abc import Sized


def count(number: object, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def and_more(faults: Sized) -> str:
    """What to add after naming the first of `faults`."""
    return f" (and {len(faults) - 1} more)" if len(faults) > 1 else ""


def clock(seconds: float) -> str:
    """A time as a player shows it, to the tenth of a second where that is not whole: 1:05, or 0:07.5."""
    minutes, rest = divmod(round(seconds, 1), 60)
    return f"{minutes:.0f}:{rest:04.1f}".removesuffix(".0")


def slug(text: str) -> str:
    """A text's first words, in any script, as they may stand in a file's name."""
    return "-".join(re.findall(r"[^\W_]+", text.lower())[:6])[:40].rstrip("-")
