"""The benchmark's requests and seeds. They were fixed before the styles were written, and nothing is tuned on them."""

import zlib
from dataclasses import dataclass
from itertools import product

# The eight genres that the `tags` verifier can pass or fail, and two of those that it hints at, by their qualities.
GENRES = {
    "metal": "metal",
    "rock": "rock",
    "pop": "pop",
    "hip hop": "hip hop",
    "jazz": "jazz",
    "blues": "blues",
    "classical": "classical music",
    "electronic": "electronic music",
    "ambient": "ambient music",
    "country": "country music",
}
_GENRE_WORDINGS = (
    "{}, 30 seconds",
    "30 seconds of {} music",
    "{} instrumental in E, 30 seconds",
    "some {} for a short film, 30 seconds",
    "{} track in A minor, 30 seconds",
    "write me {} music, 30 seconds long",
    "{} in G major, 30 seconds",
    "{} music for a shop window, 30 seconds",
)
_TUNES = (
    "a jig", "a reel", "a hornpipe", "a waltz", "a march", "a polka", "a folk tune", "a minuet", "a lullaby", "a hymn",
    "a sea shanty", "a Celtic air", "a baroque piece", "a tango", "village music", "a nursery rhyme",
    "a classical piece", "a country tune", "a wedding piece", "a medieval dance",
)  # fmt: skip
_BAND_PIECES = (
    "a pop song", "a rock song", "metal", "punk", "funk", "jazz", "a blues", "reggae", "hip hop", "lo-fi", "house",
    "techno", "synthwave", "chiptune", "bossa nova", "disco", "battle music", "a film trailer", "soul", "a ballad",
)  # fmt: skip
_WORDINGS = ("{}", "{} in D", "{}, 32 bars", "{} in E minor", "{} for a rainy afternoon")


@dataclass(frozen=True, slots=True)
class Request:
    text: str
    group: str
    """"tunes", "bands", or the genre that is asked for."""

    @property
    def seed(self) -> int:
        return zlib.crc32(self.text.encode()) >> 1


def variety_requests() -> list[Request]:
    """A hundred for tunes of the kinds in music21's corpus, and a hundred for bands."""
    subjects = [*product(_TUNES, ["tunes"]), *product(_BAND_PIECES, ["bands"])]
    return [Request(wording.format(subject), group) for wording in _WORDINGS for subject, group in subjects]


def genre_requests() -> list[Request]:
    return [Request(wording.format(genre), genre) for wording in _GENRE_WORDINGS for genre in GENRES]
