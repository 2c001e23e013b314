"""`mira mcp`."""

from pathlib import Path
from typing import Annotated

import typer


def mcp(
    runs: Annotated[Path | None, typer.Option(metavar="DIR", help="Where runs are kept.", show_default="runs")] = None,
    backend: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A backend that clients may choose. Repeat it for more.")
    ] = None,
    max_budget: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="The most takes for one run.", show_default="50"),
    ] = None,
    wait: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="How long a call waits before it answers with a run's id.")
    ] = 45,
) -> None:
    """Serve an assistant over MCP, on standard input and output."""
    from mira.core.settings import Settings
    from mira.jobs.limits import Limits
    from mira.mcp.runs import Runs
    from mira.mcp.server import serve

    settings = Settings.load()
    serve(Runs(runs or settings.runs, Limits.of(settings, backend or (), max_budget)), wait_s=wait)
