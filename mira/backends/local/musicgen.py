"""MusicGen through transformers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mira._support.models.checkpoint import Checkpoint, pretrained
from mira._support.models.devices import Placement
from mira.backends.local.takes import halt_if_abandoned, private_generator, save
from mira.core.backend import BackendInfo, Job
from mira.core.settings import Settings

if TYPE_CHECKING:
    import torch

_MAX_SECONDS = 30
"""The length of the excerpts that it was trained on."""
_GUIDANCE = 3.0
_TOP_K = 250


@dataclass(frozen=True)
class _Parts:
    processor: Any
    model: Any


class MusicGen:
    info = BackendInfo(
        name="musicgen",
        summary="MusicGen in this process, through transformers. The first run downloads its weights.",
        licence="weights CC BY-NC 4.0",
        controls=frozenset({"duration"}),
        max_seconds=_MAX_SECONDS,
        caveat="MusicGen's weights are not for commercial use.",
    )

    def __init__(self, settings: Settings | None = None) -> None:
        settings = settings or Settings.load()
        self._checkpoint = Checkpoint(
            source=settings.musicgen_model, setting="MIRA_MUSICGEN_MODEL", build=_build, device=settings.device
        )

    def check(self) -> None:
        self._checkpoint.check()

    def load(self) -> None:
        self._checkpoint.load()

    def generate(self, job: Job) -> Mapping[str, Path]:
        if job.lyrics:
            job.warn("MusicGen cannot sing, so the lyrics are left out. For vocals use a backend such as ace-step.")
        seconds = min(job.controls.duration.seconds if job.controls.duration else _MAX_SECONDS, _MAX_SECONDS)
        with self._checkpoint.use() as parts:
            model = parts.model
            waveforms = model.generate(
                **parts.processor(text=[job.prompt], truncation=True, return_tensors="pt").to(model.device),
                max_new_tokens=_steps(model.config, seconds),
                guidance_scale=_GUIDANCE,
                do_sample=False,
                logits_processor=[_Sampler(job)],
            )
            return save(waveforms[0], model.config.audio_encoder.sampling_rate, job)


class _Sampler:
    """Draws each token from the job's own generator, and leaves the library's greedy search only that choice.

    The library's sampling draws from torch's global generator, where any other thread's draw would change the take.
    """

    def __init__(self, job: Job) -> None:
        from transformers import ClassifierFreeGuidanceLogitsProcessor, TopKLogitsWarper

        self._job = job
        self._generator = private_generator(job)
        self._guide = ClassifierFreeGuidanceLogitsProcessor(_GUIDANCE)
        self._narrow = TopKLogitsWarper(_TOP_K)

    def __call__(self, tokens: "torch.LongTensor", scores: "torch.FloatTensor") -> "torch.Tensor":
        halt_if_abandoned(self._job)
        chances = self._narrow(tokens, self._guide(tokens, scores)).softmax(dim=-1).cpu()
        drawn = chances.multinomial(1, generator=self._generator).to(scores.device)
        # The library applies guidance after this. With the prompted and unprompted halves alike, that changes nothing.
        return scores.new_zeros(scores.shape).scatter(1, drawn.repeat(2, 1), 1.0)


def _build(source: str, placement: Placement) -> _Parts:
    from transformers import MusicgenForConditionalGeneration, MusicgenProcessor

    model = pretrained(MusicgenForConditionalGeneration, source, placement)
    # Each take gives its own length, and the library warns on every call if the checkpoint has one too.
    model.generation_config.max_length = None
    return _Parts(MusicgenProcessor.from_pretrained(source), model)


def _steps(config: Any, seconds: float) -> int:
    """Each of a channel's codebooks starts a step after the one before, and the first full frame needs them all."""
    delay: int = config.decoder.num_codebooks // config.decoder.audio_channels - 1
    frames: int = math.ceil(max(seconds, 1) * config.audio_encoder.frame_rate)
    return frames + delay
