"""Short-time spectra of a clip at its own rate, sized in seconds and hertz so that the rate does not matter."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mira.audio import Clip, Samples, paging
from mira.audio.analysis.levels import Series, hop_frames
from mira.audio.clip import blocks

_BLOCK_SAMPLES = 1 << 18
_AMPLE_RATE = 22_050
_POLARITY_ROWS = 256
_POLARITY_FRAMES = 50_000
_BAND_WINDOW_S = 0.046
_BAND_EDGES_HZ = 700 * (np.geomspace(1 + 40 / 700, 1 + 8000 / 700, 49) - 1)
"""Evenly spaced in mels."""


@dataclass(frozen=True, slots=True)
class Window:
    frames: int
    rate: int

    @classmethod
    def lasting(cls, seconds: float, rate: int) -> "Window":
        """The nearest size with only small prime factors, which keeps the transform fast."""
        unit = 1 << (round(seconds * rate).bit_length() - 4)
        return cls(unit * round(seconds * rate / unit), rate)

    @property
    def hertz(self) -> Series:
        return np.arange(self.frames // 2 + 1, dtype=np.float64) * self.rate / self.frames


def magnitudes(clip: Clip, window: Window, *, hop: int, top_hz: float) -> Iterator[Samples]:
    """Blocks of spectra of the channels' mix, a row for each window that lies wholly inside the clip."""
    weights = _mix_weights(clip)
    taper = (np.hanning(window.frames + 1)[:-1] * 4).astype(np.float32)
    bins = int(np.searchsorted(window.hertz, top_hz))
    step = max(1, _BLOCK_SAMPLES // window.frames) * hop
    for start in range(0, len(clip.frames) - window.frames + 1, step):
        block = clip.frames[start : start + step - hop + window.frames]
        mix = sum(channel * weight for channel, weight in zip(block.T, weights, strict=True))
        # With its default norm numpy would work in double precision, and take four times as long.
        yield np.abs(np.fft.rfft(sliding_window_view(mix, window.frames)[::hop] * taper, norm="forward")[:, :bins])
        paging.release(block)


def thinned(clip: Clip) -> Clip:
    """Every second or fourth frame of a clip at a high rate, with no copy. The faint top folds down unfiltered."""
    step = next(step for step in (4, 2, 1) if step == 1 or (clip.rate % step == 0 and clip.rate >= step * _AMPLE_RATE))
    return Clip(clip.frames[::step], clip.rate // step)


def overlapping(blocks: Iterable[Samples], *, rows: int) -> Iterator[Samples]:
    """Each block with the `rows` that came before it, so that a row can be compared with earlier ones."""
    joined = None
    for block in blocks:
        joined = block if joined is None else np.vstack([joined[-rows:], block])
        if len(joined) > rows:
            yield joined


def band_window(clip: Clip) -> Window:
    return Window.lasting(_BAND_WINDOW_S, clip.rate)


def band_powers(clip: Clip) -> Iterator[Samples]:
    """Blocks of power in up to 48 bands from 40 Hz to 8 kHz, a row for each hundredth of a second."""
    window = band_window(clip)
    # A DC offset leaks into the first two bins and no further.
    edges = np.unique(np.searchsorted(window.hertz, _BAND_EDGES_HZ).clip(2, window.frames // 2))
    for block in magnitudes(clip, window, hop=hop_frames(clip), top_hz=_BAND_EDGES_HZ[-1]):
        yield np.add.reduceat(np.square(block), edges[:-1], axis=1)


def _mix_weights(clip: Clip) -> Samples:
    """A channel that is out of phase with the loudest one is turned over, so that the two do not cancel."""
    if len(clip.frames) < 2:
        return np.ones(clip.channels, dtype=np.float32)
    stride = 1 + len(clip.frames) // _POLARITY_FRAMES
    sample = np.concatenate([block[::stride].copy() for block in blocks(clip.frames, stride * _POLARITY_ROWS)])
    covariance = np.atleast_2d(np.cov(sample, rowvar=False))
    signs = np.where(covariance[covariance.diagonal().argmax()] < 0, -1, 1)
    return (signs / clip.channels).astype(np.float32)
