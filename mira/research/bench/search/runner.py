"""Running every arm at every budget on the same simulated requests."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import fmean

from mira.core.record import Record
from mira.research.bench.intervals import Interval, interval
from mira.research.bench.search.arms import ARMS
from mira.research.bench.search.simulator import REGIMES, World

BUDGETS = (1, 2, 3, 4, 6, 9, 14, 20, 27)

BASELINES = ("paper", "best-of-n")
"""mira is compared with these at every budget."""
OTHER_PAIRS = (("mira", 4, "best-of-n", 9), ("mira", 6, "paper", 9), ("paper", 9, "best-of-n", 9))


class Point(Record):
    regime: str
    arm: str
    budget: int
    score: Interval
    """The hidden truth of the chosen take."""
    takes: float
    """How many were spent, on average."""


class Difference(Record):
    """One arm at one budget less another, request by request."""

    regime: str
    arm: str
    budget: int
    baseline: str
    baseline_budget: int
    difference: Interval


class Simulation(Record):
    simulation: bool = True
    requests: int
    points: tuple[Point, ...]
    differences: tuple[Difference, ...]


def simulate(
    worlds: range,
    arms: Sequence[str],
    budgets: Sequence[int] = BUDGETS,
    regimes: Sequence[str] = tuple(REGIMES),
    on_point: Callable[[Point], object] = lambda point: None,
    *,
    seed_holds: Sequence[float] = (),
) -> Simulation:
    """With `seed_holds`, each regime is run at each of those values in place of its own."""
    swept = {
        f"{name}, seed hold {hold:g}": replace(REGIMES[name], seed_hold=hold) for name in regimes for hold in seed_holds
    }
    pairs = [*(("mira", budget, baseline, budget) for baseline in BASELINES for budget in budgets), *OTHER_PAIRS]
    points, differences = [], []
    for regime, settings in (swept or {name: REGIMES[name] for name in regimes}).items():
        requests = [World(settings, number) for number in worlds]
        truths: dict[tuple[str, int], list[float]] = {}
        for arm in arms:
            for budget in budgets:
                chosen, spent = zip(*(ARMS[arm](world, budget) for world in requests), strict=True)
                scores = [world.truth(take.prompt, take.seed) for world, take in zip(requests, chosen, strict=True)]
                truths[arm, budget] = scores
                points.append(Point(regime=regime, arm=arm, budget=budget, score=interval(scores), takes=fmean(spent)))
                on_point(points[-1])
        differences += [
            Difference(
                regime=regime,
                arm=arm,
                budget=budget,
                baseline=baseline,
                baseline_budget=its_budget,
                difference=interval([a - b for a, b in zip(ours, theirs, strict=True)]),
            )
            for arm, budget, baseline, its_budget in pairs
            if (ours := truths.get((arm, budget))) and (theirs := truths.get((baseline, its_budget)))
        ]
    return Simulation(requests=len(worlds), points=tuple(points), differences=tuple(differences))
