"""The planner that asks a chat model, with the `rules` planner beneath it."""

import copy
import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.pool import ThreadPool
from typing import Self

from mira._support.chat.client import Chat, user
from mira._support.chat.errors import UnusableReply
from mira.core.backend import BackendInfo
from mira.core.checks import Lyrics
from mira.core.context import RunContext
from mira.core.errors import InputError, describe
from mira.core.planner import Brief, Plan, Revision
from mira.core.rubric import Item, Rubric
from mira.core.settings import Settings
from mira.core.take import Draft
from mira.planning.fitting import plan_for
from mira.planning.given_rubric import following_rubric
from mira.planning.grounding import ground
from mira.planning.llm.lyrics import lacks_lyrics, with_lyrics, write_lyrics
from mira.planning.llm.revising import rewrite
from mira.planning.llm.rubric import Written, write_rubric
from mira.planning.llm.words import stems
from mira.planning.prompts import first_prompt, travels_as_control
from mira.planning.reference import with_reference
from mira.planning.revising import revise
from mira.planning.rubrics import ignored_checks, rubric_for
from mira.planning.rules import RulesPlanner
from mira.planning.timed import phrase_for, without_repeats
from mira.prompts import Prompts

_NO_BACKEND = "any"
"""The backend's name when a rubric is wanted for a file that exists already, whose words are not ours to write."""


class LlmPlanner:
    name = "llm"
    summary = "Grounds requests through tools, and writes rubrics, prompts and lyrics with a chat model."
    licence = "MIT; the model's own terms apply"

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings or Settings.load()
        self._context = RunContext(
            warn=logging.getLogger(__name__).warning
        )  # Outside a run there is no journal to warn in.
        self._chats: list[Chat] = []  # Shared by every bound copy, so that all runs keep to one limit on calls.

    def check(self) -> None:
        """Find a missing model or key, or a misnamed template. Nothing is sent."""
        self._chat()
        self._prompts()

    def for_run(self, context: RunContext) -> Self:
        bound = copy.copy(self)
        bound._context = context
        return bound

    def plan(self, brief: Brief, backend: BackendInfo) -> Plan:
        left_out = ignored_checks(brief)
        brief, followed = following_rubric(brief)
        read, unused = with_reference(rubric_for(brief, backend), brief)
        # Whatever the backend is known to refuse is refused before a call is paid for.
        plan_for(read, Draft(prompt=""), brief.lyrics, _before_lyrics(backend), brief.preset)

        chat = self._chat()
        grounding = ground(brief, read, chat, self._context, self._settings)
        addendum = grounding.addendum
        if brief.rubric:
            _check_connection(chat)
            written = Written(read, (*left_out, *followed))
        else:
            written = write_rubric(brief, read, addendum, grounding.names, chat, self._prompts())

        rubric = written.rubric
        prompt = first_prompt(brief.request, rubric, backend, _additions(brief, rubric, addendum, backend))
        lyrics = brief.lyrics or next((check.text for check in rubric.checks() if isinstance(check, Lyrics)), None)
        if not lyrics and (lyrics := self._lyrics(brief.request, rubric, backend)):
            rubric = with_lyrics(rubric, lyrics)
        draft = Draft(prompt=prompt, action="the request, with the evidence" if addendum else "the request")
        plan = plan_for(rubric, draft, lyrics, backend, brief.preset).warning(*unused, *written.warnings)
        if backend.name == _NO_BACKEND:
            for warning in plan.warnings:  # The caller keeps the rubric alone.
                self._context.warn(warning)
        return plan.model_copy(update={"cards": grounding.cards})

    def amend(self, brief: Brief, plan: Plan, note: str, backend: BackendInfo) -> Plan:
        """The rules read the note. Lyrics stay as they are, or are written if the note is the first to want singing."""
        known = plan.lyrics or brief.lyrics
        new = RulesPlanner().amend(brief.model_copy(update={"lyrics": known}), plan, note, _before_lyrics(backend))
        if new.piece == "keep":
            return new
        lyrics = known or self._lyrics(f"{brief.request}\n{note}", new.rubric, backend)
        new = RulesPlanner().amend(brief.model_copy(update={"lyrics": lyrics}), plan, note, backend)
        return new.model_copy(update={"rubric": with_lyrics(new.rubric, lyrics)}) if lyrics and not known else new

    def revise(self, revisions: Sequence[Revision], backend: BackendInfo) -> list[Draft]:
        # A take may be revised again in a later layer, and then deserves a new answer.
        layer = " ".join(f"{revision.parent.id}:{revision.approach}" for revision in revisions)
        work = [(revision, backend, f"{place} of {layer}") for place, revision in enumerate(revisions)]
        # Unlike an executor's threads, these do not hold up an interrupted run until the server answers.
        with ThreadPool(max(1, min(len(work), self._settings.planner_width))) as pool:
            drafts = pool.starmap(self._revise_one, work, chunksize=1)
        for reason in dict.fromkeys(draft.fallback for draft in drafts if draft.fallback):
            self._context.warn(f"A revision was written by rule: {reason.rstrip('.')}.")
        return drafts

    def _revise_one(self, revision: Revision, backend: BackendInfo, scope: str) -> Draft:
        try:
            return rewrite(revision, backend, self._chat(), self._prompts(), scope=scope)
        except Exception as error:  # noqa: BLE001 - takes have been paid for, so nothing here may end the run
            return revise(revision, backend).model_copy(update={"fallback": describe(error)})

    def _lyrics(self, request: str, rubric: Rubric, backend: BackendInfo) -> str | None:
        if backend.name == _NO_BACKEND or not lacks_lyrics(rubric, backend):
            return None
        try:
            return write_lyrics(request, rubric, backend, self._chat(), self._prompts())
        except UnusableReply as error:
            failure = f"The planner's model wrote no usable lyrics ({error})"
            if backend.needs_lyrics:
                raise InputError(
                    f"{failure}, and the {backend.name} backend needs some. Pass --lyrics FILE."
                ) from error
            self._context.warn(f"{failure}, so the words are left to the {backend.name} backend.")
            return None

    def _chat(self) -> Chat:
        if not self._chats:
            self._chats.append(Chat.from_settings(self._settings))
        return self._chats[0].at(self._context)

    def _prompts(self) -> Prompts:
        return Prompts(self._settings.prompts)


def _before_lyrics(backend: BackendInfo) -> BackendInfo:
    """Missing lyrics are no fault while they may yet be written."""
    return backend.model_copy(update={"needs_lyrics": False})


def _check_connection(chat: Chat) -> None:
    """With no rubric to write, a dead server or a bad key would otherwise show only after the first take."""
    with suppress(UnusableReply):
        chat.text("greeting", [user("Reply with the word OK.")], max_tokens=8)


def _additions(brief: Brief, rubric: Rubric, addendum: str, backend: BackendInfo) -> list[str]:
    """What the first prompt adds to the request: flags, given or translated items, and then what is implied."""
    said = stems(brief.request)
    items = [item for item in without_repeats(rubric.items) if not travels_as_control(item, backend)]
    stated = [item for item in items if item.source == "stated"]
    new = [item for item in stated if brief.rubric or _is_new(item, said)]
    # The addendum stands for the items that were drawn from it.
    implied = [item for item in items if item.source == "implied" and (item.check or brief.rubric or not addendum)]
    evidence = [part.strip(" .-•*") for part in re.split(r"(?<=\.)\s|[;\n]", addendum)]
    flags = ["instrumental"] if brief.instrumental else []
    return [*flags, *map(phrase_for, new), *filter(None, evidence), *(item.text for item in implied)]


def _is_new(item: Item, said: set[str]) -> bool:
    """An item with a span was read from the request, in whatever words."""
    return not item.span and bool(stems(item.text)) and not stems(item.text) & said
