"""The base of everything that is journalled."""

from pydantic import BaseModel, ConfigDict


class Record(BaseModel):
    """Immutable, and strict about unknown fields so that a typing mistake is never dropped silently."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
