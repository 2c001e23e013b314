"""Audio in memory and in files, and its loudness.

Long clips are worked on a block at a time, so no step holds more than its input and its output.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from mira.core.errors import InputError

MAX_MINUTES = 30
MIN_RATE = 4_000
FORMATS = {"wav": "PCM_16", "flac": "PCM_16", "mp3": "MPEG_LAYER_III", "ogg": "VORBIS"}

_BLOCK_FRAMES = 1 << 16
_MP3_RATES = (8_000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000)
_UNKNOWN_FRAMES = 2**63 - 1
_STREAMED_BYTES = 0x7F00_0000
"""A writer that cannot seek back claims at least this much data in a WAV header."""
_CEILING = 10 ** (-1 / 20)
"""A decibel of headroom, for the peaks between samples and those that lossy codecs add."""
_SILENCE_LUFS = -70
_SURROUND_WEIGHTS = {5: (1, 1, 1, 1.41, 1.41), 6: (1, 1, 1, 0, 1.41, 1.41)}
_LIMITER_HOP_FRAMES = 64
_LIMITER_LOOK_AHEAD_S = 0.015
_MAX_LIMITING_DB = 40
_MAX_DRIVE_STEP_DB = 4
_MIN_LU_PER_DB = 0.12
"""Drive that buys less than this only flattens fades and lifts the noise."""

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
        return float(max(self.frames.max(initial=0), -self.frames.min(initial=0)))


def read(path: Path) -> Clip:
    """Read WAV, FLAC, MP3 or OGG at its own rate and channel count.

    Raises:
        InputError: the file is missing, empty, cut short, damaged, too long or not audio.
    """
    try:
        if not path.stat().st_size:
            raise InputError(f"{path} is empty. Export or download it again.")
        # Opened here because libsndfile does not say why it cannot open a path.
        with path.open("rb") as file, soundfile.SoundFile(file) as sound:
            return _decode(sound, path)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except (soundfile.SoundFileError, TypeError) as error:  # The TypeError is for a headerless ".raw" file.
        raise InputError(f"{path} is damaged or is not audio. Use a whole WAV, FLAC, MP3 or OGG file.") from error


def write(clip: Clip, path: Path) -> None:
    """Write in the format of the path's suffix. MP3 is brought down to the channels and rates that it can hold.

    Raises:
        InputError: the suffix names no known format, or the format cannot hold the clip.
        OSError: the file cannot be written.
    """
    suffix = path.suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise InputError(f"{path} names no audio format. End it in one of: {', '.join(FORMATS)}.")
    if suffix == "mp3":
        clip = _fit_mp3(clip)
    # libsndfile hides why a write failed, so it only ever writes to memory.
    encoded = io.BytesIO()
    try:
        with soundfile.SoundFile(encoded, "w", clip.rate, clip.channels, FORMATS[suffix], format=suffix) as sound:
            for block in _blocks(clip.frames):
                sound.write(block.clip(-1, 1))
    except soundfile.SoundFileError as error:
        raise InputError(f"{suffix} cannot hold {clip.channels} channels at {clip.rate} Hz. Use wav.") from error
    path.write_bytes(encoded.getbuffer())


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
    level = Clip(clip.frames * np.float32(_CEILING / peak), clip.rate)
    if lufs is None or (heard := loudness_lufs(level)) is None:
        return level
    if lufs <= heard:
        level.frames[:] *= np.float32(10 ** ((lufs - heard) / 20))
    else:
        _raise_loudness(clip, level, heard=heard, lufs=lufs)
    return level


def _decode(sound: soundfile.SoundFile, path: Path) -> Clip:
    cut_short = InputError(f"{path} is cut short. Export or download it again.")
    if _header_shows_truncation(sound):
        raise cut_short
    if sound.samplerate < MIN_RATE:
        raise InputError(f"{path} has {sound.samplerate} samples a second. Resample it to at least {MIN_RATE}.")
    if sound.frames == _UNKNOWN_FRAMES:
        raise InputError(f"{path} does not state its length. Export it again to a file, not through a pipe.")
    if (minutes := sound.frames / sound.samplerate / 60) > MAX_MINUTES:
        raise InputError(f"{path} lasts {minutes:.1f} minutes. Trim it to {MAX_MINUTES} or fewer.")
    frames = sound.read(dtype="float32", always_2d=True)
    # An MP3's stated length may be an estimate.
    if len(frames) < sound.frames * (0.98 if sound.format == "MP3" else 1):
        raise cut_short
    if not len(frames):
        raise InputError(f"{path} holds no audio. Export or download it again.")
    if not all(np.isfinite(block).all() for block in _blocks(frames)):
        raise InputError(f"{path} holds samples that are not numbers. Export it again.")
    return Clip(frames, sound.samplerate)


def _header_shows_truncation(sound: soundfile.SoundFile) -> bool:
    """libsndfile reads what there is of a cut WAV or OGG file, and mentions the rest only in its log."""
    if sizes := re.search(r"^\s*(?:data|SSND) : (\d+) \(should be (\d+)\)", sound.extra_info, re.MULTILINE):
        return int(sizes[2]) < int(sizes[1]) < _STREAMED_BYTES
    return bool(re.search(r"lacks an end-of-stream|Junk after the last page", sound.extra_info))


def _fit_mp3(clip: Clip) -> Clip:
    if clip.channels > 2:
        # The front pair keep their sides, and the other channels go to the middle.
        frames = clip.frames[:, :2] + clip.frames[:, 2:].sum(axis=1, keepdims=True) / 2
        frames /= max(1, Clip(frames, clip.rate).peak / _CEILING)
        clip = Clip(frames, clip.rate)
    if clip.rate not in _MP3_RATES:
        from scipy.signal import resample_poly

        rate = next((rate for rate in _MP3_RATES if rate > clip.rate), _MP3_RATES[-1])
        clip = Clip(resample_poly(clip.frames, rate, clip.rate), rate)
    return clip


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
    for block in _blocks(clip.frames[: len(clip.frames) // step * step], 20 * step):
        # The offset, far below hearing, keeps the filters out of slow subnormal numbers in digital silence.
        weighted, state = sosfilt(sections, block.T + np.float32(1e-20), zi=state)
        powers.append(weights @ np.square(weighted).reshape(clip.channels, -1, step).mean(axis=2))
    return np.concatenate(powers)


def _raise_loudness(source: Clip, out: Clip, *, heard: float, lufs: float) -> None:
    """Drive `source` into the limiter until `out`, which starts at the ceiling with loudness `heard`, is at `lufs`."""
    hops = np.arange(0, len(source.frames), _LIMITER_HOP_FRAMES)
    highs, lows = np.maximum.reduceat(source.frames, hops), np.minimum.reduceat(source.frames, hops)
    peaks = np.maximum(highs, -lows).max(axis=1)
    drive_db, slope = 0.0, 1.0
    for _ in range(_MAX_LIMITING_DB // _MAX_DRIVE_STEP_DB + 4):
        step_db = min((lufs - heard) / slope, _MAX_DRIVE_STEP_DB, _MAX_LIMITING_DB - drive_db)
        if abs(lufs - heard) < 0.1 or step_db == 0 or (lufs > heard and slope < _MIN_LU_PER_DB):
            return
        drive_db += step_db
        _limit(source, out, peaks, gain=_CEILING / float(peaks.max()) * 10 ** (drive_db / 20))
        before, heard = heard, loudness_lufs(out) or heard
        # The harder the limiter works, the less loudness each decibel of drive buys.
        slope = max((heard - before) / step_db, 0.05)


def _limit(source: Clip, out: Clip, peaks: Samples, *, gain: float) -> None:
    """Fill `out` with `source` times `gain`, easing the gain down ahead of each peak that would pass the ceiling."""
    from scipy.ndimage import minimum_filter1d, uniform_filter1d

    reach = max(1, round(_LIMITER_LOOK_AHEAD_S * source.rate / _LIMITER_HOP_FRAMES))
    allowed = _CEILING / np.maximum(peaks.astype(np.float64), _CEILING / gain)
    # The minimum reaches a hop further than the mean, so the curve stays under what each hop allows. Both wrap
    # round, which keeps a loop's seam smooth.
    curve = uniform_filter1d(minimum_filter1d(allowed, 2 * reach + 3, mode="wrap"), 2 * reach + 1, mode="wrap")
    hops = np.arange(len(curve), dtype=np.float64)
    for start in range(0, len(source.frames), _BLOCK_FRAMES):
        block = source.frames[start : start + _BLOCK_FRAMES]
        gains = np.interp(np.arange(start, start + len(block)) / _LIMITER_HOP_FRAMES, hops, curve)
        out.frames[start : start + len(block)] = block * gains[:, np.newaxis]


def _blocks(frames: Samples, size: int = _BLOCK_FRAMES) -> Iterator[Samples]:
    return (frames[start : start + size] for start in range(0, len(frames), size))
