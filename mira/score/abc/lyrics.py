"""The words under the notes: `w:` lines, read and written (section 5 of the standard)."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mira.score.abc.bars import BarDraft
from mira.score.abc.text import escape, unescape
from mira.score.model import Bar

MAX_VERSES = 32

_TOKEN = re.compile(r"((?:\\.|[^\s\\_*|-])++-?+)|[-_*|]")
_SIGN = re.compile(r"\\.|~")
_SIGNS = {"~": " ", "\\-": "-"}


class Lyrics:
    """A voice's `w:` lines. Each is for the notes since the one before, or with no new notes is a further verse."""

    def __init__(self) -> None:
        self._end = (0, 0)
        """The bar and the place of the first note that no line has reached."""
        self._slots: list[tuple[int, int]] = []
        self._verse = 0

    def add(self, line: str, drafts: Sequence[BarDraft]) -> None:
        end = (len(drafts) - 1, len(drafts[-1].layers[0])) if drafts else self._end
        if end == self._end:
            self._verse += 1
        else:
            self._slots, self._end, self._verse = list(_sung(drafts, *self._end)), end, 0
        if self._verse >= MAX_VERSES:
            return
        for (bar, place), syllable in _aligned(line, self._slots):
            notes = drafts[bar].layers[0]
            earlier = notes[place].syllables
            notes[place] = replace(notes[place], syllables=(*earlier, *[""] * (self._verse - len(earlier)), syllable))


def _sung(drafts: Sequence[BarDraft], first_bar: int, first_place: int) -> Iterator[tuple[int, int]]:
    """The bar and place of each note from this one on. Rests take no syllable, but a note that is tied over does."""
    for bar in range(first_bar, len(drafts)):
        notes = drafts[bar].layers[0]
        start = first_place if bar == first_bar else 0
        yield from ((bar, place) for place in range(start, len(notes)) if notes[place].pitches)


def _aligned(line: str, slots: Sequence[tuple[int, int]]) -> Iterator[tuple[tuple[int, int], str]]:
    at = 0
    for token in _TOKEN.finditer(line):
        if token[0] == "|":
            while 0 < at < len(slots) and slots[at][0] == slots[at - 1][0]:
                at += 1
            continue
        if token[1] and at < len(slots):
            yield slots[at], unescape(_SIGN.sub(lambda sign: _SIGNS.get(sign[0], sign[0]), token[1]))
        at += 1


def write_lyrics(bars: Sequence[Bar]) -> Iterator[str]:
    """The `w:` lines for a line of music: one for each verse, and at least one, so that the next line starts right."""
    sung = [note.syllables for bar in bars for note in bar.notes if note.pitches]
    for verse in range(max([1, *map(len, sung)])):
        words = "".join(_written(own[verse] if verse < len(own) else "") for own in sung)
        yield f"w:{words.rstrip('* ')}"


def _written(syllable: str) -> str:
    text = escape(syllable.removesuffix("-"))
    if not text:
        return "* "
    text = re.sub(r"[_*|~]", lambda sign: f"\\u{ord(sign[0]):04x}", text).replace("-", "\\-").replace(" ", "~")
    return text + ("-" if syllable.endswith("-") else " ")
