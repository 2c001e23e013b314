"""Notes placed in a bar."""

from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True, slots=True)
class Event:
    """Pitches, as MIDI numbers, that start together at a place in the bar."""

    place: Fraction
    quarters: Fraction
    pitches: tuple[int, ...]
    tied: bool = False

    @property
    def end(self) -> Fraction:
        return self.place + self.quarters


Part = list[tuple[Event, ...]]
"""What one player plays, bar by bar."""
