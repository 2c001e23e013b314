"""Spans: stretches of a take, in seconds or in bars."""

from operator import not_
from typing import Self

from pydantic import Field, model_validator

from mira.core.record import Record
from mira.core.wording import clock


class Span(Record):
    """From `start_s` up to `end_s`, in seconds from the start of the file. With no `end_s` it runs to the end.

    A span in bars has a `first_bar` instead, and runs through its `last_bar` or to the end. Bars count from 1 as they
    are played, without a pickup. Only a score can say when they fall, so a verdict's span is always in seconds.
    """

    start_s: float = Field(default=0, ge=0)
    end_s: float | None = None
    first_bar: int | None = Field(default=None, ge=1, exclude_if=not_)
    last_bar: int | None = Field(default=None, ge=1, exclude_if=not_)

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if self.end_s is not None and self.end_s <= self.start_s:
            raise ValueError(f"a span must end after it starts, and {self.end_s:g} s is not after {self.start_s:g} s")
        if (self.first_bar or self.last_bar) and (self.start_s or self.end_s):
            raise ValueError("a span is in seconds or in bars, and not in both")
        if self.last_bar and not (self.first_bar and self.first_bar <= self.last_bar):
            raise ValueError(f"a span that ends with bar {self.last_bar} needs a first_bar that is no later")
        return self

    @classmethod
    def between(cls, start: float, end: float | None, *, in_bars: bool) -> Self:
        """The span whose `edges` these are."""
        if in_bars:
            return cls(first_bar=int(start) + 1, last_bar=None if end is None else int(end))
        return cls(start_s=start, end_s=end)

    @property
    def in_bars(self) -> bool:
        return self.first_bar is not None

    @property
    def edges(self) -> tuple[float, float | None]:
        """How many seconds or bars have passed at its start and at its end."""
        return (self.first_bar - 1, self.last_bar) if self.first_bar else (self.start_s, self.end_s)

    @property
    def when(self) -> str:
        """As it ends a sentence: "from 0:10 to the end", "in bar 5"."""
        return f"in {self}" if self.last_bar else f"from {self}"

    def __str__(self) -> str:
        if not self.first_bar:
            return f"{clock(self.start_s)} to {'the end' if self.end_s is None else clock(self.end_s)}"
        if not self.last_bar:
            return f"bar {self.first_bar} to the end"
        return (
            f"bar {self.last_bar}" if self.first_bar == self.last_bar else f"bars {self.first_bar} to {self.last_bar}"
        )
