"""`mira verify`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mira.cli import options
from mira.cli.terminal import AsJson, out, plain, print_json, warn

if TYPE_CHECKING:
    from mira.jobs.reports import FileReport, Repaired, TuneReport


def verify(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An ABC, MusicXML, MIDI or audio file.")],
    request: Annotated[str | None, typer.Option(metavar="TEXT", help="What it should be.")] = None,
    rubric: options.RubricFile = None,
    repair: Annotated[bool, typer.Option("--repair", help="Save a copy of a score, edited to meet the items.")] = False,
    target: Annotated[
        Path | None,
        typer.Option("--out", metavar="FILE", help="The ABC file for that copy.", show_default="beside FILE"),
    ] = None,
    lyrics: options.LyricsFile = None,
    planner: options.PlannerName = None,
    listener: options.ListenerNames = None,
    no_tools: options.NoTools = False,
    paper: options.Paper = False,
    strict: options.Strict = False,
    as_json: AsJson = False,
) -> None:
    """Judge a file, or each tune of a tunebook, item by item. The exit status is 3 if an item fails."""
    from mira.agent import Agent

    agent = Agent(planner=planner, listener=listener, tools=not no_tools, paper=paper)
    report = agent.verify(file, request, rubric=rubric, lyrics=options.read_lyrics(lyrics), repair=repair, out=target)
    for message in report.warnings:
        warn(message)
    if as_json:
        print_json(report.model_dump(mode="json"))
    else:
        (_show_book if report.tunes else _show_tune)(report)
        if repair:
            _show_outcome(report)
    if report.failed or (strict and not report.all_met):
        raise typer.Exit(3)


def _show_tune(report: "FileReport") -> None:
    from mira.cli.report import show_verdicts

    if report.repair is None:
        show_verdicts(report.rubric, {"Verdict": report.verdicts})
        return
    mended = {
        name: verdict.model_copy(update={"evidence": f"was: {report.verdicts[name].evidence}"})
        for name, verdict in report.repair.verdicts.items()
        if verdict.passed and report.verdicts[name].passed is False
    }
    show_verdicts(report.rubric, {"As given": report.verdicts, "Repaired": report.repair.verdicts | mended})
    out.print(f"\nRepair {_tally(report.repair)}:")
    for change in report.repair.changes:
        out.print(plain(f"  {change}"))


def _show_book(report: "FileReport") -> None:
    from rich.text import Text

    from mira.cli.report import table
    from mira.core.wishes import Wishes

    repaired = report.repaired_file is not None
    grid = table("Tune", "Title", "Verdict", *(["Repair"] if repaired else []), "What fails")
    for tune in report.tunes:
        checked = Wishes.of(report.rubric, tune.verdicts).verified
        mark = Text("FAIL", "red") if tune.failed else Text("pass", "green") if checked else Text("unchecked", "dim")
        edits = [_tally(tune.repair) if tune.repair else ""] if repaired else []
        grid.add_row(plain(tune.number), plain(tune.title), mark, *edits, plain(_faults(report, tune)))
    out.print(grid)
    out.print(f"\n{sum(tune.failed for tune in report.tunes)} of {len(report.tunes)} tunes fail.")
    items, tunes = report.rubric.items, report.tunes
    if unchecked := [item.text for item in items if all(tune.verdicts[item.id].passed is None for tune in tunes)]:
        out.print(plain(f"Unchecked: {'; '.join(unchecked)}.", "dim"))


def _faults(report: "FileReport", tune: "TuneReport") -> str:
    verdicts = (tune.repair or tune).verdicts
    failing = (item for item in report.rubric.items if verdicts[item.id].passed is False)
    return tune.error or "\n".join(f"{item.text}: {verdicts[item.id].evidence}" for item in failing)


def _tally(repair: "Repaired") -> str:
    removed = f" and removed {repair.notes_removed}" if repair.notes_removed else ""
    return f"changed {repair.notes_changed} of {repair.notes} notes{removed}"


def _show_outcome(report: "FileReport") -> None:
    if report.repaired_file:
        out.print(plain(f"\nSaved {report.repaired_file}"), soft_wrap=True)
        out.print("A repaired tune is written afresh, without ornaments or layout.", style="dim")
    else:
        out.print("No edit mends that, so nothing was saved." if report.failed else "Nothing needs repair.")
