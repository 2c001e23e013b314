"""`mira batch`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from mira.cli import options
from mira.cli.terminal import AsJson, print_json


def batch(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, XLSX or JSON Lines, with a request column.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where the music goes. Name it again to resume.")],
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="Which sheet, if several hold requests.")] = None,
    backend: Annotated[str | None, typer.Option(help="The generator, for rows that name none.")] = None,
    budget: Annotated[
        int | None, typer.Option(help="The most takes, for rows that give no budget.", show_default="9")
    ] = None,
    planner: options.PlannerName = None,
    listener: options.ListenerNames = None,
    seed: Annotated[int, typer.Option(help="The seed, for rows that give none.")] = 0,
    audio_format: Annotated[
        Literal["wav", "flac", "mp3", "ogg"],
        typer.Option("--format", case_sensitive=False, help="The audio format."),
    ] = "wav",
    paper: options.Paper = False,
    workers: Annotated[int, typer.Option(min=1, help="How many rows to work on at once.")] = 1,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Work on this Ray cluster.")] = None,
    gpus: Annotated[float, typer.Option(help="The GPUs that each Ray worker reserves.")] = 0,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Check the rows, and write and spend nothing.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make the music for every row of a cue sheet. Run it again to resume."""
    from mira.batch.output import require_usable
    from mira.batch.plan import Defaults, plan_batch
    from mira.batch.report import Report
    from mira.cli.batch_progress import carry_out, show_ending, show_plan, show_rows
    from mira.core.errors import InputError, MiraError
    from mira.core.options import Options
    from mira.core.settings import Settings

    budget = Settings.load().budget if budget is None else budget
    search = Options.checked(budget=budget, seed=seed, format=audio_format, paper=paper)
    require_usable(out)
    plan = plan_batch(file, out, Defaults(options=search, backend=backend, planner=planner, listener=listener), sheet)
    report = Report(plan, out)
    if dry_run and not as_json:
        show_rows(report)
    show_plan(plan)
    try:
        if not plan.tasks:
            raise InputError(f"No row of {file} can be used.")
        if not dry_run:
            carry_out(plan, report, out, workers=workers, ray=ray, gpus=gpus)
            show_ending(report, out, as_json=as_json)
            if not any(outcome.files for outcome in report.outcomes):
                raise MiraError("No row came out. Mend the cause, and run the same command again.")
    finally:
        if as_json:
            print_json(report.to_dict())
