"""What mira reads or measures in a file that a user names."""

from pathlib import Path
from typing import Any

from mira.core.errors import InputError
from mira.core.files import AUDIO_SUFFIXES
from mira.score.describe import describe
from mira.score.files import SCORE_KINDS, Entry, read_book, read_score

KINDS = SCORE_KINDS | dict.fromkeys(AUDIO_SUFFIXES, "audio")


def kind_of(path: Path) -> str:
    """Whether a file is "abc", "musicxml", "midi" or "audio", by its suffix."""
    if not path.is_file():
        raise InputError(f"{path} is a folder, not a file." if path.is_dir() else f"{path} does not exist.")
    if (kind := KINDS.get(path.suffix.lower())) is None:
        raise InputError(f"mira cannot tell what {path} is. It reads files that end in {', '.join(KINDS)}.")
    return kind


def inspect_file(path: Path) -> dict[str, Any]:
    """Of a tunebook, the first tune that can be read, and under "tunes" a summary of each."""
    kind = kind_of(path)
    if kind == "audio":
        from mira.audio import read
        from mira.audio.analysis.recording import Recording

        return Recording(read(path)).describe()

    book = list(read_book(path)) if kind == "abc" else []
    first = next((entry.score for entry in book if entry.score), None) or read_score(path, kind)
    return describe(first) | ({"tunes": list(map(_summary, book))} if len(book) > 1 else {})


def _summary(entry: Entry) -> dict[str, Any]:
    facts = describe(entry.score) if entry.score else {"title": entry.title or None}
    facts.pop("voices", None)
    return {"number": entry.number, **facts, "error": entry.error and str(entry.error)}
