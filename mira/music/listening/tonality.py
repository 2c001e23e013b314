"""How well each major and minor key fits the pitches in a clip."""

import numpy as np

from mira.music.audio import Clip
from mira.music.listening.levels import Series
from mira.music.listening.spectra import Window, magnitudes
from mira.music.pitch import Tonality

_WINDOW_S = 0.37
_LOW_HZ, _TOP_HZ = 60, 1900
_PEAK_OVER_MEDIAN = 6
_MIN_PITCH_CLASSES = 5
"""Fewer, as in a drone or one chord, belong to too many keys."""
_MIN_FIT = 0.75
_MIN_LEAD = 0.1
# Listeners' ratings of each degree (Krumhansl and Kessler 1982).
PROFILES = {
    "major": (6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88),
    "minor": (6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17),
}
_TONICS = {
    "major": ("C", "Db", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"),
    "minor": ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "G#", "A", "Bb", "B"),
}


def key_fits(clip: Clip) -> dict[Tonality, float]:
    """The correlation of each key's profile with the clip's pitch classes. Empty if no key fits well."""
    weights = chroma(clip)
    if (weights > weights.max() / 10).sum() < _MIN_PITCH_CLASSES or weights.std() < weights.mean() / 5:
        return {}
    # The root keeps one loud bass note from outweighing the rest of the scale.
    fits = {
        Tonality(tonic, mode): float(np.corrcoef(weights**0.5, np.roll(profile, pitch_class))[0, 1])
        for mode, profile in PROFILES.items()
        for pitch_class, tonic in enumerate(_TONICS[mode])
    }
    return fits if max(fits.values()) >= _MIN_FIT else {}


def clear_key(fits: dict[Tonality, float]) -> Tonality | None:
    """The key that fits best, if no other comes close."""
    if not fits:
        return None
    best, second, *_ = sorted(fits, key=fits.__getitem__, reverse=True)
    return best if fits[best] - fits[second] >= _MIN_LEAD else None


def chroma(clip: Clip) -> Series:
    """The weight of each pitch class, from the spectral peaks that stand well clear of drums and noise."""
    window = Window.lasting(_WINDOW_S, clip.rate)
    totals = np.zeros(np.searchsorted(window.hertz, _TOP_HZ))
    for block in magnitudes(clip, window, hop=window.frames // 2, top_hz=_TOP_HZ):
        inner = block[:, 1:-1]
        floor = _PEAK_OVER_MEDIAN * np.median(block, axis=1, keepdims=True)
        peaks = (inner > block[:, :-2]) & (inner >= block[:, 2:]) & (inner > floor)
        totals[1:-1] += (inner * peaks).sum(axis=0)
    hertz = window.hertz[: len(totals)]
    pitched = hertz >= _LOW_HZ
    pitch_classes = np.round(69 + 12 * np.log2(hertz[pitched] / 440)).astype(int) % 12
    return np.bincount(pitch_classes, totals[pitched], minlength=12).astype(np.float64)
