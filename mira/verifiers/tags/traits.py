"""What the signal itself suggests about words such as "fast" and "bright". None of it is enough to pass or fail.

Each midpoint lies between the two sides of real music, and each step is about half the distance between them.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import log2, tanh
from weakref import WeakKeyDictionary

from mira.audio.analysis import motion
from mira.audio.analysis.recording import Recording
from mira.audio.analysis.texture import DEEP_HZ, Texture

_SHORTEST_S = 2.5

_textures: WeakKeyDictionary[Recording, Texture | None] = WeakKeyDictionary()


@dataclass(frozen=True, slots=True)
class Leaning:
    value: float
    """From 0 to 1, where a half leans neither way. The opposite word has one minus this."""
    evidence: str
    """The measurement, which is as true for the opposite word."""


def _fast(recording: Recording) -> Leaning | None:
    if _too_short(recording):
        return None
    rate = motion.notes_per_second(recording.rhythm.onsets)
    return _leaning(rate, f"{rate:.1f} notes a second", midpoint=4.8, step=0.9)


def _percussive(recording: Recording) -> Leaning | None:
    if _too_short(recording):
        return None
    attack_db = motion.attack_db(recording.rhythm.onsets)
    return _leaning(log2(1 + attack_db), f"attacks rise by {attack_db:.1f} dB", midpoint=2.2, step=0.5)


def _swung(recording: Recording) -> Leaning | None:
    bpm = recording.rhythm.bpm
    if bpm is None or (lead := motion.swing(recording.rhythm.onsets, bpm)) is None:
        return None
    division = "long and short" if lead > 0 else "evenly"
    return _leaning(lead, f"beats tend to divide {division}", midpoint=0, step=0.15)


def _dense(recording: Recording) -> Leaning | None:
    if (texture := _texture(recording)) is None:
        return None
    return _leaning(texture.fullness, f"sound fills {texture.fullness:.0%} of the spectrum", midpoint=0.58, step=0.12)


def _bright(recording: Recording) -> Leaning | None:
    if (texture := _texture(recording)) is None:
        return None
    centre_hz = texture.centre_hz
    return _leaning(centre_hz, f"the spectrum centres on {centre_hz:,.0f} Hz", midpoint=1800, step=400)


def _deep_bass(recording: Recording) -> Leaning | None:
    if (texture := _texture(recording)) is None:
        return None
    share = 10 ** (texture.deep_db / 10)
    return _leaning(texture.deep_db, f"{share:.0%} of the power lies below {DEEP_HZ} Hz", midpoint=-8, step=3.5)


TRAITS: Mapping[str, Callable[[Recording], Leaning | None]] = {
    "fast": _fast,
    "dense": _dense,
    "bright": _bright,
    "deep bass": _deep_bass,
    "swung": _swung,
    "percussive": _percussive,
}
"""Each gives None where it cannot be measured. docs/results.md shows how far each beats chance."""


def _leaning(measured: float, evidence: str, *, midpoint: float, step: float) -> Leaning:
    """A logistic curve, which is 0.73 one step above the midpoint."""
    return Leaning((1 + tanh((measured - midpoint) / step / 2)) / 2, evidence)


def _too_short(recording: Recording) -> bool:
    return recording.levels.span.seconds < _SHORTEST_S


def _texture(recording: Recording) -> Texture | None:
    """Three traits share one pass over the spectrum."""
    if recording not in _textures:
        _textures[recording] = None if _too_short(recording) else Texture.of(recording)
    return _textures[recording]
