"""`mira bench`. Each benchmark has a file."""

import typer

from mira.cli.bench import agreement, composer, constraints, edits, hearing, mura, notes, search, serial, speed, taste

app = typer.Typer(no_args_is_help=True, help="Benchmarks.")
for command in (
    mura.mura,
    agreement.agreement,
    hearing.hearing,
    search.search,
    edits.edits,
    notes.notes,
    constraints.constraints,
    composer.composer,
    serial.serial,
    taste.taste,
    speed.speed,
):
    app.command()(command)
