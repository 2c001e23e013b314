"""The `mira` command. Each command has a file, and imports what it needs only when it runs."""

import atexit
import gc
import io
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from mira.cli import (
    batch,
    bench,
    doctor,
    edit,
    fetch,
    inspect,
    mcp,
    rank,
    resume,
    rubric,
    run,
    serial,
    serve,
    study,
    taste,
    train,
    verify,
    view,
)
from mira.cli.arguments import TakesWords
from mira.cli.help import PlainHelp
from mira.cli.terminal import complain
from mira.core.errors import InputError, MiraError

_OBJECTS_BETWEEN_COLLECTIONS = 50_000

app = typer.Typer(cls=PlainHelp, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    run.run,
    edit.edit,
    resume.resume,
    rubric.rubric,
    verify.verify,
    rank.rank,
    inspect.inspect,
    view.view,
    batch.batch,
    serve.serve,
    mcp.mcp,
    serial.serial,
    doctor.doctor,
    fetch.fetch,
):
    app.command(cls=TakesWords)(command)
app.add_typer(taste.app, name="taste")
app.add_typer(study.app, name="study")
app.add_typer(train.app, name="train")
app.add_typer(bench.app, name="bench")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"mira {version('mira-music')}")
        raise typer.Exit


@app.callback()
def _mira(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")] = False,
) -> None:
    """Get the music you asked for from any generator, with the evidence."""


def main() -> None:
    """Exit status: 0 a result, 1 nothing usable, 2 bad usage or input, 3 a check was not met, 130 Ctrl-C."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # Redirected output on Windows holds few of the world's letters.
        sys.stdout.reconfigure(errors="backslashreplace")
    # Most objects are imported modules' own and never die, so searching them for garbage, now or at exit, is wasted.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    try:
        app()
    except MemoryError:
        complain("mira ran out of memory. Close other programs or use shorter music. A run can then be resumed.")
        sys.exit(1)
    except MiraError as error:
        complain(str(error))
        sys.exit(2 if isinstance(error, InputError) else 1)
    except SystemExit as leaving:
        if leaving.code == 130:
            # An ordinary exit would wait for the thread that is still inside the backend.
            sys.stderr.flush()
            os._exit(130)
        raise
