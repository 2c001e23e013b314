"""Which take is better, and why."""

from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import NamedTuple

from mira.core.checks import Sound
from mira.core.preset import DEFAULT, Preset
from mira.core.rubric import Item, Rubric
from mira.core.take import Take
from mira.core.tree import Tree
from mira.core.verdict import TOLERANCE, Verdict, belief, fatal_verdict

HINT_WEIGHT = 0.8
"""The strongest hint is worth less than a calibrated pass."""
BLEMISH_WEIGHT = 0.1
"""The wanted music with a rough ending is better than other music with a clean one, even where only hints tell so."""

_SPOILING_FAULTS = ("noise", "stuck sound")
_BLEMISHES = ("abrupt end", "silent tail", "clipping")
# Means that differ only by rounding error are ties, which the next criterion settles.
_DIGITS = 9

Verdicts = Mapping[str, Verdict]


class RankKey(NamedTuple):
    """A take's place: compared field by field, higher is better. From `mean` on, this is the paper's order.

    Every field counts what a take was shown to have, so that none can rise when an item goes unchecked.
    """

    unspoilt: int
    """How many of the faults that spoil any music it was found free of."""
    keeps_stated: int
    """How many stated checks it was measured to meet."""
    before_taste: float
    """Where an item is of tier 2, how well it meets the stated items, so that no liking is bought with one of them."""
    mean: float
    pass_rate: float
    coverage: int
    """How many items have a score or a hint. The next two fields look at those alone."""
    lower_tail: float
    minimum: float
    unedited: int = 0
    """The fewer changes, the higher."""
    stage: int = 0
    """A tie goes to the later stage, whose takes were asked for the user's later wishes."""
    earliness: int = 0


def rank_key(rubric: Rubric, verdicts: Verdicts, preset: Preset = DEFAULT) -> RankKey:
    """The place that these verdicts earn, with one for each item."""
    items = rubric.items
    stated = [verdicts[item.id] for item in items if item.source == "stated"]
    measured = [verdict for verdict in stated if verdict.exact and preset.guards_wishes]
    has_taste = any(item.tier == 2 for item in items)
    known = sorted(_worth(verdict) for verdict in verdicts.values() if belief(verdict) is not None)
    mean = fmean([_worth(verdicts[item.id]) for item in items], list(map(_weight, items))) if items else 0
    return RankKey(
        unspoilt=sum(verdicts[item.id].passed is True for item in items if _spoils(item) and preset.guards_wishes),
        keeps_stated=sum(verdict.passed is True for verdict in measured),
        before_taste=sum(1 if verdict.passed else _worth(verdict) for verdict in stated if has_taste),
        mean=round(mean, _DIGITS),
        pass_rate=sum(verdict.passed is True for verdict in verdicts.values()) / max(1, len(verdicts)),
        coverage=len(known),
        lower_tail=round(fmean(known[: max(1, len(known) // 4)] or [0]), _DIGITS),
        minimum=min(known, default=0),
    )


def shortfalls(rubric: Rubric, verdicts: Verdicts, better: Verdicts) -> list[Item]:
    """The items on which a take falls short of a better one, the most telling first."""

    def gap(item: Item) -> float:
        return (_worth(better[item.id]) - _worth(verdicts[item.id])) * _weight(item)

    def gravity(item: Item) -> tuple[bool, ...]:
        own, other = verdicts[item.id], better[item.id]
        decisive = item.source == "stated" and other.exact and other.passed is True
        return own.fatal, _spoils(item), decisive, own.passed is False and other.passed is not False

    judged = (item for item in rubric.items if item.id in verdicts and item.id in better)
    behind = [item for item in judged if gap(item) > 0 or verdicts[item.id].fatal]
    return sorted(behind, key=lambda item: (gravity(item), gap(item)), reverse=True)


class Ranking:
    """Ranks the judged takes of one tree, under its present rubric, by what they are once mended."""

    def __init__(self, tree: Tree, preset: Preset) -> None:
        self._tree = tree
        self._preset = preset
        self._keys: dict[str, RankKey] = {}
        self._usable: dict[str, bool] = {}

    def best(self, takes: Iterable[Take] | None = None) -> Take | None:
        """The best of some takes and of their edits. By default, of all that the last note leaves in the running."""
        return max(self._contenders(takes), key=self.key, default=None)

    def parents(self, takes: Iterable[Take]) -> list[Take]:
        """The best take, and of the others the one whose weakest quarter of items is strongest."""
        ranked = sorted(self._contenders(takes), key=self.key, reverse=True)
        others = sorted(ranked[1:], key=lambda take: ((key := self.key(take)).coverage, key.lower_tail), reverse=True)
        return [*ranked[:1], *others[:1]]

    def in_order(self) -> list[Take]:
        """Every usable take: each generation at its best, and then the versions that those replace."""
        leading = {take.id for take in self._contenders(None)}
        usable = (take for take in self._tree.takes.values() if self.usable(take) and not take.operation.is_separation)
        return sorted(usable, key=lambda take: (take.id in leading, self.key(take)), reverse=True)

    def mended(self, take: Take) -> Take | None:
        """The best of the edits that improve on a take, or else the take itself. None if that is no use."""
        itself = take if self.usable(take) else None
        if not (edits := self._tree.current_edits_of(take)):
            return itself
        return max(filter(None, map(self.mended, filter(self.stands, edits))), key=self.key, default=itself)

    def stands(self, take: Take) -> bool:
        """Whether a take is judged and, if it is an edit, improves on its source and harms nothing that it met."""
        if not (self.judged(take) and take.is_edit and take.parent):
            return self.judged(take)
        if take.operation.is_separation:
            return False
        source = self._tree.takes[take.parent]
        if not (self.usable(source) and self.usable(take)):
            return self.usable(take)
        if take.operation.noted and take.cost:  # No verifier may be able to hear what the user asked and paid for.
            return True
        if take.operation.noted:
            return any(_is_moved(source.verdicts.get(name), take.verdicts.get(name)) for name in take.operation.targets)
        return _improves(source.verdicts, take.verdicts, take.operation.targets)

    def usable(self, take: Take) -> bool:
        if take.id not in self._usable and self.judged(take):
            fatal = self._preset.guards_wishes and fatal_verdict(take.verdicts)
            self._usable[take.id] = self._tree.is_imported or not fatal
        return self._usable.get(take.id, False)

    def key(self, take: Take) -> RankKey:
        if take.id not in self._keys:
            self._keys[take.id] = rank_key(self._tree.plan.rubric, take.verdicts, self._preset)._replace(
                unedited=-len(self._tree.changes(take)),
                stage=sum(stage.first_layer <= take.layer for stage in self._tree.stages),
                earliness=-take.number,
            )
        return self._keys[take.id]

    def judged(self, take: Take) -> bool:
        return take.error is None and len(take.verdicts) >= len(self._tree.plan.rubric.items)

    def _contenders(self, takes: Iterable[Take] | None) -> list[Take]:
        found = filter(None, map(self.mended, self._in_the_running() if takes is None else takes))
        return list({take.id: take for take in found}.values())

    def _in_the_running(self) -> list[Take]:
        tree, stage = self._tree, self._tree.stages[-1]
        if stage.keeps and stage.start and self.usable(start := tree.takes[stage.start]):
            edits = list(filter(self.stands, tree.current_edits_of(tree.edited_for_notes(start))))
            return [edit for edit in edits if edit.cost and edit.operation.noted] or [start, *edits]
        # An edit that the user has gone on from stands for itself, whatever a later rubric makes of its source.
        chosen = {stage.start for stage in tree.stages}
        takes = [take for take in tree.takes.values() if not take.is_edit or take.id in chosen]
        new = [take for take in takes if take.number >= stage.first_take and self.mended(take)]
        return new if new and stage.piece == "replace" else takes


def harmed(before: Verdicts, after: Verdicts) -> list[str]:
    """Ids of the items that an edit turned from a pass into a fail."""
    return [name for name, verdict in after.items() if verdict.passed is False and before[name].passed]


def _improves(before: Verdicts, after: Verdicts, targets: Iterable[str]) -> bool:
    """Only targets can make the difference between equals, since any edit stirs the other items' hints a little."""
    if harmed(before, after):
        return False
    if gained := sum(bool(after[name].passed) - bool(before[name].passed) for name in after):
        return gained > 0
    return any(_is_nearer(before[name], after[name]) for name in targets if name in after)


def _is_moved(before: Verdict | None, after: Verdict | None) -> bool:
    """Whether an item that did not pass now gets another verdict, be it only for another reason."""
    return before is not None and after is not None and not before.passed and after != before


def _is_nearer(before: Verdict, after: Verdict) -> bool:
    """An edit is taken at its word where it only makes a pass exact, or where no verifier in use can tell."""
    if (before.passed and after.passed) or belief(before) is belief(after) is None:
        return True
    return _worth(after) - _worth(before) > TOLERANCE


def _worth(verdict: Verdict) -> float:
    return verdict.score if verdict.score is not None else HINT_WEIGHT * (verdict.hint or 0)


def _weight(item: Item) -> float:
    is_blemish = item.source == "craft" and isinstance(item.check, Sound) and item.check.fault in _BLEMISHES
    return BLEMISH_WEIGHT if is_blemish else 1


def _spoils(item: Item) -> bool:
    return isinstance(item.whole_check, Sound) and item.whole_check.fault in _SPOILING_FAULTS
