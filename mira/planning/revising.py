"""Revising a take by rule, from its verdicts and its branch's memory."""

import re
from typing import get_args

from mira.core.backend import BackendInfo
from mira.core.checks import MAX_SECONDS, Duration, Tempo
from mira.core.controls import Controls
from mira.core.planner import Revision
from mira.core.rubric import Item
from mira.core.take import Approach, Draft, Memory
from mira.core.verdict import belief, is_weak
from mira.planning.emphasis import emphatic_phrases
from mira.planning.notes.keeping import carried_over
from mira.planning.prompts import extend, fits, from_items, own_words

MAX_GROWTH = 400
"""Characters that repairs may add to the first prompt before it is written afresh."""

MAX_TEMPO_BIAS = 0.15
"""A larger miss is another pulse altogether, which no correction of the control will mend."""

_TARGETS: dict[Approach, int] = {"repair": 4, "lead": 1, "simplify": 2, "describe": 2, "refine": 1}


def revise(revision: Revision, backend: BackendInfo) -> Draft:
    memory = revision.memory or Memory()
    targets = _weakest(revision, memory)[: _TARGETS[revision.approach]]
    phrases = {item.id: _phrase(item, revision, memory) for item in targets}
    controls, steering = _controls(revision, memory)
    prompt = _prompt(revision, memory, phrases, backend)
    action = f"{revision.approach}: {', '.join(item.text for item in targets) or 'the whole request'}"
    return Draft(
        prompt=prompt,
        controls=controls,
        action="; ".join([action, *steering]),
        phrases={name: phrase for name, phrase in phrases.items() if phrase.casefold() in prompt.casefold()},
    )


def _weakest(revision: Revision, memory: Memory) -> list[Item]:
    """What failed or slipped, lowest first, and then weak hints. If nothing did, whatever is least certain."""
    verdicts = revision.parent.verdicts
    items = [item for item in revision.plan.rubric.items if item.id not in revision.plan.out_of_reach]
    weak = [item for item in items if is_weak(verdicts[item.id]) or item.id in memory.repair]

    def urgency(item: Item) -> tuple[bool, bool, float]:
        score = belief(verdicts[item.id])
        # An item that has resisted three revisions gives way to the others.
        resists = memory.persistent.get(item.id, 0) > 3
        return resists, verdicts[item.id].hint is not None, 0.99 if score is None else score

    return sorted(weak or items, key=urgency)


def _phrase(item: Item, revision: Revision, memory: Memory) -> str:
    """A wording that this branch has not found wanting, and that differs from its siblings' where there is a choice."""
    prompt = revision.parent.prompt.casefold()
    every = emphatic_phrases(item)
    fresh = [phrase for phrase in every if phrase not in memory.harmful and phrase.casefold() not in prompt] or every
    if (proven := memory.phrases.get(item.id)) in fresh:
        return proven
    return fresh[(get_args(Approach).index(revision.approach) + memory.persistent.get(item.id, 0)) % len(fresh)]


def _prompt(revision: Revision, memory: Memory, phrases: dict[str, str], backend: BackendInfo) -> str:
    rubric, parent = revision.plan.rubric, revision.parent
    new = list(phrases.values())
    kept = [phrase for name, phrase in memory.phrases.items() if name not in phrases]
    implied = [item for item in carried_over(rubric).items if item.source == "implied"]

    # A note or an edited rubric may have overruled the request.
    own = [
        words
        for words in own_words(revision.brief.request, backend)
        if words.casefold() in revision.plan.draft.prompt.casefold()
    ]

    if revision.approach == "simplify":
        secured = [item.text for item in implied if item.id in memory.locked or item.id in memory.preserve]
        return from_items(rubric, backend, lead=new, extra=[*kept, *own, *secured])
    if revision.approach != "lead":
        failed = [parent.phrases[name] for name in phrases if name in parent.phrases and name not in memory.phrases]
        prompt = _without(parent.prompt, [*memory.harmful, *failed])
        room = len(revision.plan.draft.prompt) + MAX_GROWTH - len(prompt)
        if len(". ".join(new)) < room and fits(". ".join([prompt, *new]), backend):
            return extend(prompt, [*new, *kept], backend)
    return from_items(rubric, backend, lead=new, extra=[*kept, *own, *(item.text for item in implied)])


def _without(prompt: str, phrases: list[str]) -> str:
    for phrase in phrases:
        prompt = re.sub(rf"[.,] {re.escape(phrase)}|^{re.escape(phrase)}, ", "", prompt, flags=re.IGNORECASE)
    return prompt


def _controls(revision: Revision, memory: Memory) -> tuple[Controls, list[str]]:
    """Lean a control against a generator's bias, once the same miss has shown twice on this branch."""
    controls, changes = revision.parent.controls, []
    if not revision.brief.preset.adjusts_controls:
        return controls, []
    for item in revision.plan.rubric.items:
        observed = revision.parent.verdicts[item.id].observed
        if item.span or item.id not in memory.persistent or not observed:
            continue
        if isinstance(item.check, Tempo) and controls.tempo and abs(observed / item.check.bpm - 1) <= MAX_TEMPO_BIAS:
            bpm = round(item.check.bpm * _bounded(controls.tempo.bpm / observed, MAX_TEMPO_BIAS))
            controls = controls.model_copy(update={"tempo": controls.tempo.model_copy(update={"bpm": bpm})})
            changes.append(f"ask for {bpm} BPM")
        elif isinstance(item.check, Duration) and controls.duration and observed < item.check.seconds:
            seconds = min(round(item.check.seconds * _bounded(controls.duration.seconds / observed, 0.5)), MAX_SECONDS)
            controls = controls.model_copy(update={"duration": Duration(seconds=max(seconds, item.check.seconds))})
            changes.append(f"ask for {seconds} seconds")
    return controls, changes


def _bounded(ratio: float, most: float) -> float:
    return min(max(ratio, 1 - most), 1 + most)
