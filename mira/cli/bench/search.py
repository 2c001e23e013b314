"""`mira bench search`."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mira.cli.terminal import AsJson, err, out, print_json, warn

if TYPE_CHECKING:
    from mira.research.bench.search.runner import Simulation


def search(
    requests: Annotated[int, typer.Option(min=2, max=10_000, help="How many simulated requests a regime.")] = 100,
    budget: Annotated[
        list[int] | None, typer.Option(min=1, max=200, help="May be repeated.", show_default="1 to 27")
    ] = None,
    regime: Annotated[list[str] | None, typer.Option(help="May be repeated.", show_default="all")] = None,
    arm: Annotated[list[str] | None, typer.Option(help="May be repeated.", show_default="all")] = None,
    seed_hold: Annotated[
        list[float] | None,
        typer.Option(
            min=0,
            max=1,
            help="The share of its luck that a seed keeps under a new prompt. May be repeated.",
            show_default="the regime's own",
        ),
    ] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE.png", help="Draw score against budget.")] = None,
    calibrate: Annotated[
        bool, typer.Option("--calibrate", help="Only repeat the fit of the simulator to the paper's figures.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Compare search policies at equal budget, on a simulated generator."""
    from mira._support.storage import writing
    from mira.core.errors import ConfigError, InputError
    from mira.core.extras import require_extra
    from mira.research.bench.search import plot as plotting
    from mira.research.bench.search.arms import ARMS
    from mira.research.bench.search.runner import BUDGETS, simulate
    from mira.research.bench.search.simulator import REGIMES

    regimes, arms = _chosen("regime", regime, REGIMES), _chosen("arm", arm, ARMS)
    if calibrate:
        if plot or budget or arm or seed_hold:
            raise InputError("--calibrate runs no search. Leave out --plot and --budget, --arm and --seed-hold.")
        _calibrate(regimes, as_json)
        return
    if plot:
        require_extra("bench", "matplotlib", needed_by="--plot")
        if plot.suffix.lower() not in (".png", ".svg", ".pdf") or not plot.parent.is_dir():
            raise InputError(f"--plot takes a .png, .svg or .pdf file in a folder that exists, not {plot}.")
    if "gepa" in arms:
        try:
            require_extra("bench", "gepa", needed_by="The gepa arm" if arm else "The gepa arm is left out. It")
        except ConfigError as error:
            if arm:
                raise
            warn(str(error))
            arms.remove("gepa")
    with err.status("Simulating") as status:
        simulation = simulate(
            range(requests),
            arms,
            sorted(set(budget or BUDGETS)),
            regimes,
            seed_holds=seed_hold or (),
            on_point=lambda point: status.update(f"Simulated {point.regime}, {point.arm}, budget {point.budget}"),
        )
    if as_json:
        print_json(simulation.model_dump())
    else:
        _show(simulation)
    if plot:
        with writing(plot.parent):
            plotting.plot(simulation, plot)


def _chosen(kind: str, names: list[str] | None, known: Collection[str]) -> list[str]:
    from mira.core.errors import InputError

    for name in names or ():
        if name not in known:
            raise InputError(f"No {kind} is called {name!r}. Choose from: {', '.join(map(repr, known))}.")
    return list(dict.fromkeys(names or known))


def _calibrate(regimes: list[str], as_json: bool) -> None:
    from mira.cli.report import table
    from mira.research.bench.search.calibration import calibrate

    with err.status("Fitting"):
        fits = [calibrate(name) for name in regimes]
    if as_json:
        print_json({"simulation": True, "regimes": [fit.model_dump() for fit in fits]})
        return
    rows = table("Simulated regime", "Ease", "Luck", "Direct", "Best-of-9")
    for fit in fits:
        rows.add_row(fit.regime, *(f"{value:.3f}" for value in (fit.ease, fit.luck, fit.direct, fit.best_of_9)))
    out.print(rows)


def _show(simulation: "Simulation") -> None:
    from itertools import groupby

    from mira.cli.report import table

    out.print(f"Simulation, not real music. True adherence x 100 by budget, over {simulation.requests} requests.\n")
    budgets = dict.fromkeys(str(point.budget) for point in simulation.points)
    for regime, in_regime in groupby(simulation.points, lambda point: point.regime):
        scores = table(regime, *budgets)
        for arm, points in groupby(in_regime, lambda point: point.arm):
            scores.add_row(arm, *(f"{100 * point.score.mean:.1f}" for point in points))
        out.print(scores, "")
    paired = table("Regime", "Paired difference", "Mean", "95% interval")
    for each in simulation.differences:
        mean, low, high = (f"{100 * value:+.1f}" for _, value in each.difference)
        pair = f"{each.arm} at {each.budget} less {each.baseline} at {each.baseline_budget}"
        paired.add_row(each.regime, pair, mean, f"{low} to {high}")
    if simulation.differences:
        out.print(paired)
