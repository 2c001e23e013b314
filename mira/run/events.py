"""The journal's lines. This is a stored format: add fields with defaults, and never rename or remove one."""

import time
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue, ValidationInfo, field_serializer, field_validator

from mira.core.context import Answer
from mira.core.operation import Operation
from mira.core.options import Options
from mira.core.planner import Brief, Plan
from mira.core.record import Record
from mira.core.take import Take
from mira.core.taste import Taste
from mira.core.verdict import Verdict

FORMAT = 2
"""Records refuse unknown fields and values, so any addition needs a new number, or an older mira would see damage."""

Status = Literal["queued", "running", "passed", "unmet", "failed", "cancelled"]


class Parts(Record):
    """The names of what does the work."""

    backend: str
    planner: str
    verifiers: tuple[str, ...]


class _Event(Record):
    at: float = Field(default_factory=lambda: round(time.time(), 3))


class Started(_Event):
    """Always the first line."""

    event: Literal["started"] = "started"
    format: int = FORMAT
    id: str
    options: Options
    brief: Brief
    parts: Parts
    taste: Taste | None = Field(default=None, exclude_if=lambda taste: taste is None)
    """The rater's model as it stood, so that a resume is judged alike whatever the profile has learnt since."""

    @field_serializer("brief", when_used="json")
    def _without_the_preset(self, brief: Brief) -> dict[str, Any]:
        return brief.model_dump(mode="json", exclude={"paper"})

    @field_validator("brief")
    @classmethod
    def _with_the_preset(cls, brief: Brief, given: ValidationInfo) -> Brief:
        """The options alone say which preset a run has, and a planner learns it from the brief."""
        return brief.model_copy(update={"paper": given.data["options"].paper}) if "options" in given.data else brief


class Answered(_Event):
    event: Literal["answered"] = "answered"
    answer: Answer


class Planned(_Event):
    event: Literal["planned"] = "planned"
    plan: Plan


class Proposed(_Event):
    """One layer, or some edits. This line is the charge against the budget, and is on disk before any is made."""

    event: Literal["proposed"] = "proposed"
    takes: tuple[Take, ...]


class Submitted(_Event):
    """The backend's receipt for a take under way. None takes an earlier receipt back."""

    event: Literal["submitted"] = "submitted"
    take: str
    receipt: str | None


class Generated(_Event):
    event: Literal["generated"] = "generated"
    take: str
    files: dict[str, Path]
    """Relative to the run's folder."""
    sizes: dict[str, int] = {}
    """In bytes, by which a file that was later cut short is known."""
    seconds: float
    operation: Operation | None = None
    """Of an edit, its operation with what it did."""


class Judged(_Event):
    event: Literal["judged"] = "judged"
    take: str
    verdicts: dict[str, Verdict]
    seconds: float


class Failed(_Event):
    """A take did not come out, or came out and could not be judged."""

    event: Literal["failed"] = "failed"
    take: str
    error: str


class Lost(_Event):
    """A take's file was deleted or changed after it was made, so the take is no use."""

    event: Literal["lost"] = "lost"
    take: str
    error: str


class Warned(_Event):
    event: Literal["warned"] = "warned"
    message: str
    of_delivery: bool = Field(default=False, exclude_if=lambda flag: not flag)
    """It holds only until the run is to be delivered again."""


class Extended(_Event):
    """The user asked for more, which opens a stage. Takes that could not be judged are judged again."""

    event: Literal["extended"] = "extended"
    more: int = 0
    start: str | None = None
    note: str | None = None
    plan: Plan | None = None
    """The plan with the note's wishes in it."""
    undoes: bool = False
    """The note takes back the one before it."""
    restores: bool = False
    """The note only asks for an earlier take and plan, which are `start` and `plan`."""


class Reopened(_Event):
    """A run that had stopped short is queued to go on."""

    event: Literal["reopened"] = "reopened"


class Reformatted(_Event):
    """The user asked for another form of delivery."""

    event: Literal["reformatted"] = "reformatted"
    options: dict[str, JsonValue]
    """The fields of `DeliveryOptions` that change."""


class Delivery(Record):
    """How the delivered music differs from what the generator made, and the verdicts on it."""

    edits: tuple[str, ...]
    verdicts: dict[str, Verdict]


class NamedDelivery(Record):
    """One thing that a run hands over: the `full` piece, or a stem such as `stem-drums`."""

    name: str
    files: dict[str, Path]
    verdicts: dict[str, Verdict] = {}


class Finished(_Event):
    event: Literal["finished"] = "finished"
    status: Status
    best: str | None = None
    files: dict[str, Path] = {}
    delivery: Delivery | None = None
    further: tuple[NamedDelivery, ...] = ()
    """What is delivered beside the full piece."""
    undelivered: tuple[str, ...] = ()
    """What an option of delivery asked for and did not get, each with the reason."""
    error: str | None = None
    """Why the run stopped short. A resume goes on from there."""


Event = Annotated[
    Started
    | Answered
    | Planned
    | Proposed
    | Submitted
    | Generated
    | Judged
    | Failed
    | Lost
    | Warned
    | Extended
    | Reopened
    | Reformatted
    | Finished,
    Field(discriminator="event"),
]
