"""Arms that mira did not make: a folder of tracks, or a table of another evaluator's scores."""

import re
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

from mira._support.tables import Layout, read_table
from mira.core.errors import InputError
from mira.core.files import AUDIO_SUFFIXES
from mira.core.verdict import Verdict
from mira.research.bench.mura.cells import MAX_ROWS, number_in, reading, text_in
from mira.research.bench.mura.data import Benchmark
from mira.research.bench.mura.track import Track, Tracks

Request = TypeVar("Request")

SCORES = Layout(
    columns=("item", "score", "arm"),
    required=("item", "score"),
    example={"item": "MB-001-R01", "score": 0.8},
    spellings={"item": r"item[ _-]?id"},
    max_rows=MAX_ROWS,
)

_PREFERRED = (".wav", ".flac", ".mp3", ".ogg")
"""Services hand out a video or a preview beside such a file."""


def find_tracks(folder: Path, benchmark: Benchmark) -> tuple[Tracks, list[str]]:
    """Each request's track, and notes. A file's name is its request's id, or starts with that and a break."""
    try:
        paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in AUDIO_SUFFIXES)
    except OSError as error:
        raise InputError(f"{folder} cannot be read as a folder of tracks: {error.strerror}.") from error
    ids = {name.lower(): name for name in benchmark.gold}
    found: dict[str | None, list[Path]] = defaultdict(list)
    for path in paths:
        if not path.name.startswith("."):
            found[request_of(path.name.lower(), ids)].append(path)
    if not any(request.id in found for request in benchmark.requests):
        example = benchmark.requests[0].id
        raise InputError(f"{folder} has no track for any request. Name each after its id, as in {example}.mp3.")
    strays = found.get(None, [])
    notes = [f"{folder} has audio named after no request: {len(strays)}, such as {stray.name}." for stray in strays[:1]]
    return {request.id: _track(request.id, found[request.id]) for request in benchmark.requests}, notes


def read_scores(path: Path, benchmark: Benchmark, tab: str | None) -> dict[str | None, Tracks]:
    """By the name in the `arm` column, or None where there is none."""
    known = benchmark.items_by_id()
    arms: dict[str | None, dict[str, float | None]] = defaultdict(dict)
    for row in read_table(path, SCORES, tab).rows:
        with reading(row, path):
            name, score = text_in(row, "item"), number_in(row, "score")
            if name.lower() not in known:
                example = next(iter(known.values()))[1].id
                raise InputError(f"The data has no item {name[:80]!r}. An item's id is like {example}.")
            if score is not None and not 0 <= score <= 1:
                raise InputError(f"The score {row.values['score']} is outside 0 to 1. Rescale the column.")
            if arms[row.values.get("arm")].setdefault(known[name.lower()][1].id, score) != score:
                raise InputError(f"{name} has another score above. Keep one, or tell them apart in an arm column.")
    if None in arms and len(arms) > 1:
        raise InputError(f"{path} names an arm in some rows only. Fill in the whole column.")
    return {arm: _scored(scores, benchmark, path) for arm, scores in arms.items()}


def request_of(name: str, ids: Mapping[str, Request]) -> Request | None:
    """The request with the longest id that starts a file's name and is followed by a break, all in lower case."""
    starts = [name[: pause.start()] for pause in re.finditer(r"[\W_]", name)]
    return next((ids[start] for start in reversed(starts) if start in ids), None)


def _track(request: str, paths: list[Path]) -> Track:
    readable = [path for path in paths if path.suffix.lower() in _PREFERRED] or paths
    if len(readable) > 1:
        raise InputError(
            f"{readable[0]} and {readable[1].name} are both tracks for {request}. Keep one, or give each set a folder."
        )
    if readable:
        return Track(files={"audio": readable[0].absolute()})
    return Track(error="No track is named after this request.")


def _scored(scores: dict[str, float | None], benchmark: Benchmark, path: Path) -> Tracks:
    tracks = {}
    for request in benchmark.requests:
        given = {item.id: scores.get(item.id) for item in benchmark.gold[request.id] if item.id in scores}
        verdicts = {
            name: Verdict.unchecked("no score") if score is None else Verdict.estimated(score, f"from {path.name}")
            for name, score in given.items()
        }
        tracks[request.id] = Track(verdicts=verdicts) if given else Track(error="The table has no row for it.")
    return tracks
