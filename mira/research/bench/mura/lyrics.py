"""The words of the vocal requests, which are the same in every arm."""

from collections.abc import Sequence
from pathlib import Path

from mira._support.lyrics import read_words
from mira.core.errors import InputError
from mira.research.bench.mura.data import Request

# The data has no lyrics. These name no genre, mood or scene, and so favour no request.
STOCK = """\
[Verse]
I count the steps from here to there
The day goes by, the light moves on
I leave a word upon the air
And hear it after I am gone

[Chorus]
Carry it over, carry it through
All that I know and all that I do
Carry it over, carry it far
Carry it back to where you are"""


def fix_lyrics(requests: Sequence[Request], source: Path | None) -> dict[str, str]:
    """By request id. `source` is one file for them all, or a folder with a file for each."""
    sung = [request.id for request in requests if not request.instrumental]
    if source is not None and source.is_dir():
        return {name: _words(source / f"{name}.txt") for name in sung}
    return dict.fromkeys(sung, STOCK if source is None else _words(source))


def _words(path: Path) -> str:
    if words := read_words(path):
        return words
    raise InputError(f"{path} is empty. Put the words in it.")
