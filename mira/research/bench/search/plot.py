"""Score against budget, a panel for each regime."""

from pathlib import Path

from mira.research.bench.search.runner import Simulation


def plot(simulation: Simulation, target: Path) -> None:
    from matplotlib.figure import Figure

    regimes = list(dict.fromkeys(point.regime for point in simulation.points))
    arms = list(dict.fromkeys(point.arm for point in simulation.points))
    figure = Figure(figsize=(3 * len(regimes) + 3.5, 4.2), layout="constrained")
    panels = figure.subplots(1, len(regimes), sharey=True, squeeze=False)[0]
    for panel, regime in zip(panels, regimes, strict=True):
        for arm in arms:
            points = [point for point in simulation.points if (point.regime, point.arm) == (regime, arm)]
            budgets, scores = [point.budget for point in points], [point.score for point in points]
            means = [score.mean for score in scores]
            (line,) = panel.plot(budgets, means, ".-", label=arm, lw=2.5 if arm == "mira" else 1.2)
            lows, highs = [score.low for score in scores], [score.high for score in scores]
            panel.fill_between(budgets, lows, highs, color=line.get_color(), alpha=0.1, lw=0)
        panel.set(title=regime, xlabel="Budget, in takes", xscale="log")
        panel.set_xticks(budgets, map(str, budgets))
        panel.minorticks_off()
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].set_ylabel("True adherence of the chosen take")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.suptitle(f"Simulation, not real music: {simulation.requests} requests, with 95% intervals")
    figure.savefig(target, dpi=90)
