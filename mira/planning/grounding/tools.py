"""Running the three tools, each call once per run."""

import hashlib
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from pydantic import BaseModel, Field

from mira._support.chat.client import Chat, user
from mira._support.chat.errors import UnusableReply
from mira.core.context import Answer, RunContext
from mira.core.errors import MiraError
from mira.core.settings import Settings
from mira.lexicon import styles
from mira.planning.grounding.calls import Call, Entry, Finding, LookUp, Scene, ToolFailed, one_line
from mira.planning.grounding.musicbrainz import MusicBrainz
from mira.planning.grounding.wikipedia import Wikipedia
from mira.planning.reference import measured
from mira.prompts import Prompts

MAX_LINE_CHARACTERS = 1000
MAX_TRAITS = 6
MAX_STYLES = 3


class SceneTraits(BaseModel):
    traits: list[str] = Field(json_schema_extra={"maxItems": MAX_TRAITS, "items": {"type": "string", "maxLength": 80}})


class Tools:
    def __init__(
        self, reference: Path | None, chat: Chat, prompts: Prompts, context: RunContext, settings: Settings
    ) -> None:
        self._reference, self._chat, self._prompts, self._context = reference, chat, prompts, context
        self._musicbrainz, self._wikipedia = MusicBrainz(settings), Wikipedia(settings)
        self._has_contact = bool(settings.contact)

    def answer(self, call: Call) -> Finding | None:
        """None if the call found nothing. That is recalled too, so a resumed run fuses the same evidence."""
        key = hashlib.sha256(f"{call.tool} {call.model_dump_json()}".encode()).hexdigest()[:24]
        if known := self._context.recall(key):
            return None if known.error else Finding.model_validate(known.reply)
        started = time.monotonic()
        finding, failure = None, None
        try:
            finding = self._run(call)
        except ToolFailed as error:
            failure = str(error)
            self._context.warn(f"Nothing was found for {call}: {failure}.")
        self._context.keep(
            Answer(
                key=key,
                kind="tool",
                purpose=call.tool,
                query=str(call),
                reply=finding.model_dump(mode="json") if finding else None,
                error=failure,
                seconds=round(time.monotonic() - started, 3),
            )
        )
        return finding

    def _run(self, call: Call) -> Finding:
        if isinstance(call, LookUp):
            return self._look_up(call)
        lines = list(self._scene(call) if isinstance(call, Scene) else self._listen())
        if not lines:
            raise ToolFailed(f"{call.tool} has nothing to say of it")
        return _finding(call, lines)

    def _look_up(self, call: LookUp) -> Finding:
        if not self._has_contact:
            self._context.warn(
                "MusicBrainz and Wikipedia may refuse a caller with no contact. Set MIRA_CONTACT to an address."
            )
        entries: list[Entry] = []
        failures = []
        sources: tuple[Callable[[LookUp], Entry | None], ...] = (self._musicbrainz.find, self._wikipedia.find)
        for find in sources:
            # The first source's spelling, such as a composer's full name, is the second one's best query.
            spelled = {"name": entries[0].name, "artist": call.artist or entries[0].artist} if entries else {}
            try:
                if entry := find(call.model_copy(update=spelled)):
                    entries.append(entry)
            except ToolFailed as error:
                failures.append(str(error))
        if not entries:
            raise ToolFailed("; ".join(failures) or f"no {call.kind} in MusicBrainz or Wikipedia is surely the one")
        if failures:
            self._context.warn(f"{call} was looked up in one source only: {failures[0]}.")
        names = [one_line(name) for entry in entries for name in (entry.name, entry.artist) if name]
        return _finding(call, [entry.text for entry in entries], names=tuple(dict.fromkeys(names)))

    def _scene(self, call: Scene) -> Iterator[str]:
        for style in styles.wanted(call.scene)[:MAX_STYLES]:
            facts = [*(trait.text for trait in style.traits), *style.lead[:2], *style.chords[:1]]
            if facts:
                yield f"Lexicon, {style.name}: {', '.join(facts)}."
        question = user(self._prompts.render("grounding_scene", scene=call.scene, limit=MAX_TRAITS))
        try:
            traits = self._chat.structured("scene", [question], SceneTraits, max_tokens=400).traits
        except UnusableReply as error:
            self._context.warn(f'The model did not describe "{call}": {error}.')
            return
        if said := [trait for trait in map(one_line, traits[:MAX_TRAITS]) if trait]:
            yield f"The model's own view: {', '.join(said)}."

    def _listen(self) -> Iterator[str]:
        assert self._reference is not None
        if checks := measured(self._reference):
            yield f"Measured: {', '.join(map(str, checks))}."
        question = self._prompts.render("grounding_listen")
        try:
            said = self._context.describe(self._reference, question)
        except MiraError as error:
            self._context.warn(f"The listener did not describe the reference: {error}")
            return
        if said:
            yield f"A listener's description: {said}"


def _finding(call: Call, lines: list[str], names: tuple[str, ...] = ()) -> Finding:
    text = "\n".join(one_line(line[:MAX_LINE_CHARACTERS]) for line in lines)
    return Finding(tool=call.tool, query=str(call), text=text, names=names)
