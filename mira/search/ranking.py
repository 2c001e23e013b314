"""Which take is better."""

from collections.abc import Iterable
from statistics import fmean
from typing import NamedTuple

from mira.core.take import Take
from mira.core.taste import TASTE_ITEM
from mira.core.tree import Tree

# Means that differ only by rounding error are ties, which the next criterion settles.
_DIGITS = 9


class Standing(NamedTuple):
    """A take's place: compared field by field, higher is better. From `mean` on, this is the paper's order."""

    keeps_stated: bool
    """It breaks no stated check that was measured exactly."""
    mendable: bool
    """It breaks none that editing cannot mend."""
    before_taste: float
    """In a run with a taste, how well it meets the stated items, so that no liking is bought with one of them."""
    mean: float
    pass_rate: float
    lower_tail: float
    minimum: float
    stage: int
    """A tie goes to the later stage, whose takes were asked for the user's later wishes."""
    earliness: int


class Ranking:
    """Ranks the judged takes of one tree, under its present rubric."""

    def __init__(self, tree: Tree, *, paper: bool) -> None:
        self._tree = tree
        self._paper = paper
        self._guarded = set() if paper else {item.id for item in tree.plan.rubric.items if item.source == "stated"}
        self._guarded -= set(tree.plan.out_of_reach)
        items = tree.plan.rubric.items
        has_taste = any(item.id == TASTE_ITEM for item in items)
        self._before_taste = [item.id for item in items if has_taste and item.source == "stated"]
        self._standings: dict[str, Standing] = {}

    def best(self, takes: Iterable[Take]) -> Take | None:
        return max(filter(self.usable, takes), key=self.standing, default=None)

    def parents(self, takes: Iterable[Take]) -> list[Take]:
        """The best take, and of the others the one whose weakest quarter of items is strongest."""
        usable = list(filter(self.usable, takes))
        if (best := self.best(usable)) is None:
            return []
        others = [take for take in usable if take is not best]
        others.sort(key=lambda take: (self.standing(take).lower_tail, self.standing(take)), reverse=True)
        return [best, *others[:1]]

    def usable(self, take: Take) -> bool:
        if take.error or len(take.verdicts) < len(self._tree.plan.rubric.items):
            return False
        return self._paper or not any(verdict.fatal for verdict in take.verdicts.values())

    def standing(self, take: Take) -> Standing:
        if take.id not in self._standings:
            self._standings[take.id] = self._measure(take)
        return self._standings[take.id]

    def _measure(self, take: Take) -> Standing:
        verdicts = take.verdicts
        scores = sorted(verdict.score for verdict in verdicts.values() if verdict.score is not None) or [0.0]
        broken = [verdicts[name] for name in self._guarded if verdicts[name].exact and verdicts[name].passed is False]
        return Standing(
            keeps_stated=not broken,
            mendable=all(verdict.editable for verdict in broken),
            before_taste=sum(1 if verdicts[name].passed else verdicts[name].score or 0 for name in self._before_taste),
            mean=round(fmean(scores), _DIGITS),
            # Over all items, so that of two takes that tie, the one shown to meet more wins.
            pass_rate=sum(verdict.passed is True for verdict in verdicts.values()) / max(1, len(verdicts)),
            lower_tail=round(fmean(scores[: max(1, len(scores) // 4)]), _DIGITS),
            minimum=scores[0],
            stage=sum(stage.first_layer <= take.layer for stage in self._tree.stages),
            earliness=-take.number,
        )
