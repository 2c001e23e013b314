"""How a run searches, and what it delivers."""

import re
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from mira.core.checks import MAX_SECONDS
from mira.core.formats import FORMATS, AudioFormat
from mira.core.preset import Preset
from mira.core.record import Record

MAX_BUDGET = 200
MAX_RATE = 192_000
MAX_CUTS = 12
MIN_CUT_SECONDS = 1

Strategy = Literal["tree", "best-of-n", "direct"]


class DeliveryOptions(Record):
    """The form of what is handed over. A finished run can be delivered again in another, at no cost."""

    format: AudioFormat = Field(default="wav", description="The format of the delivered audio.")
    bits: Literal[16, 24] | None = Field(default=None, description="The bit depth of WAV or FLAC.")
    rate: int | None = Field(default=None, ge=8_000, le=MAX_RATE, description="The sample rate in Hz.")
    loudness: float | None = Field(default=None, ge=-60, le=-5, description="The loudness in LUFS.")
    stems: bool = Field(default=False, description="Also deliver each part in a file of its own.")
    pdf: bool = Field(default=False, description="Also deliver the score and each part as PDF.")
    cuts: tuple[Annotated[float, Field(ge=MIN_CUT_SECONDS, le=MAX_SECONDS)], ...] = Field(
        default=(), max_length=MAX_CUTS, description="Also deliver versions of these lengths in seconds."
    )

    @property
    def chosen_form(self) -> dict[str, Any]:
        """The options of delivery that differ from their defaults, as they are journalled."""
        return self.model_dump(mode="json", include=set(DeliveryOptions.model_fields), exclude_defaults=True)

    @field_validator("bits", mode="before")
    @classmethod
    def _as_a_number(cls, bits: object) -> object:
        return int(bits) if isinstance(bits, str) and bits.isdecimal() else bits

    @field_validator("cuts", mode="before")
    @classmethod
    def _as_a_list(cls, cuts: object) -> object:
        """As typed in a flag or a cell: "30,15" or "30s; 15s"."""
        if isinstance(cuts, str | int | float):
            return [each.removesuffix("s") for each in re.split(r"[,;\s]+", str(cuts).lower()) if each not in ("", "s")]
        return () if cuts is None else cuts

    @field_validator("cuts")
    @classmethod
    def _each_once(cls, cuts: tuple[float, ...]) -> tuple[float, ...]:
        return tuple(dict.fromkeys(cuts))

    @model_validator(mode="after")
    def _fits_the_format(self) -> Self:
        form = FORMATS[self.format]
        if self.bits and form.codec:
            raise ValueError(f"{self.format} has no bit depth, so leave out bits, or use wav or flac")
        if self.rate and form.rates and self.rate not in form.rates:
            raise ValueError(f"{self.format} holds only these rates: {', '.join(map(str, form.rates))}")
        return self


class Options(DeliveryOptions):
    """A field added here is a keyword of `Agent`, a field over HTTP and a column of a cue sheet."""

    budget: int = Field(default=9, ge=1, le=MAX_BUDGET)
    strategy: Strategy = "tree"
    memory: bool = Field(default=True, description="Let each branch remember what its revisions did.")
    paper: bool = Field(
        default=False,
        description="Use the MIRA paper's search, without mira's additions. The prompts and look-up tools are "
        "mira's own, and the models are those that you choose.",
    )
    seed: int = Field(default=0, ge=0, lt=2**31 - MAX_BUDGET, description="Another seed gives other music.")
    edits: bool = Field(default=True, description="Mend takes by editing them, where that gives what was asked.")

    @property
    def preset(self) -> Preset:
        preset = Preset.of(paper=self.paper)
        return preset if self.edits else replace(preset, edits=False)
