"""What the network hears: a take cut into patches of mel spectrum, one at a time and at one level."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mira.audio import Clip, Samples, paging
from mira.verifiers.tags.musicnn.checkpoint import Floats
from mira.verifiers.tags.musicnn.network import BANDS, FRAMES

PATCH_S = 3

_RATE, _WINDOW, _HOP = 16_000, 512, 256
_RMS = 0.1
"""The level at which every take is heard. The tags change with level: 30 dB down, a song seems instrumental."""
_LEAST_RMS = _RMS * 10 ** (-12 / 20)
"""A quieter patch is raised to this, so that a soft passage of a loud take is heard too."""
_SILENT_RMS = 1e-4
_SILENT_SHARE = 10 ** (-40 / 20)
"""A patch this far below the loudest is silent too. The network would call it a guitar."""
_SPARE_S = 0.1
"""A remainder this short does not get a patch of its own."""
_OPPOSED = -0.5
"""The correlation with the loudest channel below which a channel is out of phase."""


def patches(clip: Clip) -> Iterator[tuple[float, Floats]]:
    """The start in seconds and the spectrum of each patch that is not silent.

    Patches lie end to end, except that the last reaches back so as to end with the take.
    """
    size = PATCH_S * clip.rate
    last = len(clip.frames) - size
    if last < 0:
        return
    starts = list(range(0, last + 1, size))
    if last - starts[-1] > _SPARE_S * clip.rate:
        starts.append(last)
    levels = np.array([_mono(clip.frames[start : start + size]).std(dtype=np.float64) for start in starts])
    sounding = levels > max(_SILENT_RMS, _SILENT_SHARE * levels.max())
    if not sounding.any():
        return
    levels = levels[sounding]
    gains = np.maximum(_RMS / np.sqrt(np.square(levels).mean()), _LEAST_RMS / levels).astype(np.float32)
    for start, gain in zip(np.compress(sounding, starts), gains, strict=True):
        yield start / clip.rate, mel_spectrum(_mono(clip.frames[start : start + size]) * gain)


def mel_spectrum(samples: Samples) -> Floats:
    """The network's input for `PATCH_S` seconds of mono sound at any rate."""
    from scipy.fft import irfft, rfft

    resampled = irfft(rfft(samples, norm="forward"), PATCH_S * _RATE, norm="forward")
    frames = sliding_window_view(np.pad(resampled, _WINDOW // 2, mode="reflect"), _WINDOW)[::_HOP][:FRAMES]
    power = np.square(np.abs(rfft(frames * np.hanning(_WINDOW + 1)[:-1].astype(np.float32))))
    spectrum: Floats = np.log10(1 + 10_000 * (power @ _mel_filters()))
    return spectrum


def _mono(frames: Samples) -> Samples:
    """The mean of the channels, less any offset. A channel that is out of phase is turned over, lest it cancel."""
    channels = np.array(frames.T, order="C")
    paging.release(frames)
    channels -= channels.mean(axis=1, keepdims=True)
    sizes = np.sqrt(np.einsum("ct,ct->c", channels, channels))
    opposed = channels @ channels[sizes.argmax()] < _OPPOSED * sizes * sizes.max()
    mono: Samples = (np.where(opposed, -1, 1) / len(channels)).astype(np.float32) @ channels
    return mono


@cache
def _mel_filters() -> Floats:
    """Triangles of equal area on Slaney's scale, which is linear up to mel 15 (1 kHz) and logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(_RATE / 2 / 1000) / step, BANDS + 2)
    edges_hz = 1000 * np.where(mels < 15, mels / 15, np.exp((mels - 15) * step))
    bins_hz = np.fft.rfftfreq(_WINDOW, 1 / _RATE)
    triangles = [np.interp(bins_hz, edges, [0, 2 / np.ptp(edges), 0]) for edges in sliding_window_view(edges_hz, 3)]
    return np.column_stack(triangles).astype(np.float32)
