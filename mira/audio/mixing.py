"""Clips that belong together: the parts of a mix, and the stretches of a piece."""

from collections.abc import Iterable

import numpy as np

from mira.audio.clip import Clip, Samples, rms


def mixed(clips: Iterable[Clip]) -> Clip:
    """The sum of clips of one length and rate."""
    first, *others = clips
    return Clip(sum((other.frames for other in others), first.frames), first.rate)


def joined(*clips: Clip) -> Clip:
    return Clip(np.concatenate([clip.frames for clip in clips]), clips[0].rate)


def gain_between(before: Clip, after: Clip) -> Samples:
    """What each frame was multiplied by. Parts that summed to `before` sum to `after` once they get it too."""
    power = np.square(before.frames).sum(axis=1, keepdims=True)
    gain: Samples = np.full_like(power, rms(after) / (rms(before) or 1))
    np.divide((before.frames * after.frames).sum(axis=1, keepdims=True), power, out=gain, where=power > 1e-16)
    return gain
