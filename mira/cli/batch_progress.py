"""Following a batch in the terminal, from its plan to its summary."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.text import Text

from mira._support.tables import Row
from mira.batch.output import SUMMARY, Output
from mira.batch.plan import RUNS, Batch, Cue
from mira.batch.report import Report
from mira.batch.runner import Outcome, run_tasks
from mira.cli.report import table
from mira.cli.terminal import err, out, plain, warn
from mira.core.errors import MiraError
from mira.core.wishes import Wishes
from mira.jobs.pool import open_pool

_COLOURS = {"passed": "green", "unmet": "yellow"}
_MOST_LISTED = 12
_MANY_ROWS = 50


def progress_bar() -> Progress:
    columns = "{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    return Progress(*columns, console=err, transient=True, disable=not err.is_terminal, redirect_stdout=False)


def while_checking(rows: Sequence[Row]) -> Iterator[Row]:
    if len(rows) > _MANY_ROWS and not err.is_terminal:
        err.print(f"Checking {len(rows):,} rows.")
    with progress_bar() as progress:
        yield from progress.track(rows, description="Checking")


def show_rows(report: Report) -> None:
    columns = "row", "name", "duration", "backend", "budget", "status", "request"
    grid = table(*(column.capitalize() for column in columns))
    for row in report.rows():
        cells = (f"{value:g} s" if isinstance(value := row[column], float) else value or "" for column in columns)
        grid.add_row(*(plain(" ".join(str(cell).split())[:80]) for cell in cells))
    out.print(grid)
    out.print()


def show_plan(batch: Batch) -> None:
    for note in batch.notes:
        warn(note)
    problems = defaultdict(list)
    for cue in batch.cues:
        if cue.problem:
            problems[cue.problem].append(str(cue.row))
    for problem, rows in problems.items():
        more = f" and {len(rows) - _MOST_LISTED} more" if len(rows) > _MOST_LISTED else ""
        label = f"{'Rows' if len(rows) > 1 else 'Row'} {', '.join(rows[:_MOST_LISTED])}{more}: "
        err.print(Text.assemble((label, "red"), plain(problem)), soft_wrap=True)
    states = Counter(_state(cue) for cue in batch.cues)
    err.print(f"Rows: {', '.join(f'{count:,} {state}' for state, count in states.items())}.")
    spending: Counter[str] = Counter()
    for task in batch.tasks:
        parts = task.parts
        spending[f"backend {parts.backend}, planner {parts.planner}, verifiers {', '.join(parts.verifiers)}"] += (
            task.generations
        )
    err.print(f"Generations: at most {batch.generations:,}.", style="bold")
    for names, count in (+spending).items():
        err.print(plain(f"  {count:,} with {names}"), soft_wrap=True)


def run_batch(batch: Batch, report: Report, folder: Path, *, workers: int, ray: str | None, gpus: float) -> Path:
    """Work on the rows, and say where the summary is."""
    tasks = [task for task in batch.tasks if not task.complete]
    with Output.open(folder) as output:
        try:
            report.deliver_complete(output)
            output.summarise(report.rows())
            if tasks:
                with open_pool(min(workers, len(tasks)), ray, gpus) as pool, progress_bar() as progress:
                    for task, outcome in progress.track(run_tasks(tasks, pool), len(tasks), description="Making"):
                        for cue, delivered in report.deliver(task, outcome, output):
                            _show_row(cue, delivered)
        except (KeyboardInterrupt, MiraError):
            err.print("Stopped. What is finished is kept, and the same command goes on from there.")
            raise
        finally:
            if (summary := output.summarise(report.rows())).name != SUMMARY:
                warn(f"{SUMMARY} has your changes, so it is kept, and mira's own is {summary.name}.")
    return summary


def show_ending(report: Report, summary: Path, *, as_json: bool) -> None:
    warnings = Counter(warning for outcome in report.outcomes for warning in outcome.warnings)
    for warning, _ in warnings.most_common(_MOST_LISTED):
        warn(warning)
    if len(warnings) > _MOST_LISTED:
        warn(f"{len(warnings) - _MOST_LISTED:,} more notes are in the summary.")
    if as_json:
        return
    statuses = Counter(map(_status, report.outcomes))
    out.print(f"\n{', '.join(f'{count:,} {status}' for status, count in statuses.most_common())}.")
    counts = [outcome.wishes for outcome in report.outcomes if outcome.wishes]
    if counts:
        out.print(str(Wishes(**{name: sum(getattr(each, name) for each in counts) for name in Wishes.model_fields})))
    out.print(plain(f"Summary: {summary}"), soft_wrap=True)
    out.print(plain(f"To hear the takes: mira view {shlex.quote(str(summary.parent / RUNS))}"), soft_wrap=True)


def _state(cue: Cue) -> str:
    if cue.task is None:
        return "invalid"
    return "already done" if cue.task.complete else "to resume" if cue.task.accepted else "to make"


def _status(outcome: Outcome) -> str:
    unverified = outcome.status == "unmet" and outcome.wishes and not outcome.wishes.verified
    return "not verified" if unverified else outcome.status


def _show_row(cue: Cue, outcome: Outcome) -> None:
    status = f"{_status(outcome):<7} ", _COLOURS.get(outcome.status, "red")
    unmet = f" Unmet: {'; '.join(outcome.unmet)}." if outcome.unmet else ""
    edits = f" Edited: {'; '.join(outcome.edits)}." if outcome.edits else ""
    detail = plain(outcome.error or f"{outcome.wishes or ''}{unmet}{edits}", "dim")
    err.print(Text.assemble(f"Row {cue.row:<5}", status, plain(cue.name, "bold"), "  ", detail), soft_wrap=True)
