"""What mira asks of a generator."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Literal, Protocol

from pydantic import Field

from mira.core.controls import Controls
from mira.core.operation import Operation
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
    controls_in_prompt: bool = False
    """The prompt must say the controls too, since the generator itself learns of them in no other way."""
    seeded: bool = True
    """The same prompt, controls and seed give the same take."""
    width: int = Field(default=1, ge=1)
    """How many takes it may be asked for at once."""
    prompt_style: Literal["sentences", "tags"] = "sentences"
    english_only: bool = Field(default=False, exclude_if=lambda only: not only)
    """It knows only well-spelled English, so its prompt holds mira's reading of the request."""
    max_prompt_characters: int | None = Field(default=None, ge=1)
    max_seconds: float | None = None
    sings: bool = False
    needs_lyrics: bool = False
    """It sings only words that it is given."""
    max_lyrics_characters: int | None = None
    operations: frozenset[str] = frozenset()
    """The edits that it can make of a take, each at the cost of one take. `Job.operation` describes them."""
    max_batch: int = Field(default=1, ge=1)
    """How many takes it can start in one request. Above 1, it must be a `BatchBackend`."""
    gives_stems: bool = False
    """Its takes may come with stems."""
    repairable: bool = False
    """Its audio only plays its score, so mira may repair that score and play it again."""
    plays_score: bool = Field(default=False, exclude_if=lambda plays: not plays)
    """Its audio only plays its score, so a note can be carried out on that score."""
    reads_any_words: bool = Field(default=True, exclude_if=bool)
    """If not, it knows only the words of mira's lexicon, and no take is spent on a note that has none of them."""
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
    parent_files: Mapping[str, Path] = field(default_factory=dict)
    """The files of the take that this one revises, for a backend that can edit. They are only to be read."""
    feedback: tuple[str, ...] = ()
    """Each item that the parent failed, with its evidence."""
    warn: Callable[[str], None] = lambda message: None
    """Tell the user something that does not spoil the take."""
    receipt: str | None = None
    """What `save_receipt` last saved for this take, if an earlier attempt at it was interrupted."""
    save_receipt: Callable[[str | None], None] = lambda receipt: None
    """Journal a task id or the like, so that a resume collects this take and does not pay again. Never a key."""
    stopping: Event = field(default_factory=Event)
    """Set when the run stops. Wait on it between polls, and then raise `BackendUnavailable`.

    Work that would be lost goes on, since a cancel waits for it.
    """
    abandoned: Event = field(default_factory=Event)
    """Set when nobody waits for the take any more, as after Ctrl-C. Stop even work that will be lost."""
    operation: Operation = field(default_factory=Operation)
    """Its `kind` is "generate", or one of the backend's `operations` to be done to `parent_files["audio"]`.

    An edit's `settings` hold `start_s` and `end_s`, and for "add" the `track`, such as "drums". Return the whole piece
    with that span made anew, which for "extend" ends past the source's end. For "add", return the new track alone.
    For "cover" the span is the whole piece, which is to be played again in the style of the prompt.
    mira uses only the span, and sees to its level and its joins.

    Two kinds make stems, and have no span: "extract" returns one `track` as "audio", and "separate" returns them all.
    """
    stems: bool = False
    """Stems are wanted, so a backend that `gives_stems` should return them with the take."""


class Backend(Protocol):
    """A black-box generator.

    Creating one is cheap. Like any part, it may have two more methods, which raise `InputError` with the remedy:
    `check()` says quickly whether it is set up, and `load()` does the slow set-up before anything is spent.
    """

    @property
    def info(self) -> BackendInfo: ...

    def generate(self, job: Job) -> Mapping[str, Path]:
        """Write one take into `job.folder`, and return its files by role.

        The roles are "audio" for the mix, "abc", "midi", "stem-" and a part's name for a stem, or any other word.

        It is called from a worker thread, for up to `info.width` jobs at once, and the take is already charged.

        Raises:
            GenerationFailed: this take did not come out, and another may.
            BackendUnavailable: no take can come out until the user acts.
        """
        ...


class BatchBackend(Backend, Protocol):
    """A generator that makes several takes faster together than one by one."""

    def submit_batch(self, jobs: Sequence[Job]) -> None:
        """Start new takes that share a prompt and controls, and save for each a receipt that finds it in the batch.

        `generate` is then called for each as usual, and makes alone any that has no receipt. What this raises holds for
        all of them.
        """
        ...
