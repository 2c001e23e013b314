"""What the controls ask on behalf of the player, in one place."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Self, TypeVar

from mira.core.checks.playing import Dynamics, FiveFingers, Grade, Marking, Pickup, Reach, Solo, Transposition
from mira.core.controls import Controls
from mira.lexicon import grades
from mira.lexicon.grades import GradeLimits

Kind = TypeVar("Kind")


@dataclass(frozen=True, slots=True)
class Needs:
    controls: Controls
    solo: Solo | None
    grade: Grade | None
    pickup: Pickup | None
    dynamics: Dynamics | None
    reach: Reach | None
    five_fingers: bool
    markings: dict[str, bool]
    """By name, whether a mark is wanted or ruled out."""
    transpositions: tuple[Transposition, ...]

    @classmethod
    def of(cls, controls: Controls) -> Self:
        def each(kind: type[Kind]) -> list[Kind]:
            return [check for check in controls.playing if isinstance(check, kind)]

        def first(kind: type[Kind]) -> Kind | None:
            return next(iter(each(kind)), None)

        return cls(
            controls,
            solo=first(Solo),
            grade=first(Grade),
            pickup=first(Pickup),
            dynamics=first(Dynamics),
            reach=first(Reach),
            five_fingers=bool(each(FiveFingers)),
            markings={check.name: check.present for check in each(Marking)},
            transpositions=tuple(each(Transposition)),
        )

    @property
    def limits(self) -> GradeLimits | None:
        return grades.limits(self.grade.level) if self.grade else None

    def allows(self, quarters: Fraction) -> bool:
        """Whether a note may be so long."""
        if self.controls.rhythm:
            return self.controls.rhythm.allows(quarters)
        return self.limits is None or quarters in self.limits.lengths
