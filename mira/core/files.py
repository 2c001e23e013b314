"""Reading the files that users name."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mira.core.errors import InputError

AUDIO_CONTAINERS = {
    "wav": (".wav", ".bwf"),
    "flac": (".flac",),
    "mp3": (".mp3", ".mp2"),
    "ogg": (".ogg", ".oga", ".opus"),
    "aiff": (".aiff", ".aif", ".aifc"),
    "mov": (".m4a", ".m4b", ".mp4", ".m4v", ".mov", ".3gp"),
    "matroska": (".webm", ".weba", ".mka", ".mkv"),
    "aac": (".aac",),
    "ac3": (".ac3",),
    "asf": (".wma",),
    "au": (".au",),
    "caf": (".caf",),
    "w64": (".w64",),
    "wv": (".wv",),
}
"""The kinds of audio file that are read, by FFmpeg's name. Each has its suffixes, with the usual one first."""
AUDIO_SUFFIXES = tuple(suffix for suffixes in AUDIO_CONTAINERS.values() for suffix in suffixes)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a refused read into one clear message."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def read_text(path: Path, *, max_bytes: int, errors: str = "strict") -> str:
    """Read UTF-8 text, with any kind of line end.

    Raises:
        InputError: the file is missing, unreadable, too large or not UTF-8.
    """
    try:
        with reading(path):
            if path.stat().st_size > max_bytes:
                raise InputError(f"{path} is larger than the limit of {max_bytes:,} bytes.")
            return path.read_text(encoding="utf-8-sig", errors=errors)
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
