"""The fields of each tool. A run's options come from `core/options.py`, so a new one needs no change here."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field

from mira.core.options import DeliveryOptions, Options
from mira.core.record import Record


def _absolute(path: Path) -> Path:
    if "\0" in str(path):
        raise ValueError("a path holds no null character")
    with suppress(RuntimeError):  # It starts with the name of no user.
        path = path.expanduser()
    return path.absolute()


LocalPath = Annotated[Path, AfterValidator(_absolute)]


class Arguments(Record):
    model_config = ConfigDict(use_attribute_docstrings=True)


class ShowRubric(Arguments):
    request: str
    """What the user wants to hear, in their own words, with every wish that they stated."""
    duration: float | None = None
    """The length in seconds."""
    instrumental: bool = False
    """No vocals."""
    lyrics: str | None = None
    """The words to sing."""
    reference: LocalPath | None = None
    """The absolute path of a recording that the music should be like."""
    theme: LocalPath | None = None
    """A tune to build the piece on: the absolute path of an ABC, MIDI or MusicXML file, or a run's `folder`."""


class MakeMusic(ShowRubric, Options):
    backend: str | None = None
    """The generator, from those that the server's instructions name."""
    budget: int | None = Field(default=None, ge=1)  # type: ignore[assignment]
    """The most takes to generate."""
    # A rubric's own schema would put 27 kB into the context of the client's model.
    rubric: dict[str, Any] | None = None
    """A rubric from show_rubric, edited or not, to use in place of reading the request."""
    taste: str | None = None
    """The name of a taste that mira has learnt, for what the request leaves open."""


class EditFile(Arguments, DeliveryOptions):
    file: LocalPath
    """The absolute path of a recording or a score. It is never changed."""
    request: str = Field(min_length=1)
    """What it should become, such as "30 seconds, fade out"."""
    backend: str | None = None
    """A generator that may repaint or extend it. Without one, nothing is spent."""
    budget: int | None = Field(default=None, ge=1)
    """The most edits to ask of that generator."""


class OneRun(Arguments):
    run: str
    """The run's id."""


class ContinueRun(OneRun, DeliveryOptions):
    note: str | None = None
    """What to change, in the user's words, such as "slower" or "add drums". It overrules earlier wishes."""
    more: int = Field(default=0, ge=0)
    """Takes to add to the budget."""
    from_take: str | None = None
    """The take to go on from, such as "t2". By default the best."""


class _Judging(Arguments):
    request: str
    """What the music should be."""
    lyrics: str | None = None
    """The words that should be sung."""


class VerifyFile(_Judging):
    file: LocalPath
    """The absolute path of a recording, or of an ABC, MIDI or MusicXML file."""


class RankFiles(_Judging):
    files: list[LocalPath] = Field(min_length=1)
    """The absolute paths of files, or of folders of them."""
