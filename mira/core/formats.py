"""The audio formats that mira writes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

AudioFormat = Literal["wav", "flac", "mp3", "ogg", "opus"]


@dataclass(frozen=True)
class Format:
    """The container and the codec go by libsndfile's names."""

    container: str
    codec: str | None = None
    """None where samples are kept as they are, at some bit depth."""
    rates: tuple[int, ...] = ()
    """The only sample rates that it holds, if it does not hold all."""


FORMATS: Mapping[str, Format] = {
    "wav": Format("WAV"),
    "flac": Format("FLAC"),
    "mp3": Format("MP3", "MPEG_LAYER_III", (8_000, 11_025, 12_000, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000)),
    "ogg": Format("OGG", "VORBIS"),
    "opus": Format("OGG", "OPUS", (48_000,)),
}


def nearest_rate(name: str, rate: int) -> int:
    """The lowest rate of a format that loses nothing of `rate`, or else its highest."""
    rates = FORMATS[name].rates or (rate,)
    return next((each for each in rates if each >= rate), rates[-1])
