"""Audio in memory. Long clips are worked on a block at a time, so no step holds more than its input and its output."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mira.audio import paging

BLOCK_FRAMES = 1 << 16
CEILING = 10 ** (-1 / 20)
"""A decibel of headroom, for the peaks between samples and those that lossy codecs add."""

Samples = NDArray[np.float32]


@dataclass(frozen=True, slots=True, eq=False)
class Clip:
    """`frames` has a row for each instant and a column for each channel. Full scale is 1."""

    frames: Samples
    rate: int

    @property
    def seconds(self) -> float:
        return len(self.frames) / self.rate

    @property
    def channels(self) -> int:
        return int(self.frames.shape[1])

    @property
    def peak(self) -> float:
        return max((float(max(block.max(), -block.min())) for block in blocks(self.frames)), default=0.0)


def rms(clip: Clip) -> float:
    squares = sum(float(np.square(block).sum()) for block in blocks(clip.frames))
    return float(np.sqrt(squares / max(1, clip.frames.size)))


def blocks(frames: Samples, size: int = BLOCK_FRAMES) -> Iterator[Samples]:
    """Each is let go of when the next is asked for, so that a long clip is never all in memory."""
    for start in range(0, len(frames), size):
        yield frames[start : start + size]
        paging.release(frames)
