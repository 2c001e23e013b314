"""Changing a clip's sample rate."""

import numpy as np

from mira.audio.clip import Clip

_CONTEXT_FRAMES = 4096
"""More than the filter reaches."""


def resample(clip: Clip, rate: int, *, loop: bool = False) -> Clip:
    """A `loop` is heard with its own end before it and its start after it, so that its seam stays smooth."""
    if rate == clip.rate:
        return clip
    import soxr

    length = round(len(clip.frames) * rate / clip.rate)
    # The ratio of the two lengths, and not of the rates, makes one time round a whole number of samples.
    ratio = length / len(clip.frames)
    padded = np.pad(clip.frames, ((_CONTEXT_FRAMES, _CONTEXT_FRAMES), (0, 0)), "wrap" if loop else "constant")
    start = round(_CONTEXT_FRAMES * ratio)
    return Clip(soxr.resample(padded, clip.rate, clip.rate * ratio)[start : start + length], rate)
