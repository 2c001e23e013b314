"""The sections of `mira bench speed`."""

from collections.abc import Callable

from mira.bench import loop, notation

SECTIONS: dict[str, Callable[[], dict[str, float]]] = {"notation": notation.measure, "loop": loop.measure}
