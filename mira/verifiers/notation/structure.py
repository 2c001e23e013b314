"""The form check, with graded credit (MusicRLVR, equations 2 and 3)."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from mira.core.checks import Structure
from mira.core.verdict import Verdict
from mira.music.score import Bar, Score
from mira.music.timeline import played
from mira.verifiers.notation.wording import and_more, count

_REPETITION_WEIGHT = 0.7

Signature = list[tuple[set[int], tuple[int, int], set[int]]]
"""Each note of a bar: its MIDI pitches, its length, and those of its pitches that are tied on."""


class Unit(NamedTuple):
    letter: str
    numbers: Sequence[int]
    """The written bars that it is made of."""
    signatures: list[Signature]

    def __str__(self) -> str:
        return f"{self.letter} from bar {self.numbers[0]}"


def judge_structure(score: Score, check: Structure) -> Verdict:
    bars = score.melody.bars
    # Repeat signs are the usual way to write AABB.
    route = range(len(bars)) if len(bars) == check.bars else list(played(bars))
    if len(route) != check.bars:
        found = count(len(bars), "bar") + f" ({len(route)} with repeats)" * (len(route) != len(bars))
        return Verdict.measured(False, f"{found}, where {check} has {check.bars}")

    models: dict[str, Unit] = {}
    compared, changed = 0, []
    for place, letter in enumerate(check.form):
        unit = _unit(letter, bars, route[place * check.unit_bars : (place + 1) * check.unit_bars])
        model = models.setdefault(letter, unit)
        if model is not unit:
            compared += check.unit_bars
            changed += [
                f"bar {unit.numbers[index]} differs from bar {model.numbers[index]}"
                for index in range(check.unit_bars)
                if unit.signatures[index] != model.signatures[index]
            ]
    twins = [(one, other) for one, other in combinations(models.values(), 2) if one.signatures == other.signatures]
    if not changed and not twins:
        return Verdict.measured(True, f"{check}, note for note")

    faults = [changed[0] + and_more(changed)] if changed else []
    faults += [f"{other} is the same as {one}" for one, other in twins[:1]]
    # A form with nothing to repeat, or nothing to contrast, earns no credit for that half.
    repetition = 1 - len(changed) / compared if compared else 0.0
    contrast = len(models) > 1 and not twins
    credit = _REPETITION_WEIGHT * repetition + (1 - _REPETITION_WEIGHT) * contrast
    return Verdict.measured(False, "; ".join(faults), credit=credit)


def _unit(letter: str, bars: Sequence[Bar], indices: Sequence[int]) -> Unit:
    signatures = [_signature(bars[index]) for index in indices]
    # A tie out of a unit belongs to the join, which differs with the unit that follows.
    for _, _, tied in signatures[-1][-1:]:
        tied.clear()
    return Unit(letter, [index + 1 for index in indices], signatures)


def _signature(bar: Bar) -> Signature:
    return [
        ({pitch.midi for pitch in note.pitches}, note.quarters.as_integer_ratio(), {pitch.midi for pitch in note.tied})
        for note in bar.notes
    ]
