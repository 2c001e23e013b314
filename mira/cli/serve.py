"""`mira serve`."""

from pathlib import Path
from typing import Annotated

import typer

from mira.cli.terminal import err, plain


def serve(
    host: Annotated[str, typer.Option(help="Where to listen. Beyond loopback it needs MIRA_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    runs: Annotated[Path | None, typer.Option(metavar="DIR", help="Where runs are kept.", show_default="runs")] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="How many runs to work on at once.")] = None,
    backend: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A backend that clients may choose. Repeat it for more.")
    ] = None,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Put the workers on a Ray cluster.")] = None,
    gpus: Annotated[float, typer.Option(min=0, help="GPUs for each worker on the cluster.")] = 0,
) -> None:
    """Serve the HTTP API, and a page for starting, hearing and continuing runs."""
    from mira.service import server

    deployment = server.Deployment(
        host=host, port=port, runs=runs, backends=backend or (), workers=workers, ray=ray, gpus=gpus
    )
    server.serve(deployment, lambda message: err.print(plain(message), soft_wrap=True))
