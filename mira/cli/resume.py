"""`mira resume`."""

from pathlib import Path
from typing import Annotated

import typer

from mira.cli import options
from mira.cli.terminal import AsJson


def resume(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="The run's folder.")],
    more: Annotated[int, typer.Option(metavar="N", help="Add N takes to the budget.")] = 0,
    note: Annotated[str | None, typer.Option(metavar="TEXT", help="Say what to change, or 'undo that'.")] = None,
    from_take: Annotated[str | None, typer.Option("--from", metavar="TAKE", help="Go on from this take.")] = None,
    format: options.NewFormat = None,
    bits: options.Bits = None,
    rate: options.Rate = None,
    loudness: options.Loudness = None,
    stems: options.Stems = False,
    pdf: options.Pdf = False,
    cuts: options.Cuts = None,
    strict: options.Strict = False,
    as_json: AsJson = False,
) -> None:
    """Finish an interrupted run, or take a finished one further."""
    from mira.agent import Agent
    from mira.cli.watching import watch

    watch(
        lambda on_event: Agent().resume(
            run,
            more=more,
            note=note,
            from_take=from_take,
            format=format,
            bits=bits,
            rate=rate,
            loudness=loudness,
            stems=stems or None,
            pdf=pdf or None,
            cuts=cuts,
            on_event=on_event,
        ),
        folder=run,
        as_json=as_json,
        strict=strict,
    )
