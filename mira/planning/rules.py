"""The `rules` planner, which needs no model."""

from collections.abc import Sequence

from mira.core.backend import BackendInfo
from mira.core.checks import Instrument
from mira.core.controls import Controls
from mira.core.errors import InputError
from mira.core.planner import Brief, Plan, Revision
from mira.core.rubric import Rubric
from mira.core.take import Draft
from mira.lexicon.instruments import covers
from mira.planning.contradictions import contradictions, tightest
from mira.planning.prompts import first_prompt, from_items
from mira.planning.revising import revise
from mira.planning.rubrics import amended, rubric_for


class RulesPlanner:
    name = "rules"
    summary = "Reads requests and revises prompts by rule, with no model."
    licence = "MIT"

    def plan(self, brief: Brief, backend: BackendInfo) -> Plan:
        rubric = rubric_for(brief)
        # The request may say nothing of a given rubric's items, or of what the flags ask.
        unsaid = [
            item for item in rubric.items if item.source == "implied" or (brief.rubric and item.source == "stated")
        ]
        extra = [item.text for item in unsaid if item.check is None or item.check.kind not in backend.controls]
        if brief.instrumental:
            extra.insert(0, "instrumental")
        prompt = first_prompt(brief.request, rubric, backend, extra)
        return _plan(rubric, prompt, "the request", brief, backend)

    def amend(self, brief: Brief, plan: Plan, note: str, backend: BackendInfo) -> Plan:
        rubric = amended(plan.rubric, note, tools=brief.tools)
        earlier = set(plan.rubric.items)
        wishes = [item.text for item in rubric.items if item not in earlier and item.source == "stated"]
        prompt = f"{note.strip().rstrip('.')}. {plan.draft.prompt}"
        # The old prompt would still speak for whatever the note has overruled.
        if not earlier <= set(rubric.items) or prompt != first_prompt(prompt, rubric, backend, ()):
            implied = [item.text for item in rubric.items if item.source == "implied"]
            prompt = from_items(rubric, backend, lead=wishes, extra=implied)
        return _plan(rubric, prompt, f"note: {note}", brief, backend)

    def revise(self, revisions: Sequence[Revision], backend: BackendInfo) -> list[Draft]:
        return [revise(revision, backend) for revision in revisions]


def _plan(rubric: Rubric, prompt: str, action: str, brief: Brief, backend: BackendInfo) -> Plan:
    checks = rubric.checks("stated")
    for check in rubric.checks("implied"):
        # An edited rubric may keep an implied item that the edit has overtaken.
        if not contradictions([*checks, check]):
            checks.append(check)
    controls = Controls.of(tightest(checks), backend.controls)
    asked = Controls.of(checks).duration
    if asked and backend.max_seconds and asked.seconds - asked.slack > backend.max_seconds:
        raise InputError(f'The {backend.name} backend makes at most {backend.max_seconds:g} seconds, not "{asked}".')

    sung = [item for item in rubric.items if _is_singing(item.check)]
    unsung = tuple(item.id for item in sung if not backend.sings)
    return Plan(
        rubric=rubric,
        draft=Draft(prompt=prompt, controls=controls, action=action),
        lyrics=brief.lyrics,
        out_of_reach=unsung,
        warnings=(f"The {backend.name} backend cannot sing. `mira doctor` shows which can.",) if unsung else (),
    )


def _is_singing(check: object) -> bool:
    return isinstance(check, Instrument) and check.present and check.name != "choir" and covers("vocals", check.name)
