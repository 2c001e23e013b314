"""The search tree: all that the search needs to know about a run."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from mira.core.planner import Plan
from mira.core.take import Take


@dataclass(frozen=True)
class Stage:
    """A stretch of search under one plan and budget. A run has one, and each extension opens another."""

    first_layer: int
    budget: int
    """How many takes it may add."""
    start: str | None = None
    """The take that the user chose to go on from."""
    noted: bool = False
    """Whether it opens with new wishes, which no earlier take was asked for."""
    more: bool = False
    """Whether it opens with added budget."""


@dataclass
class Tree:
    plan: Plan
    stages: list[Stage]
    takes: dict[str, Take] = field(default_factory=dict)
    """By id, in generation order."""
    layers: list[list[str]] = field(default_factory=list)

    def add(self, layer: Iterable[Take]) -> None:
        takes = {take.id: take for take in layer}
        self.takes |= takes
        self.layers.append(list(takes))

    def layer(self, number: int) -> list[Take]:
        return [self.takes[name] for name in self.layers[number]]
