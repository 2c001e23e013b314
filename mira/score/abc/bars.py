"""Collecting one voice's notes into bars, with their repeats and endings."""

from dataclasses import dataclass, field
from fractions import Fraction

from mira.core.pitch import Tonality
from mira.score.abc.errors import Unreadable
from mira.score.model import Bar, Metronome, Note, TimeSignature

MAX_BARS = 100_000
MAX_OVERLAYS = 8
MAX_PASSES = 16


@dataclass(slots=True)
class BarDraft:
    """A bar that later text may still change. Its first layer is the voice itself, and the others are overlays."""

    meter: TimeSignature | None
    key: Tonality | None
    ending: tuple[int, ...]
    opens_repeat: bool
    repeats: int = 0
    section: str = ""
    direction: str = ""
    layers: list[list[Note]] = field(default_factory=lambda: [[]])

    def finish(self, layer: int, tempo: Metronome | None, part: str, section: str) -> Bar:
        notes = self.layers[layer] if layer < len(self.layers) else None
        if not notes:
            notes = [Note((), sum((note.quarters for note in self.layers[0]), Fraction(0)))]
        repeats = self.opens_repeat, self.repeats, self.ending
        return Bar(tuple(notes), self.meter, self.key, tempo, *repeats, part, section, "" if layer else self.direction)


@dataclass(slots=True)
class Allowance:
    """The bars that a tune may still have in all. A few characters can ask for thousands, as rests or overlays."""

    bars: int = MAX_BARS

    def spend(self, bars: int) -> None:
        self.bars -= bars
        if self.bars < 0:
            raise Unreadable(f"The tune has more than the limit of {MAX_BARS:,} bars in all its voices.")


class Bars:
    """A voice's bars so far. A bar exists from its first note, so bar lines in a row add none."""

    def __init__(self, allowance: Allowance) -> None:
        self.drafts: list[BarDraft] = []
        self.layers = 1
        self.notes: list[Note] | None = None
        """Where the next note goes, or None between bars."""
        self._allowance = allowance
        self._ending: tuple[int, ...] = ()
        self._section_start = 0
        self._repeat_is_open = False

    def open(self, meter: TimeSignature | None, key: Tonality | None) -> list[Note]:
        self._allowance.spend(self.layers)
        opens_repeat = self._repeat_is_open and self._section_start == len(self.drafts)
        self.drafts.append(BarDraft(meter, key, self._ending, opens_repeat))
        self.notes = self.drafts[-1].layers[0]
        return self.notes

    def overlay(self) -> int:
        """Go back to the start of the bar, and return the number of the new layer."""
        if self.notes is None:
            return 0
        layers = self.drafts[-1].layers
        if len(layers) > MAX_OVERLAYS:
            raise Unreadable(f"This bar has more than the limit of {MAX_OVERLAYS} overlays.")
        self.notes = []
        layers.append(self.notes)
        if len(layers) > self.layers:
            self.layers += 1
            self._allowance.spend(len(self.drafts))
        return len(layers) - 1

    def close(self, sign: str) -> None:
        """End the bar at a bar line of any shape."""
        self.notes = None
        if sign == "|":
            return
        if sign.startswith(":"):
            colons = len(sign) - len(sign.lstrip(":"))
            self._end_repeat(min(colons, MAX_PASSES - 1) if sign.strip(":") else 1)
        if sign.endswith(":"):
            self._start_section(repeated=True)
        elif sign.startswith(":") or (sign not in (".|", "[|]") and not self._repeat_is_open):
            # With no opening sign, a repeat goes back to the latest double bar line or repeat (section 4.8).
            self._start_section(repeated=False)

    def start_ending(self, passes: tuple[int, ...]) -> None:
        self.notes = None
        self._ending = passes
        if 1 in passes:
            self._mark_section_start()
            self._repeat_is_open = True

    def _end_repeat(self, times: int) -> None:
        if self.drafts:
            self.drafts[-1].repeats = times
        if not self._ending:
            self._mark_section_start()

    def _mark_section_start(self) -> None:
        if self._section_start < len(self.drafts):
            self.drafts[self._section_start].opens_repeat = True

    def _start_section(self, *, repeated: bool) -> None:
        self._section_start, self._repeat_is_open, self._ending = len(self.drafts), repeated, ()
