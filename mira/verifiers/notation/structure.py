"""The form check, with graded credit (MusicRLVR, equations 2 and 3)."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from mira.core.checks import Structure
from mira.core.pitch import Pitch
from mira.core.verdict import Verdict
from mira.core.wording import and_more, count
from mira.score.model import Note, Score
from mira.score.upbeats import Barring
from mira.verifiers.notation.melody import Melody

_REPETITION_WEIGHT = 0.7


class Unit(NamedTuple):
    letter: str
    indices: Sequence[int]
    """The written bars that it is made of."""

    def __str__(self) -> str:
        return f"{self.letter} from bar {self.indices[0] + 1}"


class Comparison(NamedTuple):
    """How a tune's units relate. A form with nothing to repeat, or nothing to contrast, has 0 for that half."""

    repetition: float
    """The share of the bars to be repeated that are."""
    contrast: bool
    """All units with different letters differ."""
    difference: float
    """The share of the bars of those units that differ."""
    faults: list[str]

    @property
    def credit(self) -> float:
        return _REPETITION_WEIGHT * self.repetition + (1 - _REPETITION_WEIGHT) * self.contrast


def judge_structure(score: Score, check: Structure) -> Verdict:
    barring = Barring.of(score.melody.bars, pickup=check.pickup)
    if (found := _compare(barring, check)) is None:
        written, heard = barring.count, len(barring.route(repeats=True))
        length = count(written, "bar")
        if heard != written:
            length += f" ({heard} with repeats)"
        return Verdict.measured(False, f"{length}, where {check} has {check.bars}")
    if found.faults:
        return Verdict.measured(False, "; ".join(found.faults), credit=found.credit)
    aside = " but for the upbeats" if barring.upbeats else ""
    return Verdict.measured(True, f"{check}, note for note{aside}{Melody(score).scope}")


def compare_units(score: Score, check: Structure) -> Comparison | None:
    """None if the melody does not have the form's length."""
    return _compare(Barring.of(score.melody.bars, pickup=check.pickup), check)


def _compare(barring: Barring, check: Structure) -> Comparison | None:
    if (units := barring.units(check)) is None:
        return None

    models: dict[str, Unit] = {}
    changed: list[str] = []
    compared = 0
    for unit in map(Unit, check.form, units):
        model = models.setdefault(unit.letter, unit)
        if model is not unit:
            compared += check.unit_bars
            changed.extend(_differences(barring, unit, model))
    apart = [(pair, len(list(_differences(barring, *pair)))) for pair in combinations(models.values(), 2)]
    twins = [pair for pair, differing in apart if not differing]
    faults = [changed[0] + and_more(changed)] if changed else []
    faults += [f"{other} is the same as {one}" for one, other in twins[:1]]
    return Comparison(
        repetition=1 - len(changed) / compared if compared else 0.0,
        contrast=bool(apart) and not twins,
        difference=sum(differing for _, differing in apart) / (len(apart) * check.unit_bars) if apart else 0.0,
        faults=faults,
    )


def _differences(barring: Barring, unit: Unit, model: Unit) -> Iterator[str]:
    for place, (own, other) in enumerate(zip(unit.indices, model.indices, strict=True), 1):
        bars = barring.bars[own], barring.bars[other]
        # What leads out of a unit belongs to the join, which differs with the unit that follows.
        if not _same(*(barring.cut(bar)[0] if place == len(unit.indices) else bar.notes for bar in bars)):
            yield f"bar {own + 1} differs from bar {other + 1}"


def _same(notes: Sequence[Note], others: Sequence[Note]) -> bool:
    """Whether two bars have the same pitches, lengths and ties. Spelling, dynamics and chord symbols do not count."""
    if len(notes) != len(others):
        return False
    for note, other in zip(notes, others, strict=True):
        if note is other:
            continue
        if _keys(note.pitches) != _keys(other.pitches) or note.quarters != other.quarters:
            return False
        if _keys(note.tied) != _keys(other.tied):
            return False
    return True


def _keys(pitches: Sequence[Pitch]) -> set[int]:
    return {pitch.midi for pitch in pitches}
