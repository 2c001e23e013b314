"""The recordings and scores that clients upload, each known by the digest of its content."""

import re
import shutil
import threading
from pathlib import Path
from typing import IO

from mira._support.storage import staged, writing
from mira.core.errors import InputError
from mira.core.files import AUDIO_SUFFIXES, digest
from mira.score.files import SCORE_KINDS, read_score

MAX_REFERENCE_BYTES = 100_000_000
MAX_STORED_BYTES = 2_000_000_000
"""Past this the oldest uploads are dropped. A run has its own copy."""

_HEAD_BYTES = 65_536
_SCORE_OPENINGS = {
    ".mid": re.compile(rb"MThd"),
    ".mxl": re.compile(rb"PK\x03\x04"),
    ".musicxml": re.compile(rb"(?:\xef\xbb\xbf)?\s*<[?!s]|\xff\xfe<\0|\xfe\xff\0<"),
    ".abc": re.compile(rb"[^\0]*?^K:", re.MULTILINE),
}


class References:
    """Its methods block, and any thread may call them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()

    def add(self, content: IO[bytes]) -> str:
        """Store a file and return its id. Raises `InputError` if it is neither whole audio nor a score."""
        upload = self._folder / ".upload"
        with self._lock, writing(self._folder):
            self._folder.mkdir(parents=True, exist_ok=True)
            try:
                with staged(upload) as draft, draft.open("wb") as file:
                    shutil.copyfileobj(content, file)
                stored = upload.replace(self._folder / (digest(upload) + _suffix_of(upload)))
            finally:
                upload.unlink(missing_ok=True)
            self._drop_oldest()
        return stored.stem

    def find(self, name: str | None) -> Path | None:
        """The file for an id, which the caller has checked to be a digest."""
        if name is None:
            return None
        for suffix in (*AUDIO_SUFFIXES, *_SCORE_OPENINGS):
            if (path := self._folder / (name + suffix)).exists():
                return path
        raise InputError("No reference has that id. Upload the recording or score with PUT /v1/references.")

    def _drop_oldest(self) -> None:
        total = 0
        for path in sorted(self._folder.iterdir(), key=lambda path: path.stat().st_mtime_ns, reverse=True):
            total += path.stat().st_size
            if total > MAX_STORED_BYTES:
                path.unlink()


def _suffix_of(upload: Path) -> str:
    """By the content, all of which must decode. What a client calls the file does not count."""
    from mira import audio

    with upload.open("rb") as file:
        head = file.read(_HEAD_BYTES)
    suffix = next((suffix for suffix, opening in _SCORE_OPENINGS.items() if opening.match(head)), None)
    try:
        if suffix:
            read_score(upload, SCORE_KINDS[suffix])
            return suffix
        audio.read(upload)
    except InputError as error:
        raise InputError(str(error).replace(str(upload), "The reference")) from error
    return audio.probe(upload).suffix
