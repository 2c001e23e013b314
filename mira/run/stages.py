"""The stage that an extension of a run opens."""

from dataclasses import replace

from mira.core.rubric import Item
from mira.core.tree import Stage, Tree
from mira.core.verdict import is_weak
from mira.run.events import Extended


def next_stage(tree: Tree, event: Extended, budget: int, delivered: str | None) -> Stage:
    """`budget` is the whole run's, and `delivered` the take that the user has last heard."""
    noted, last = bool(event.note), tree.stages[-1]
    stage = Stage(len(tree.layers), budget - tree.spent, event.start, noted, event.more > 0, spent_before=tree.spent)
    if noted and event.plan:
        wished = frozenset(item.id for item in set(event.plan.rubric.items) - _let_be(tree, delivered))
        piece = "restore" if event.restores else event.plan.piece
        return replace(stage, piece=piece, first_take=tree.next_number, wished=wished)
    if last.piece in ("keep", "replace") and not event.start:
        # More budget serves the last note.
        start = last.start if last.keeps else None
        return replace(stage, start=start, piece=last.piece, first_take=last.first_take, wished=last.wished)
    return stage


def _let_be(tree: Tree, delivered: str | None) -> set[Item]:
    """The items that the last delivery was weak on."""
    verdicts = tree.takes[delivered].verdicts if delivered else {}
    return {item for item in tree.plan.rubric.items if item.id in verdicts and is_weak(verdicts[item.id])}
