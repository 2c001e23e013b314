"""File names that are safe on every system."""

import re
import unicodedata
from collections import Counter

from pathvalidate import sanitize_filename

MAX_NAME_BYTES = 120
_MEDIA_SUFFIX = re.compile(r"\.(wav|flac|mp3|ogg|aiff?|m4a|midi?)$", re.IGNORECASE)


class Names:
    """Gives out names that stay distinct where the file system ignores case or Unicode form."""

    def __init__(self) -> None:
        self._asked: Counter[str] = Counter()

    def claim(self, wish: str) -> str:
        name = stem = _safe(wish)
        while self._asked[name.casefold()]:
            self._asked[stem.casefold()] += 1
            name = f"{stem}-{self._asked[stem.casefold()]}"
        self._asked[name.casefold()] = 1
        return name


def _safe(wish: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", _MEDIA_SUFFIX.sub("", wish)).split())
    name = "".join(filter(str.isprintable, name)).encode()[:MAX_NAME_BYTES].decode(errors="ignore")
    # A leading dot would hide the file, and a leading hyphen would make it an option.
    name = re.sub(r"[/\\]", "-", name).strip(".- ")
    return str(sanitize_filename(name, replacement_text="-", platform="universal")).strip(".- ") or "cue"
