"""What a recording is to become."""

from typing import Literal

from mira.core.editor import MAX_SPEED_CHANGE
from mira.core.record import Record
from mira.core.span import Span

FADED_OUT = "faded out"
"""How the change begins that gives a wish for a fade-out, which no verifier judges."""


class Speeds(Record):
    """As multiples of the recording's own speed."""

    low: float = 1 / MAX_SPEED_CHANGE
    high: float = MAX_SPEED_CHANGE
    asked: float | None = None
    """The one that gives a stated tempo."""


class Goal(Record):
    """Whatever is left at its default stays as it is."""

    seconds: tuple[float, float] | None = None
    """The shortest and the longest length that will do."""
    speeds: Speeds = Speeds()
    semitones: float = 0
    loop: bool = False
    intro: bool = False
    """What leads up to the loop is wanted too."""
    hit_s: float | None = None
    """Where the strongest arrival is to fall."""
    ending: bool = False
    """The music must not stop dead."""
    remove: tuple[Span, ...] = ()
    trim_silence: bool = False
    lufs: float | None = None
    fade: Literal["wanted", "allowed", "banned"] = "allowed"

    bpm: float | None = None
    """The recording's tempo, at the level at which the user counts it."""
    beats_per_bar: int | None = None
    instrumental: bool = False
    """It is known to have no singing."""
    choice: int = 0
    """0 for the best joins, and 1 for the best that share no place with those."""

    @property
    def rearranges(self) -> bool:
        return bool(self.seconds or self.loop or self.hit_s is not None or self.ending or self.remove)
