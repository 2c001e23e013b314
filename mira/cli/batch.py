"""`mira batch`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from mira.cli import options
from mira.cli.terminal import AsJson, print_json


@options.with_run_flags
def batch(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, XLSX or JSON Lines, with a request column.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the music goes. Name it again to resume.")],
    fields: dict[str, Any],
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="Which sheet, if several hold requests.")] = None,
    workers: Annotated[int, typer.Option(min=1, help="How many rows to work on at once.")] = 1,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Work on this Ray cluster.")] = None,
    gpus: Annotated[float, typer.Option(help="The GPUs that each Ray worker reserves.")] = 0,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the rows, and write and spend nothing.")] = False,
    strict: options.Strict = False,
    as_json: AsJson = False,
) -> None:
    """Make the music for every row of a cue sheet. Run it again to resume.

    A row's own cell overrules the flag of the same name.
    """
    from mira.batch.output import require_usable
    from mira.batch.plan import plan_batch
    from mira.batch.report import Report
    from mira.cli.batch_progress import run_batch, show_ending, show_plan, show_rows, while_checking
    from mira.core.errors import InputError, MiraError

    require_usable(out)
    plan = plan_batch(file, out, fields, sheet, track=while_checking)
    report = Report(plan, out)
    if dry_run and not as_json:
        show_rows(report)
    show_plan(plan)
    try:
        if not plan.tasks:
            raise InputError(f"No row of {file} can be used.")
        if not dry_run:
            summary = run_batch(plan, report, out, workers=workers, ray=ray, gpus=gpus)
            show_ending(report, summary, as_json=as_json)
            if not any(outcome.files for outcome in report.outcomes):
                raise MiraError("No row came out. Mend the cause, and run the same command again.")
            if strict and not all(outcome.all_met for outcome in report.outcomes):
                raise typer.Exit(3)
    finally:
        if as_json:
            print_json(report.to_dict())
