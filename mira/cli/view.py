"""`mira view`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from mira.cli.terminal import err, out, plain

Port = Annotated[int, typer.Option(min=0, max=65535, help="The port.", show_default="a free one")]
NoOpen = Annotated[bool, typer.Option("--no-open", help="Print the address, and open no browser.")]


def view(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder, or a folder of runs.")],
    port: Port = 0,
    no_open: NoOpen = False,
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

    from mira.service import server

    server.view(run, port, announcer(no_open=no_open))


def announcer(*, no_open: bool) -> Callable[[str], None]:
    """What to do with a page's address."""
    import threading
    import webbrowser

    def announce(address: str) -> None:
        out.print(plain(address), soft_wrap=True)
        err.print("Press Ctrl-C to stop.")
        if not no_open:  # Some browsers do not return until they have the page, which is not yet being served.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    return announce
