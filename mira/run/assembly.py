"""From names to a working loop."""

from collections.abc import Sequence

from mira.backends import BACKENDS
from mira.backends.absent import NoBackend
from mira.core.backend import Backend
from mira.core.planner import Planner
from mira.core.preset import DEFAULT, Preset
from mira.core.settings import Settings
from mira.core.taste import Taste
from mira.core.verifier import Verifier
from mira.planning import PLANNERS
from mira.run.events import Parts
from mira.run.loop import Loop
from mira.verifiers.choosing import panel_of, verifier_names
from mira.verifiers.panel import Panel


def choose_parts(
    settings: Settings,
    *,
    backend: str | None = None,
    planner: str | None = None,
    listener: str | None = None,
    preset: Preset = DEFAULT,
) -> Parts:
    """The named parts, and for the rest those that the settings choose."""
    return Parts(
        backend=backend or settings.backend,
        planner=planner or settings.planner or ("llm" if settings.planner_model else "rules"),
        verifiers=verifier_names(listener, settings, preset),
    )


def assemble(
    parts: Parts,
    backend: Backend | None = None,
    planner: Planner | None = None,
    verifiers: Sequence[Verifier] | None = None,
    *,
    check: bool = True,
) -> Loop:
    """A loop of the given objects, and for the rest of the parts that `parts` names."""
    if backend is None and parts.backend == NoBackend.info.name:
        backend = NoBackend()
    loop = Loop(
        BACKENDS.create(backend or parts.backend),
        PLANNERS.create(planner or parts.planner),
        panel_of(parts.verifiers if verifiers is None else verifiers),
    )
    if check:
        loop.check()
    return loop


def steered(loop: Loop, taste: Taste | None) -> Loop:
    """The loop with a taste, if there is one. A run's `parts` name the loop without it."""
    if taste is None:
        return loop
    from mira.taste.steering import TastePlanner
    from mira.taste.verifier import TasteVerifier

    return Loop(loop.backend, TastePlanner(loop.planner, taste), Panel([TasteVerifier(taste), *loop.panel.verifiers]))
