"""Lyrics as people save them: plain text, RTF, or LRC with a time on each line."""

import re
import unicodedata
from pathlib import Path

from mira.core.errors import InputError
from mira.core.files import read_text

MAX_BYTES = 1_000_000

_DOCUMENTS = (".doc", ".docx", ".odt", ".pages", ".pdf", ".rtfd")
_LINE_TIME = re.compile(r"\[(\d{2,3}):(\d\d)(?:[.:](\d{1,3}))?\]")
_WORD_TIME = re.compile(r"<\d+:\d\d(?:[.:]\d+)?>")
_CREDIT = re.compile(r"\[(?:ti|ar|al|au|lr|by|re|ve|la|id|tool|length|offset|#):[^\]]*\]", re.IGNORECASE)


def read_words(path: Path) -> str:
    """The words alone, which are empty if the file has none.

    Raises:
        InputError: the file is missing, too large or not text.
    """
    if path.suffix.lower() in _DOCUMENTS:
        raise InputError(f"{path} is a document, and not text. Save the lyrics as .txt or .rtf.")
    text = read_text(path, max_bytes=MAX_BYTES).strip()
    if text.startswith("{\\rtf"):
        from striprtf.striprtf import rtf_to_text

        text = rtf_to_text(text, errors="replace")  # type: ignore[no-untyped-call]
        # RTF writes an emoji as two halves, which UTF-16 joins.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    lines = [" ".join(line.split()) for line in unicodedata.normalize("NFC", text).splitlines()]
    return "\n".join(_untimed(lines) if any(map(_LINE_TIME.match, lines)) else lines).strip()


def _untimed(lines: list[str]) -> list[str]:
    """LRC's lines in the order that they are sung. A refrain is written once, after all its times."""
    sung: list[tuple[float, str]] = []
    times = [0.0]
    for line in lines:
        if not _CREDIT.fullmatch(line):
            stamps = _LINE_TIME.findall(line)
            times = [60 * int(minutes) + float(f"{seconds}.{part}") for minutes, seconds, part in stamps] or times[:1]
            sung += [(time, " ".join(_WORD_TIME.sub("", _LINE_TIME.sub("", line)).split())) for time in times]
    return [words for _, words in sorted(sung, key=lambda each: each[0])]
