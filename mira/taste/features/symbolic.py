"""Features of notes. The choice follows the usual descriptor sets, such as jSymbolic's (McKay and others, 2018)."""

import numpy as np

from mira.taste.features.tonal import entropy, tonal
from mira.taste.notes import DRUMS, TICKS, Floats, Integers, Notes

FAMILIES = (
    "piano", "mallets", "organ", "guitar", "bass", "strings", "ensemble", "brass",
    "reeds", "flutes", "synth_lead", "synth_pad", "synth_effects", "folk",
)  # fmt: skip
"""General MIDI's families of eight programs each, less its percussive sounds and noises."""

_CLASSES = np.arange(12)
_INTERVAL_CLASS = np.minimum((_CLASSES[:, None] - _CLASSES) % 12, (_CLASSES - _CLASSES[:, None]) % 12)
_PAIRS = np.equal.outer(np.arange(1, 7), _INTERVAL_CLASS.ravel()).astype(float)
_MAJOR_TRIADS, _MINOR_TRIADS = (
    np.array([np.isin((_CLASSES - root) % 12, (0, third, 7)) for root in _CLASSES], dtype=float).T for third in (4, 3)
)


def of_notes(notes: Notes) -> dict[str, float]:
    """What cannot be measured, such as the intervals of a drum solo, is left out."""
    pitched = notes.pitched()
    found = _whole(notes)
    if len(pitched.pitch) < 2:
        return found
    tops, melody = pitched.tops(), pitched.melody()
    found |= _pitches(pitched, melody) | _lengths(pitched) | _dynamics(pitched) | _chords(pitched, tops)
    found |= tonal(np.bincount(pitched.pitch % 12, minlength=12).astype(float), last=int(melody.pitch[-1]))
    if len(melody.pitch) > 3:
        found |= _intervals(melody, tops) | _contour(melody, tops) | _rhythm(melody, tops)
    return found


def _mean(values: Integers | Floats) -> float:
    """Several times as fast as numpy's own on short arrays."""
    return float(values.sum()) / max(1, len(values))


def _share(flags: np.ndarray) -> float:
    return int(np.count_nonzero(flags)) / max(1, len(flags))


def _spread(values: Integers | Floats) -> float:
    centred = values - _mean(values)
    return float((centred @ centred / len(values)) ** 0.5)


def _trend(values: Integers) -> float:
    """The last third's mean less the first's."""
    third = max(1, len(values) // 3)
    return _mean(values[-third:]) - _mean(values[:third])


def _whole(notes: Notes) -> dict[str, float]:
    seconds, end, count = notes.seconds, notes.end, len(notes.pitch)
    attacks = 1 + np.count_nonzero(notes.onset[1:] != notes.onset[:-1])
    sounding_until = np.maximum.accumulate(notes.onset + notes.length)
    programs = np.bincount(notes.program, minlength=DRUMS + 1)
    families = programs[:DRUMS].reshape(-1, 8).sum(axis=1) / max(1, count - programs[DRUMS])
    return dict(zip(FAMILIES, families.tolist(), strict=False)) | {
        "tempo": notes.bpm,
        "seconds": seconds,
        "bars": end / notes.bar,
        "notes": count,
        "notes_per_second": count / seconds,
        "attacks_per_second": int(attacks) / seconds,
        "notes_per_beat": count * TICKS / end,
        "attacks_per_beat": int(attacks) * TICKS / end,
        "silence": float(np.maximum(notes.onset[1:] - sounding_until[:-1], 0).sum()) / end,
        "bar_length": notes.bar / TICKS,
        "triple_time": float(notes.meter[0] % 3 == 0),
        "voices": int(np.count_nonzero(np.bincount(notes.voice))),
        "instruments": int(np.count_nonzero(programs)),
        "drums": float(programs[DRUMS]) / count,
    }


def _pitches(pitched: Notes, melody: Notes) -> dict[str, float]:
    pitch, counts = np.sort(pitched.pitch), np.bincount(pitched.pitch)
    return {
        "pitch": _mean(pitch),
        "median_pitch": float(pitch[len(pitch) // 2]),
        "highest_pitch": float(pitch[-1]),
        "lowest_pitch": float(pitch[0]),
        "melody_pitch": _mean(melody.pitch),
        "low_notes": _share(pitch < 55),
        "middle_notes": _share((pitch >= 55) & (pitch <= 72)),
        "high_notes": _share(pitch > 72),
        "pitch_span": float(pitch[-1] - pitch[0]),
        "pitch_spread": _spread(pitch),
        "melody_span": float(melody.pitch.max() - melody.pitch.min()),
        "melody_spread": _spread(melody.pitch),
        "pitches": int(np.count_nonzero(counts)),
        "pitch_variety": entropy(counts),
    }


def _lengths(pitched: Notes) -> dict[str, float]:
    quarters = pitched.length / TICKS
    mean = _mean(quarters)
    return {
        "note_seconds": mean * 60 / pitched.bpm,
        "note_beats": mean,
        "short_notes": _share(quarters < 0.4),
        "long_notes": _share(quarters > 1.1),
        "length_spread": _spread(quarters) / mean,
        "length_variety": entropy(np.bincount(np.minimum(pitched.length // 20, 400))),
    }


def _dynamics(pitched: Notes) -> dict[str, float]:
    velocity = pitched.velocity
    return {
        "velocity": _mean(velocity),
        "velocity_spread": _spread(velocity),
        "velocity_span": float(velocity.max() - velocity.min()),
        "accents": _mean(np.abs(velocity[1:] - velocity[:-1])),
        # General MIDI synthesisers turn velocity into level as 40 log10.
        "swell": 40 * float(np.log10(max(0.1, 1 + _trend(velocity) / _mean(velocity)))),
    }


def _chords(pitched: Notes, tops: Notes) -> dict[str, float]:
    """From the pitch classes that sound at each attack."""
    attacks = len(tops.onset)
    first, stop = (
        np.searchsorted(tops.onset, pitched.onset),
        np.searchsorted(tops.onset, pitched.onset + pitched.length),
    )
    classes, size = pitched.pitch % 12, 12 * (attacks + 1)
    changes = np.bincount(12 * first + classes, minlength=size) - np.bincount(12 * stop + classes, minlength=size)
    sounding = changes.reshape(-1, 12).cumsum(axis=0)[:-1].astype(float)
    present = np.minimum(sounding, 1)
    intervals = _PAIRS @ (sounding.T @ sounding).ravel()
    semitones, tones, minor_thirds, major_thirds, fourths, tritones = (intervals / max(1, intervals.sum())).tolist()
    return {
        "polyphony": float(pitched.length.sum()) / pitched.end,
        "notes_per_attack": len(pitched.pitch) / attacks,
        "chords": _share(np.bincount(first) >= 3),
        "thickest_chord": float(sounding.sum(axis=1).max()),
        "dissonance": semitones + tones + tritones,
        "harmonic_thirds": minor_thirds + major_thirds,
        "harmonic_fifths": fourths,
        "major_chords": _share((present @ _MAJOR_TRIADS).max(axis=1) == 3),
        "minor_chords": _share((present @ _MINOR_TRIADS).max(axis=1) == 3),
    }


def _intervals(melody: Notes, tops: Notes) -> dict[str, float]:
    moves = melody.pitch[1:] - melody.pitch[:-1]
    sizes, outline = np.abs(moves), np.abs(tops.pitch[1:] - tops.pitch[:-1])
    shares = (np.bincount(sizes, minlength=13) / len(sizes)).tolist()
    figures = (moves[:-2] * 256 + moves[1:-1]) * 256 + moves[2:]
    return {
        "interval": _mean(sizes),
        "outline_interval": _mean(outline),
        "widest_leap": float(sizes.max()),
        "repeated_notes": shares[0],
        "semitones": shares[1],
        "steps": shares[1] + shares[2],
        "outline_steps": _share((outline > 0) & (outline <= 2)),
        "thirds": shares[3] + shares[4],
        "fourths_and_fifths": shares[5] + shares[7],
        "tritones": shares[6],
        "leaps": sum(shares[5:]),
        "wide_leaps": sum(shares[8:]),
        "octaves": shares[12],
        "interval_variety": entropy(np.bincount(sizes)),
        "repetition": 1 - len(set(figures.tolist())) / len(figures),
    }


def _contour(melody: Notes, tops: Notes) -> dict[str, float]:
    pitch = melody.pitch
    directions, outline = (np.sign(line[1:] - line[:-1]) for line in (pitch, tops.pitch))
    moving = directions[directions != 0]
    third = len(pitch) // 3
    return {
        "direction": _mean(moving),
        "outline_direction": _mean(outline),
        "turns": _share(moving[1:] != moving[:-1]),
        "climb": _trend(pitch),
        "arch": _mean(pitch[third:-third]) - _mean(pitch),
    }


def _rhythm(melody: Notes, tops: Notes) -> dict[str, float]:
    gaps, all_gaps = melody.onset[1:] - melody.onset[:-1], tops.onset[1:] - tops.onset[:-1]
    in_beat = melody.onset % TICKS
    return {
        "melody_pace": len(melody.pitch) / melody.seconds,
        "unevenness": _mean(2 * np.abs(gaps[1:] - gaps[:-1]) / (gaps[1:] + gaps[:-1])),
        "attack_spread": _spread(all_gaps) / _mean(all_gaps),
        "rhythm_variety": entropy(np.bincount(np.minimum(gaps // 20, 400))),
        "offbeats": _share(tops.onset % TICKS != 0),
        "downbeats": _share(tops.onset % tops.bar == 0),
        "syncopation": _share((in_beat[:-1] > 0) & (in_beat[:-1] + gaps > TICKS)),
        "swing": _share((in_beat % (TICKS // 3) == 0) & (in_beat > 0)),
        "dotted": _share((gaps == 3 * TICKS // 4) | (gaps == 3 * TICKS // 2)),
        "legato": _mean(np.minimum(melody.length[:-1] / gaps, 1)),
    }
