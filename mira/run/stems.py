"""Stems that a generator makes of the winning take. They are charged and journalled as paid edits of it."""

from itertools import accumulate

from mira.core.backend import Backend
from mira.core.errors import ConfigError
from mira.core.operation import Operation
from mira.core.registry import prepare
from mira.core.roles import is_stem
from mira.core.take import Take
from mira.core.wording import count
from mira.edits.separating import Separator
from mira.run.delivery.checking import failed_separations
from mira.run.delivery.form import form_for
from mira.run.open_run import Run
from mira.run.state import RunState


def wants_stems(state: RunState) -> bool:
    return form_for(state.tree.plan.rubric, state.chosen_form).stems


def check_for_stems(run: Run, backend: Backend) -> None:
    """Delivering again needs no generator, unless it is to make stems. A check also learns what its model can do."""
    if run.state.only_delivery_left and wants_stems(run.state) and _delivered_without_stems(run.state):
        try:
            prepare("check", backend)
        except ConfigError as error:
            run.warn_of_delivery(f"The generator cannot be asked for stems. {error}")


class Stems:
    """One instance serves one stage of one run. It does nothing unless stems are wanted."""

    def __init__(self, run: Run, backend: Backend) -> None:
        self.editor = Separator(backend)
        self._run = run
        self._tree = run.state.tree
        self._wanted = wants_stems(run.state)
        operations = self.editor.operations(self._tree.plan.rubric) if self._wanted else []
        self._cost = sum(map(self.editor.cost, operations))

    @property
    def reserve(self) -> int:
        """What the search must leave of its stage's budget. Where it is tight, stems go only to a take that exists."""
        stage, delivered = self._tree.stages[-1], self._run.state.delivered
        if stage.budget > self._cost or not self._cost:
            return self._cost
        if delivered and delivered.best and not stage.noted:
            owed = sum(map(self.editor.cost, self._unpaid(self._tree.takes[delivered.best])))
        else:
            owed = self._cost if stage.keeps or self._tree.is_imported else 0
        return owed if owed <= stage.budget else 0

    @property
    def outlook(self) -> str:
        """What stems will cost, or that there can be none, to be said before anything is spent."""
        if not self._wanted:
            return ""
        if not self.editor.is_offered:
            info, takes = self.editor.backend.info, self._tree.takes.values()
            if info.gives_stems or info.plays_score or any(is_stem(role) for take in takes for role in take.files):
                return ""
            return "There can be no stems. They come from a generator that plays a score, or that offers them."
        if not self._cost:
            return "This generator extracts one instrument at a time. For stems, name the instruments."
        cost = f"Stems cost {count(self._cost, 'take')} of the budget, and only the best take gets them."
        fits = self.reserve or self._run.state.only_delivery_left
        return cost if fits else f"{cost} This budget has no room for them."

    def to_buy(self, best: Take | None) -> list[Take]:
        """The edits that would give the winner its stems. There are none if they are paid for, or cannot all be."""
        if best is None or not self._wanted:
            return []
        best, tree = self._mix_of(best), self._tree
        operations = self._unpaid(best)
        cost, left = sum(map(self.editor.cost, operations)), self._run.state.budget - tree.spent
        if cost > left:
            self._run.warn_of_delivery(
                f"The budget is too small for the stems of {best.id}. Resume with --more {cost - left}."
            )
            return []
        # The mix stays as it is, and so do its verdicts.
        return [
            Take(
                **{name: getattr(best, name) for name in ("prompt", "controls", "layer", "seed", "verdicts")},
                id=f"t{number}",
                parent=best.id,
                action=f"{operation.kind} {best.id}",
                operation=operation,
                cost=self.editor.cost(operation),
            )
            for number, operation in enumerate(operations, tree.next_number)
        ]

    def added_to(self, best: Take | None) -> Take | None:
        """The winner, with the stems that were bought for it among its files. What is missing is said."""
        if best is None or not self._wanted:
            return best
        edits = self._separations(self._mix_of(best))
        stems = {role: path for edit in edits for role, path in edit.files.items() if is_stem(role)}
        for edit in failed_separations(self._tree, self._mix_of(best)):
            self._run.warn_of_delivery(
                f"Stems are missing, as {edit.id} failed: {edit.error} To try again, resume with --more."
            )
        files = best.files | stems
        if self.editor.backend.info.gives_stems and not any(map(is_stem, files)):
            self._run.warn_of_delivery(f"The generator made {best.id} without stems, and cannot add them afterwards.")
        return best.model_copy(update={"files": files})

    def _mix_of(self, take: Take) -> Take:
        """A user may go on from a take that only holds stems of another."""
        return self._tree.takes[take.parent] if take.operation.is_separation and take.parent else take

    def _separations(self, take: Take) -> list[Take]:
        return [edit for edit in self._tree.edits_of(take) if edit.operation.is_separation]

    def _unpaid(self, take: Take) -> list[Operation]:
        return [each for each in self.editor.propose(take, self._tree.plan.rubric) if not self._is_paid(take, each)]

    def _is_paid(self, take: Take, operation: Operation) -> bool:
        """One that failed is bought again only with budget that the user has added since."""
        takes, stage = self._tree.takes, self._tree.stages[-1]
        spent_with = dict(zip(takes, accumulate(each.cost for each in takes.values()), strict=True))
        return any(
            not (edit.error and stage.more and spent_with[edit.id] <= stage.spent_before)
            for edit in self._separations(take)
            if edit.operation.repeats(operation)
        )


def _delivered_without_stems(state: RunState) -> bool:
    return state.delivered is not None and not any(is_stem(each.name) for each in state.delivered.further)
