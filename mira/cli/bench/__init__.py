"""`mira bench`. Each benchmark has a file."""

import typer

from mira.cli.bench import search, speed

app = typer.Typer(no_args_is_help=True, help="Benchmarks.")
for command in (search.search, speed.speed):
    app.command()(command)
