"""The bodies of requests and answers. No field that a client sends is a path, a URL or a command."""

from pydantic import ConfigDict, Field, StrictBool, StrictFloat, StrictInt, ValidationInfo, field_validator

from mira.core.checks import MAX_LYRICS_CHARACTERS, MAX_SECONDS
from mira.core.options import MAX_BUDGET, DeliveryOptions, Options
from mira.core.record import Record
from mira.core.rubric import MAX_REQUEST_CHARACTERS, Rubric
from mira.core.wishes import Wishes
from mira.run.events import Status
from mira.run.result import Result


class _Body(Record):
    model_config = ConfigDict(use_attribute_docstrings=True)


class NewRubric(_Body):
    """What to make."""

    request: str = Field(max_length=MAX_REQUEST_CHARACTERS, examples=["a calm piano waltz in G major, 16 bars"])
    """What you want to hear, in your own words."""
    duration: StrictFloat | None = Field(default=None, gt=0, le=MAX_SECONDS)
    """The length in seconds."""
    instrumental: StrictBool = False
    """No vocals."""
    lyrics: str | None = Field(default=None, max_length=MAX_LYRICS_CHARACTERS)
    """The words to sing."""
    reference: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")
    """A recording to be like: the `id` that `PUT /v1/references` gave."""
    theme: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")
    """A score whose tune the piece is built on: the `id` that `PUT /v1/references` gave."""
    tools: StrictBool = True
    """Add what the request implies to what it states."""
    paper: StrictBool = False
    """Leave out mira's additions to the MIRA paper's rubric. The prompts, tools and models are still mira's own."""

    @field_validator("lyrics")
    @classmethod
    def _without_blanks(cls, lyrics: str | None) -> str | None:
        """A form's empty box has no lyrics."""
        return (lyrics or "").strip() or None


class NewRun(NewRubric, Options):
    """A run to make."""

    backend: str | None = Field(default=None, max_length=200)
    """One of those in `/v1/config`."""
    budget: StrictInt | None = Field(default=None, ge=1)  # type: ignore[assignment]
    """The most takes to generate, up to `max_budget` in `/v1/config`."""
    rubric: Rubric | None = None
    """A rubric from `/v1/rubrics`, edited or not, to use in place of reading the request."""
    taste: str | None = Field(default=None, max_length=200)
    """The name of a taste on the service's machine, for what the request leaves open."""

    @field_validator(*Options.model_fields, mode="before")
    @classmethod
    def _not_converted(cls, value: object, info: ValidationInfo) -> object:
        """JSON has types, so "3" or true for a number is a client's mistake."""
        kind = cls.model_fields[str(info.field_name)].annotation
        if kind in (bool, int) and type(value) is not kind:
            raise ValueError("Input should be true or false" if kind is bool else "Input should be a whole number")
        return value


class Reference(_Body):
    """An uploaded recording."""

    id: str
    """What to send as a run's `reference` or `theme`. It is the SHA-256 of the file."""


class Continuation(_Body):
    """How to take a run further. With nothing set, a run that stopped short goes on."""

    more: StrictInt = Field(default=0, ge=0, le=MAX_BUDGET)
    """Takes to add to the budget."""
    note: str | None = Field(default=None, max_length=MAX_REQUEST_CHARACTERS)
    """Wishes to add, which overrule earlier ones."""
    start: str | None = Field(default=None, alias="from", max_length=16)
    """The take to go on from. By default the best."""
    delivery: DeliveryOptions | None = None
    """Another form to deliver in. A field that is left out stays, and null takes it back."""


class Summary(_Body):
    """A run in brief."""

    id: str
    request: str
    status: Status
    score: float | None
    """The best take's, so far."""
    takes: int
    budget: int
    backend: str
    created: float
    """Seconds since 1970."""
    wishes: Wishes = Wishes()
    """How the stated items fare in the best take, so far."""
    interrupted: bool = False
    """The run is unfinished and no process is working on it, so it waits for a resume."""
    folder: str = ""
    """Where it is, within the folder of runs."""


class Listing(_Body):
    """One page of runs, newest first."""

    runs: list[Summary]
    total: int
    """How many runs match, on all pages."""


class Offer(_Body):
    """A backend that clients may choose."""

    name: str
    summary: str
    sings: bool
    needs_lyrics: bool
    caveat: str


class Config(_Body):
    """What clients may ask of this service."""

    read_only: bool
    backends: list[Offer]
    default_backend: str | None
    default_budget: int
    max_budget: int


class RunDocument(Result):
    """What a run made: the document that `mira run --json` prints. Its paths go after `/v1/runs/{id}/files/`."""

    best: str | None  # type: ignore[assignment]


class Health(_Body):
    """The service is up."""

    status: str = "ok"


class Problem(_Body):
    """Why a request was refused."""

    detail: str
