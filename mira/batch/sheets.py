"""Reading a cue sheet."""

from pathlib import Path

from mira._support.tables import Layout, Table, read_table
from mira.core.options import Options
from mira.core.planner import Brief

FIRST_COLUMNS = "request", "name", "duration", "backend", "budget", "seed", "lyrics"
"""All that mira 0.1 read. A sheet made for it may use a later column's heading for something else."""

CUE_SHEET = Layout(
    columns=tuple(
        name
        for name in dict.fromkeys((*FIRST_COLUMNS, "taste", *Brief.model_fields, *Options.model_fields))
        if name not in ("rubric", "source", "heard")
    ),
    required=("request",),
    example={"name": "theme", "request": "a calm waltz", "duration": 90},
    spellings={"duration": r"duration[ _]*[(\[]?(in )?(s|secs?|seconds|mm?:ss)[)\]]?"},
)


def read_sheet(path: Path, tab: str | None = None) -> Table:
    return read_table(path, CUE_SHEET, tab)
