"""The `flamingo` listener."""

import copy
import json
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from mira._support.models.checkpoint import Checkpoint
from mira._support.models.devices import Placement
from mira.audio import Samples
from mira.core.context import RunContext
from mira.core.rubric import Item
from mira.core.settings import Settings
from mira.core.verifier import VerifierInfo
from mira.verifiers.listeners.base import Listener
from mira.verifiers.listeners.flamingo.memory import PUBLISHED_PARAMETERS, require_room, saved_parameters
from mira.verifiers.listeners.setting_names import SettingNames

if TYPE_CHECKING:
    from mira.verifiers.listeners.flamingo.model import AudioModel

DEFAULT_MODEL = "nvidia/music-flamingo-2601-hf"
_AUDIO_FLAMINGO_3_MODELS = ("nvidia/music-flamingo-hf", "nvidia/audio-flamingo-3-hf")


class Flamingo(Listener):
    name = "flamingo"
    info = VerifierInfo(
        summary="Music Flamingo in this process. Needs about 20 GB of GPU memory, and downloads 17 GB on first use.",
        licence="weights NVIDIA OneWay Noncommercial: research only, not for commercial use",
    )

    def __init__(self, settings: Settings | None = None, names: SettingNames | None = None) -> None:
        super().__init__(settings, names)
        source = self.settings.listener_model or DEFAULT_MODEL
        self.info = self.info.model_copy(update={"max_seconds": _stated_limit_s(source)})
        self._checkpoint = Checkpoint(
            source=source,
            setting=self.names.model,
            build=_build,
            device=self.settings.device,
            half=True,
            packages=("torch", "transformers", "psutil"),
        )
        # Outside a run there is no journal to warn in, nor to keep a warning from being repeated.
        self._warn: Callable[[str], None] = cache(logging.getLogger(__name__).warning)

    @property
    def model(self) -> "Checkpoint[AudioModel]":
        return self._checkpoint

    def check(self) -> None:
        super().check()
        self._checkpoint.check()
        source, folder = self._checkpoint.source, self._checkpoint.folder
        if folder or source in (DEFAULT_MODEL, *_AUDIO_FLAMINGO_3_MODELS):
            require_room(source, saved_parameters(folder) if folder else PUBLISHED_PARAMETERS, self.settings.device)

    def for_run(self, context: RunContext) -> Self:
        bound = copy.copy(super().for_run(context))
        bound._warn = context.warn
        return bound

    def load(self) -> None:
        self._checkpoint.load()

    def score(self, samples: Samples, items: Sequence[Item]) -> Sequence[float]:
        with self._checkpoint.use() as model:
            scores = model.scores(samples, [self.question(item) for item in items])
        if reason := model.cannot_pack:
            self._warn(f"The flamingo listener hears each take once for every item, which is far slower: {reason}.")
        return scores

    def talk(self, samples: Samples, prompt: str, max_tokens: int) -> str:
        with self._checkpoint.use() as model:
            return model.talk(samples, prompt, max_tokens)


def _build(source: str, placement: Placement) -> "AudioModel":
    from mira.verifiers.listeners.flamingo.loading import load

    return load(source, placement)


def _stated_limit_s(source: str) -> float:
    """The longest audio, as far as it can be known without loading. The loaded model checks again."""
    # Whatever is wrong with a folder is reported when it is checked or loaded.
    with suppress(OSError, RuntimeError, ValueError, LookupError, TypeError):
        return float(json.loads((Path(source).expanduser() / "processor_config.json").read_bytes())["max_audio_len"])
    return 600 if source in _AUDIO_FLAMINGO_3_MODELS else 1200
