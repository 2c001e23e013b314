"""What `resume` adds to a run."""

from typing import Literal

from mira.core.errors import InputError
from mira.core.options import MAX_BUDGET
from mira.core.planner import Plan
from mira.core.rubric import MAX_REQUEST_CHARACTERS
from mira.core.take import Draft, Take, total_cost
from mira.planning.notes.going_back import going_back
from mira.planning.notes.keeping import carried_over
from mira.planning.parser.translating import in_english
from mira.run.events import Extended
from mira.run.loop import Loop
from mira.run.open_run import Run
from mira.run.state import RunState
from mira.search.ranking import Ranking


def extension(run: Run, loop: Loop, *, more: int, note: str | None, start: str | None) -> Extended | None:
    """The event that opens a new stage, or None if the run has only to carry on, or is complete.

    Raises:
        InputError: the budget, the take or the note will not do. The run is unchanged.
    """
    state = run.state
    if not 0 <= more <= MAX_BUDGET - state.budget:
        raise InputError(
            f"Cannot add {more} takes: the run has a budget of {state.budget}, and the limit is {MAX_BUDGET}."
        )
    if note is None and start is None:
        return Extended(more=more) if more or _stopped_short(state) else None

    ranking = Ranking(state.tree, state.started.options.preset)
    parent = ranking.best() if start is None else _chosen(state, ranking, start)
    extended = _from_take(state, more, start) if note is None else _noted(run, loop, more, note, parent)
    is_free = extended.restores or (
        extended.plan is not None and extended.plan.piece == "keep" and not extended.plan.remakes
    )
    if not is_free and state.budget + more <= state.tree.spent - total_cost(state.unstarted()):
        reasons = extended.plan.warnings if extended.plan else ()
        raise InputError(" ".join([f"The budget of {state.budget} is spent. Add to it with --more.", *reasons]))
    return extended


def _from_take(state: RunState, more: int, start: str | None) -> Extended:
    """New takes cannot be held to the checks that tied an edit to its take."""
    plan = state.tree.plan
    if (rubric := carried_over(plan.rubric)) == plan.rubric:
        return Extended(more=more, start=start)
    return Extended(more=more, start=start, plan=_afresh(plan).model_copy(update={"rubric": rubric}))


def _noted(run: Run, loop: Loop, more: int, note: str, parent: Take | None) -> Extended:
    state = run.state
    tree, plan, words, undoes = state.tree, state.tree.plan, note, False
    if back := going_back(in_english(note).text) if len(note) <= MAX_REQUEST_CHARACTERS else None:
        parent, plan = _earlier(state, back.to)
        words, undoes = back.rest, back.to == "last"
        if not words:
            return Extended(more=more, start=parent.id, note=note, plan=_afresh(plan), undoes=undoes, restores=True)
    elif parent and tree.is_under_present_plan(parent):
        plan = plan.model_copy(update={"draft": Draft(prompt=parent.prompt, controls=parent.controls)})
    plan = loop.amend(run, _afresh(plan), words, parent)
    if parent is None:
        plan = plan.model_copy(update={"piece": None})
    return Extended(more=more, start=parent.id if parent else None, note=note, plan=plan, undoes=undoes)


def _afresh(plan: Plan) -> Plan:
    """Without what an earlier note wanted of its take, and what was said of that."""
    return plan.model_copy(update={"piece": None, "remakes": (), "warnings": ()})


def _earlier(state: RunState, which: Literal["first", "last"]) -> tuple[Take, Plan]:
    if not state.versions:
        raise InputError("There is no earlier note to take back. To go on from another take, use --from.")
    name, plan = state.versions[0 if which == "first" else -1]
    if name is None or not state.tree.takes[name].files:
        raise InputError("The run no longer has a take from before that note. To go on from another, use --from.")
    return state.tree.takes[name], plan


def _stopped_short(state: RunState) -> bool:
    """Whether the run ended on failures, so that going on needs a fresh start rather than the next step."""
    if state.finished is None or state.unfinished():
        return False
    return bool(state.unjudged() or (state.finished.error and state.tree.spent < state.budget))


def _chosen(state: RunState, ranking: Ranking, name: str) -> Take:
    usable = {take.id: take for take in state.tree.takes.values() if ranking.usable(take)}
    if name not in usable:
        raise InputError(f"The run has no finished take called {name!r}. Choose from: {', '.join(usable) or 'none'}.")
    return usable[name]
