"""A clip with its measurements."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mira.music.audio import Clip, loudness_lufs
from mira.music.listening.clipping import clipped_share
from mira.music.listening.levels import Levels
from mira.music.listening.onsets import Onsets
from mira.music.listening.rhythm import Rhythm
from mira.music.listening.seam import Seam, seam
from mira.music.listening.tonality import clear_key, key_fits
from mira.music.pitch import Tonality


@dataclass(frozen=True, eq=False)
class Recording:
    """Each measurement is made when it is first needed, and only once."""

    clip: Clip

    @cached_property
    def levels(self) -> Levels:
        return Levels.of(self.clip)

    @cached_property
    def rhythm(self) -> Rhythm:
        return Rhythm(Onsets.of(self.clip, self.levels))

    @cached_property
    def key_fits(self) -> dict[Tonality, float]:
        return {} if self.levels.silent else key_fits(self.clip)

    @cached_property
    def lufs(self) -> float | None:
        return loudness_lufs(self.clip)

    @cached_property
    def clipped_share(self) -> float:
        return clipped_share(self.clip)

    @cached_property
    def seam(self) -> Seam:
        return seam(self.clip, self.levels)

    def describe(self) -> dict[str, Any]:
        """The facts that `mira inspect` shows, with None for what cannot be measured."""
        bpm, key = self.rhythm.bpm, clear_key(self.key_fits)
        return {
            "seconds": round(self.clip.seconds, 3),
            "music_seconds": round(self.levels.span.seconds, 2),
            "bpm": None if bpm is None else round(bpm, 1),
            "key": None if key is None else str(key),
            "lufs": None if self.lufs is None else round(self.lufs, 1),
            "peak": round(self.clip.peak, 3),
            "sample_rate": self.clip.rate,
            "channels": self.clip.channels,
        }
