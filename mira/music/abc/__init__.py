"""Reading and writing ABC 2.1."""

from mira.music.abc.errors import AbcError
from mira.music.abc.reader import read, read_file
from mira.music.abc.writer import write
from mira.music.describe import describe

__all__ = ["AbcError", "describe", "read", "read_file", "write"]
