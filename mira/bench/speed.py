"""The sections of `mira bench speed`."""

from collections.abc import Callable

from mira.bench import loop, notation, signal

SECTIONS: dict[str, Callable[[], dict[str, float]]] = {
    "notation": notation.measure,
    "signal": signal.measure,
    "loop": loop.measure,
}
