"""`mira bench notes`."""

from typing import Annotated

import typer

from mira.cli.terminal import AsJson, err, out, plain, print_json


def notes(
    chains: Annotated[int, typer.Option(min=1, metavar="N", help="How many chains of three notes to run.")] = 200,
    tuning: Annotated[bool, typer.Option("--tuning", help="Use the styles and wordings of development.")] = False,
    audio: Annotated[bool, typer.Option("--audio", help="Also record each take, which is slower.")] = False,
    as_json: AsJson = False,
) -> None:
    """Give composed pieces notes, and check in their MIDI that each changes what it names and nothing else."""
    from rich.progress import track

    from mira.cli.report import table
    from mira.research.bench.notes.runner import run_chain, summary

    seeds = track(range(chains), "Chains", console=err, transient=True, disable=not err.is_terminal)
    outcomes = [each for seed in seeds for each in run_chain(seed, held_out=not tuning, audio=audio)]
    faults = [each for each in outcomes if not (each.obeyed and each.rest_kept) or each.tune_kept is False]
    if as_json:
        print_json({"figures": summary(outcomes), "faults": [each.model_dump() for each in faults]})
        return
    rows = table("Figure", "Value")
    for name, value in summary(outcomes).items():
        rows.add_row(name, "none" if value is None else f"{value:g}")
    out.print(rows)
    for fault in faults:
        what = "changed more than it names" if fault.obeyed else "not obeyed"
        out.print(plain(f"{what}: {fault.request} (seed {fault.seed}) > {' > '.join(fault.notes)}"), soft_wrap=True)
