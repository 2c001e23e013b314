"""Making a study's folder, with clips that differ in nothing but their music."""

import math
import secrets
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from mira import audio
from mira._support.storage import store, writing
from mira.audio.resampling import resample
from mira.audio.writing import in_stereo
from mira.core.errors import InputError
from mira.research.study.design import CLIPS, DESIGN, Design
from mira.research.study.sources import Lineup

RATE = 48_000
LOUDEST_LUFS = -18
QUIETEST_LUFS = -32
"""A clip that is one bang and a whisper does not drag the others below this."""


def create(folder: Path, lineup: Lineup, on_task: Callable[[], object] = lambda: None) -> list[str]:
    """The folder appears whole or not at all, and needs none of the recordings afterwards. Returns notes."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder. Name a new one for the study.")
    design = Design(secret=secrets.token_hex(), systems=lineup.systems, tasks=tuple(lineup.recordings))
    faint: list[Path] = []
    with writing(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".partial-", dir=folder.parent) as scratch:
            draft = Path(scratch, "study")
            (draft / CLIPS).mkdir(parents=True)
            for task, recordings in lineup.recordings.items():
                faint += _write_alike(recordings, [draft / design.clip(task, system) for system in design.systems])
                on_task()
            store(draft / DESIGN, design.model_dump_json(indent=2).encode())
            if folder.exists():
                folder.rmdir()
            draft.rename(folder)
    return [f"{path} is too faint to be matched in loudness, and will be quieter than the others." for path in faint]


def _write_alike(recordings: Sequence[Path], targets: Sequence[Path]) -> list[Path]:
    """Carry over only the samples, at a loudness that gain alone can give them all. Returns those too faint for it."""
    clips = [_standard(audio.read(path)) for path in recordings]
    limits = list(map(_highest_lufs, clips))
    lufs = min([LOUDEST_LUFS, *(limit for limit in limits if limit >= QUIETEST_LUFS)])
    for clip, limit, target in zip(clips, limits, targets, strict=True):
        audio.write(audio.normalise(clip, lufs) if limit >= lufs else clip, target, bits=16, dither=True)
    return [path for path, limit in zip(recordings, limits, strict=True) if limit < lufs]


def _standard(clip: audio.Clip) -> audio.Clip:
    """Mono is measured as it sounds, from two speakers."""
    clip = resample(in_stereo(clip), RATE)
    return clip if clip.channels == 2 else audio.Clip(clip.frames.repeat(2, axis=1), RATE)


def _highest_lufs(clip: audio.Clip) -> float:
    """Its loudness with its peak at the ceiling."""
    lufs = audio.loudness_lufs(clip)
    return -math.inf if lufs is None else lufs + 20 * math.log10(audio.CEILING / clip.peak)
