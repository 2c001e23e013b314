"""ACE-Step 1.5 through diffusers."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypedDict

from mira._support.models.checkpoint import Checkpoint
from mira._support.models.devices import Placement
from mira.backends import ace_step_edits
from mira.backends.ace_step_fields import MAX_CAPTION_CHARACTERS, MAX_SECONDS, language, musical_values
from mira.backends.local.takes import halt_if_abandoned, private_generator, save
from mira.backends.lyrics import words_to_sing
from mira.core.backend import BackendInfo, Job
from mira.core.controls import Controls
from mira.core.errors import GenerationFailed
from mira.core.settings import Settings

_INSTRUMENTAL_SECONDS, _SONG_SECONDS = 60, 120
_TEXT_TOKENS, _LYRIC_TOKENS = 256, 2048
_CONTROL_TOKEN = re.compile(r"<\|(\w+)\|>")


class _Fields(TypedDict):
    """The pipeline's own arguments for the controls."""

    audio_duration: float
    bpm: int | None
    keyscale: str | None
    timesignature: str | None


class AceStepLocal:
    info = BackendInfo(
        name="ace-step-local",
        summary="ACE-Step 1.5 in this process, through diffusers. The first run downloads its weights.",
        licence="MIT",
        controls=frozenset({"tempo", "key", "meter", "duration", "instrument"}),
        max_prompt_characters=MAX_CAPTION_CHARACTERS,
        max_seconds=MAX_SECONDS,
        sings=True,
        needs_lyrics=True,
        max_lyrics_characters=4096,
        operations=ace_step_edits.OPERATIONS,
    )

    def __init__(self, settings: Settings | None = None) -> None:
        settings = settings or Settings.load()
        self.info = ace_step_edits.on_model(self.info, settings.ace_step_local_model)
        self._checkpoint = Checkpoint(
            source=settings.ace_step_local_model,
            setting="MIRA_ACE_STEP_LOCAL_MODEL",
            build=_build,
            device=settings.device,
            half=True,
            packages=("torch", "transformers", "diffusers", "accelerate"),
            marker="model_index.json",
        )

    def check(self) -> None:
        self._checkpoint.check()

    def load(self) -> None:
        self._checkpoint.load()

    def generate(self, job: Job) -> Mapping[str, Path]:
        words = words_to_sing(job, self.info.name)
        lyrics = _plain(words or "[Instrumental]")
        fields = _fields(job.controls, _SONG_SECONDS if words else _INSTRUMENTAL_SECONDS)
        # What has no field leads the caption, where a cut cannot reach it.
        caption = _plain(", ".join([*_unsent(job.controls, fields), job.prompt]))
        edit = ace_step_edits.fields(job, self.info) if ace_step_edits.is_edit(job) else {}
        with self._checkpoint.use() as pipeline:
            if edit:
                import torch

                if (kind := job.operation.kind) in ace_step_edits.ON_TRACKS and pipeline.is_turbo:
                    raise GenerationFailed(f"These are turbo weights, and only a base model can {kind} a track.")
                source = ace_step_edits.source(job, pipeline.sample_rate)
                edit["src_audio"], fields["audio_duration"] = torch.from_numpy(source.frames.T.copy()), source.seconds
            _warn_of_cut_lyrics(pipeline, lyrics, job)
            waveforms = pipeline(
                prompt=_fitted(pipeline, caption, fields, edit, job),
                lyrics=lyrics,
                vocal_language=language(job),
                **fields,
                **edit,
                # Turbo weights are distilled to 8 unguided steps. The others are documented as best at 32 to 64.
                num_inference_steps=8 if pipeline.is_turbo else 50,
                guidance_scale=1.0 if pipeline.is_turbo else 7.0,
                max_text_length=_TEXT_TOKENS,
                max_lyric_length=_LYRIC_TOKENS,
                generator=private_generator(job),
                callback_on_step_end=lambda *_: halt_if_abandoned(job),
            ).audios
            return save(waveforms[0], pipeline.sample_rate, job)


def _build(source: str, placement: Placement) -> Any:
    import diffusers

    pipeline_class: Any = diffusers.AceStepPipeline
    pipeline = pipeline_class.from_pretrained(source, dtype=placement.dtype).to(placement.device)
    pipeline.set_progress_bar_config(disable=True)
    # Decoded whole, a long piece needs more memory than the model.
    pipeline.vae.enable_tiling()
    encode = pipeline.vae.encode

    def encode_without_noise(waveform: Any) -> Any:
        # The pipeline samples a source's latents from torch's global random numbers, which no job's seed fixes.
        encoded = encode(waveform)
        encoded.latent_dist.std.zero_()
        return encoded

    pipeline.vae.encode = encode_without_noise
    return pipeline


def _fields(controls: Controls, default_seconds: float) -> _Fields:
    """The values that the server would get, under the pipeline's names."""
    values: Mapping[str, Any] = musical_values(controls)
    return _Fields(
        audio_duration=values.get("audio_duration", default_seconds),
        bpm=values.get("bpm"),
        keyscale=values.get("key_scale"),
        timesignature=values.get("time_signature"),
    )


def _unsent(controls: Controls, fields: _Fields) -> list[str]:
    """The controls for which the model has no value, in words."""
    sent = [
        (controls.tempo, fields["bpm"]),
        (controls.key, fields["keyscale"]),
        (controls.meter, fields["timesignature"]),
        (controls.duration, controls.duration and controls.duration.seconds == fields["audio_duration"]),
    ]
    return [str(check) for check, value in sent if check and not value]


def _plain(text: str) -> str:
    """The tokenizer would read `<|endoftext|>` and its like as marks of its own."""
    return _CONTROL_TOKEN.sub(r" \1 ", text)


def _fitted(pipeline: Any, caption: str, fields: _Fields, edit: Mapping[str, object], job: Job) -> str:
    """As much of the caption as leaves room for the fields.

    The pipeline writes them after the caption in one text, and silently cuts that text's end.
    """
    instruction = pipeline._get_task_instruction(edit.get("task_type", "text2music"), edit.get("track_name"))

    def tokens(length: int) -> int:
        text, _ = pipeline._format_prompt(caption[:length], instruction=instruction, **fields)
        return len(pipeline.tokenizer(text).input_ids)

    if tokens(len(caption)) <= _TEXT_TOKENS:
        return caption
    length = max(0, bisect_right(range(len(caption)), _TEXT_TOKENS, key=tokens) - 1)
    word_end = caption.rfind(" ", length // 2, length + 1)
    if word_end > 0 and tokens(word_end) <= _TEXT_TOKENS:
        length = word_end
    job.warn(f'The prompt is longer than ACE-Step reads, so its end was left out: "{caption[length:].strip()}"')
    return caption[:length]


def _warn_of_cut_lyrics(pipeline: Any, lyrics: str, job: Job) -> None:
    _, text = pipeline._format_prompt("", lyrics)
    if (tokens := len(pipeline.tokenizer(text).input_ids)) > _LYRIC_TOKENS:
        job.warn(f"The lyrics have {tokens} tokens and ACE-Step reads {_LYRIC_TOKENS}, so their end is not sung.")
