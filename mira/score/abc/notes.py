"""Single notes: their written form, and the sounding `Note` that it stands for.

Tunes use the same few notes over and over, so each step is cached, and lengths travel as pairs of integers.
"""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from mira.core.pitch import Pitch
from mira.score.abc.errors import Unreadable, quote
from mira.score.abc.fields import ACCIDENTALS
from mira.score.model import Note
from mira.score.transposition import Interval

MAX_LENGTH_NUMBER = 1024
LENGTH = r"[0-9]{0,9}+(?:/{1,9}+[0-9]{0,9}+)?+"
NOTE = rf"(?:\^\^?|__?|=)?+[A-Ga-g][,']{{0,9}}+{LENGTH}"

_HEAD = re.compile(r"([_^=]*)([A-Ga-g])([,']*)(.*)")


class Head(NamedTuple):
    """A note as it is written. `alter` is None without an accidental, and the length is in unit note lengths."""

    letter: str
    alter: int | None
    octave: int
    numerator: int
    denominator: int


@lru_cache(maxsize=4096)
def parse_head(text: str) -> Head:
    """Read text that matches `NOTE`."""
    sign, letter, marks, length = _HEAD.findall(text)[0]
    octave = 4 + letter.islower() + marks.count("'") - marks.count(",")
    return Head(letter.upper(), ACCIDENTALS.get(sign), octave, *parse_length(length))


@lru_cache(maxsize=256)
def parse_length(text: str) -> tuple[int, int]:
    """Read text that matches `LENGTH`, as a numerator and a denominator."""
    above, _, below = text.partition("/")
    slashes = text.count("/")
    numerator = int(above or 1)
    denominator = int(below.lstrip("/") or 2) * 2 ** (slashes - 1) if slashes else 1
    if not (0 < numerator <= MAX_LENGTH_NUMBER and 0 < denominator <= MAX_LENGTH_NUMBER):
        raise Unreadable(f"{quote(text)} is not a note length. Use numbers from 1 to {MAX_LENGTH_NUMBER}.")
    return numerator, denominator


@lru_cache(maxsize=4096)
def sounding_pitch(letter: str, alter: int, octave: int, interval: Interval) -> Pitch:
    """A written pitch, moved by its staff's transposition."""
    pitch = interval.pitch(Pitch(letter, alter, octave))
    if not 0 <= pitch.midi <= 127:
        raise Unreadable("This note is beyond MIDI's range. Check its octave marks and any transposition.")
    return pitch


@lru_cache(maxsize=8192)
def single_note(letter: str, alter: int, octave: int, interval: Interval, numerator: int, denominator: int) -> Note:
    return Note((sounding_pitch(letter, alter, octave, interval),), Fraction(numerator, denominator))
