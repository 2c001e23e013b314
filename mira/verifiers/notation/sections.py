"""Named sections. Their marks only say where to look: it is the music that has to bear them out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from statistics import fmean

from mira.core.checks.timeline import Section, Sections
from mira.core.verdict import Verdict
from mira.core.wording import and_more, count
from mira.score.clock import Clock
from mira.score.model import Bar, Score
from mira.score.timeline import played_bars
from mira.verifiers.notation.strokes import Stroke, strokes

_LOUDER_STEPS = 0.5
_FULLER = 1.15
_HIGHER_SEMITONES = 2


@dataclass(frozen=True, slots=True)
class _Passage:
    name: str
    bar: int
    tune: Sequence[object]
    """The melody's notes in each bar, in a form that a change of key leaves alone."""
    strokes: Sequence[Stroke]
    parts: float
    """How many sound in a bar, on average."""

    def __str__(self) -> str:
        return f"the {self.name} from bar {self.bar}"

    def likeness(self, other: "_Passage") -> float:
        """The share of the shorter one's bars in which the two have the same tune."""
        return fmean(bool(one) and one == two for one, two in zip(self.tune, other.tune, strict=False))

    def outweighs(self, other: "_Passage") -> bool:
        """Whether it is bigger in one way at least: louder, or with more parts, more notes or a higher tune."""
        (level, parts, notes, height), others = self._size(), other._size()
        is_fuller = parts >= _FULLER * others[1] or notes >= _FULLER * others[2]
        return level >= others[0] + _LOUDER_STEPS or is_fuller or 0 < others[3] <= height - _HIGHER_SEMITONES

    def _size(self) -> tuple[float, float, float, float]:
        tune = [max(stroke.keys) for stroke in self.strokes if not stroke.voice]
        return (
            fmean(stroke.level for stroke in self.strokes),
            self.parts,
            sum(len(stroke.keys) for stroke in self.strokes) / len(self.tune),
            fmean(tune or [0]),
        )


def judge_sections(score: Score, check: Sections) -> Verdict:
    clock = Clock.of(score)
    marks = [(index, name) for index, bar in enumerate(clock.bars) if (name := _name(bar))]
    if not marks:
        return _unmarked(clock, check)
    # Bars before the first mark, other than a pickup, are a section without a name.
    marks = [(clock.first, "unnamed part"), *marks] if marks[0][0] > clock.first else marks
    edges = pairwise([*(max(index, clock.first) for index, _ in marks), len(clock.bars)])
    found = [(name, range(*pair)) for (_, name), pair in zip(marks, edges, strict=True) if range(*pair)]
    shown = ", ".join(f"{len(bars)}-bar {name}" for name, bars in found)
    if not any(_agree(check.played(rounds), found) for rounds in range(1, len(found) + 1)):
        return Verdict.measured(False, f"marked {shown}, not {check}")

    melody, heard = list(played_bars(score.melody, score.order)), strokes(score)
    ends = ((stroke, clock.place(max(0, stroke.end_s - 1e-3))[0]) for stroke in heard)
    sounding = {(stroke.voice, index) for stroke, last in ends for index in range(stroke.bar, last + 1)}
    passages = [
        _Passage(
            name,
            bars.start + 1 - clock.first,
            [_tune(melody[index]) if index < len(melody) else () for index in bars],
            [stroke for stroke in heard if stroke.bar in bars],
            sum(index in bars for _, index in sounding) / len(bars),
        )
        for name, bars in found
    ]
    if faults := list(_faults(passages)):
        return Verdict.measured(False, f"marked {shown}, but {faults[0]}{and_more(faults)}", credit=0.5)
    return Verdict.measured(True, f"{shown}, and the music sets them apart")


def _unmarked(clock: Clock, check: Sections) -> Verdict:
    stated = sum(section.bars or 1 for section in check.order)
    if clock.bar_count < stated:
        return Verdict.measured(False, f"{count(clock.bar_count, 'bar')}, where the sections need {stated}")
    return Verdict.unchecked("the score marks no sections")


def _name(bar: Bar) -> str:
    """Verse 2 is a verse."""
    return bar.section.lower().rstrip("0123456789:. ").replace("prechorus", "pre-chorus").replace("duction", "")


def _agree(asked: Sequence[Section], found: Sequence[tuple[str, range]]) -> bool:
    return len(asked) == len(found) and all(
        section.name in (name, "main") and section.bars in (None, len(bars))
        for section, (name, bars) in zip(asked, found, strict=True)
    )


def _tune(bar: Bar) -> tuple[object, ...]:
    tonic = bar.key.scale[0] if bar.key else 0
    notes = [(frozenset((pitch.midi - tonic) % 12 for pitch in note.pitches), note.quarters) for note in bar.notes]
    return tuple(notes) if any(pitches for pitches, _ in notes) else ()


def _faults(passages: Sequence[_Passage]) -> Iterator[str]:
    if silent := [passage for passage in passages if not passage.strokes]:
        yield f"{silent[0]} has no notes"
        return
    songs = [passage for passage in passages if passage.name in ("verse", "pre-chorus", "chorus", "bridge")]
    for one, other in combinations(songs, 2):
        if one.name != other.name and one.likeness(other) > 1 / 2:
            yield f"{other} has the tune of {one}"
        if one.name == other.name == "chorus" and any(one.tune) and not one.likeness(other):
            yield f"{other} is nothing like the first"
    verses = [passage for passage in songs if passage.name == "verse"]
    for chorus in (passage for passage in songs if passage.name == "chorus"):
        if verses and not chorus.outweighs(verses[0]):
            yield f"{chorus} is no louder, fuller or higher than the verse"
    for edge, inner in ((passages[0], passages[1]), (passages[-1], passages[-2])):
        if edge.name in ("intro", "outro") and not inner.outweighs(edge):
            yield f"{edge} is no softer, thinner or lower than {inner}"
