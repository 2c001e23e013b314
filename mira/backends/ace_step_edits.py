"""An edit in ACE-Step's fields. Its server and its pipeline both carry out a senseless one without a word."""

import math
import re

from pydantic import Field, ValidationError

from mira import audio
from mira.audio.editing import fitted
from mira.audio.patching import conformed
from mira.core.backend import BackendInfo, Job
from mira.core.errors import GenerationFailed
from mira.core.span import Span
from mira.lexicon.tracks import TRACKS

OPERATIONS = frozenset({"repaint", "extend"})
ON_TRACKS = frozenset({"add", "extract"})
"""Only a base model can do these."""

_FRAMES_PER_S = 25
_FEWEST_FRAMES = 128
_COVER_STRENGTH = 0.6
"""How closely a cover follows its source. The default of 1 leaves the prompt the least room."""
_TASKS = {"repaint": "repaint", "extend": "repaint", "cover": "cover", "add": "lego", "extract": "extract"}
"""There is no task that extends: a repaint that runs past the end does."""


class _Span(Span):
    end_s: float = Field(allow_inf_nan=False)


def is_base(model: str) -> bool:
    """Only its name tells a base model, which can work on tracks, from a turbo or an sft one."""
    return "base" in re.split(r"[\W_]+", re.split(r"[/\\]", model.rstrip("/\\"))[-1].lower())


def on_model(info: BackendInfo, model: str) -> BackendInfo:
    operations = info.operations | ON_TRACKS if is_base(model) else info.operations - ON_TRACKS
    return info.model_copy(update={"operations": operations})


def is_edit(job: Job) -> bool:
    return job.operation.kind != "generate"


def fields(job: Job, info: BackendInfo) -> dict[str, object]:
    """The task and its span, which ends on a whole frame and so never at 0: that would mean the end of the file.

    Raises:
        GenerationFailed: the model would do something other than this edit.
    """
    kind = job.operation.kind
    if kind not in info.operations:
        raise GenerationFailed(f"This ACE-Step model can {' and '.join(sorted(info.operations))}, but cannot {kind}.")
    task: dict[str, object] = {"task_type": _TASKS[kind]}
    if kind == "cover":
        return task | {"audio_cover_strength": _COVER_STRENGTH}
    if span := _span(job):
        task |= {"repainting_start": span.start_s, "repainting_end": _frames(span.end_s) / _FRAMES_PER_S}
    if kind not in ON_TRACKS:
        return task
    if (track := job.operation.settings.get("track")) not in TRACKS:
        raise GenerationFailed(f"ACE-Step has no track {track!r}. Choose from: {', '.join(sorted(TRACKS))}.")
    return task | {"track_name": track}


def source(job: Job, rate: int) -> audio.Clip:
    """The take to edit, in stereo, with silence up to the span's end and to a whole frame, so that nothing is cut."""
    if "audio" not in job.parent_files:
        raise GenerationFailed(f"There is no audio to {job.operation.kind}.")
    clip = conformed(audio.read(job.parent_files["audio"]), rate, channels=2)
    span = _span(job)
    frames = max(_frames(clip.seconds), _frames(span.end_s) if span else 0, _FEWEST_FRAMES)
    return fitted(clip, 0, frames / _FRAMES_PER_S)


def _span(job: Job) -> _Span | None:
    """A track is extracted from the whole piece."""
    if job.operation.kind == "extract":
        return None
    try:
        return _Span.model_validate({name: each for name, each in job.operation.settings.items() if name != "track"})
    except ValidationError as error:
        raise GenerationFailed(
            f"An edit needs a start_s of 0 or more and a later end_s, not {job.operation.settings}."
        ) from error


def _frames(seconds: float) -> int:
    return max(1, math.ceil(round(seconds * _FRAMES_PER_S, 6)))
