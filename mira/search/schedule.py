"""How a budget is cut into layers."""

from mira.core.tree import Stage

EXPLORING = 3
EXPANDING = 4


def layer_sizes(budget: int) -> list[int]:
    """The root, up to three takes that explore, layers of up to four that expand, and from budget 4 one last take.

    This gives the paper's 1, 2 at budget 3 and 1, 3, 4, 1 at budget 9.
    """
    last = int(budget > 3)
    exploring = min(EXPLORING, budget - 1 - last)
    full, rest = divmod(budget - 1 - last - exploring, EXPANDING)
    return [size for size in (1, exploring, *[EXPANDING] * full, rest, last) if size]


def stage_sizes(stage: Stage) -> list[int]:
    """A stage that only adds budget has no root of its own: an earlier take stands in for it."""
    if stage.budget == 0:
        return []
    if stage.first_layer == 0 or stage.noted:
        return layer_sizes(stage.budget)
    return layer_sizes(stage.budget + 1)[1:]
