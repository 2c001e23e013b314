"""Writing audio files."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from numpy.typing import NDArray

from mira.audio.clip import CEILING, Clip, blocks
from mira.audio.resampling import resample
from mira.core.errors import InputError
from mira.core.formats import FORMATS, nearest_rate


def write(clip: Clip, path: Path, *, bits: int = 16, dither: bool = False) -> None:
    """Write in the format of the path's suffix, at the nearest rate that it holds. MP3 is brought down to stereo.

    `dither` hides the rounding to 16 bits in faint noise. Samples that need no rounding are left as they are.

    Raises:
        InputError: the suffix names no known format, or the format cannot hold the clip.
        OSError: the file cannot be written.
    """
    name = path.suffix.lower().removeprefix(".")
    if name not in FORMATS:
        raise InputError(f"{path} names no audio format. End it in one of: {', '.join(FORMATS)}.")
    form = FORMATS[name]
    clip = resample(in_stereo(clip) if name == "mp3" else clip, nearest_rate(name, clip.rate))
    subtype = form.codec or f"PCM_{bits}"
    try:
        with (
            _Encoded(path, "w+") as file,
            soundfile.SoundFile(file, "w", clip.rate, clip.channels, subtype, format=form.container) as sound,
        ):
            for block in _lossy(clip) if form.codec else _rounded(clip, bits, dither=dither and bits == 16):
                sound.write(block)
    except soundfile.SoundFileError as error:
        path.unlink()
        raise InputError(f"{name} cannot hold {clip.channels} channels at {clip.rate} Hz. Use wav.") from error


class _Encoded(io.FileIO):
    """libsndfile hides why a write failed, so it is not told. The error is raised when the file is closed."""

    _error: OSError | None = None

    def write(self, data: Any) -> int:
        left = memoryview(data)
        try:
            while left and not self._error:
                left = left[super().write(left) :]
        except OSError as error:
            self._error = error
        return len(data)

    def __exit__(self, *_: object) -> None:
        self.close()
        if self._error:
            raise self._error


def _lossy(clip: Clip) -> Iterator[NDArray[Any]]:
    return (block.clip(-1, 1) for block in blocks(clip.frames))


def _rounded(clip: Clip, bits: int, *, dither: bool) -> Iterator[NDArray[Any]]:
    """Whole numbers in the top `bits` of 32. The dither is triangular, and the same each time."""
    full_scale, noise = 2 ** (bits - 1), np.random.default_rng(0)
    for block in blocks(clip.frames):
        steps = block * np.float32(full_scale)
        if dither and (steps % 1).any():
            steps += noise.random(steps.shape, np.float32) - noise.random(steps.shape, np.float32)
        yield np.rint(steps).clip(-full_scale, full_scale - 1).astype(np.int32) << (32 - bits)


def in_stereo(clip: Clip) -> Clip:
    """The front pair keep their sides, and the other channels go to the middle."""
    if clip.channels <= 2:
        return clip
    frames = clip.frames[:, :2] + clip.frames[:, 2:].sum(axis=1, keepdims=True) / 2
    frames /= max(1, Clip(frames, clip.rate).peak / CEILING)
    return Clip(frames, clip.rate)
