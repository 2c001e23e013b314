"""What the model is told. Training uses the same words, so a trained model meets the prompt that it learnt on."""

_SYSTEM = "You compose music. Answer with one tune in ABC notation."


def opening(request: str) -> list[dict[str, str]]:
    """The messages that ask for a new tune."""
    return [{"role": "system", "content": _SYSTEM}, {"role": "user", "content": request}]
