"""Writing so that a crash, a power cut or a full disk loses nothing."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mira.core.errors import StorageError

DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_LEAST_FREE_BYTES = 1 << 16


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in DISK_FULL


def require_space(folder: Path) -> None:
    """Raise what a write would, if the disk is full. Programs and libraries do not always say why they failed."""
    if shutil.disk_usage(folder).free < _LEAST_FREE_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Turn a refused write into one clear message."""
    try:
        yield
    except OSError as error:
        remedy = "Free some space" if is_disk_full(error) else "Mend that"
        way_on = "resume the run: what it has finished is kept" if any(folder.glob("takes/*.*")) else "try again"
        raise StorageError(f"Cannot write to {folder}: {error.strerror or error}. {remedy}, then {way_on}.") from error


def move_into_place(source: Path, target: Path) -> None:
    """Make `target` appear whole or not at all, and be on disk before the journal speaks of it."""
    with source.open("rb+") as file:
        os.fsync(file.fileno())
    source.replace(target)


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A path to write, with `target`'s suffix. It becomes `target` only if the writing succeeds."""
    draft = target.with_name(f".partial-{target.name}")
    try:
        yield draft
        move_into_place(draft, target)
    finally:
        draft.unlink(missing_ok=True)


def store(target: Path, content: bytes) -> None:
    """Write a file whole or not at all, making its folder if need be."""
    with writing(target.parent):
        target.parent.mkdir(parents=True, exist_ok=True)
        with staged(target) as draft:
            draft.write_bytes(content)
