"""The gated, graded reward (MusicRLVR, equation 5), with the variants of Table 6."""

import json
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any, Literal, NamedTuple

from pydantic import Field, TypeAdapter, ValidationError

from mira.core.checks import Check, Structure
from mira.core.errors import InputError, explain
from mira.core.record import Record
from mira.core.verdict import Verdict
from mira.research.constraints import Rejected, gate, without_pickup
from mira.research.constraints.gates import ungated
from mira.score.model import Score
from mira.score.variety import variety
from mira.verifiers.notation import judge_checks
from mira.verifiers.notation.structure import compare_units
from mira.verifiers.notation.verifier import KINDS

Checks = Sequence[Mapping[str, Any] | Check] | str
"""Checks as in a rubric, or the JSON text of a list of them."""

MAX_COMPLETION_CHARACTERS = 200_000

_CHECKS = TypeAdapter(list[Check])
# The IrishMAN tunes' means (Table 54).
_HUMAN = {"entropy": 2.63, "distinct_bars": 0.828, "distinct_4grams": 0.769}


class _Outcome(NamedTuple):
    reward: float
    gate: bool = False
    all_satisfied: bool = False


class Reward(Record):
    """The reward with its options, for `GRPOTrainer(reward_funcs=Reward())`. The defaults are the paper's.

    The data set needs a `checks` column. Beside the reward, the trainer then logs `gate` and `all_satisfied`.
    """

    credit_weight: float = Field(default=0.7, ge=0, le=1)
    """The paper's λ: the share for the checks' mean credit. The rest is for meeting them all."""
    form_credit: Literal["graded", "binary", "symmetric", "equal"] = "graded"
    credit_rejected: bool = False
    """A readable tune that fails the gate still earns credit, though never the bonus."""
    variety_weight: float = Field(default=0, ge=0, le=1)
    """The share of its reward that a degenerate tune loses. One as varied as human tunes loses none."""

    def __call__(
        self,
        completions: Sequence[str | Sequence[Mapping[str, Any]]],
        checks: Sequence[Checks],
        log_metric: Callable[[str, float], None] | None = None,
        **_columns: object,
    ) -> list[float]:
        outcomes = [self._judge(_text(reply), _parse(asked)) for reply, asked in zip(completions, checks, strict=True)]
        if log_metric and outcomes:
            log_metric("gate", fmean(outcome.gate for outcome in outcomes))
            log_metric("all_satisfied", fmean(outcome.all_satisfied for outcome in outcomes))
        return [outcome.reward for outcome in outcomes]

    def _judge(self, completion: str, checks: Sequence[Check]) -> _Outcome:
        if len(completion) > MAX_COMPLETION_CHARACTERS:
            return _Outcome(0.0)
        try:
            score, admitted = gate(completion), True
        except Rejected:
            if not self.credit_rejected or (readable := ungated(completion)) is None:
                return _Outcome(0.0)
            score, admitted = readable, False
        verdicts = judge_checks(score, checks)
        satisfied = admitted and all(verdict.passed for verdict in verdicts)
        credit = fmean([self._credit(score, *pair) for pair in zip(checks, verdicts, strict=True)])
        earned = 1.0 if satisfied else self.credit_weight * credit
        if self.variety_weight:
            earned *= 1 - self.variety_weight * _monotony(score)
        return _Outcome(earned, admitted, satisfied)

    def _credit(self, score: Score, check: Check, verdict: Verdict) -> float:
        """A check that the tune leaves open, such as a tempo without a mark, earns nothing."""
        if verdict.passed or self.form_credit == "graded" or not isinstance(check, Structure):
            return verdict.score or 0.0
        if self.form_credit == "binary" or (units := compare_units(score, check)) is None:
            return 0.0
        if self.form_credit == "equal":
            return (units.repetition + units.contrast) / 2
        all_alike = units.repetition == 1 and not units.difference
        return 0.0 if all_alike else (units.repetition + units.difference) / 2


def reward(completion: str, checks: Checks, **options: Any) -> float:
    """From 0 to 1: 0 if the gate rejects the completion, else 0.7 times the mean credit, plus 0.3 if all are met.

    Args:
        options: The fields of `Reward`.

    Raises:
        InputError: the checks or options cannot be used. No completion raises anything.
    """
    return Reward.checked(**options)([completion], [checks])[0]


def _parse(checks: Checks) -> list[Check]:
    try:
        given = json.loads(checks) if isinstance(checks, str) else checks
        if isinstance(given, Mapping):
            raise TypeError("one check alone")
        # A data set gives every check the fields of all the others, as nulls.
        parsed = _CHECKS.validate_python([_without_nulls(check) for check in given])
    except ValidationError as error:
        raise InputError(f"Cannot use check {explain(error)}.") from error
    except (TypeError, ValueError) as error:
        raise InputError('Give the checks as a list, such as [{"kind": "length", "bars": 8}].') from error
    if not parsed:
        raise InputError("A reward needs at least one check.")
    if unseen := [check.kind for check in parsed if check.kind not in KINDS]:
        raise InputError(f"A score does not show {unseen[0]}. Choose from: {', '.join(KINDS)}.")
    return without_pickup(parsed)


def _without_nulls(check: object) -> object:
    return {name: value for name, value in check.items() if value is not None} if isinstance(check, Mapping) else check


def _text(completion: str | Sequence[Mapping[str, Any]]) -> str:
    """The text itself or, of a conversation, its last message's."""
    content = completion if isinstance(completion, str) or not completion else completion[-1].get("content")
    return content if isinstance(content, str) else ""


def _monotony(score: Score) -> float:
    """1 for a degenerate tune, or else its mean shortfall from human tunes. Exceeding them gains nothing."""
    found = variety(score.melody)
    if found is None or found.degenerate:
        return 1.0
    return fmean([max(0.0, 1 - getattr(found, name) / human) for name, human in _HUMAN.items()])
