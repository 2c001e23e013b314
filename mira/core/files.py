"""Reading the files that users name."""

import codecs
import hashlib
import io
import json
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

LEGACY = "mira-windows-1252"
"""As `errors` in decoding, it reads what is not UTF-8 as older ABC and MIDI files mean it."""


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", errors="replace"), error.end


codecs.register_error(LEGACY, _as_windows_1252)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a refused read into one clear message."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error


def read_text(path: Path, *, max_bytes: int, errors: str = "strict") -> str:
    """Read UTF-8 or UTF-16 text, with any kind of line end.

    Raises:
        InputError: the file is missing, unreadable, too large or in another encoding.
    """
    try:
        with reading(path):
            if path.stat().st_size > max_bytes:
                raise InputError(f"{path} is larger than the limit of {max_bytes:,} bytes.")
            content = path.read_bytes()
        return io.TextIOWrapper(io.BytesIO(content), json.detect_encoding(content), errors).read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path} is not UTF-8 text, from line {line}. Save it as UTF-8.") from error


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
