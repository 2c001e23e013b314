"""What mira reads or measures in a file that a user names."""

from pathlib import Path
from typing import Any

from mira.core.errors import InputError

_KINDS = {".abc": "abc", ".txt": "abc"} | dict.fromkeys((".wav", ".flac", ".mp3", ".ogg"), "audio")


def kind_of(path: Path) -> str:
    """Whether a file is "abc" or "audio", by its suffix."""
    if not path.is_file():
        raise InputError(f"{path} is a folder, not a file." if path.is_dir() else f"{path} does not exist.")
    if (kind := _KINDS.get(path.suffix.lower())) is None:
        raise InputError(f"mira cannot tell what {path} is. It reads files that end in {', '.join(_KINDS)}.")
    return kind


def inspect_file(path: Path) -> dict[str, Any]:
    if kind_of(path) == "audio":
        from mira.music.audio import read
        from mira.music.listening.recording import Recording

        return Recording(read(path)).describe()

    from mira.music.abc import describe, read_file

    return describe(read_file(path))
