"""The `abc-llm` backend: a chat model writes the score."""
