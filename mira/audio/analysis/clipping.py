"""Flat-topped peaks, found as a pile of samples at one level near the top of the waveform.

The peak value says nothing: clipped audio may since have been turned down, and clean audio decodes past full scale
from a lossy file. A lossy codec also roughens flat tops, but leaves their samples piled about the same level.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mira.audio import Clip, Samples
from mira.audio.clip import blocks

_BINS = 4096
_WIDTHS = (0.002, 0.01, 0.03, 0.06, 0.1)
"""Of the band that holds the pile, as shares of the peak."""
_MIN_PILE = 2.8
"""Against the band below. A steady sine lingers at its crest longer than any other clean wave, and reaches 2.4."""
_LOWEST_CEILING = 0.6
_MIN_SAMPLES = 30
_SHORT_CREST_FRAMES = 12
_MIN_CORNER = 3.5
"""The step on to a top against the steps along it. A rounded crest reaches 3."""


@dataclass(frozen=True, slots=True)
class _Pile:
    samples: int
    depth: int
    """How many bins down from the peak it reaches."""


def clipped_share(clip: Clip) -> float:
    """The share of samples that lie on flat tops, in the worst channel."""
    return max(_clipped_samples(channel) for channel in clip.frames.T) / max(1, len(clip.frames))


def _clipped_samples(channel: Samples) -> int:
    extremes = [float(value) for block in blocks(channel) for value in (block.min(), block.max())]
    if not extremes or (high := max(extremes)) - (low := min(extremes)) < 1e-6:
        return 0
    bin_size = (high - low) / _BINS
    counts = np.zeros(_BINS + 1, dtype=np.intp)
    for block in blocks(channel):
        counts += np.bincount(((block - low) / bin_size).round().astype(np.intp), minlength=_BINS + 1)
    centre = round(float(np.average(np.arange(_BINS + 1), weights=counts)))
    clipped = 0
    for sign, peak, side in ((1, high, counts[centre:][::-1]), (-1, -low, counts[: centre + 1])):
        pile = _pile(side)
        if pile and _has_cut_tops(channel, sign, level=peak - (pile.depth - 0.5) * bin_size, swing=high - low):
            clipped += pile.samples
    return clipped


def _pile(counts: NDArray[np.intp]) -> _Pile | None:
    """Look in a histogram that runs from the peak down to the centre."""
    occupied = np.flatnonzero(counts)
    if len(occupied) < 2:
        return None
    # A band must hold several of the values that samples can take, which at 8 bits lie far apart.
    narrowest = 4 * float(np.median(np.diff(occupied)))
    above = np.r_[0, counts.cumsum()]
    tops = np.arange(round(len(counts) * (1 - _LOWEST_CEILING)))
    for share in _WIDTHS:
        if (width := round(share * len(counts))) < narrowest:
            continue
        band = above[tops + width] - above[tops]
        below = above[tops + 2 * width] - above[tops + width]
        piled = (band >= _MIN_SAMPLES) & (band > _MIN_PILE * below) & (above[tops] < band / 4)
        if piled.any():
            top = int((band * piled).argmax())
            return _Pile(int(band[top]), top + width)
    return None


def _has_cut_tops(channel: Samples, sign: int, *, level: float, swing: float) -> bool:
    """Whether the tops past `level` look cut from a taller wave.

    Two clean waves also pile up: a square wave, which jumps the whole way to each top, and a tone whose short, round
    crests are sampled at the same points every time.
    """
    entries = entry_steps = flats = flat_steps = 0.0
    for block in blocks(channel):
        top, steps = sign * block >= level, np.abs(np.diff(block))
        entering, flat = top[1:] & ~top[:-1], top[2:] & top[1:-1] & top[:-2]
        entries += entering.sum()
        entry_steps += steps[entering].sum()
        flats += flat.sum()
        flat_steps += (steps[1:][flat].sum() + steps[:-1][flat].sum()) / 2
    if not entries or not flats or entry_steps / entries > 0.9 * swing:
        return False
    return bool(flats / entries > _SHORT_CREST_FRAMES or entry_steps / entries > _MIN_CORNER * flat_steps / flats)
