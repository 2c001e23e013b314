"""Recordings: their files, their loudness, what can be measured in them, and how they are edited."""

from mira.audio.clip import CEILING, Clip, Samples, rms
from mira.audio.loudness import loudness_lufs, normalise
from mira.audio.reading import MAX_MINUTES, probe, read, seconds_of
from mira.audio.writing import write
from mira.core.formats import FORMATS

__all__ = [
    "CEILING",
    "FORMATS",
    "MAX_MINUTES",
    "Clip",
    "Samples",
    "loudness_lufs",
    "normalise",
    "probe",
    "read",
    "rms",
    "seconds_of",
    "write",
]
