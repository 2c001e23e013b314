"""Measuring loudness, and setting it."""

import numpy as np
from numpy.typing import NDArray

from mira.audio import paging
from mira.audio.clip import BLOCK_FRAMES, CEILING, Clip, Samples, blocks

_SILENCE_LUFS = -70
_SURROUND_WEIGHTS = {5: (1, 1, 1, 1.41, 1.41), 6: (1, 1, 1, 0, 1.41, 1.41)}
_LIMITER_HOP_FRAMES = 64
_LIMITER_LOOK_AHEAD_S = 0.015
_MAX_LIMITING_DB = 40
_MAX_DRIVE_STEP_DB = 4
_MIN_LU_PER_DB = 0.12
"""Drive that buys less than this only flattens fades and lifts the noise."""


def loudness_lufs(clip: Clip) -> float | None:
    """Integrated loudness by ITU-R BS.1770. None for silence, and for a clip shorter than its 0.4 s window."""
    steps = _weighted_power(clip)
    if len(steps) < 4:
        return None
    windows = np.convolve(steps, np.full(4, 1 / 4), mode="valid")
    audible = windows[windows > 10 ** ((_SILENCE_LUFS + 0.691) / 10)]
    if not len(audible):
        return None
    return float(10 * np.log10(audible[audible > audible.mean() / 10].mean()) - 0.691)


def normalise(clip: Clip, lufs: float | None) -> Clip:
    """Bring a clip to a loudness, or with none given to a peak of -1 dBFS, which it never passes.

    Where gain alone would clip, peaks are limited. A loudness that even this cannot reach is approached for as long as
    more limiting helps. Silence is returned as it is.
    """
    peak = clip.peak
    if not peak:
        return clip
    level = Clip(paging.zeros(len(clip.frames), clip.channels), clip.rate)
    _scale(clip, level, CEILING / peak)
    if lufs is None or (heard := loudness_lufs(level)) is None:
        return level
    if lufs <= heard:
        _scale(level, level, 10 ** ((lufs - heard) / 20))
    else:
        _raise_loudness(clip, level, heard=heard, lufs=lufs)
    return level


def _scale(source: Clip, out: Clip, gain: float) -> None:
    for block, place in zip(blocks(source.frames), blocks(out.frames), strict=True):
        np.multiply(block, np.float32(gain), out=place)


def _weighted_power(clip: Clip) -> NDArray[np.float64]:
    """The K-weighted power of each tenth of a second.

    The filters are those of pyloudnorm's meter, which itself would hold three more copies of the clip.
    """
    from pyloudnorm import IIRfilter
    from scipy.signal import sosfilt

    stages = IIRfilter(4, 2**-0.5, 1500, clip.rate, "high_shelf"), IIRfilter(0, 0.5, 38, clip.rate, "high_pass")
    sections = np.array([[*stage.b, *stage.a] for stage in stages])
    weights = np.array(_SURROUND_WEIGHTS.get(clip.channels, [1] * clip.channels))
    step = round(clip.rate / 10)
    state = np.zeros((len(stages), clip.channels, 2))
    powers = [np.empty(0)]
    for block in blocks(clip.frames[: len(clip.frames) // step * step], 20 * step):
        # The offset, far below hearing, keeps the filters out of slow subnormal numbers in digital silence.
        weighted, state = sosfilt(sections, block.T + np.float32(1e-20), zi=state)
        powers.append(weights @ np.square(weighted).reshape(clip.channels, -1, step).mean(axis=2))
    return np.concatenate(powers)


def _raise_loudness(source: Clip, out: Clip, *, heard: float, lufs: float) -> None:
    """Drive `source` into the limiter until `out`, which starts at the ceiling with loudness `heard`, is at `lufs`."""
    hop = _LIMITER_HOP_FRAMES
    highs = [np.maximum.reduceat(abs(block), np.arange(0, len(block), hop)) for block in blocks(source.frames)]
    peaks = np.concatenate(highs).max(axis=1)
    drive_db, slope = 0.0, 1.0
    for _ in range(_MAX_LIMITING_DB // _MAX_DRIVE_STEP_DB + 4):
        step_db = min((lufs - heard) / slope, _MAX_DRIVE_STEP_DB, _MAX_LIMITING_DB - drive_db)
        if abs(lufs - heard) < 0.1 or step_db == 0 or (lufs > heard and slope < _MIN_LU_PER_DB):
            return
        drive_db += step_db
        _limit(source, out, peaks, gain=CEILING / float(peaks.max()) * 10 ** (drive_db / 20))
        before, heard = heard, loudness_lufs(out) or heard
        # The harder the limiter works, the less loudness each decibel of drive buys.
        slope = max((heard - before) / step_db, 0.05)


def _limit(source: Clip, out: Clip, peaks: Samples, *, gain: float) -> None:
    """Fill `out` with `source` times `gain`, easing the gain down ahead of each peak that would pass the ceiling."""
    from scipy.ndimage import minimum_filter1d, uniform_filter1d

    reach = max(1, round(_LIMITER_LOOK_AHEAD_S * source.rate / _LIMITER_HOP_FRAMES))
    allowed = CEILING / np.maximum(peaks.astype(np.float64), CEILING / gain)
    # The minimum reaches a hop further than the mean, so the curve stays under what each hop allows. Both wrap
    # round, which keeps a loop's seam smooth.
    curve = uniform_filter1d(minimum_filter1d(allowed, 2 * reach + 3, mode="wrap"), 2 * reach + 1, mode="wrap")
    hops = np.arange(len(curve), dtype=np.float64)
    for number, (block, place) in enumerate(zip(blocks(source.frames), blocks(out.frames), strict=True)):
        start = number * BLOCK_FRAMES
        gains = np.interp(np.arange(start, start + len(block)) / _LIMITER_HOP_FRAMES, hops, curve)
        place[:] = block * gains[:, np.newaxis]
