"""How likely a clip is to be in each major and minor key.

The profiles are a multinomial logistic regression that treats all tonics alike. It was fitted on 39 GTZAN clips with
Alexander Lerch's key labels, 45 rendered pieces, and 164 Emotify clips that were model-labelled by S-KEY (Kong and
others, 2025).
"""

from collections.abc import Mapping

import numpy as np

from mira.audio import Clip
from mira.audio.analysis.harmony import Harmony
from mira.audio.analysis.levels import Series
from mira.core.pitch import Tonality

SURE = 0.8
"""The probability from which a key, or a mode, is right at least nine times in ten on real music."""
_MIN_SECONDS, _AMPLE_SECONDS = 3, 20
_MIN_TONAL_MOTION = 0.02
"""Focus times motion. Noise and drums lack the first, and drones the second."""
_USUAL_FOCUS, _AMPLE_FOCUS = 0.5, 0.7
_DOUBTFUL_TUNING = 0.44
# The rows weigh pitch classes, major triads and minor triads. The columns are semitones above the tonic.
_PROFILES = {
    "major": (
        (1.58, -0.33, 0.05, -0.67, 0.50, 0.29, -0.55, 0.55, -0.83, -0.23, -1.33, 0.40),
        (1.17, -0.14, -0.24, -0.08, -0.09, 0.45, -0.07, 0.50, -0.15, -0.04, -0.39, -0.25),
        (0.01, -0.01, 0.18, -0.16, 0.18, -0.04, 0.13, -0.25, -0.19, 0.14, -0.23, -0.01),
    ),
    "minor": (
        (1.00, -0.35, 0.08, 0.77, -0.03, 0.04, -0.28, 0.35, -0.29, -0.46, -0.20, -0.05),
        (0.59, -0.51, -0.55, 0.13, -0.25, -0.15, -0.20, 0.45, 0.20, -0.31, 0.16, -0.22),
        (1.23, 0.12, -0.04, -0.01, -0.23, -0.04, -0.19, -0.10, 0.07, -0.13, -0.18, -0.24),
    ),
}
_BIAS = {"major": 0.0, "minor": 1.07}
_TONICS = {
    "major": ("C", "Db", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"),
    "minor": ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "G#", "A", "Bb", "B"),
}
_KEYS = [Tonality(tonic, mode) for mode in _PROFILES for tonic in _TONICS[mode]]


def key_probabilities(clip: Clip) -> dict[Tonality, float]:
    """They sum to 1 over the 24 keys. Empty for sound that is in no key, such as noise, drums or a drone."""
    harmony = Harmony.of(clip)
    if harmony.seconds < _MIN_SECONDS or harmony.focus * harmony.motion < _MIN_TONAL_MOTION:
        return {}
    # Each share is taken against an even one. The root keeps one loud note or chord from outweighing the rest.
    excess = np.sqrt(np.vstack([12 * harmony.pitch_classes, 24 * harmony.triads])) - 1
    evidence = excess * _reliability(harmony)
    odds = np.exp(
        [
            [np.vdot(evidence, np.roll(profile, tonic, axis=1)) + _BIAS[mode] for tonic in range(12)]
            for mode, profile in _PROFILES.items()
        ]
    )
    odds = _shared_with_neighbours(odds, harmony.tuning)
    return dict(zip(_KEYS, (odds / odds.sum()).ravel().tolist(), strict=True))


def sure_key(probabilities: Mapping[Tonality, float]) -> Tonality | None:
    """The key that is likely enough to act on, if there is one."""
    return next((key for key, probability in probabilities.items() if probability >= SURE), None)


def _reliability(harmony: Harmony) -> float:
    """Blurred pitches and short clips say less."""
    clarity = min(harmony.focus, _AMPLE_FOCUS) / _USUAL_FOCUS
    return float(clarity**0.5 * min(harmony.seconds / _AMPLE_SECONDS, 1) ** 0.3)


def _shared_with_neighbours(odds: Series, tuning: float) -> Series:
    """Music that is a quarter tone sharp of one key is as well a quarter tone flat of the next."""
    share = np.interp(abs(tuning), (_DOUBTFUL_TUNING, 0.5), (0, 0.5))
    return np.asarray((1 - share) * odds + share * np.roll(odds, 1 if tuning > 0 else -1, axis=1))
