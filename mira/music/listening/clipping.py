"""Flat-topped peaks, found as a pile of samples at one level near the top of the waveform.

The peak value says nothing: clipped audio may since have been turned down, and clean audio decodes past full scale
from a lossy file. A lossy codec also roughens flat tops, but leaves their samples piled about the same level.
"""

import numpy as np
from numpy.typing import NDArray

from mira.music.audio import Clip, Samples

_BINS = 4096
_BLOCK_FRAMES = 1 << 16
_WIDTHS = (0.002, 0.01, 0.03, 0.06, 0.1)
"""Of the band that holds the pile, as shares of the peak."""
_MIN_PILE = 3.5
"""Against the band below. A steady sine lingers at its crest longer than any other clean wave, and reaches 2.4."""
_LOWEST_CEILING = 0.6
_MIN_SAMPLES = 30

_Counts = NDArray[np.intp]


def clipped_share(clip: Clip) -> float:
    """The share of samples that lie on flat tops, in the worst channel."""
    return max(_clipped_samples(channel) for channel in clip.frames.T) / max(1, len(clip.frames))


def _clipped_samples(channel: Samples) -> int:
    if not len(channel) or (high := float(channel.max())) - (low := float(channel.min())) < 1e-6:
        return 0
    counts = np.zeros(_BINS + 1, dtype=np.intp)
    for start in range(0, len(channel), _BLOCK_FRAMES):
        bins = (channel[start : start + _BLOCK_FRAMES] - low) * (_BINS / (high - low))
        counts += np.bincount(bins.round().astype(np.intp), minlength=_BINS + 1)
    centre = round(float(np.average(np.arange(_BINS + 1), weights=counts)))
    return _pile(counts[centre:][::-1]) + _pile(counts[: centre + 1])


def _pile(counts: _Counts) -> int:
    """The size of the pile in a histogram that runs from the peak down to the centre, or 0 if there is none."""
    occupied = np.flatnonzero(counts)
    if len(occupied) < 8:  # A square wave is flat by design.
        return 0
    # A band must hold several of the values that samples can take, which at 8 bits lie far apart.
    narrowest = 4 * float(np.median(np.diff(occupied)))
    above = np.r_[0, counts.cumsum()]
    tops = np.arange(round(len(counts) * (1 - _LOWEST_CEILING)))
    for share in _WIDTHS:
        if (width := round(share * len(counts))) < narrowest:
            continue
        band = above[tops + width] - above[tops]
        below = above[tops + 2 * width] - above[tops + width]
        piled = (band >= _MIN_SAMPLES) & (band > _MIN_PILE * below) & (below > 0) & (above[tops] < band / 4)
        if piled.any():
            return int(band[piled].max())
    return 0
