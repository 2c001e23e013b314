"""The `rules` planner, which needs no model."""

from collections.abc import Sequence

from mira.core.backend import BackendInfo
from mira.core.checks import Lyrics
from mira.core.checks.delivery import DeliveryCheck
from mira.core.planner import Brief, Plan, Revision
from mira.core.take import Draft
from mira.planning.editing import amend_edit, plan_edit
from mira.planning.fitting import plan_for
from mira.planning.given_rubric import following_rubric
from mira.planning.notes.amending import amended
from mira.planning.notes.keeping import carried_over
from mira.planning.parser.translating import in_english
from mira.planning.prompts import extend, first_prompt, from_items, own_words, travels_as_control
from mira.planning.reference import with_reference
from mira.planning.revising import revise
from mira.planning.rubrics import ignored_checks, reading_warnings, rubric_for
from mira.planning.source import Source
from mira.planning.timed import phrase_for, without_repeats


class RulesPlanner:
    name = "rules"
    summary = "Reads requests and revises prompts by rule, with no model."
    licence = "MIT"

    def plan(self, brief: Brief, backend: BackendInfo) -> Plan:
        read = [] if brief.rubric else reading_warnings(brief.request)
        if brief.source:
            return plan_edit(brief, Source.measure(brief.source), backend).warning(*in_english(brief.request).warnings)
        left_out = ignored_checks(brief)
        brief, followed = following_rubric(brief)
        rubric, unused = with_reference(rubric_for(brief, backend), brief)
        # The request may say nothing of a given rubric's items, or of what the flags ask.
        unsaid = [
            item for item in rubric.items if item.source == "implied" or (brief.rubric and item.source == "stated")
        ]
        extra = [phrase_for(item) for item in without_repeats(unsaid) if not travels_as_control(item, backend)]
        if brief.instrumental:
            extra.insert(0, "instrumental")
        prompt = first_prompt(brief.request, rubric, backend, extra)
        plan = plan_for(rubric, Draft(prompt=prompt, action="the request"), brief.lyrics, backend, brief.preset)
        return plan.warning(*unused, *left_out, *followed, *read)

    def amend(self, brief: Brief, plan: Plan, note: str, backend: BackendInfo) -> Plan:
        if brief.source and not (source := Source.measure(brief.source)).is_score:
            english = in_english(note)
            return amend_edit(brief, plan, english.text, source, backend).warning(*english.warnings)
        amendment = amended(brief, plan.rubric, note, backend)
        rubric, earlier = amendment.rubric, set(carried_over(plan.rubric).items)
        added = [
            item
            for item in without_repeats(carried_over(rubric).items)
            if item not in earlier and item.source == "stated" and not isinstance(item.check, Lyrics | DeliveryCheck)
        ]
        prompt = ". ".join(filter(None, [", ".join(map(phrase_for, added)), plan.draft.prompt]))
        # The old prompt would still speak for whatever the note has overruled.
        if not earlier <= set(rubric.items) or prompt != first_prompt(prompt, rubric, backend, ()):
            implied = [item.text for item in carried_over(rubric).items if item.source == "implied"]
            prompt = from_items(rubric, backend, lead=[phrase_for(item) for item in added], extra=implied)
        if amendment.piece != "keep":
            prompt = extend(prompt, own_words(note, backend), backend)
        else:
            # The piece exists already, so the backend's limits on a new take do not bind it.
            backend = backend.model_copy(update={"max_seconds": None, "needs_lyrics": False})
        plan = plan_for(rubric, Draft(prompt=prompt, action=f"note: {note}"), brief.lyrics, backend, brief.preset)
        if amendment.piece == "keep":
            plan = plan.model_copy(update={"out_of_reach": (), "warnings": ()})
        return plan.model_copy(update={"piece": amendment.piece, "remakes": amendment.remakes}).warning(
            *amendment.warnings
        )

    def revise(self, revisions: Sequence[Revision], backend: BackendInfo) -> list[Draft]:
        return [revise(revision, backend) for revision in revisions]
