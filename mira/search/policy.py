"""What to generate next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from mira.core.controls import Controls
from mira.core.options import Options
from mira.core.take import Approach, Draft, Memory, Take
from mira.core.tree import Tree
from mira.core.verdict import STRONG_HINT, is_weak
from mira.search.memory import recall
from mira.search.mending import Mending, Propose
from mira.search.ranking import Ranking
from mira.search.schedule import EXPLORING, stage_sizes

APPROACHES: tuple[Approach, ...] = ("repair", "lead", "simplify", "describe")


@dataclass(frozen=True)
class Move:
    """A place in the next layer. Without a `draft`, the planner is asked for one."""

    parent: Take | None = None
    draft: Draft | None = None
    approach: Approach | None = None
    memory: Memory | None = None
    reseed: bool = False


Revise = Callable[[Sequence[Move]], Sequence[Draft]]


class Search:
    """Decides each layer from the complete layers before it, so the order in which takes finish never matters.

    One instance serves one stage of one tree.
    """

    def __init__(
        self, tree: Tree, options: Options, *, seeded: bool, propose: Propose = lambda take: (), reserve: int = 0
    ) -> None:
        """`reserve` is how much of the stage's budget is kept for what follows the search."""
        self._tree = tree
        self._options = options
        self._preset = options.preset
        self._seeded = seeded
        self._stage = replace(tree.stages[-1], budget=max(0, tree.stages[-1].budget - reserve))
        self._sizes = stage_sizes(self._stage)
        self._craft = {item.id for item in tree.plan.rubric.items if item.source == "craft"}
        self.ranking = Ranking(tree, self._preset)
        self._mending = Mending(tree, self.ranking, propose if self._preset.edits else lambda take: ())

    def next_takes(self, revise: Revise) -> list[Take]:
        """Free edits come first, then an edit by the generator, and only then new takes. None are left at the end."""
        return self.free_edits() or self._paid_edit() or self.next_layer(revise) or self.free_edits(last_resort=True)

    def free_edits(self, *, last_resort: bool = False) -> list[Take]:
        return self._mending.free_edits(self._tree.takes.values(), last_resort=last_resort)

    def next_layer(self, revise: Revise) -> list[Take]:
        """The takes to generate next, within the stage's budget. None are left when the search is over."""
        if self._tree.is_imported or self._stage.keeps:
            return []
        moves = self._tree_moves() if self._options.strategy == "tree" else self._sampling_moves()
        unwritten = [move for move in moves if move.draft is None]
        written = iter(revise(unwritten) if unwritten else ())
        return self._takes([(move, move.draft or next(written)) for move in moves]) if moves else []

    @property
    def _step(self) -> int:
        return len(self._tree.layers) - self._stage.first_layer

    @property
    def _left(self) -> int:
        return max(0, self._stage.limit - self._tree.spent)

    @property
    def _is_directed(self) -> bool:
        """Whether the user has given a note or chosen a take, and so wants that music kept."""
        return any(stage.start or stage.noted for stage in self._tree.stages)

    def _paid_edit(self) -> list[Take]:
        if not self._mending.has_paid_proposals:
            return []
        # A stage that the user has directed begins with the take that was asked for.
        may_edit = self._options.strategy == "tree" and (self._step or not (self._stage.noted or self._stage.start))
        branch = self._branch() if may_edit or self._tree.is_imported or self._stage.keeps else []
        # Where no take is any use yet, the latest may only be too short.
        best = self.ranking.best(branch) or next(filter(self.ranking.stands, reversed(branch)), None)
        return self._mending.paid_edit(best, self._left) if best else []

    def _sampling_moves(self) -> list[Move]:
        if self._step:
            return []
        # A direct run that is given more budget goes on as best-of-n.
        count = 1 if self._options.strategy == "direct" and not self._stage.more else self._stage.budget
        count = min(count, self._stage.budget)
        parent = self._tree.takes[self._stage.start] if self._stage.start else None
        return [Move(parent, self._tree.plan.draft, reseed=True)] * count

    def _tree_moves(self) -> list[Move]:
        if self._step >= len(self._sizes) or not self._left:
            return []
        branch = self._branch()
        best = self.ranking.best(branch)
        if self._step == 0 and (self._stage.noted or not branch):
            return [Move(best, self._tree.plan.draft, reseed=self._stage.piece == "replace")]
        size = min(self._sizes[self._step], self._left)
        if best is None:
            again = self._tree.plan.draft.model_copy(update={"action": "try again, as no usable take has come out"})
            return [Move(branch[-1], again, reseed=self._preset.varies_luck)] * size
        asked_for = self._step == 0 and self._stage.start is not None
        if self._preset.stops_early and not (asked_for or self._failing(best) or self._in_doubt(best)):
            return []
        if size == 1 and self._step == len(self._sizes) - 1:
            return [self._last_move(best)]
        parents = self.ranking.parents(self._tree.layer(-1)) if self._step else []
        parents = parents or [best]
        return [self._revision(parents[place * len(parents) // size], place, size) for place in range(size)]

    def _branch(self) -> list[Take]:
        """The takes that this stage may build on: all of them, or the chosen one and what this stage has added."""
        if self._stage.start is None:
            return [take for take in self._tree.takes.values() if not take.is_edit]
        own = [
            take
            for number in range(self._stage.first_layer, len(self._tree.layers))
            for take in self._tree.layer(number)
        ]
        return own if own and self._stage.piece == "replace" else [self._tree.takes[self._stage.start], *own]

    def _revision(self, parent: Take, place: int, size: int) -> Move:
        # On a new seed a revision is as good a draw as any of best-of-n's, even where its words do nothing. For music
        # that the user wants kept, a wide layer spares one take on the old seed, unless the fault is broken sound.
        spared = self._is_directed and place == 0 and size >= EXPLORING
        keeps_seed = spared and not self._failing(parent) <= self._craft
        parent = self._as_generated(parent)
        return Move(
            self._under_present_plan(parent),
            approach=APPROACHES[place % len(APPROACHES)],
            memory=recall(self._tree, parent) if self._options.memory else None,
            reseed=self._seeded and self._preset.varies_luck and not keeps_seed,
        )

    def _last_move(self, best: Take) -> Move:
        if not self._seeded and _stuck(self._failing(best), recall(self._tree, self._as_generated(best))):
            best = self._under_present_plan(self._as_generated(best))
            return Move(best, Draft(prompt=best.prompt, controls=best.controls, action="sample the best take again"))
        return replace(self._revision(best, place=0, size=1), approach="refine")

    def _as_generated(self, take: Take) -> Take:
        """A revision goes on from the generation behind an edit, and works on what the edit could not mend."""
        if not take.is_edit:
            return take
        return self._tree.origin(take).model_copy(update={"verdicts": take.verdicts, "files": take.files})

    def _under_present_plan(self, take: Take) -> Take:
        """The prompt and controls of a take from before a note may ask for what the note has overruled."""
        if self._tree.is_under_present_plan(take):
            return take
        draft = self._tree.plan.draft
        return take.model_copy(update={"prompt": draft.prompt, "controls": draft.controls, "phrases": {}})

    def _failing(self, take: Take) -> set[str]:
        """The items that only another take could repair, or whose hint it could better."""
        failing = {name for name, verdict in take.verdicts.items() if is_weak(verdict)}
        if self._preset.edits and not (take.is_edit or self._tree.edits_of(take)):
            failing -= {name for name in failing if take.verdicts[name].editable}
        return failing - set(self._tree.plan.out_of_reach)

    def _in_doubt(self, take: Take) -> bool:
        """Whether an item passes on an estimate weak enough to be an error. A user who has listened overrules that."""
        return not self._is_directed and any(
            verdict.passed and not verdict.exact and (verdict.score or 0) < STRONG_HINT
            for name, verdict in take.verdicts.items()
            if name not in self._tree.plan.out_of_reach
        )

    def _edits_never_helped(self) -> bool:
        """Whether revisions were tried and none beat its parent. A model that only copies then wastes new seeds."""
        if not self._preset.varies_luck or self._is_directed:
            return False
        takes = self._tree.takes
        gains = [
            (take.score or 0) > (takes[take.parent].score or 0)
            for take in takes.values()
            if take.parent and take.approach and not take.afresh
        ]
        return bool(gains) and not any(gains)

    def _takes(self, layer: Sequence[tuple[Move, Draft]]) -> list[Take]:
        earlier = self._tree.takes.values()
        fresh_seed, first_number = self._tree.fresh_seed(self._options.seed), self._tree.next_number
        afresh = self._edits_never_helped()
        replaces = self._stage.piece == "replace" and self._step == 0
        takes: list[Take] = []
        for move, draft in layer:
            seed = move.parent.seed if move.parent else self._options.seed
            repeat = self._preset.varies_luck and any(
                _same(take, draft.prompt, draft.controls, seed) for take in (*earlier, *takes)
            )
            if move.reseed or (repeat and self._seeded):
                seed = fresh_seed
            fresh_seed = max(fresh_seed, seed + 1)
            takes.append(
                Take(
                    **dict(draft),
                    id=f"t{first_number + len(takes)}",
                    parent=move.parent.id if move.parent else None,
                    layer=len(self._tree.layers),
                    seed=seed,
                    approach=move.approach,
                    afresh=(afresh and move.reseed) or replaces,
                    memory=move.memory,
                )
            )
        return takes


def _stuck(failing: set[str], memory: Memory) -> bool:
    """Whether every failing item failed in the parent too, and the last revision moved none of them up."""
    return all(name in memory.persistent and memory.from_parent.get(name, 0) <= 0 for name in failing)


def _same(take: Take, prompt: str, controls: Controls, seed: int) -> bool:
    return take.seed == seed and take.prompt == prompt and take.controls == controls
