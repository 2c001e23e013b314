"""Files that only grow, a line at a time, and lose no whole line to a crash."""

import os
from io import FileIO
from pathlib import Path

from mira.core.files import reading


def whole_lines(path: Path) -> bytes:
    """All but a last line that is unfinished. A file that is not there has none."""
    with reading(path):
        try:
            content = path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return b""
    return content[: content.rfind(b"\n") + 1]


def append_line(file: FileIO, line: bytes, *, end: int) -> int:
    """Put `line` after the whole lines, which stop at `end`. Returns the new end, once the line is on disk."""
    # What lies past the last whole line is a write that a crash or a full disk cut short.
    if os.fstat(file.fileno()).st_size > end:
        file.truncate(end)
    rest = memoryview(line + b"\n")
    while rest:
        rest = rest[file.write(rest) :]
    os.fsync(file.fileno())
    return end + len(line) + 1
