"""What the text of a cell means. Where it could mean two things, it is refused."""

import re
import unicodedata
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from mira._support.lyrics import read_words
from mira.core.checks import MAX_SECONDS
from mira.core.errors import InputError
from mira.core.options import Options
from mira.core.planner import Brief

_NUMBER = r"\d{1,6}(?:[.,]\d+)?"
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,3}):([0-5]\d(?:[.,]\d+)?)(?: ?mins?)?")
_UNITS = re.compile(
    rf"(?:({_NUMBER}) ?(?:minutes?|mins?\.?|m|['’′]) ?)?(?:({_NUMBER}) ?(?:seconds?|secs?\.?|s|[\"”]|′′|'')?)?"
)
_THOUSANDS = re.compile(r"(?<![\d:])[1-9]\d{0,2}[.,](?!000)\d{3}(?!\d)|^1[.,]000(?!\d)")
_DOCUMENT = re.compile(r"[^\n]*\.(docx?|odt|pages|pdf|md|srt)", re.IGNORECASE)


def value_in(cell: str, column: str, folder: Path) -> Any:
    """The value for the field that the column is named after. Files are looked for in `folder`."""
    if column == "duration":
        return seconds_in(cell)
    if column == "lyrics":
        return lyrics_in(cell, folder)
    if column in ("backend", "taste"):
        return cell.lower()
    if column == "theme":
        if (path := _file_in(cell, column, folder)).exists():
            return path
        raise InputError(
            f"The theme {cell[:80]!r} is neither a row's name nor a file beside the sheet. "
            "Name one, or rename the column."
        )
    kind: Any = (Brief.model_fields | Options.model_fields)[column].annotation
    if kind is int:
        return whole_number_in(cell, column)
    if kind == Path | None:
        if (path := _file_in(cell, column, folder)).is_file():
            return path
        raise InputError(f"The {column} {cell[:80]!r} is no file beside the sheet. Name one, or rename the column.")
    for text in (cell, cell.lower()):
        with suppress(ValidationError):
            return _adapter(kind).validate_python(text)
    for text in (cell, f"[{cell}]"):  # A number, or several with commas.
        with suppress(ValidationError):
            return _adapter(kind).validate_json(text)
    return cell  # The record says what is wrong with it.


def seconds_in(cell: str) -> float:
    text = _tidy(cell)
    if clock := _CLOCK.fullmatch(text):
        hours, minutes, rest = (_number(part) for part in clock.groups())
        if clock[1] and not rest and (hours or minutes >= 10):
            raise InputError(
                f"The duration {cell!r} may be what a spreadsheet made of {hours:g}:{minutes:02g}. "
                f"Write {hours * 60 + minutes:g} s, or give the minutes as in 12 min."
            )
        seconds = hours * 3600 + minutes * 60 + rest
    elif text and (units := _UNITS.fullmatch(text)):
        seconds = _number(units[1]) * 60 + _number(units[2])
        if _THOUSANDS.search(text) and float(re.sub(r"\D", "", text)) <= MAX_SECONDS:
            raise InputError(f"The duration {cell!r} could have decimals or thousands. Write it as m:ss.")
        if units[2] == text and seconds < 10 and seconds % 1:
            raise InputError(f"The duration {cell!r} could be seconds or minutes. Add s or min, or write it as m:ss.")
    else:
        raise InputError(f"The duration {cell[:40]!r} is not a length. Write it as 90, 1:30 or 45 s.")
    if not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"The duration {cell!r} must be more than 0 and at most {MAX_SECONDS} s.")
    return round(seconds, 3)


def whole_number_in(cell: str, column: str) -> int:
    if whole := re.fullmatch(r"(\d{1,12})(?:[.,]00?)?", _tidy(cell)):
        return int(whole[1])
    raise InputError(f"The {column} {cell[:40]!r} is not a whole number. Write it in plain digits, such as 4.")


def lyrics_in(cell: str, folder: Path) -> str:
    """One line that ends in .txt, .rtf or .lrc names a file in the sheet's folder. Anything else is the words."""
    if _DOCUMENT.fullmatch(cell):
        raise InputError(f"The lyrics {cell[:80]!r} look like a document's name. Save it as .txt, and name that.")
    if "\n" in cell or not cell.lower().endswith((".txt", ".rtf", ".lrc")):
        return cell
    path = _file_in(cell, "lyrics", folder)
    if words := read_words(path):
        return words
    raise InputError(f"The lyrics file {cell!r} is empty. Put the words in it, or clear the cell.")


def _file_in(cell: str, column: str, folder: Path) -> Path:
    try:
        path = (folder / cell.replace("\\", "/")).resolve()
        path.exists()  # Raises for an overlong name.
    except (ValueError, OSError, RuntimeError) as error:
        raise InputError(f"The {column} {cell[:80]!r} cannot be a file's name. Name one beside the sheet.") from error
    # A sheet may come from someone else, and what it names is sent to a backend or a listener.
    if not path.is_relative_to(folder.resolve()):
        raise InputError(f"The {column} file {cell[:80]!r} is outside the sheet's folder. Move it beside the sheet.")
    return path


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _tidy(cell: str) -> str:
    """A leading apostrophe is how people keep a spreadsheet from taking 1:30 for a time of day."""
    return " ".join(unicodedata.normalize("NFKC", cell).lower().split()).removeprefix("'")


def _number(text: str | None) -> float:
    return float(text.replace(",", ".")) if text else 0
