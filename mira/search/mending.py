"""Which edits to try."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from mira.core.editor import Editor
from mira.core.operation import Operation
from mira.core.take import Draft, Take
from mira.core.tree import Tree
from mira.core.verdict import Verdict, is_weak
from mira.search.ranking import Ranking

MAX_EDITS = 5
"""How many free edits of one take are tried, and how many paid ones. As many again follow each note."""
HINT_SHARE = 1 / 3
"""How much of the budget may go to edits of items that have a low hint, but are not known to fail."""

_LET_BE = Verdict.unchecked("not named by the note")
_ORDERED = Verdict.measured(False, "named by the note")


@dataclass(frozen=True)
class Proposal:
    operation: Operation
    cost: int


Propose = Callable[[Take], Sequence[Proposal]]


def proposer(editors: Sequence[Editor], tree: Tree) -> Propose:
    return lambda take: [
        Proposal(operation, editor.cost(operation))
        for editor in editors
        for operation in editor.propose(take, tree.plan.rubric)
    ]


class Mending:
    """Chooses among the editors' proposals. An edit joins its source's layer, so it changes no schedule."""

    def __init__(self, tree: Tree, ranking: Ranking, propose: Propose) -> None:
        self._tree = tree
        self._ranking = ranking
        self._propose = propose
        self._proposals: dict[str, Sequence[Proposal]] = {}
        self._most = MAX_EDITS * (1 + sum(stage.noted for stage in tree.stages))

    def free_edits(self, takes: Iterable[Take], *, last_resort: bool = False) -> list[Take]:
        """The next free edit of each take that has one left to try."""
        unsettled = (take for take in self._sources(takes) if self._proposals.get(take.id, True))
        sources = (take for take in unsettled if self._kept or (take.is_raw and self._ranking.stands(take)))
        chosen = ((take, self._untried(take, most=0, last_resort=last_resort)) for take in sources)
        return self._takes([(take, proposal) for take, proposal in chosen if proposal])

    @property
    def _kept(self) -> bool:
        return self._tree.stages[-1].keeps

    def _sources(self, takes: Iterable[Take]) -> Iterable[Take]:
        """While a piece is kept, only it is edited, and the paid edits that it has had since."""
        stage = self._tree.stages[-1]
        if not (stage.keeps and stage.start):
            return takes
        if stage.piece == "restore":
            return ()
        paid = (take for take in takes if take.cost and take.number >= stage.first_take and self._ranking.stands(take))
        kept = self._tree.edited_for_notes(self._tree.takes[stage.start])
        return [kept, *paid] if self._ranking.judged(kept) else ()

    @property
    def has_paid_proposals(self) -> bool:
        """Among the takes that `free_edits` has seen."""
        return any(proposal.cost for proposals in self._proposals.values() for proposal in proposals)

    def paid_edit(self, best: Take, budget: int) -> list[Take]:
        """An edit that the generator makes of the best take, or of its source if that take is a free edit."""
        is_source = best.is_raw or (self._kept and best.id == self._tree.stages[-1].start)
        source = best if is_source or best.parent is None else self._tree.takes[best.parent]
        proposal = self._untried(source, most=budget, last_resort=False)
        return self._takes([(source, proposal)] if proposal else [])

    def _untried(self, source: Take, *, most: int, last_resort: bool) -> Proposal | None:
        tried = self._tree.current_edits_of(source)
        if sum(bool(edit.cost) == bool(most) for edit in tried) >= self._most:
            return None
        if source.id not in self._proposals:
            self._proposals[source.id] = self._propose_for_stage(source)
        for proposal in self._proposals[source.id]:
            operation = proposal.operation
            allowed = proposal.cost <= most and (last_resort or not operation.last_resort)
            is_ordered = proposal.cost and operation.noted
            if proposal.cost and not is_ordered and _follows_a_hint(operation, source):
                allowed = allowed and proposal.cost <= self._left_for_hints()
            if allowed and not any(operation.repeats(edit.operation) for edit in tried):
                mended = self._ranking.mended(source) or source
                is_needed = any(is_weak(mended.verdicts[name]) for name in operation.targets)
                if is_ordered or mended.id == source.id or is_needed:
                    return proposal
        return None

    def _propose_for_stage(self, source: Take) -> Sequence[Proposal]:
        """A kept piece is edited for what the note names, and not for faults that the user has heard and let be."""
        stage = self._tree.stages[-1]
        if not stage.keeps:
            return [each for each in self._propose(source) if not (each.cost and each.operation.noted)]
        # A raw recording still lacks what earlier notes asked for, which a free edit gives along with the rest.
        let_be = source.verdicts.keys() - stage.wished if "abc" in source.files else ()
        free = self._propose(_with_verdict(source, let_be, _LET_BE))
        return [*(each for each in free if not each.cost), *self._ordered(source)]

    def _ordered(self, source: Take) -> list[Proposal]:
        """The paid edits that the user was told of: one for each wish, even where no verifier hears it missing."""
        takes, first = self._tree.takes.values(), self._tree.stages[-1].first_take
        bought = {
            name
            for take in takes
            if take.number >= first and take.cost and not take.error
            for name in take.operation.targets
        }
        wanted = {name for name in self._tree.plan.remakes if name not in bought and not source.verdicts[name].passed}
        if not wanted:
            return []
        unheard = [name for name in wanted if source.verdicts[name].passed is None]
        source = _with_verdict(_with_verdict(source, source.verdicts.keys() - wanted, _LET_BE), unheard, _ORDERED)
        return [
            Proposal(each.operation.model_copy(update={"noted": True}), each.cost)
            for each in self._propose(source)
            if each.cost
        ]

    def _left_for_hints(self) -> int:
        takes = self._tree.takes
        edits = ((take, takes[take.parent]) for take in takes.values() if take.is_edit and take.parent)
        spent = sum(edit.cost for edit, source in edits if _follows_a_hint(edit.operation, source))
        return round(HINT_SHARE * self._tree.stages[-1].limit) - spent

    def _takes(self, edits: Sequence[tuple[Take, Proposal]]) -> list[Take]:
        def draft(source: Take) -> Draft:
            """An edit for a note was asked for what the note leaves, and not for what its source was."""
            return self._tree.plan.draft if self._kept else source

        return [
            Take(
                **{name: getattr(draft(source), name) for name in Draft.model_fields}
                | {"action": f"{proposal.operation.kind} {source.id}", "phrases": {}, "fallback": None}
                | {"prompt": proposal.operation.prompt or draft(source).prompt},
                id=f"t{number}",
                parent=source.id,
                layer=source.layer,
                seed=self._tree.fresh_seed(source.seed) if proposal.cost else source.seed,
                operation=proposal.operation,
                cost=proposal.cost,
            )
            for number, (source, proposal) in enumerate(edits, self._tree.next_number)
        ]


def _with_verdict(take: Take, names: Iterable[str], verdict: Verdict) -> Take:
    """The take as the editors are to see it."""
    return take.model_copy(update={"verdicts": take.verdicts | dict.fromkeys(names, verdict)})


def _follows_a_hint(operation: Operation, source: Take) -> bool:
    return all(name in source.verdicts and source.verdicts[name].passed is None for name in operation.targets)
