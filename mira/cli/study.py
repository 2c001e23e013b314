"""`mira study`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from mira.cli.terminal import AsJson, err, out, plain, print_json, warn
from mira.cli.view import NoOpen, Port, announcer

app = typer.Typer(no_args_is_help=True, help="Compare systems in a blind listening study.")

Study = Annotated[Path, typer.Argument(metavar="STUDY", help="The study's folder.", callback=Path.expanduser)]


@app.command()
def create(
    study: Study,
    systems: Annotated[
        list[Path], typer.Argument(metavar="SYSTEM...", help="For each system, a folder of audio files or of runs.")
    ],
    requests: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A table of name and request, or MuRA-Bench's JSON.", show_default="the runs' own"
        ),
    ] = None,
) -> None:
    """Make a study in a new folder, with anonymous clips that are matched in loudness."""
    from rich.progress import Progress

    from mira.research.study import clips
    from mira.research.study.sources import line_up

    lineup = line_up([system.expanduser() for system in systems], requests and requests.expanduser())
    for note in lineup.notes:
        warn(note)
    with Progress(console=err, transient=True) as progress:
        bar = progress.add_task("Making the clips", total=len(lineup.recordings))
        notes = clips.create(study, lineup, lambda: progress.advance(bar))
    for note in notes:
        warn(note)
    out.print(plain(f"Systems: {', '.join(lineup.systems)}. Requests: {len(lineup.recordings):,}."), soft_wrap=True)
    err.print(plain(f"Collect ratings with: mira study serve {shlex.quote(str(study))}"), soft_wrap=True)


@app.command()
def serve(
    study: Study,
    host: Annotated[str, typer.Option(help="Where to listen. Beyond loopback it needs MIRA_TOKEN.")] = "127.0.0.1",
    port: Port = 0,
    no_open: NoOpen = False,
) -> None:
    """Serve the raters' page. Every rating is saved as it is given, so stop whenever you like."""
    from mira.service import server

    server.study(study, host, port, announcer(no_open=no_open))


@app.command()
def report(study: Study, as_json: AsJson = False) -> None:
    """Show each system's mean ratings with 95% intervals, and write the ratings as tables."""
    from mira.cli.report import table
    from mira.research.study.design import Design
    from mira.research.study.output import ITEMS, write_report
    from mira.research.study.ratings import QUESTIONS, read_answers
    from mira.research.study.report import report_on

    design = Design.load(study)
    answers = read_answers(study, design)
    found = report_on(design, answers)
    folder = write_report(study, design, answers, found)
    for note in found.notes:
        warn(note)
    if as_json:
        print_json(found.model_dump(mode="json") | {"report": str(folder)})
    else:
        grid = table("System", "Explicit", "Inferred", "Overall", "Share of best")
        for system, means in found.systems.items():
            grid.add_row(plain(system), *(str(means.get(each, "–")) for each in QUESTIONS))
        counted = found.systems[design.systems[0]]
        grid.add_row("Requests", *(str(counted[each].requests if each in counted else 0) for each in QUESTIONS))
        out.print(f"Means over requests, with 95% t intervals. Raters: {found.raters:,}.\n")
        out.print(grid)
    err.print(plain(f"\nReport: {folder}"), soft_wrap=True)
    if found.item_ratings:
        command = f"mira bench agreement {shlex.quote(str(folder / ITEMS))} --evaluator NAME"
        err.print(plain(f"Compare an evaluator with the item ratings: {command}"), soft_wrap=True)
