"""The refinement loop."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from mira.core.backend import Backend
from mira.core.context import RunContext
from mira.core.controls import Controls
from mira.core.errors import BackendUnavailable, ConfigError, MiraError
from mira.core.planner import Plan, Planner, Revision
from mira.core.registry import prepare
from mira.core.take import Draft, Take, total_cost
from mira.core.tree import Tree
from mira.core.verdict import fatal_verdict
from mira.edits import editors_for
from mira.edits.limits import explain_unmet
from mira.run.delivery import deliver
from mira.run.delivery.form import form_warnings
from mira.run.departures import departures
from mira.run.events import Answered, Finished, Parts, Planned
from mira.run.importing import import_source, role_of, without_own_faults
from mira.run.losses import record_losses
from mira.run.open_run import Run
from mira.run.stems import Stems, check_for_stems
from mira.run.workers import Cancelled, Workers
from mira.score.engrave import loading_meanwhile
from mira.search.mending import proposer
from mira.search.policy import Move, Search
from mira.verifiers.choosing import coverage_advice, refuse_overlong
from mira.verifiers.panel import Panel

MAX_FAILURES = 4
"""After a layer ends with this many failed takes in a row, the rest of the budget is kept."""

_Part = TypeVar("_Part")


class _GaveUp(MiraError):
    pass


@dataclass(frozen=True)
class Loop:
    backend: Backend
    planner: Planner
    panel: Panel

    @property
    def parts(self) -> Parts:
        return Parts(backend=self.backend.info.name, planner=self.planner.name, verifiers=self.panel.names)

    def check(self) -> None:
        """Find what is quick to find wrong with the set-up."""
        prepare("check", self.backend, self.planner, *self.panel.verifiers)

    def begin(self, run: Run) -> None:
        """Plan the run if it has no plan, and do the slow set-up, so that it cannot fail after a take is paid for."""
        brief = run.state.started.brief
        plan = None if run.state.planned else self._validated(self._planner_of(run).plan(brief, self.backend.info), run)
        makers = () if run.state.only_delivery_left else (self.backend, self.planner)
        prepare("load", *makers, *self.panel.verifiers)
        if plan:
            run.record(Planned(plan=without_own_faults(plan, brief.source, self.panel) if brief.source else plan))
        record_losses(run)
        check_for_stems(run, self.backend)
        if brief.source:
            import_source(run, brief.source)

    def amend(self, run: Run, plan: Plan, note: str, parent: Take | None = None) -> Plan:
        brief = run.state.started.brief
        brief = brief.model_copy(update={"heard": parent.files if parent else None})
        if brief.source and parent:  # A note such as "shorter" speaks of what the user has last heard.
            brief = brief.model_copy(update={"source": parent.files[role_of(brief.source)]})
        amended = self._planner_of(run).amend(brief, plan, note, self.backend.info)
        return self._validated(amended.model_copy(update={"cards": (*plan.cards, *amended.cards)}), run)

    def _planner_of(self, run: Run) -> Planner:
        return self._bound(self.planner, run)

    def _bound(self, part: _Part, run: Run) -> _Part:
        context = RunContext(
            recall=run.state.answers.get,
            keep=lambda answer: run.record(Answered(answer=answer)),
            warn=run.warn,
            describe=self.panel.say,
            wants_feedback=not run.state.started.options.preset.spares_the_listener,
        )
        bound: _Part = part.for_run(context) if hasattr(part, "for_run") else part
        return bound

    def _validated(self, plan: Plan, run: Run) -> Plan:
        refuse_overlong(self.panel, Controls.of(plan.rubric.checks()))
        if source := run.state.started.brief.source:
            return plan.warning(*self.panel.warnings(plan.rubric.items, {role_of(source)}))
        plan = plan.warning(*departures(run.state.started.options.preset, self.panel, self.planner.name))
        kinds = self.backend.info.outputs
        return plan.warning(
            *self.panel.warnings(plan.rubric.items, kinds), *coverage_advice(self.panel, plan.rubric, kinds)
        )

    def finish(self, run: Run) -> None:
        """Take a planned run from wherever its journal stops to its end."""
        state, backend = run.state, self._bound(self.backend, run)
        stems = Stems(run, backend)
        run.warn(backend.info.caveat)
        for message in (*form_warnings(state.tree.plan.rubric, state.chosen_form), stems.outlook):
            run.warn_of_delivery(message)
        panel = Panel([self._bound(verifier, run) for verifier in self.panel.verifiers])
        editors = editors_for(backend, panel.find_singing)
        propose, options = proposer(editors, state.tree), state.started.options
        search = Search(state.tree, options, seeded=backend.info.seeded, propose=propose, reserve=stems.reserve)
        stopped_by: MiraError | None = None
        engraver = loading_meanwhile() if "abc" in backend.info.outputs else nullcontext()
        try:
            with engraver, Workers(run, backend, [*editors, stems.editor], panel) as workers:
                workers.finish(state.unfinished())
                while not state.only_delivery_left and (takes := search.next_takes(partial(self._revise, run))):
                    _give_up_if_hopeless(state.tree, takes)
                    workers.make(takes)
                if takes := stems.to_buy(search.ranking.best()):
                    workers.make(takes)
        except (BackendUnavailable, Cancelled, ConfigError, _GaveUp) as error:
            stopped_by = error
            # What has come out can still be mended, unless the user has asked to stop.
            with suppress(Cancelled, ConfigError), Workers(run, backend, editors, panel) as workers:
                while not run.cancelled and (takes := search.free_edits(last_resort=True)):
                    workers.make(takes)
        best = stems.added_to(search.ranking.best())
        end = _concluded(run, deliver(run, best, panel, editors, backend.info) if best else None, stopped_by)
        if best and state.tree.is_imported and not stopped_by:
            for reason in explain_unmet(state.tree, best, (end.delivery or best).verdicts, backend.info):
                run.warn(reason)
        if best and (stage := state.tree.stages[-1]).piece == "keep" and best.id == stage.start and not stopped_by:
            run.warn(f'No edit was kept for the note "{state.notes[-1]}", so the take is the same.')
        run.record(end)

    def _revise(self, run: Run, moves: Sequence[Move]) -> Sequence[Draft]:
        revisions = [
            Revision(
                brief=run.state.started.brief,
                plan=run.state.tree.plan,
                parent=move.parent,
                approach=move.approach,
                memory=move.memory,
            )
            for move in moves
            if move.parent and move.approach
        ]
        drafts = self._planner_of(run).revise(revisions, self.backend.info)
        if len(drafts) != len(moves):
            raise ConfigError(f"The {self.planner.name} planner gave {len(drafts)} drafts for {len(moves)} takes.")
        return drafts


def _give_up_if_hopeless(tree: Tree, next_takes: Sequence[Take]) -> None:
    layers = tree.layers[tree.stages[-1].first_layer :][-MAX_FAILURES:]
    errors = [_fault(tree.takes[name]) for layer in layers for name in layer][-MAX_FAILURES:]
    mended = any(not _fault(edit) for layer in layers for name in layer for edit in tree.edits_of(tree.takes[name]))
    if total_cost(next_takes) and len(errors) == MAX_FAILURES and all(errors) and not mended:
        raise _GaveUp(
            f"{MAX_FAILURES} takes in a row failed, so the rest of the budget was kept. The last: {errors[-1]}"
        )


def _concluded(run: Run, end: Finished | None, stopped_by: MiraError | None) -> Finished:
    if end is None:
        faults = [fault for take in run.state.tree.takes.values() if not take.is_edit and (fault := _fault(take))]
        end = Finished(status="failed", error=f"No take was usable. The last: {faults[-1]}" if faults else None)
    if stopped_by is None:
        return end
    status = "cancelled" if isinstance(stopped_by, Cancelled) else end.status
    return end.model_copy(update={"status": status, "error": str(stopped_by)})


def _fault(take: Take) -> str | None:
    """Why a take is no use, if it is not."""
    fatal = fatal_verdict(take.verdicts)
    return take.error or (fatal.evidence if fatal else None)
