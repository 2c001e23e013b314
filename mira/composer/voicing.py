"""A chord as notes for one player: close, rootless, open, as a cluster or as a power chord."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from mira.composer.grooves import Voicing
from mira.composer.harmony import Chord
from mira.lexicon.instruments import InstrumentEntry

# In semitones above the root. The first that the chord's scale holds is taken.
_INTERVALS = {"n": (2, 1), "u": (5, 6), "h": (9, 8), "s": (10, 11), "l": (-2, -3, -5)}
_LOWEST_POWER_CHORD = 40


@lru_cache(maxsize=4096)
def voiced(
    chord: Chord, kind: Voicing, before: tuple[int, ...], room: range, top: int, *, on_root: bool = False
) -> tuple[int, ...]:
    """The position nearest to the one before, with its highest note just under `top`."""
    candidates = [
        tuple(accumulate(shape[1:], lambda below, tone: below + (tone - below) % 12, initial=lowest))
        for shape in _shapes(chord, kind, on_root=on_root)
        for lowest in room[: 12 if on_root else None]
        if lowest % 12 == shape[0]
    ]

    def cost(voicing: tuple[int, ...]) -> float:
        motion = sum(abs(pitch - other) for pitch, other in zip(voicing, before, strict=False))
        parallel = bool(before) and voicing[-1] - voicing[0] == before[-1] - before[0] == 7 and voicing != before
        high = voicing[-1]
        return motion + abs(high - top + 2) + 2 * max(0, high - top) + 6 * parallel + 100 * (high not in room)

    return min(candidates, key=cost)


def riff_notes(sign: str, chord: Chord, instrument: InstrumentEntry) -> tuple[int, ...]:
    """A note of a riff on the lowest strings, or for a capital its power chord."""
    floor = max(instrument.low, _LOWEST_POWER_CHORD)
    root = floor + (chord.tones[0] - floor) % 12
    if sign == "B":
        return root, root + interval("h", chord)
    pitch = root + 12 if sign in "oO" else floor + (root + interval(sign.lower(), chord) - floor) % 12
    if sign.islower():
        return (pitch,)
    fifth = interval("f", chord) if sign == "R" else 7
    return (pitch, pitch + fifth, pitch + 12) if (pitch + fifth) % 12 in chord.scale else (pitch, pitch + 12)


def interval(sign: str, chord: Chord) -> int:
    """The semitones from a chord's root to the note that a sign of a bass line or a riff stands for."""
    root = chord.tones[0]
    if sign in _INTERVALS:
        return next((size for size in _INTERVALS[sign] if (root + size) % 12 in chord.scale), 0)
    return {"r": 0, "t": (chord.tones[1] - root) % 12, "f": (chord.tones[:3][-1] - root) % 12, "o": 12}[sign]


def into_range(pitch: int, instrument: InstrumentEntry) -> int:
    while pitch > instrument.high:
        pitch -= 12
    while pitch < instrument.low:
        pitch += 12
    return pitch


def _shapes(chord: Chord, kind: Voicing, *, on_root: bool) -> list[Sequence[int]]:
    """Pitch classes from the bottom up. Over a bass, a seventh chord leaves its root to it."""
    root, third, fifth = chord.tones[0], chord.tones[1], chord.tones[:3][-1]
    seventh = chord.tones[3:4]
    ninth = (root + 2) % 12 if (root + 2) % 12 in chord.scale and interval("t", chord) > 2 else root
    if kind == "cluster" and (rubs := [tone for tone in chord.scale if (tone + 1) % 12 in chord.scale]):
        return _inversions({root, *rubs[:2], *((tone + 1) % 12 for tone in rubs[:2])}, root)[:1]
    if on_root:
        return [tuple(dict.fromkeys((chord.lowest, root, third, *(seventh or (fifth,)))))]
    if kind == "rootless" and seventh:
        return [(third, fifth, *seventh, ninth), (*seventh, ninth, third, fifth)]
    if kind == "open" and seventh:
        return [(root, fifth, *seventh, third), (root, fifth, ninth, fifth), (third, *seventh, ninth, fifth)]
    if kind == "open":
        return [(root, fifth, third), (third, root, fifth), (fifth, third, root)]
    return _inversions(set(chord.tones[len(seventh) :]), root)


def _inversions(tones: set[int], root: int) -> list[Sequence[int]]:
    rising = sorted(tones, key=lambda tone: (tone - root) % 12)
    return [rising[turn:] + rising[:turn] for turn in range(len(rising))]
