"""A taste in a run: one more item to judge, and hints for whatever the request leaves open."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from mira.core.backend import BackendInfo
from mira.core.checks import Check, Duration, Tempo
from mira.core.context import RunContext
from mira.core.controls import Controls
from mira.core.planner import Brief, Plan, Planner, Revision
from mira.core.registry import prepare
from mira.core.rubric import Item, Rubric
from mira.core.take import Draft
from mira.core.taste import TASTE_ITEM, Taste, Term
from mira.planning.contradictions import contradictions
from mira.planning.prompts import extend
from mira.taste.description import LIKELY, phrase, strongest
from mira.taste.features import FEATURES
from mira.taste.hints import check_for, settled_aspects, tempo_span
from mira.taste.verifier import SEPARATOR


@dataclass(frozen=True)
class _Hints:
    judged: list[Term]
    checks: list[Check]
    overruled: list[Term]


@dataclass(frozen=True)
class TastePlanner:
    """Any planner plans as if there were no taste, and the hints are added to what it writes."""

    planner: Planner
    taste: Taste

    @property
    def name(self) -> str:
        return self.planner.name

    def load(self) -> None:
        prepare("load", self.planner)

    def for_run(self, context: RunContext) -> "TastePlanner":
        return replace(self, planner=self.planner.for_run(context)) if hasattr(self.planner, "for_run") else self

    def plan(self, brief: Brief, backend: BackendInfo) -> Plan:
        return self._with_taste(self.planner.plan(brief, backend), brief, backend)

    def amend(self, brief: Brief, plan: Plan, note: str, backend: BackendInfo) -> Plan:
        prompt = _without_likings(plan) or brief.request  # The note may overrule a liking.
        plain = plan.model_copy(update={"rubric": _without_taste(plan.rubric), "draft": Draft(prompt=prompt)})
        return self._with_taste(self.planner.amend(brief, plain, note, backend), brief, backend)

    def revise(self, revisions: Sequence[Revision], backend: BackendInfo) -> list[Draft]:
        drafts = self.planner.revise(revisions, backend)
        return [
            _hinted(draft, self._hints(revision.plan.rubric, revision.brief, backend), backend)
            for draft, revision in zip(drafts, revisions, strict=False)
        ]

    def _with_taste(self, plan: Plan, brief: Brief, backend: BackendInfo) -> Plan:
        rubric = _without_taste(plan.rubric)
        hints = self._hints(rubric, brief, backend)
        if hints.judged:
            item = Item(id=TASTE_ITEM, text=SEPARATOR.join(map(phrase, hints.judged)), source="implied", tier=2)
            rubric = Rubric(items=(*rubric.items, item))
        plan = plan.model_copy(update={"rubric": rubric, "draft": _hinted(plan.draft, hints, backend)})
        if hints.overruled:
            likings = SEPARATOR.join(map(phrase, hints.overruled))
            return plan.warning(f"The request comes before {self.taste.name}'s liking for: {likings}.")
        if not hints.judged:
            return plan.warning(f"The taste {self.taste.name!r} is not yet sure of anything, so it plays no part.")
        return plan

    def _hints(self, rubric: Rubric, brief: Brief, backend: BackendInfo) -> _Hints:
        taken, span = settled_aspects(rubric, brief.request), tempo_span(rubric, brief.request)
        hints = _Hints([], [], [])
        for term in strongest([term for term in self.taste.terms if term.sureness >= LIKELY]):
            wanted = check_for(term)
            check = _within(wanted, span, backend)
            clashes = check and contradictions([*rubric.checks(), *hints.checks, check])
            if FEATURES[term.feature].aspect in taken or clashes:
                hints.overruled.append(term)
                continue
            hints.checks.extend([check] if check else [])
            (hints.judged if check == wanted else hints.overruled).append(term)
        return hints


def _within(check: Check | None, span: tuple[int, int] | None, backend: BackendInfo) -> Check | None:
    """As near as the style and the backend allow."""
    if isinstance(check, Tempo) and span:
        return Tempo(bpm=min(max(check.bpm, span[0]), span[1]))
    if isinstance(check, Duration) and backend.max_seconds:
        return Duration(seconds=min(check.seconds, backend.max_seconds))
    return check


def _hinted(draft: Draft, hints: _Hints, backend: BackendInfo) -> Draft:
    """The draft's own controls come first, and words are added only while they fit."""
    controls = Controls.of([*draft.controls.checks, *Controls.of(hints.checks, backend.controls).checks])
    controls = controls.model_copy(update={"timeline": draft.controls.timeline})
    prompt = extend(draft.prompt, map(phrase, hints.judged), backend)
    return draft.model_copy(update={"prompt": prompt, "controls": controls})


def _without_likings(plan: Plan) -> str:
    """The prompt, less each clause that names a liking. A revision may have reworded the rest of the clause."""
    prompt = plan.draft.prompt
    for liking in (each for item in plan.rubric.items if item.id == TASTE_ITEM for each in item.text.split(SEPARATOR)):
        prompt = re.sub(rf"[.,;]?[^.,;]*\b{re.escape(liking)}(?!\w)[^.,;]*", "", prompt, flags=re.IGNORECASE)
    return prompt.strip(" .,;")


def _without_taste(rubric: Rubric) -> Rubric:
    return Rubric(items=tuple(item for item in rubric.items if item.id != TASTE_ITEM))
