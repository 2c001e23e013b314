"""From ABC text to a `Score`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from mira.core.files import LEGACY, read_text
from mira.score.abc.body import read_music
from mira.score.abc.book import MUSIC, Line, Tune, tunes
from mira.score.abc.errors import AbcError, Unreadable
from mira.score.abc.tune import TuneDraft
from mira.score.model import Score

MAX_FILE_BYTES = 50_000_000
MAX_TUNE_CHARACTERS = 2_000_000

_PROSE = re.compile(r'^[^"!%]*?[h-t]{2}')


def read(text: str) -> Score:
    """The first tune in `text`, at sounding pitch.

    Raises:
        AbcError: there is no tune, or it cannot be read. No text raises anything else.
    """
    tune = next(tunes(text), None)
    if tune is None:
        raise AbcError("No tune was found. A tune has a key line such as K:G, and then its notes.")
    return read_tune(tune)


def read_file(path: Path) -> Score:
    """The first tune in a file. Bytes that are not UTF-8, common in old titles, are read as Windows-1252.

    Raises:
        InputError: the file cannot be opened or, as an `AbcError`, its tune cannot be read.
    """
    try:
        return read(read_text(path, max_bytes=MAX_FILE_BYTES, errors=LEGACY))
    except AbcError as error:
        raise AbcError(error.problem, error.line, error.column, str(path)) from None


def read_tune(tune: Tune) -> Score:
    """One of the tunes that `book.tunes` finds."""
    start = tune.lines[0].number
    if sum(len(line.text) + 1 for line in (*tune.file_header, *tune.lines)) > MAX_TUNE_CHARACTERS:
        raise AbcError(f"This tune is longer than the limit of {MAX_TUNE_CHARACTERS:,} characters.", start)
    if not tune.has_key:
        raise AbcError("This tune has no key. End its header with a line such as K:G.", start)
    lines = list(_joined(tune.lines))
    body = 1 + next(index for index, line in enumerate(lines) if line.name == "K")
    draft = TuneDraft()
    _read_header(draft, [*tune.file_header, *lines[:body]])
    for line in lines[body:]:
        if line.name == MUSIC:
            read_music(draft, line)
        else:
            _read_field(draft, line)
    try:
        return draft.finish()
    except Unreadable as fault:
        raise AbcError(str(fault), start) from None


def _read_header(draft: TuneDraft, lines: list[Line]) -> None:
    for line in lines:
        # Other text is a field that ran on to the next line, as histories do in old files.
        if line.name == MUSIC and "|" in line.text and not _PROSE.search(line.text):
            raise AbcError("These notes come before the K: field. Move K: above them.", line.number, line.column)
        if line.name not in (MUSIC, "Q"):
            _read_field(draft, line)
    draft.settle_unit()
    # A tempo may count unit note lengths, which are known only now.
    for line in lines:
        if line.name == "Q":
            _read_field(draft, line)
    draft.start_body()


def _read_field(draft: TuneDraft, line: Line) -> None:
    try:
        draft.set_field(line.name, line.text)
    except Unreadable as fault:
        raise AbcError(str(fault), line.number, line.column) from None


def _joined(lines: Iterable[Line]) -> Iterator[Line]:
    """The lines, with each `+:` continuation joined to the field above it."""
    groups: list[list[Line]] = []
    for line in lines:
        if line.name != "+":
            groups.append([line])
        elif groups and groups[-1][0].name != MUSIC:
            groups[-1].append(line)
    for group in groups:
        yield group[0] if len(group) == 1 else group[0]._replace(text=" ".join(line.text for line in group))
