"""What a run lends to a planner, backend or verifier that asks models and tools."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import JsonValue

from mira.core.record import Record


class Answer(Record):
    """One reply from a chat model or a tool."""

    key: str
    """The same for the same question, in any process."""
    kind: Literal["chat", "tool"]
    purpose: str
    """The step that asked, such as "rubric", or the tool's name."""
    query: str = ""
    reply: JsonValue = None
    error: str | None = None
    prompt_tokens: int = 0
    completion_tokens: int = 0
    seconds: float = 0


@dataclass(frozen=True, kw_only=True)
class RunContext:
    """A part with a `for_run(context)` method is given one, and returns itself bound to it. Any thread may use it."""

    recall: Callable[[str], Answer | None] = lambda key: None
    """The answer that the journal already has for a key."""
    keep: Callable[[Answer], None] = lambda answer: None
    warn: Callable[[str], None] = lambda message: None
    describe: Callable[[Path, str], str | None] = lambda audio, prompt: None
    """What a listener says about an audio file. None if no listener can talk."""
    wants_feedback: bool = False
    """A listener that can talk should say what it hears of the lowest items, whatever the settings."""
