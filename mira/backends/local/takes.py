"""What the in-process generators do alike during and after a take."""

from pathlib import Path
from typing import TYPE_CHECKING

from mira.core.backend import Job
from mira.core.errors import BackendUnavailable, GenerationFailed

if TYPE_CHECKING:
    import torch


def private_generator(job: Job) -> "torch.Generator":
    """Random numbers that no other thread draws from. They are made on the CPU, so any device gets the same."""
    import torch

    return torch.Generator().manual_seed(job.seed % 2**64)


def halt_if_abandoned(job: Job) -> None:
    if job.abandoned.is_set():
        raise BackendUnavailable("The run stopped before this take was finished.")


def save(waveform: "torch.Tensor", rate: int, job: Job) -> dict[str, Path]:
    """Write a waveform that has a row for each channel."""
    from mira import audio

    if not waveform.isfinite().all():
        raise GenerationFailed("The model gave samples that are not numbers. If it does so again, try MIRA_DEVICE=cpu.")
    clip = audio.Clip(waveform.float().cpu().numpy().T, rate)
    # A decoder may pass full scale, and writing that as it is would add clipping of mira's own.
    if clip.peak > 1:
        clip = audio.normalise(clip, None)
    path = job.folder / "take.wav"
    audio.write(clip, path)
    return {"audio": path}
