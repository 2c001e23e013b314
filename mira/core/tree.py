"""The search tree: all that the search needs to know about a run."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from mira.core.operation import IMPORT
from mira.core.planner import Plan
from mira.core.take import Take, total_cost


@dataclass(frozen=True)
class Stage:
    """A stretch of search under one plan and budget. A run has one, and each extension opens another."""

    first_layer: int
    budget: int
    """How much it may spend."""
    start: str | None = None
    """The take that the user chose to go on from."""
    noted: bool = False
    """Whether it opens with new wishes, which no earlier take was asked for."""
    more: bool = False
    """Whether it opens with added budget."""
    spent_before: int = 0
    piece: Literal["keep", "replace", "restore"] | None = None
    """What the user wants of `start`: only edits of it, other music, or itself as it is. None lets all compete."""
    first_take: int = 1
    """The number of the first take that was made for that wish."""
    wished: frozenset[str] = frozenset()
    """The ids of the items that an edit may be made for: all but those that the user has heard missed, and let be."""

    @property
    def keeps(self) -> bool:
        """Whether it grows no layer."""
        return self.piece in ("keep", "restore")

    @property
    def limit(self) -> int:
        """What the run will have spent once this stage has spent its all."""
        return self.spent_before + self.budget


@dataclass
class Tree:
    plan: Plan
    stages: list[Stage]
    takes: dict[str, Take] = field(default_factory=dict)
    """By id, in generation order."""
    layers: list[list[str]] = field(default_factory=list)
    """The ids of each layer's takes, without their edits."""
    _edits: dict[str | None, list[str]] = field(default_factory=dict)

    def add(self, takes: Iterable[Take]) -> None:
        """Add one layer, or else some edits."""
        added = {take.id: take for take in takes}
        self.takes |= added
        for take in added.values():
            if take.is_edit:
                self._edits.setdefault(take.parent, []).append(take.id)
        if layer := [name for name, take in added.items() if not take.is_edit]:
            self.layers.append(layer)

    def remove(self, take: Take) -> None:
        del self.takes[take.id]
        (self._edits[take.parent] if take.is_edit else self.layers[take.layer]).remove(take.id)

    def layer(self, number: int) -> list[Take]:
        return [self.takes[name] for name in self.layers[number]]

    def edits_of(self, take: Take) -> list[Take]:
        return [self.takes[name] for name in self._edits.get(take.id, ())]

    def current_edits_of(self, take: Take) -> list[Take]:
        """While a piece is kept, the edits that were made for earlier notes no longer count."""
        stage = self.stages[-1]
        return [edit for edit in self.edits_of(take) if not stage.keeps or edit.number >= stage.first_take]

    def edited_for_notes(self, take: Take) -> Take:
        """A score is edited as it stands. A recording loses by every edit, so it is edited afresh from its raw take.

        The generator gets the recording that the user heard, since the times in a note are those of that one.
        """
        as_it_stands = take.is_raw or "abc" in take.files or self.plan.remakes
        return self.takes[take.parent] if take.parent and not as_it_stands else take

    def is_under_present_plan(self, take: Take) -> bool:
        """Whether its prompt and controls were written after the last note."""
        return all(stage.first_layer <= take.layer for stage in self.stages if stage.noted)

    def origin(self, take: Take) -> Take:
        """The take of a layer that this one is, or was edited from."""
        return self.origin(self.takes[take.parent]) if take.is_edit and take.parent else take

    def changes(self, take: Take) -> tuple[str, ...]:
        """All that was done to its origin, in order."""
        return (*self.changes(self.takes[take.parent]), *take.operation.changes) if take.is_edit and take.parent else ()

    @property
    def is_imported(self) -> bool:
        """Whether it grows from the user's own file, which is never ruled out, nor replaced by a generation."""
        return any(take.operation.kind == IMPORT for take in islice(self.takes.values(), 1))

    @property
    def spent(self) -> int:
        return total_cost(self.takes.values())

    @property
    def next_number(self) -> int:
        return 1 + max((take.number for take in self.takes.values()), default=0)

    def fresh_seed(self, first: int) -> int:
        return max((take.seed + 1 for take in self.takes.values()), default=first)
