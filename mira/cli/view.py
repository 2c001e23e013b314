"""`mira view`."""

from pathlib import Path
from typing import Annotated

import typer

from mira.cli.terminal import err, out, plain


def view(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder, or a folder of runs.")],
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port.", show_default="a free one")] = 0,
    no_open: Annotated[bool, typer.Option("--no-open", help="Print the address, and open no browser.")] = False,
    target: Annotated[
        Path | None, typer.Option("--export", metavar="FILE.html", help="Write one page that opens offline instead.")
    ] = None,
) -> None:
    """Hear a run's takes in the browser, and see why one won."""
    if target is not None:
        from mira.viewer.export import export

        with err.status("Packing the audio and the scores"):
            export(run.expanduser(), target.expanduser())
        out.print(plain(target), soft_wrap=True)
        return

    import threading
    import webbrowser

    from mira.service import server

    def announce(address: str) -> None:
        out.print(plain(address), soft_wrap=True)
        err.print("Press Ctrl-C to stop.")
        if not no_open:  # Some browsers do not return until they have the page, which is not yet being served.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    server.view(run, port, announce)
