"""Which files a page may show."""

from pathlib import Path

from mira.core.errors import InputError

_MEDIA_TYPES = {
    ".aac": "audio/aac",
    ".abc": "text/plain",
    ".flac": "audio/flac",
    ".m4a": "audio/mp4",
    ".mid": "audio/midi",
    ".mp3": "audio/mpeg",
    ".musicxml": "application/vnd.recordare.musicxml+xml",
    ".ogg": "audio/ogg",
    ".opus": "audio/ogg",
    ".pdf": "application/pdf",
    ".svg": "image/svg+xml",
    ".wav": "audio/wav",
    ".webm": "audio/webm",
}


def media_type(path: Path) -> str:
    return _MEDIA_TYPES.get(path.suffix.lower(), "application/octet-stream")


def own_file(folder: Path, path: Path) -> Path:
    """`path` with its links followed. A run's folder may come from someone else, with links that lead out of it.

    Raises:
        InputError: it is not a file inside `folder`.
    """
    found = (folder / path).resolve()
    if not (found.is_relative_to(folder.resolve()) and found.is_file()):
        raise InputError(f"{path.name} is missing from the run's folder.")
    return found
