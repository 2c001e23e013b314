"""The editor that has the generator split a take into stems."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from mira.core.backend import Backend, Job
from mira.core.checks import Instrument
from mira.core.editor import Edited
from mira.core.errors import GenerationFailed
from mira.core.operation import SEPARATIONS, Operation
from mira.core.roles import STEM, is_stem
from mira.core.rubric import Rubric
from mira.core.take import Take
from mira.lexicon.tracks import track_of

if TYPE_CHECKING:
    from mira.audio import Clip

SILENT_PEAK = 0.001
"""-60 dBFS. A service with a fixed set of stems also sends those that nobody plays."""

_SHORTFALL_S = 0.1
"""A generator may round a length down to its own frames."""


@dataclass(frozen=True)
class Separator:
    """It mends nothing, so the search never sees it. Its takes hold their source's mix, and stems of that length."""

    backend: Backend
    name: str = "separator"

    @property
    def is_offered(self) -> bool:
        return bool(self.backend.info.operations & SEPARATIONS)

    def operations(self, rubric: Rubric) -> list[Operation]:
        """One that gives every stem, or else one for each track on which the rubric has a player."""
        offered = self.backend.info.operations
        if "separate" in offered:
            return [Operation(kind="separate", editor=self.name)]
        checks = (item.check for item in rubric.items) if "extract" in offered else ()
        tracks = (track_of(check.name) for check in checks if isinstance(check, Instrument) and check.present)
        return [
            Operation(kind="extract", editor=self.name, settings={"track": track})
            for track in dict.fromkeys(filter(None, tracks))
        ]

    def propose(self, take: Take, rubric: Rubric) -> list[Operation]:
        return self.operations(rubric) if "audio" in take.files and not any(map(is_stem, take.files)) else []

    def cost(self, operation: Operation) -> int:
        return 1

    def apply(self, job: Job) -> Edited:
        from mira import audio

        made = self.backend.generate(job)
        if track := job.operation.settings.get("track"):
            made = {f"{STEM}{track}".replace("_", "-"): made["audio"]}
        mix = audio.read(job.parent_files["audio"])
        stems: dict[str, Path] = {}
        for role in filter(is_stem, made):
            if (clip := audio.read(made[role])).peak >= SILENT_PEAK:
                stems[role] = job.folder / f"fitted-{len(stems)}.wav"
                audio.write(_in_step(clip, mix), stems[role], bits=24)
        if not stems:
            raise GenerationFailed("The generator sent no stem with any sound in it.")
        names = ", ".join(role.removeprefix(STEM) for role in stems)
        return Edited({**job.parent_files, **stems}, [f"separated into stems: {names}"])


def _in_step(stem: "Clip", mix: "Clip") -> "Clip":
    """With the mix's rate, channels and length, to the sample."""
    from mira.audio.editing import fitted
    from mira.audio.patching import conformed

    if stem.seconds < mix.seconds - _SHORTFALL_S:
        raise GenerationFailed(f"A stem lasts {stem.seconds:.1f} s, and its take {mix.seconds:.1f} s.")
    return fitted(conformed(stem, mix.rate, channels=mix.channels), 0, mix.seconds)
