"""Finding a study's requests, and each system's recording for them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from mira._support.tables import Layout, read_table
from mira.core.checks import Cut, FileFormat, Loudness, Stems
from mira.core.checks.playing import SheetMusic
from mira.core.errors import InputError
from mira.core.files import AUDIO_SUFFIXES, reading
from mira.planning.parser import read_request
from mira.research.bench.mura import cells
from mira.research.bench.mura.data import load
from mira.research.bench.mura.outside import request_of
from mira.research.study.design import LETTERS, Criterion, Task
from mira.run.journal import JOURNAL
from mira.run.snapshot import snapshot
from mira.run.state import RunState
from mira.verifiers.unchecked import is_about_the_file

REQUESTS = Layout(
    columns=("name", "request", "explicit", "inferred"),
    required=("name", "request"),
    example={"name": "chase", "request": "a tense chase, with low strings"},
    spellings={"name": "id", "request": "prompt"},
)

_UNHEARD = (Cut, FileFormat, Loudness, SheetMusic, Stems)
"""Wishes of which a clip keeps no trace."""


@dataclass(frozen=True)
class Lineup:
    """What a study is made from."""

    systems: tuple[str, ...]
    recordings: Mapping[Task, Sequence[Path]]
    """In the order of the systems."""
    notes: Sequence[str]


@dataclass(frozen=True)
class _Entry:
    """An audio file, or a run with its request and what it delivered."""

    path: Path
    audio: Path | None
    request: str | None = None


def line_up(folders: Sequence[Path], requests: Path | None) -> Lineup:
    """A system is named after its folder. Only requests that every system has a recording for are kept."""
    if not 2 <= len(folders) <= len(LETTERS):
        raise InputError(f"A study compares 2 to {len(LETTERS)} systems. Give a folder for each.")
    systems = tuple(folder.resolve().name for folder in folders)
    if twice := _repeated(systems):
        raise InputError(f"Two systems are called {twice}. Give their folders different names.")
    entries = [_entries_in(folder) for folder in folders]
    tasks = _read_tasks(requests) if requests else _tasks_of_runs(entry for own in entries for entry in own)
    found = [_match(own, tasks) for own in entries]
    notes = []
    for folder, own in zip(folders, found, strict=True):
        if missing := [task for task in tasks if task not in own]:
            notes.append(
                f"{folder} has no recording for {len(missing)} of {len(tasks)} requests, such as {missing[0].name}."
            )
    recordings = {task: [own[task] for own in found] for task in tasks if all(task in own for own in found)}
    if not recordings:
        advice = f"Name each file after its request, as in {tasks[0].name}.wav."
        raise InputError(" ".join(["No request has a recording from every system.", *notes, advice]))
    return Lineup(systems, recordings, [f"{note} Those are left out for every system." for note in notes])


def _entries_in(folder: Path) -> list[_Entry]:
    if (folder / JOURNAL).is_file():
        return [_run(folder)]
    with reading(folder):
        paths = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    files = [_Entry(path, path) for path in paths if path.suffix.lower() in AUDIO_SUFFIXES]
    return files + [_run(path) for path in paths if (path / JOURNAL).is_file()]


def _run(folder: Path) -> _Entry:
    """A run that stopped short has not had its budget, so its best take does not stand for the system."""
    result = snapshot(RunState.load(folder))
    return _Entry(folder, None if result.error else result.files.get("audio"), result.request)


def _match(entries: Sequence[_Entry], tasks: Sequence[Task]) -> dict[Task, Path]:
    """A run goes by its request where that is one task's alone. Anything else goes by its name."""
    by_name = {task.name.lower(): task for task in tasks}
    by_request: dict[str | None, Task | None] = {}
    for each in tasks:
        by_request[each.request] = None if each.request in by_request else each
    found: dict[Task, _Entry] = {}
    exact = {entry.path.stem.lower() for entry in entries} & by_name.keys()
    for entry in entries:
        task = by_request.get(entry.request) or request_of(f"{entry.path.name.lower()}.", by_name)
        if not (task and entry.audio):
            continue
        if task.name.lower() in exact and entry.request is None and entry.path.stem.lower() != task.name.lower():
            continue  # A stem or a shorter version, beside the piece itself.
        if (first := found.setdefault(task, entry)) != entry:
            raise InputError(f"{first.path} and {entry.path.name} are both for {task.name}. Keep one in the folder.")
    return {task: entry.audio for task, entry in found.items() if entry.audio}


def _tasks_of_runs(entries: Iterable[_Entry]) -> list[Task]:
    names: dict[str, str] = {}
    for entry in entries:
        if entry.request:
            names.setdefault(entry.request, entry.path.resolve().name)
    if not names:
        raise InputError("The folders hold no runs to take the requests from. List the requests with --requests.")
    return [_task(name, request) for request, name in names.items()]


def _read_tasks(path: Path) -> list[Task]:
    tasks = _benchmark_tasks(path) if path.suffix.lower() == ".json" else _table_tasks(path)
    if not tasks:
        raise InputError(f"{path} lists no requests. Give each a row, with its name.")
    return tasks


def _benchmark_tasks(path: Path) -> list[Task]:
    benchmark, tasks = load(str(path)), []
    for request in benchmark.requests:
        gold = benchmark.gold[request.id]
        items = tuple(Criterion(id=item.id, text=item.text, inferred=item.source == "completion") for item in gold)
        tasks.append(Task(name=request.id, request=request.prompt, items=items))
    return tasks


def _table_tasks(path: Path) -> list[Task]:
    tasks = []
    for row in read_table(path, REQUESTS, None).rows:
        with cells.reading(row, path):
            explicit, inferred = (_listed(row.values.get(column, "")) for column in ("explicit", "inferred"))
            tasks.append(_task(cells.text_in(row, "name"), cells.text_in(row, "request"), explicit, inferred))
    if twice := _repeated(task.name for task in tasks):
        raise InputError(f"{path} has two requests called {twice}. Give each a name of its own.")
    return tasks


def _task(name: str, request: str, explicit: Sequence[str] = (), inferred: Sequence[str] = ()) -> Task:
    """The items are never a run's own, since that run was steered towards them."""
    stated = explicit or [
        item.text for item in read_request(request) if not (isinstance(item.check, _UNHEARD) or is_about_the_file(item))
    ]
    items = (
        Criterion(id=f"r{number}", text=text, inferred=number > len(stated))
        for number, text in enumerate([*stated, *inferred], 1)
    )
    return Task(name=name, request=request, items=tuple(items))


def _listed(cell: str) -> list[str]:
    return [part.strip() for part in re.split(r"[;\n]", cell) if part.strip()]


def _repeated(names: Iterable[str]) -> str | None:
    return next((name for name, uses in Counter(map(str.lower, names)).items() if uses > 1), None)
