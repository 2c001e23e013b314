"""The keys and meters that a prompt rules out. No control can say "anything but 4/4", so the words are read here."""

import re
from dataclasses import dataclass
from typing import Self

from mira.core.pitch import Tonality

_METER = r"\d{1,2}/\d{1,2}|common time"
_KEY = (
    r"(?:an? )?(?P<any>major|minor)(?= key)"
    r"|(?P<letter>[a-g])(?P<sign>#|b|[ -]sharp|[ -]flat)?"
    r"(?: ?(?P<mode>major|minor|dorian|phrygian|lydian|mixolydian|locrian|m)\b|(?= ?(?:[,.;]|$|n?or\b)))"
)
_VALUE = rf"(?:{_METER}|{re.sub(r'[?]P<[a-z]+>', '?:', _KEY)})"
_EXCLUSION = re.compile(
    r"\b(?:not|no|never|avoid\w*|\w+n't(?: use| want| be)?|any\w*(?: \w+){0,2} (?:but|except)|other than|instead of)"
    rf" (?:in )?(?:the key of )?({_VALUE}(?:(?:, {_VALUE}){{0,8}},? n?or (?:in )?{_VALUE})?(?: key)?)"
)
_SIGNS = {"#": "#", "b": "b", "sharp": "#", "flat": "b", "": ""}


@dataclass(frozen=True, slots=True)
class Exclusions:
    meters: frozenset[str]
    modes: frozenset[str]
    keys: frozenset[Tonality]

    @classmethod
    def read(cls, text: str) -> Self:
        """`text` is in lower case."""
        values = "; ".join(_EXCLUSION.findall(text.replace("♯", "#").replace("♭", "b").replace("’", "'")))
        keys = list(re.finditer(rf"\b(?:{_KEY})", values))
        return cls(
            meters=frozenset(meter.replace("common time", "4/4") for meter in re.findall(_METER, values)),
            modes=frozenset(key["any"] for key in keys if key["any"]),
            keys=frozenset(_tonality(key) for key in keys if key["letter"]),
        )


def _tonality(key: re.Match[str]) -> Tonality:
    mode = "minor" if key["mode"] == "m" else key["mode"] or "major"
    return Tonality(key["letter"].upper() + _SIGNS[(key["sign"] or "").strip(" -")], mode)
