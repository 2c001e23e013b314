"""Channel volumes that keep the tune on top, whichever instruments play."""

# By General MIDI program: decibels above the piano, for a scale in quarter notes at 120 BPM in the middle of the
# instrument's range, measured as integrated loudness on the default SoundFont.
# fmt: off
_LEVELS_DB = {
    0: 0, 3: 1, 4: 7, 6: 1, 7: 3, 8: 2, 9: -6, 10: 4, 11: 8, 12: -1, 13: -7, 14: 6, 15: -1, 16: 5,
    19: 3, 20: 6, 21: 5, 22: 7, 23: 3, 24: 4, 25: 1, 26: 4, 27: -1, 29: 3, 30: 7, 32: 3, 33: 5, 35: 5, 36: 4,
    38: 4, 40: 8, 41: 7, 42: 8, 43: 5, 45: 0, 46: 8, 47: 3, 48: 6, 52: 4, 56: 6, 57: 2, 58: 2, 59: 1, 60: 11,
    61: 0, 64: 9, 65: 5, 66: 5, 67: 2, 68: 9, 69: 7, 70: 4, 71: 6, 72: 9, 73: 9, 74: 7, 75: 6, 77: 5,
    78: 6, 79: 10, 80: 8, 81: 7, 89: 0, 104: 2, 105: 3, 106: -1, 107: 4, 108: 2, 109: 8, 110: 7, 111: 7, 114: 0,
}
# fmt: on
# A pad is held, and swells beyond what it reaches in a quarter note.
_SWELLS_DB = {89: 6}
# By a player's role, or by what a layer plays.
_TARGETS_DB = {
    "lead": 0, "chords": -8, "bass": -5, "line": -9, "timpani": -6,
    "answers": -5, "tune": -9, "pad": -13, "ostinato": -11, "low line": -10,
}  # fmt: skip
_FULL_VOLUME = 127
DRUM_VOLUME = 98


def volume(role: str, program: int, *, sharing: int, level_db: float = 0) -> int:
    """The volume for one of `sharing` players who together should be no louder than one, raised by `level_db`."""
    gain_db = _TARGETS_DB[role] + level_db - _LEVELS_DB.get(program, 0) - _SWELLS_DB.get(program, 0)
    return _raised(_FULL_VOLUME / sharing**0.25, gain_db)


def drum_volume(level_db: float) -> int:
    return _raised(DRUM_VOLUME, level_db)


def _raised(volume: float, gain_db: float) -> int:
    # General MIDI's volume is the square root of amplitude, and so the fourth root of power.
    return min(_FULL_VOLUME, round(float(volume * 10 ** (gain_db / 40))))
