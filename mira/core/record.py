"""The base of everything that is journalled."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from mira.core.errors import InputError, explain


class Record(BaseModel):
    """Immutable, and strict about unknown fields so that a typing mistake is never dropped silently."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def checked(cls, /, **fields: Any) -> Self:
        """Build a record from what a user gave. A bad value is an `InputError`."""
        try:
            return cls(**fields)
        except ValidationError as error:
            raise InputError(f"Cannot use {explain(error)}.") from error
