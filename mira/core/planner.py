"""What mira asks of a planner."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol, Self

from pydantic import Field

from mira.core.backend import BackendInfo
from mira.core.checks import MAX_LYRICS_CHARACTERS, MAX_SECONDS
from mira.core.evidence import Card
from mira.core.preset import Preset
from mira.core.record import Record
from mira.core.rubric import MAX_REQUEST_CHARACTERS, Rubric
from mira.core.take import Approach, Draft, Memory, Take


class Brief(Record):
    """Everything the user asked for."""

    request: str = Field(max_length=MAX_REQUEST_CHARACTERS)
    duration: float | None = Field(default=None, gt=0, le=MAX_SECONDS)
    instrumental: bool = False
    lyrics: str | None = Field(default=None, max_length=MAX_LYRICS_CHARACTERS)
    reference: Path | None = None
    """A recording that the music should be like."""
    theme: Path | None = Field(default=None, exclude_if=lambda theme: theme is None)
    """A score, or a run, whose tune the piece is to be built on."""
    source: Path | None = Field(default=None, exclude_if=lambda source: source is None)
    """The user's own recording or score, which is edited in place of generating anything."""
    heard: dict[str, Path] | None = Field(default=None, exclude=True)
    """With a note, the files of the take that it speaks of."""
    rubric: Rubric | None = None
    """A rubric to use in place of one read from the request."""
    tools: bool = True
    """Whether to add what the request implies to what it states."""
    paper: bool = False
    """Whether to keep to the MIRA paper's search."""

    @property
    def preset(self) -> Preset:
        return Preset.of(paper=self.paper)


class Plan(Record):
    """A rubric, and the first thing to generate for it."""

    rubric: Rubric
    draft: Draft
    lyrics: str | None = None
    cards: tuple[Card, ...] = ()
    out_of_reach: tuple[str, ...] = ()
    """Ids of items that the backend can never meet. They are judged like any other, but no take is spent on them."""
    warnings: tuple[str, ...] = ()
    piece: Literal["keep", "replace"] | None = Field(default=None, exclude_if=lambda piece: piece is None)
    """What a note wants of the take that it speaks of: only edits, or other music. With None, new takes compete."""
    remakes: tuple[str, ...] = Field(default=(), exclude_if=lambda remakes: not remakes)
    """Ids of the note's items for which the generator is to be paid to edit a kept take."""

    def warning(self, *messages: str) -> Self:
        """The same plan, with more to tell the user."""
        return self.model_copy(update={"warnings": (*self.warnings, *messages)})


@dataclass(frozen=True, kw_only=True)
class Revision:
    """All that a planner may know when it revises one take. It shows nothing of other branches' prompts."""

    brief: Brief
    plan: Plan
    """The rubric in force, with the first draft written for it."""
    parent: Take
    approach: Approach
    memory: Memory | None
    """None when memory is turned off."""


class Planner(Protocol):
    """Turns wishes into a rubric, and verdicts into prompts. Its answers are journalled and never asked for twice."""

    @property
    def name(self) -> str: ...

    def plan(self, brief: Brief, backend: BackendInfo) -> Plan:
        """Write the rubric and the first draft, before anything is spent.

        Raises:
            InputError: the brief is empty, contradicts itself or is beyond the backend.
        """
        ...

    def amend(self, brief: Brief, plan: Plan, note: str, backend: BackendInfo) -> Plan:
        """Add a note's wishes to a plan, whose draft is the take to go on from. The note overrules earlier items.

        Items that stay keep their ids, and no id of `plan` is given to another item.
        """
        ...

    def revise(self, revisions: Sequence[Revision], backend: BackendInfo) -> Sequence[Draft]:
        """Write one complete draft for each revision of a layer."""
        ...
