"""The `abc-llm` backend: a chat model writes the score."""

from mira.backends.abc_llm.backend import AbcLlm

__all__ = ["AbcLlm"]
