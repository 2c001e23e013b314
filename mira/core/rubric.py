"""The rubric: a request as a list of items that can each be judged alone."""

from collections import Counter
from collections.abc import Iterable
from itertools import count
from typing import Annotated, Literal

from pydantic import Field, StringConstraints, field_validator

from mira.core.checks import Check, ItemType, merge_checks
from mira.core.controls import Controls
from mira.core.record import Record
from mira.core.span import Span

MAX_REQUEST_CHARACTERS = 10_000
MAX_ITEMS = 500

Source = Literal["stated", "implied", "craft"]


class Item(Record):
    """One wish. `check` is None where only a listener can judge it.

    `source` is "stated" for what the request says, "implied" for what its scene or reference suggests, and "craft"
    for sound that is not broken.
    """

    id: str = Field(default="", max_length=64)
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_REQUEST_CHARACTERS)]
    source: Source = "stated"
    type: ItemType = "other"
    check: Check | None = None
    priority: Literal["normal", "low", "violation_only"] = "normal"
    """How readily a revision takes it up. A "violation_only" item is named in a prompt only once it has failed."""
    tier: Literal[1, 2] = Field(default=1, exclude_if=lambda tier: tier == 1)
    """An item of tier 2, such as a taste, counts only between takes that meet the stated items equally well."""
    span: Span | None = Field(default=None, exclude_if=lambda span: span is None)
    """The only stretch of the piece in which the item has to hold. None is the whole piece."""

    @property
    def whole_check(self) -> Check | None:
        """The check, if it holds for the whole piece."""
        return None if self.span else self.check


def items_for(checks: Iterable[Check], source: Source = "stated") -> list[Item]:
    """An item for each check, in the check's own words."""
    return [Item(text=str(check), source=source, type=check.item_type, check=check) for check in checks]


class Rubric(Record):
    """Items that come without an id are numbered on from the highest "r" number in use."""

    items: tuple[Item, ...] = Field(max_length=MAX_ITEMS)

    @field_validator("items")
    @classmethod
    def _number(cls, items: tuple[Item, ...]) -> tuple[Item, ...]:
        ids = Counter(item.id for item in items if item.id)
        if repeated := [name for name, uses in ids.items() if uses > 1]:
            raise ValueError(f"more than one item has the id {repeated[0]!r}")
        numbers = count(1 + max((int(name[1:]) for name in ids if name[0] == "r" and name[1:].isdecimal()), default=0))
        return tuple(item if item.id else item.model_copy(update={"id": f"r{next(numbers)}"}) for item in items)

    def checks(self, source: Source | None = None) -> list[Check]:
        """The checks on the whole piece, stated ones first."""
        ordered = sorted(self.items, key=lambda item: item.source != "stated")
        return [item.whole_check for item in ordered if item.whole_check and source in (None, item.source)]

    def asked(self, source: Source | None = None) -> Controls:
        """One check of each kind. Of two that cannot both hold, the stated or the earlier one counts."""
        return Controls.of(merge_checks(self.checks(source)))
