"""The files of a study's report."""

from collections.abc import Iterator
from pathlib import Path

from mira._support.tables import write_csv
from mira.research.bench.mura.output import can_plot, new_report
from mira.research.study.design import Design
from mira.research.study.ratings import INTENTS, Answers
from mira.research.study.report import Report

ITEMS = "items.csv"


def write_report(study: Path, design: Design, answers: Answers, report: Report) -> Path:
    """Returns the report's own new folder."""
    intents = ((*subject[:4], value) for subject, value in answers.items() if subject.item is None)
    with new_report(study) as folder:
        (folder / "report.json").write_text(report.model_dump_json(indent=2), encoding="utf-8")
        write_csv(folder / "intents.csv", ("rater", "request", "system", "question", "rating"), intents)
        columns = ("clip", "item", "rating", "request", "text", "system", "rater")
        write_csv(folder / ITEMS, columns, _item_rows(design, answers))
        if can_plot():
            _plot(report, folder / "intents.png")
    return folder


def _item_rows(design: Design, answers: Answers) -> Iterator[tuple[object, ...]]:
    """As `mira bench agreement` reads them, with each clip's path from the report's folder."""
    items = {(task.name, item.id): (task, item) for task in design.tasks for item in task.items}
    for subject, value in answers.items():
        if subject.item is not None:
            task, item = items[subject.request, subject.item]
            clip = f"../../{design.clip(task, subject.system).as_posix()}"
            yield clip, item.id, value, task.name, item.text, subject.system, subject.rater


def _plot(report: Report, target: Path) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({"text.parse_math": False}):
        figure = Figure(figsize=(10, 1.6 + 0.5 * len(report.systems)), layout="constrained")
        for panel, intent in zip(figure.subplots(1, len(INTENTS), sharey=True), INTENTS, strict=True):
            panel.set(title=f"{intent.capitalize()} intent", xlim=(1, 5), xticks=range(1, 6))
            panel.set_yticks(range(len(report.systems)), list(report.systems))
            panel.set_ylim(len(report.systems) - 0.5, -0.5)
            panel.spines[["top", "right"]].set_visible(False)
            for place, means in enumerate(report.systems.values()):
                if value := means.get(intent):
                    margin = None if value.high is None else value.high - value.mean
                    panel.barh(place, value.mean, xerr=margin, color=f"C{place}", capsize=4)
                    panel.set_xlabel(f"n = {value.requests}")
        figure.suptitle("Blind ratings from 1 to 5, with 95% t intervals over requests")
        figure.savefig(target, dpi=110)
