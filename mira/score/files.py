"""The scores in a file of any kind that mira reads."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from mira.core.files import LEGACY, read_text
from mira.score.abc import AbcError, read_file
from mira.score.abc.book import Tune, tunes
from mira.score.abc.reader import MAX_FILE_BYTES, read_tune
from mira.score.abc.text import unescape
from mira.score.model import Score

SCORE_KINDS = {
    **dict.fromkeys((".abc", ".txt"), "abc"),
    **dict.fromkeys((".musicxml", ".mxl", ".xml"), "musicxml"),
    **dict.fromkeys((".mid", ".midi", ".kar", ".rmi"), "midi"),
}
"""By suffix, with the most exact kind first."""

_CREDITS = frozenset("ABCDFGHNORSTZ")
"""The fields that tell of a tune and do not affect its notes."""


@dataclass(frozen=True)
class Entry:
    """One tune of a tunebook. It has a `score` or else an `error`."""

    number: str
    """Its X: field, or failing that its place in the book."""
    title: str
    text: str
    """The tune as it was typed, with the book's header fields added so that it stands alone."""
    credits: tuple[str, ...]
    """The header's lines for titles, composer, source and the like."""
    score: Score | None = None
    error: AbcError | None = None

    def heading(self, rewritten: str) -> str:
        """The writer's ABC for an edit of this tune, under the tune's own number and credits."""
        _, title, music = rewritten.split("\n", 2)
        has_title = any(line.startswith("T:") for line in self.credits)
        credits = self.credits if has_title else (title, *self.credits)
        return "\n".join([f"X:{self.number}", *credits, music])


def score_among(kinds: Collection[str]) -> str | None:
    """The kind of file to read. MIDI that comes with audio may be only a sketch of it, so then the audio is judged."""
    readable = ("abc",) if "audio" in kinds else ("abc", "musicxml", "midi")
    return next((kind for kind in readable if kind in kinds), None)


def read_score(path: Path, kind: str) -> Score:
    """Of a tunebook, the first tune.

    Raises:
        InputError: the file cannot be read as that kind.
    """
    if kind == "musicxml":
        from mira.score.musicxml_reader import read_musicxml

        return read_musicxml(path)
    if kind == "midi":
        from mira.score.midi_reader import read_midi

        return read_midi(path)
    return read_file(path)


def read_book(path: Path) -> Iterator[Entry]:
    """Every tune of an ABC file. One that cannot be read does not stop the others."""
    book = read_text(path, max_bytes=MAX_FILE_BYTES, errors=LEGACY)
    source = book.split("\n")
    for place, tune in enumerate(tunes(book), 1):
        number, title = _field(tune, "X") or str(place), unescape(_field(tune, "T"))
        lines = source[tune.lines[0].number - 1 : tune.lines[-1].number]
        after_x = int(tune.lines[0].name == "X")
        lines[after_x:after_x] = [source[line.number - 1] for line in tune.file_header]
        text = "\n".join(lines) + "\n"
        header = takewhile(lambda line: line.name != "K", tune.lines)
        entry = Entry(
            number, title, text, tuple(f"{line.name}:{line.text}" for line in header if line.name in _CREDITS)
        )
        try:
            yield replace(entry, score=read_tune(tune))
        except AbcError as error:
            yield replace(entry, error=AbcError(error.problem, error.line, error.column, str(path)))


def _field(tune: Tune, name: str) -> str:
    return next((line.text for line in tune.lines if line.name == name), "")
