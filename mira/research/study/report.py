"""Each system's mean ratings with Student's t intervals, as in the MIRA paper's appendix B.3."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, stdev

from mira.core.errors import InputError
from mira.core.record import Record
from mira.research.study.design import FORMAT, Design
from mira.research.study.ratings import QUESTIONS, Answers, Question

_Round = Mapping[str, float]
"""One rater's answers to one question about one request, by system."""


class Mean(Record):
    """A mean over requests, and its two-sided 95% interval, which one request alone does not have."""

    mean: float
    low: float | None
    high: float | None
    requests: int

    @classmethod
    def of(cls, values: Sequence[float]) -> "Mean":
        from scipy.stats import t

        mean, count = fmean(values), len(values)
        if count < 2:
            return cls(mean=mean, low=None, high=None, requests=count)
        margin = float(t.ppf(0.975, count - 1)) * stdev(values) / math.sqrt(count)
        return cls(mean=mean, low=mean - margin, high=mean + margin, requests=count)

    def __str__(self) -> str:
        return f"{self.mean:.2f}" if self.high is None else f"{self.mean:.2f} ± {self.high - self.mean:.2f}"


class Report(Record):
    format: int = FORMAT
    raters: int
    systems: dict[str, dict[Question, Mean]]
    """The mean for "best" is the share of the votes, where a tie splits a vote."""
    item_ratings: int
    notes: tuple[str, ...]


def report_on(design: Design, answers: Answers) -> Report:
    """Every request weighs the same, however many raters it had, and every system is measured on the same ones."""
    if not answers:
        raise InputError("The study has no ratings yet. Collect some with `mira study serve`.")
    systems: dict[str, dict[Question, Mean]] = {system: {} for system in design.systems}
    unfinished = 0
    for question in QUESTIONS:
        by_request: dict[str, list[_Round]] = defaultdict(list)
        for (request, _), given in _rounds(answers, question).items():
            if question == "best":
                by_request[request].append({system: given.get(system, 0) / len(given) for system in systems})
            elif len(given) == len(systems):
                by_request[request].append(given)
            else:
                unfinished += len(given)
        for system, means in systems.items():
            if by_request:
                means[question] = _mean_over(by_request.values(), system)
    note = f"Ratings left out, since the rater did not answer that question for every clip: {unfinished:,}."
    return Report(
        raters=len({subject.rater for subject in answers}),
        systems=systems,
        item_ratings=sum(subject.question == "item" for subject in answers),
        notes=(note,) if unfinished else (),
    )


def _rounds(answers: Answers, question: Question) -> Mapping[tuple[str, str], _Round]:
    """By request and rater."""
    rounds: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for subject, value in answers.items():
        if subject.question == question:
            rounds[subject.request, subject.rater][subject.system] = float(value)
    return rounds


def _mean_over(requests: Iterable[Sequence[_Round]], system: str) -> Mean:
    return Mean.of([fmean(given[system] for given in rounds) for rounds in requests])
