"""`mira bench composer`."""

from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

import typer

from mira.cli.terminal import AsJson, err, out, plain, print_json

if TYPE_CHECKING:
    from mira.research.bench.composer.report import Report


def composer(
    arrangements: Annotated[
        Path | None, typer.Option(metavar="DIR", help="People's MIDI arrangements, to set the band pieces beside.")
    ] = None,
    genres: Annotated[bool, typer.Option(help="Also record 80 pieces, for the tagger to tell apart.")] = True,
    folder: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="Keep the takes here, and measure any that are.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Measure how the composer's tunes vary, and whether its genres can be told apart."""
    from tempfile import TemporaryDirectory

    from mira.research.bench.composer.report import report

    with TemporaryDirectory() as scratch, err.status("Composing") as status:
        found = report(
            folder.expanduser() if folder else Path(scratch),
            arrangements=arrangements.expanduser() if arrangements else None,
            genres=genres,
            on_start=status.update,
        )
    if as_json:
        print_json(found.model_dump(mode="json"))
    else:
        _show(found)


def _show(report: "Report") -> None:
    from mira.cli.report import table

    pieces = report.variety["all pieces"]
    grid = table("", "Count", "Commonest template", *(name.capitalize() for name in pieces.measures))
    for name, row in report.variety.items():
        spreads = (f"{each.median:.2f} ({each.low:.2f}-{each.high:.2f})" for each in row.measures.values())
        grid.add_row(name, str(row.tunes), f"{row.template_share:.0%}", *spreads)
    out.print(grid)
    out.print(plain("\nMedians, with the 10th and 90th percentiles."))
    out.print(plain(f"The commonest template of all pieces {pieces.commonest_template}."))
    if report.genre_aucs:
        grid = table("Genre", "AUC")
        for genre, auc in (*report.genre_aucs.items(), ("mean", fmean(report.genre_aucs.values()))):
            grid.add_row(genre, f"{auc:.2f}")
        out.print()
        out.print(grid)
