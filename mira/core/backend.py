"""What mira asks of a generator."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from pydantic import Field

from mira.core.controls import Controls
from mira.core.record import Record


class BackendInfo(Record):
    """What a backend can do. The planner and the search keep within it, and `mira doctor` shows it."""

    name: str
    summary: str = ""
    licence: str = "not stated"
    outputs: frozenset[str] = frozenset({"audio"})
    """The kinds of file in every take: "audio", "abc", "midi"."""
    controls: frozenset[str] = frozenset()
    """The kinds of check that it takes as controls. The rest reach it only as words in the prompt."""
    seeded: bool = True
    """The same prompt, controls and seed give the same take."""
    width: int = Field(default=1, ge=1)
    """How many takes it may be asked for at once."""
    prompt_style: Literal["sentences", "tags"] = "sentences"
    max_prompt_characters: int | None = Field(default=None, ge=1)
    max_seconds: float | None = None
    sings: bool = False
    caveat: str = ""
    """What every user should know before trusting its takes. It is shown with each run."""


@dataclass(frozen=True, kw_only=True)
class Job:
    """One take to generate."""

    prompt: str
    folder: Path
    """An empty folder for this take's files."""
    controls: Controls = field(default_factory=Controls)
    seed: int = 0
    lyrics: str | None = None
    warn: Callable[[str], None] = lambda message: None
    """Tell the user something that does not spoil the take."""


class Backend(Protocol):
    """A black-box generator."""

    @property
    def info(self) -> BackendInfo: ...

    def generate(self, job: Job) -> Mapping[str, Path]:
        """Write one take into `job.folder`, and return its files by kind.

        It is called from a worker thread, for up to `info.width` jobs at once, and the take is already charged.

        Raises:
            GenerationFailed: this take did not come out, and another may.
            BackendUnavailable: no take can come out until the user acts.
        """
        ...
