"""The `anyaudio-judge` listener. Its makers offer no server, so their own class runs the model in this process."""

from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from mira._support.models.checkpoint import Checkpoint
from mira._support.models.devices import Placement
from mira.audio import Samples
from mira.core.errors import ConfigError
from mira.core.rubric import Item
from mira.core.settings import Settings
from mira.core.verifier import VerifierInfo
from mira.verifiers.listeners.base import Listener
from mira.verifiers.listeners.setting_names import SettingNames

DEFAULT_MODEL = "cucl2/AnyAudio-Judge-7B"
_PACKAGE = "anyaudio_judge"


class AnyAudioJudge(Listener):
    name = "anyaudio-judge"
    info = VerifierInfo(
        summary="AnyAudio-Judge-7B in this process, through its makers' code. Needs a large GPU.",
        licence="code and weights Apache-2.0, as its makers state",
    )

    def __init__(self, settings: Settings | None = None, names: SettingNames | None = None) -> None:
        super().__init__(settings, names)
        self._checkpoint = Checkpoint(
            source=self.settings.listener_model or DEFAULT_MODEL,
            setting=self.names.model,
            build=_build,
            device=self.settings.device,
            half=True,
            packages=("torch", "transformers", "accelerate"),
        )

    @property
    def model(self) -> Checkpoint[Any]:
        return self._checkpoint

    def check(self) -> None:
        super().check()
        if find_spec(_PACKAGE) is None:
            raise ConfigError(
                "AnyAudio-Judge needs its makers' code. Clone github.com/CuCl-2/AnyAudio-Judge, install its "
                "requirements.txt, and add its folder to PYTHONPATH."
            )
        self._checkpoint.check()

    def load(self) -> None:
        self._checkpoint.load()

    def score(self, samples: Samples, items: Sequence[Item]) -> Sequence[float]:
        rubric = [{"question": self.question(item)} for item in items]
        with self._checkpoint.use() as judge:
            return [each.p_yes for each in judge.judge(samples, rubric, mode="logits").items]


def _build(source: str, placement: Placement) -> Any:
    return import_module(_PACKAGE).AnyAudioJudge.from_pretrained(
        source, torch_dtype=placement.dtype, device_map=str(placement.device), trust_remote_code=False
    )
