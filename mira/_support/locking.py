"""One process at a time in a folder."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from mira._support.storage import writing
from mira.core.errors import MiraError

_GLANCE_S = 0.2
"""`is_held` has the lock for an instant, which must not turn away a process that wants it."""


@contextmanager
def locked(lock_file: Path, *, if_busy: MiraError) -> Iterator[None]:
    """Make the file's folder and hold the lock, or raise `if_busy` if another holds it."""
    with ExitStack() as held:
        with writing(lock_file.parent):
            lock_file.parent.mkdir(parents=True, exist_ok=True)
            try:
                held.enter_context(FileLock(lock_file, timeout=_GLANCE_S))
            except Timeout:
                raise if_busy from None
        yield


def is_held(lock_file: Path) -> bool:
    """Whether a living process holds the lock. Nothing is written, so the folder may be read-only."""
    try:
        with lock_file.open("rb") as file:
            if sys.platform == "win32":
                file.read(1)  # Windows lets no one else read a locked byte.
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return True
    except OSError:
        return False
    return False
