"""Asking a chat model for text, for a record or for tool calls."""

import copy
import hashlib
import json
import time
from collections.abc import Mapping, Sequence
from threading import Event
from typing import Any, Self

from mira._support.chat.completions import Completions
from mira._support.chat.endpoint import Endpoint
from mira._support.chat.errors import UnusableReply
from mira._support.chat.replies import Reply, Shape, ToolCall, Usage, parse
from mira.core.context import Answer, RunContext
from mira.core.settings import Settings

Message = Mapping[str, Any]
"""A message in OpenAI's form, such as `{"role": "user", "content": "..."}`."""

ASKS = 2
"""How often a record is asked for before the model is given up on."""
_SMALL_CONTEXT = 4096


def _was_cut(characters: int, tokens: int) -> bool:
    """Ollama drops what passes its context without a word. The count then ends at that size, or is far too small."""
    return 0 <= _SMALL_CONTEXT - tokens <= 2 or (tokens >= _SMALL_CONTEXT / 4 and characters > 7 * tokens)


def user(content: str) -> Message:
    return {"role": "user", "content": content}


class Chat:
    """Any thread may use it. Creating one reaches no network.

    A question is asked once per context: the same purpose, messages and options recall the journalled reply. `scope`
    tells apart questions that read the same but each deserve their own answer.

    Every way of asking raises:
        ChatUnavailable: no question will be answered until the user acts.
        UnusableReply: this question was refused or badly answered.
    """

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._completions = Completions(endpoint)
        self._context = RunContext()
        self._stopping: Event | None = None

    @classmethod
    def from_settings(cls, settings: Settings) -> Self:
        """The planner's model."""
        return cls(Endpoint.from_settings(settings))

    def at(self, context: RunContext) -> Self:
        """The same model, with its replies kept by `context`. The limit on calls in flight stays shared."""
        bound = copy.copy(self)
        bound._context = context
        return bound

    def until(self, stopping: Event) -> Self:
        """The same model, which starts no further try once `stopping` is set."""
        bound = copy.copy(self)
        bound._stopping = stopping
        return bound

    def text(
        self,
        purpose: str,
        messages: Sequence[Message],
        *,
        scope: str = "",
        seed: int | None = None,
        temperature: float | None = None,
        max_tokens: int = 2048,
        grammar: str | None = None,
    ) -> str:
        """A whole reply, less any thinking. `grammar` is GBNF, which only some servers enforce."""
        fields = {"seed": seed, "temperature": temperature, "max_tokens": max_tokens, "grammar": grammar}
        reply = self._ask(purpose, scope, messages, fields)
        if reply.cut_off:
            raise UnusableReply(f"the reply was cut off at {max_tokens} tokens")
        if not reply.text:
            raise UnusableReply("the reply is empty")
        return reply.text

    def structured(
        self,
        purpose: str,
        messages: Sequence[Message],
        shape: type[Shape],
        *,
        scope: str = "",
        temperature: float | None = None,
        max_tokens: int = 2048,
    ) -> Shape:
        """A reply that fits `shape`. One that does not is shown to the model with its fault, and asked for again.

        Not every server enforces a schema, so `messages` should describe the JSON too.
        """
        schema = {"type": "json_schema", "json_schema": {"name": "answer", "schema": shape.model_json_schema()}}
        fields = {"response_format": schema, "temperature": temperature, "max_tokens": max_tokens}
        for _ in range(ASKS):
            reply = self._ask(purpose, scope, messages, fields)
            try:
                return parse(reply, shape)
            except UnusableReply as error:
                fault = error
            shown = {"role": "assistant", "content": reply.text[:1000] or "(nothing)"}
            messages = [*messages, shown, user(f"That cannot be used: {fault}. Answer again, with the JSON alone.")]
        raise fault

    def tool_calls(
        self,
        purpose: str,
        messages: Sequence[Message],
        tools: Sequence[Mapping[str, Any]],
        *,
        scope: str = "",
        temperature: float | None = None,
        max_tokens: int = 512,
        parallel: bool = True,
    ) -> tuple[ToolCall, ...]:
        """The calls that the model makes of `tools`, which are in OpenAI's form. None if it wants none.

        A call of a tool that was not offered, or with arguments that are no JSON object, is left out.
        """
        fields = {"tools": list(tools), "temperature": temperature, "max_tokens": max_tokens}
        reply = self._ask(purpose, scope, messages, fields if parallel else fields | {"parallel_tool_calls": False})
        offered = {tool["function"]["name"] for tool in tools}
        calls = tuple(call for call in reply.calls if call.name in offered)
        if not calls and (reply.calls or reply.garbled_calls):
            raise UnusableReply("the tool calls are garbled, or name no tool on offer")
        if not calls and reply.cut_off:
            raise UnusableReply(f"the reply was cut off at {max_tokens} tokens, before any call")
        return calls

    def _ask(self, purpose: str, scope: str, messages: Sequence[Message], options: Mapping[str, Any]) -> Reply:
        fields = {name: value for name, value in options.items() if value is not None}
        fields["messages"] = [dict(message) for message in messages]
        question = json.dumps([purpose, scope, self.endpoint.model, fields], sort_keys=True)
        key = hashlib.sha256(question.encode()).hexdigest()[:24]
        if known := self._context.recall(key):
            return Reply.model_validate(known.reply)
        started = time.monotonic()
        completion = self._completions.create(fields, self._stopping)
        reply, usage = completion.reply, completion.usage or Usage()
        if _was_cut(len(json.dumps(fields["messages"], ensure_ascii=False)), usage.prompt_tokens or 0):
            self._context.warn(
                f"{self.endpoint.url} seems to read only {usage.prompt_tokens:,} tokens of a longer question. "
                "Raise its context, as by starting Ollama with OLLAMA_CONTEXT_LENGTH=16384."
            )
        self._context.keep(
            Answer(
                key=key,
                kind="chat",
                purpose=purpose,
                query=str(messages[-1].get("content") or ""),
                reply=reply.model_dump(mode="json", exclude_defaults=True),
                prompt_tokens=usage.prompt_tokens or 0,
                completion_tokens=usage.completion_tokens or 0,
                seconds=round(time.monotonic() - started, 3),
            )
        )
        return reply
