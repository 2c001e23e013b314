"""Everything that the page shows of one run."""

import shlex
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from mira.core.take import Take
from mira.core.verdict import TOLERANCE, mean_score
from mira.core.wishes import Wishes
from mira.jobs.attendance import observe
from mira.run.delivery.form import form_for
from mira.run.events import Event, Extended, Finished, Generated, Judged, Reopened
from mira.run.journal import read_events
from mira.run.state import RunState
from mira.search.memory import recall
from mira.search.ranking import Ranking, RankKey, shortfalls
from mira.viewer.deliveries import download_name, with_what_is_left
from mira.viewer.edits import why_rejected


def trace(folder: Path) -> dict[str, Any]:
    """The result document, plus the tool calls, the timings, and each take's rank, edits and branch memory.

    The winner has the verdicts and the score of what was delivered, since that is what the page plays.

    Raises:
        InputError: there is no run in the folder, or it is damaged.
    """
    state, result = observe(folder)
    events, result = read_events(folder), with_what_is_left(result)
    document: dict[str, Any] = result.to_dict() | {
        "created": state.started.at,
        "elapsed_s": _elapsed_s(events),
        "tolerance": TOLERANCE,
        "tool_calls": [
            answer.model_dump(mode="json", include={"purpose", "query", "reply", "error", "seconds"})
            for answer in state.answers.values()
            if answer.kind == "tool"
        ],
        "lyrics": state.tree.plan.lyrics if state.planned else None,
        "out_of_reach": list(state.tree.plan.out_of_reach) if state.planned else [],
        "won_by": None,
        "delivery_edits": [],
        "delivered_at": state.finished and state.finished.at,
        "form": form_for(result.rubric, state.chosen_form).model_dump(mode="json"),
        "download_name": download_name(result),
        "resume_command": shlex.join(["mira", "resume", str(state.folder)]),
        "can_undo": bool(state.versions),
        "taste": state.started.taste and state.started.taste.name,
    }
    if not state.planned:
        return document

    ranking = Ranking(state.tree, state.started.options.preset)
    ranked = ranking.in_order()
    ranks = {take.id: rank for rank, take in enumerate(ranked, 1)}
    timings, notes = _timings(events), _notes_by_layer(state, events)
    winning = result.best.verdicts if result.best else {}
    if result.best and result.delivery:
        document["delivery_edits"] = list(result.delivery.edits[len(state.tree.changes(result.best)) :])
    delivered = {event.best for event in events if isinstance(event, Finished)}
    versions: dict[str, Take] = {}  # Each generation at its best so far.
    for take, entry in zip(result.takes, document["takes"], strict=True):
        origin = state.tree.origin(take)
        if ranking.stands(take) and ranking.usable(take):
            held = versions.get(origin.id, take)
            versions[origin.id] = take if take.parent == held.id else max(held, take, key=ranking.key)
        leader = max(versions.values(), key=ranking.key, default=None)
        entry |= timings[take.id] | {
            "rank": ranks.get(take.id),
            "leader": leader.id if leader else None,
            "origin": origin.id,
            "best_version": (ranking.mended(origin) or origin).id,
            "changes": list(state.tree.changes(take)),
            "was_best": take.id in delivered,
            # An edit that met its note was kept, even if a later note has asked for the opposite.
            "rejected": None if take.id in delivered else why_rejected(state.tree, ranking, take),
            "controls_in_words": [str(each) for each in (*take.controls.checks, *take.controls.timeline)],
            "note": notes.get(take.layer),
            "headline": str(result.wishes if take.id == document["best"] else Wishes.of(result.rubric, take.verdicts)),
            "behind_on": [item.id for item in shortfalls(result.rubric, take.verdicts, winning)],
            "learnt": _learnt(state, take) if take.id in ranks and not take.is_edit else None,
        }
        if take.id == document["best"] and result.delivery:
            entry |= {
                "verdicts": document["delivery"]["verdicts"],
                "score": mean_score(result.delivery.verdicts.values()),
                "verdicts_before_delivery": entry["verdicts"],
            }
    rivals = [take for take in versions.values() if ranking.key(take) < ranking.key(ranked[0])]
    if rivals and ranked[0].id == document["best"]:
        document["won_by"] = _won_by(ranking, ranked[0], rivals)
    return document


def _won_by(ranking: Ranking, winner: Take, rivals: Sequence[Take]) -> dict[str, str]:
    """The criterion that put the winner above the other take of highest score, which is the one people ask about."""
    rival = max(rivals, key=lambda take: ranking.key(take).mean)
    criteria = zip(RankKey._fields, ranking.key(winner), ranking.key(rival), strict=True)
    return {"over": rival.id, "criterion": next(name for name, ours, theirs in criteria if ours != theirs)}


def _learnt(state: RunState, take: Take) -> dict[str, Any] | None:
    """The memory that a revision of this take is written from."""
    options = state.started.options
    return recall(state.tree, take).model_dump(mode="json") if options.memory and options.strategy == "tree" else None


def _timings(events: Sequence[Event]) -> dict[str, dict[str, float]]:
    timings: dict[str, dict[str, float]] = defaultdict(lambda: {"generating_s": 0, "judging_s": 0})
    for event in events:
        if isinstance(event, Generated):
            timings[event.take]["generating_s"] += event.seconds
        elif isinstance(event, Judged):
            timings[event.take]["judging_s"] += event.seconds
    return timings


def _notes_by_layer(state: RunState, events: Sequence[Event]) -> dict[int, str]:
    """Each note, under the first layer that was asked for it."""
    extensions = [event for event in events if isinstance(event, Extended)]
    # A run under way may have been extended since its state was read.
    stages = zip(state.tree.stages[1:], extensions, strict=False)
    return {stage.first_layer: event.note for stage, event in stages if event.note}


def _elapsed_s(events: Sequence[Event]) -> float:
    """Time on the clock, less the waits between a run's end and its continuation."""
    gaps = (
        after.at - before.at
        for before, after in pairwise(events)
        if not isinstance(before, Finished) and not isinstance(after, Extended | Reopened)
    )
    return round(sum(gaps), 3)
