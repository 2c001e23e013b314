"""Chord symbols as people write them: in letters, such as "Am7" or "C/E", or in roman numerals, such as "ii7"."""

import re
from dataclasses import dataclass
from typing import Self

from mira.core.pitch import LETTERS, Pitch, Tonality

# Semitones above the root: the third, the fifth and perhaps a fourth note, then the colours that may be left out.
_QUALITIES: dict[str, tuple[tuple[int, ...], tuple[int, ...]]] = {
    "": ((4, 7), ()),
    "m": ((3, 7), ()),
    "dim": ((3, 6), ()),
    "aug": ((4, 8), ()),
    "sus2": ((2, 7), ()),
    "sus4": ((5, 7), ()),
    "6": ((4, 7, 9), ()),
    "m6": ((3, 7, 9), ()),
    "7": ((4, 7, 10), ()),
    "maj7": ((4, 7, 11), ()),
    "m7": ((3, 7, 10), ()),
    "mmaj7": ((3, 7, 11), ()),
    "m7b5": ((3, 6, 10), ()),
    "dim7": ((3, 6, 9), ()),
    "7sus4": ((5, 7, 10), ()),
    "7b5": ((4, 6, 10), ()),
    "7#5": ((4, 8, 10), ()),
    "add9": ((4, 7, 2), ()),
    "madd9": ((3, 7, 2), ()),
    "9": ((4, 7, 10), (2,)),
    "maj9": ((4, 7, 11), (2,)),
    "m9": ((3, 7, 10), (2,)),
    "7b9": ((4, 7, 10), (1,)),
    "7#9": ((4, 7, 10), (3,)),
    "11": ((5, 7, 10), (2,)),
    "m11": ((3, 7, 10), (2, 5)),
    "13": ((4, 7, 10), (2, 9)),
}
_OTHER_SPELLINGS = (
    (r"[()]", ""),
    (r"^(?:maj|Maj|M)$", ""),
    (r"^(?:min|mi|-)", "m"),
    (r"(?:Maj|M|Δ|∆)(?=\d)", "maj"),
    (r"^[Δ∆]$", "maj7"),
    (r"^m?ø7?", "m7b5"),
    (r"^m?(?:°|º|o|dim)", "dim"),
    (r"^\+", "aug"),
    (r"^m?sus$", "sus4"),
    (r"^7sus$", "7sus4"),
)
_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII")
_NUMERAL = r"[b#]?(?:VII|VI|V|IV|III|II|I|vii|vi|v|iv|iii|ii|i)"
_IN_LETTERS = re.compile(r"([A-G][#b]?)([^/]*)(?:/([A-G][#b]?))?")
_IN_NUMERALS = re.compile(rf"({_NUMERAL})([^/]*)(?:/({_NUMERAL}))?")
_INVERSIONS = {"6": 1, "64": 2}


@dataclass(frozen=True, slots=True)
class ChordSymbol:
    root: Pitch
    quality: str = ""
    bass: Pitch | None = None

    @classmethod
    def parse(cls, text: str, key: Tonality) -> Self | None:
        """None if it names no chord that mira knows. A numeral counts its degree in `key`."""
        text = text.strip().replace("♯", "#").replace("♭", "b")
        if match := _IN_LETTERS.fullmatch(text):
            quality = _quality(match[2])
            bass = Pitch.parse(match[3]) if match[3] else None
            return None if quality is None else cls(Pitch.parse(match[1]), quality, bass)
        if not (match := _IN_NUMERALS.fullmatch(text)):
            return None
        numeral, figures, target = match.groups()
        inversion = _INVERSIONS.get(figures)
        minor = "m" if numeral.islower() and not figures.startswith(("m7", "m9", "m6", "min", "-")) else ""
        if (quality := _quality(minor + ("" if inversion else figures))) is None:
            return None
        if target:
            key = Tonality(_degree(target, key).name)
        leading = quality.startswith("dim") and numeral == "vii"
        chord = cls(_degree(numeral, Tonality(key.tonic) if leading else key), quality)
        return cls(chord.root, quality, key.spell(60 + chord.tones[inversion])) if inversion else chord

    @property
    def tones(self) -> tuple[int, ...]:
        """Pitch classes: root, third, fifth and perhaps a fourth note."""
        return tuple((self.root.midi + step) % 12 for step in (0, *_QUALITIES[self.quality][0]))

    @property
    def allowed(self) -> frozenset[int]:
        """Every pitch class that belongs to it, with its colours and its bass."""
        colours = ((self.root.midi + step) % 12 for step in _QUALITIES[self.quality][1])
        return frozenset((*self.tones, *colours, (self.bass or self.root).pitch_class))

    def __str__(self) -> str:
        return self.root.name + self.quality + (f"/{self.bass.name}" if self.bass else "")


def in_numerals(text: str) -> bool:
    return not _IN_LETTERS.fullmatch(text.replace("♯", "#").replace("♭", "b"))


def _quality(written: str) -> str | None:
    for pattern, usual in _OTHER_SPELLINGS:
        written = re.sub(pattern, usual, written) if written not in _QUALITIES else written
    return written if written in _QUALITIES else None


def _degree(numeral: str, key: Tonality) -> Pitch:
    """A flat or sharp counts from the major scale, so that bVII is the same chord in C major and C minor."""
    shift = numeral.startswith("#") - numeral.startswith("b")
    letter = LETTERS[(LETTERS.index(key.tonic[0]) + _NUMERALS.index(numeral.lstrip("b#").upper())) % 7]
    return Pitch(letter, (Tonality(key.tonic) if shift else key).signature[letter] + shift)
