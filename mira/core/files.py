"""Reading the files that users name."""

import hashlib
from pathlib import Path

from mira.core.errors import InputError


def read_text(path: Path, *, max_bytes: int, errors: str = "strict") -> str:
    """Read UTF-8 text, with any kind of line end.

    Raises:
        InputError: the file is missing, unreadable, too large or not UTF-8.
    """
    try:
        if path.stat().st_size > max_bytes:
            raise InputError(f"{path} is larger than the limit of {max_bytes:,} bytes.")
        return path.read_text(encoding="utf-8-sig", errors=errors)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
