"""Checks on the files that a run delivers, and not on the music in them."""

from typing import Literal, Self

from pydantic import Field, model_validator

from mira.core.checks.base import MAX_SECONDS, BaseCheck, Number, absent


class FileFormat(BaseCheck):
    """The delivered audio. A field is None where any value will do."""

    item_type = "production"
    read_from = "recording"

    kind: Literal["format"] = "format"
    rate_hz: int | None = Field(default=None, ge=8_000, le=384_000, exclude_if=absent)
    bits: Literal[16, 24, 32] | None = Field(default=None, exclude_if=absent)
    container: Literal["wav", "flac", "aiff", "mp3", "ogg", "opus", "m4a"] | None = Field(
        default=None, exclude_if=absent
    )

    @model_validator(mode="after")
    def _asks_for_something(self) -> Self:
        if not (self.rate_hz or self.bits or self.container):
            raise ValueError("a format needs rate_hz, bits or container")
        return self

    @property
    def subject(self) -> str:
        return f"format {self.container}"  # A run may deliver both a WAV and an MP3.

    def merged(self, other: Self) -> Self | None:
        mine, theirs = self.model_dump(), other.model_dump()
        return type(self)(**mine | theirs) if mine | theirs == theirs | mine else None

    def __str__(self) -> str:
        rate = [f"{self.rate_hz / 1000:g} kHz"] if self.rate_hz else []
        bits = [f"{self.bits}-bit"] if self.bits else []
        return " ".join([*rate, *bits, self.container.upper() if self.container else "audio", "file"])


class Stems(BaseCheck):
    """Each part is also delivered in a file of its own."""

    item_type = "production"
    read_from = "recording"

    kind: Literal["stems"] = "stems"

    def __str__(self) -> str:
        return "with stems"


class Cut(BaseCheck):
    """A version of this length is delivered beside the whole piece."""

    item_type = "structure"
    read_from = "recording"

    kind: Literal["cut"] = "cut"
    seconds: Number = Field(gt=0, le=MAX_SECONDS)

    @property
    def subject(self) -> str:
        return str(self)

    def __str__(self) -> str:
        return f"also a {self.seconds:g}-second version"


DeliveryCheck = FileFormat | Stems | Cut
