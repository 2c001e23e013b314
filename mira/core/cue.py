"""Cues: what is to happen when, for a backend that can write to a timeline."""

from collections.abc import Iterable
from typing import TypeVar

from pydantic import Field

from mira.core.checks import Check
from mira.core.checks.base import absent
from mira.core.record import Record
from mira.core.span import Span

Kind = TypeVar("Kind")

PLACED_KINDS = frozenset(
    {"hit", "hits", "energy", "sections", "alone", "key_change", "tempo_change", "ending", "sting"}
)
"""The kinds of check that are cues even without a span."""


class Cue(Record):
    check: Check
    span: Span | None = Field(default=None, exclude_if=absent)

    def __str__(self) -> str:
        return f"{self.check} {self.span.when}" if self.span else str(self.check)


def cued(cues: Iterable[Cue], kind: type[Kind]) -> list[tuple[Kind, Span]]:
    """Each check of one kind, with its span, which may be the whole piece."""
    return [(cue.check, cue.span or Span()) for cue in cues if isinstance(cue.check, kind)]


def first_cued(cues: Iterable[Cue], kind: type[Kind]) -> Kind | None:
    """The first check of one kind on the whole piece."""
    return next((cue.check for cue in cues if isinstance(cue.check, kind) and not cue.span), None)
