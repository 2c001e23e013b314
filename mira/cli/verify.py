"""`mira verify`."""

from pathlib import Path
from typing import Annotated

import typer

from mira.cli import options
from mira.cli.terminal import AsJson, print_json


def verify(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="An ABC or audio file.")],
    request: Annotated[str | None, typer.Option(metavar="TEXT", help="What it should be.")] = None,
    rubric: options.RubricFile = None,
    lyrics: options.LyricsFile = None,
    planner: options.PlannerName = None,
    listener: options.ListenerNames = None,
    no_tools: options.NoTools = False,
    paper: options.Paper = False,
    as_json: AsJson = False,
) -> None:
    """Judge a file, item by item. The exit status is 3 if an item fails."""
    from mira.agent import Agent
    from mira.cli.report import show_verdicts

    agent = Agent(planner=planner, listener=listener, tools=not no_tools, paper=paper)
    report = agent.verify(file, request, rubric=rubric, lyrics=options.read_lyrics(lyrics))
    if as_json:
        print_json(report.model_dump(mode="json"))
    else:
        show_verdicts(report.rubric, {"Verdict": report.verdicts})
    if any(verdict.passed is False for verdict in report.verdicts.values()):
        raise typer.Exit(3)
