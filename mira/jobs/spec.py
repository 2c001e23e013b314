"""The one description of a run to make, which every front end builds."""

from pathlib import Path
from typing import Any, Self

from mira.backends import BACKENDS
from mira.backends.absent import NoBackend
from mira.core.errors import InputError
from mira.core.options import Options
from mira.core.planner import Brief
from mira.core.record import Record
from mira.core.settings import Settings
from mira.planning.rubric_file import load_rubric
from mira.run.assembly import choose_parts
from mira.run.events import Parts
from mira.run.themes import theme_file


class RunSpec(Record):
    brief: Brief
    options: Options
    parts: Parts
    taste: str | None = None
    """A profile's name. Its model is read when the run is accepted."""

    @classmethod
    def of(
        cls,
        settings: Settings,
        *,
        backend: str | None = None,
        planner: str | None = None,
        listener: str | None = None,
        taste: str | None = None,
        budget: int | None = None,
        **fields: Any,
    ) -> Self:
        """From flat keywords, of which `fields` are those of `Brief` and `Options`. The settings fill the gaps.

        Raises:
            InputError: a field is unknown, or its value cannot be used.
        """
        brief = {name: value for name, value in fields.items() if name in Brief.model_fields}
        rest = {name: value for name, value in fields.items() if name in Options.model_fields or name not in brief}
        options = Options.checked(budget=settings.budget if budget is None else budget, **rest)
        if taste is not None and not options.preset.tastes:
            raise InputError("The paper's method has no tastes. Leave out --paper or --taste.")
        if brief.get("rubric") is not None:
            brief["rubric"] = load_rubric(brief["rubric"])
        brief |= {
            name: Path(brief[name]).absolute()
            for name in ("reference", "theme", "source")
            if brief.get(name) is not None
        }
        if brief.get("theme"):
            brief["theme"] = theme_file(brief["theme"])
        if brief.get("source"):
            if not options.preset.edits:
                raise InputError("A file cannot be edited with edits turned off. Leave out --paper and --no-edits.")
            # A generator that only the settings name is not paid to work on the user's own file.
            backend, planner = backend or NoBackend.info.name, "rules"
        elif (backend or settings.backend) == NoBackend.info.name:
            BACKENDS.require(NoBackend.info.name)
        parts = choose_parts(settings, backend=backend, planner=planner, listener=listener, preset=options.preset)
        return cls.checked(brief=Brief.checked(**brief), options=options, parts=parts, taste=taste)
