"""Marking one answer against its problem's own checks."""

from dataclasses import dataclass

from mira.research.bench.constraints.answers import Answer
from mira.research.bench.constraints.suites import Problem
from mira.research.constraints import Rejected, gate, without_pickup
from mira.research.constraints.gates import ungated
from mira.score.model import Score
from mira.verifiers.notation import judge_checks


@dataclass(frozen=True, slots=True)
class Mark:
    problem: Problem
    answer: Answer
    score: Score | None
    """What could be read, even if a gate turned it away."""
    rejection: str | None
    strict_rejection: str | None
    missed: dict[str, str]
    """By family, the evidence of each failure. A rejected answer misses every family."""

    @property
    def satisfied(self) -> bool:
        return not self.missed


def mark(problem: Problem, answer: Answer) -> Mark:
    missed: dict[str, str]
    try:
        score = gate(answer.abc)
    except Rejected as rejected:
        reason = "no take" if answer.error else str(rejected)
        missed = {check.kind: answer.error or reason for check in problem.checks}
        return Mark(problem, answer, ungated(answer.abc), reason, reason, missed)
    verdicts = zip(problem.checks, judge_checks(score, without_pickup(problem.checks)), strict=True)
    missed = {check.kind: verdict.evidence for check, verdict in verdicts if not verdict.passed}
    try:
        gate(answer.abc, strict=True)
    except Rejected as rejected:
        return Mark(problem, answer, score, None, str(rejected), missed)
    return Mark(problem, answer, score, None, None, missed)
