"""`mira serial`."""

from pathlib import Path
from typing import Annotated

import typer

from mira.cli.terminal import AsJson


def serial(
    brief: Annotated[str, typer.Argument(metavar="BRIEF", help='Such as "a 16-bar three-voice canon".')],
    row: Annotated[
        str | None, typer.Option(help='Twelve notes, as "E F G Db ..." or "4 5 7 1 ...".', show_default="drawn")
    ] = None,
    seed: Annotated[int, typer.Option(help="Another seed gives other music.")] = 0,
    budget: Annotated[int, typer.Option(help="The most pieces to try, if one fails the gate or the brief.")] = 4,
    no_model: Annotated[
        bool, typer.Option("--no-model", help="Use the built-in proposer, even if a model is set.")
    ] = False,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The run's folder: new, or empty.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write a twelve-tone piece, and show that it keeps the rules and the brief."""
    from mira.cli.watching import watch
    from mira.serial import compose

    use_model = False if no_model else None
    watch(
        lambda on_event: compose(
            brief, row=row, seed=seed, budget=budget, use_model=use_model, out=out, on_event=on_event
        ),
        folder=out,
        as_json=as_json,
    )
