"""The `llm` planner. A chat model proposes, and nothing that it says is used unchecked."""

from mira.planning.llm.planner import LlmPlanner

__all__ = ["LlmPlanner"]
