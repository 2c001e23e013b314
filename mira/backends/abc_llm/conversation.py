"""What the model is told. Training uses the same words, so a trained model meets the prompt that it learnt on."""

from collections.abc import Sequence

_SYSTEM = "You compose music. Answer with one tune in ABC notation."


def opening(request: str) -> list[dict[str, str]]:
    """The messages that ask for a new tune."""
    return [{"role": "system", "content": _SYSTEM}, {"role": "user", "content": request}]


def on_theme(request: str, theme: str) -> str:
    """The request, with the ABC of a tune that the piece has to contain."""
    return f"{request}\nOpen with this theme. Keep each of its steps, in the key and meter that are asked for:\n{theme}"


def revision(request: str, tune: str, feedback: Sequence[str]) -> list[dict[str, str]]:
    """The messages that ask for an edit of `tune`. Without feedback, the request itself has changed or is met."""
    if feedback:
        faults = "".join(f"- {fault}\n" for fault in feedback)
        task = f"That tune misses these wishes:\n{faults}Mend them all and keep the rest."
    else:
        task = "Revise that tune so that it suits the request better."
    return [
        *opening(request),
        {"role": "assistant", "content": tune},
        {"role": "user", "content": f"{task} Answer with the whole tune."},
    ]
