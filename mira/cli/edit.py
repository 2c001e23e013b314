"""`mira edit`."""

from pathlib import Path
from typing import Annotated

import typer

from mira.cli import options
from mira.cli.terminal import AsJson


def edit(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A recording or a score. It is never changed.")],
    request: Annotated[str, typer.Argument(metavar="REQUEST", help="What it should become, in your own words.")] = "",
    backend: Annotated[
        str | None, typer.Option(help="A generator that may repaint or extend it.", show_default="none")
    ] = None,
    budget: Annotated[
        int | None, typer.Option(help="The most edits to ask of that generator.", show_default="9")
    ] = None,
    listener: options.ListenerNames = None,
    rubric: options.RubricFile = None,
    format: options.Format = "wav",
    bits: options.Bits = None,
    rate: options.Rate = None,
    loudness: options.Loudness = None,
    stems: options.Stems = False,
    pdf: options.Pdf = False,
    cuts: options.Cuts = None,
    out: options.RunFolder = None,
    strict: options.Strict = False,
    as_json: AsJson = False,
) -> None:
    """Fit your own recording or score to a request, and show the evidence."""
    from mira.agent import Agent
    from mira.cli.watching import watch

    agent = Agent(backend, listener=listener, budget=budget)
    watch(
        lambda on_event: agent.edit(
            file,
            request,
            rubric=rubric,
            format=format,
            bits=bits,
            rate=rate,
            loudness=loudness,
            stems=stems,
            pdf=pdf,
            cuts=cuts,
            out=out,
            on_event=on_event,
        ),
        folder=out,
        as_json=as_json,
        strict=strict,
    )
