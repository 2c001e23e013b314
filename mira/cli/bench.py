"""`mira bench`."""

import typer

from mira.cli.terminal import AsJson, err, out, print_json

app = typer.Typer(no_args_is_help=True, help="Benchmarks.")


@app.command()
def speed(as_json: AsJson = False) -> None:
    """Measure speed and memory, as ratios within one run."""
    from mira.bench.speed import SECTIONS
    from mira.cli.report import table

    figures: dict[str, float] = {}
    for name, measure in SECTIONS.items():
        err.print(f"Measuring: {name}", style="dim")
        figures |= measure()
    if as_json:
        print_json(figures)
        return
    grid = table("Figure", "Value")
    for name, value in figures.items():
        grid.add_row(name, f"{value:.3g}")
    out.print(grid)
