"""Which files a page may show."""

from pathlib import Path

from mira.core.errors import InputError


def own_file(folder: Path, path: Path) -> Path:
    """`path` with its links followed. A run's folder may come from someone else, with links that lead out of it.

    Raises:
        InputError: it is not a file inside `folder`.
    """
    found = (folder / path).resolve()
    if not (found.is_relative_to(folder.resolve()) and found.is_file()):
        raise InputError(f"{path.name} is missing from the run's folder.")
    return found
