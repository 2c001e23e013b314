"""Checking every row, and finding what is left to do. Nothing is written or spent."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from mira._support.tables import Row
from mira.batch.cells import value_in
from mira.batch.names import Names
from mira.batch.sheets import FIRST_COLUMNS, read_sheet
from mira.core.errors import BackendUnavailable, ConfigError, InputError, MiraError
from mira.core.files import digest, reading
from mira.core.options import DeliveryOptions
from mira.core.settings import Settings
from mira.core.wording import slug
from mira.jobs.operations import check_inputs, validate
from mira.jobs.spec import RunSpec
from mira.planning.material import require_themes
from mira.run.assembly import assemble
from mira.run.delivery.form import Form, reformatting
from mira.run.events import Parts, Started
from mira.run.inputs import input_files
from mira.run.journal import require_vacant
from mira.run.state import RunState
from mira.score.files import score_among
from mira.taste import load_taste
from mira.verifiers import USUAL

RUNS = "runs"
MAX_LISTED_ROWS = 20


@dataclass(frozen=True, kw_only=True)
class Task:
    """One run. Rows that ask for the very same thing share it."""

    spec: RunSpec
    folder: Path
    generations: int
    """The most that it may still spend."""
    theme_from: Path | None = None
    """The run of the row that gives its theme, which has to end first."""
    started: Started | None = None
    """The first line of its journal, if it has one."""
    complete: bool = False
    new_form: Form = field(default_factory=dict)
    """The options of delivery that differ from those it was last given."""

    @property
    def accepted(self) -> bool:
        return self.started is not None

    @property
    def parts(self) -> Parts:
        return (self.started or self.spec).parts


@dataclass(frozen=True, kw_only=True)
class Cue:
    """A row, with either its task or its problem."""

    row: int
    name: str
    request: str
    task: Task | None = None
    problem: str | None = None


@dataclass(frozen=True)
class Batch:
    cues: list[Cue]
    tasks: list[Task]
    notes: list[str]

    @property
    def generations(self) -> int:
        return sum(task.generations for task in self.tasks)


def plan_batch(
    sheet: Path,
    out: Path,
    defaults: Mapping[str, Any],
    tab: str | None = None,
    track: Callable[[Sequence[Row]], Iterable[Row]] = iter,
) -> Batch:
    """`defaults` are the keywords of `RunSpec.of` for a row's empty cells. `track` may show how far it has got."""
    checker = _Checker(sheet.parent, out.absolute() / RUNS, defaults)
    table = read_sheet(sheet, tab)
    checker.know(table.rows)
    names = Names()
    cues = []
    for row in track(table.rows):
        request = row.values.get("request", "")
        cue = Cue(row=row.number, name=names.claim(row.values.get("name") or slug(request)), request=request)
        try:
            cues.append(replace(cue, task=checker.task_for(row)))
        except MiraError as error:
            cues.append(replace(cue, problem=str(error)))
    notes = [*table.notes(), *checker.notes()]
    return Batch(cues, list(checker.tasks.values()), notes)


class _Checker:
    def __init__(self, beside: Path, runs: Path, defaults: Mapping[str, Any]) -> None:
        self.tasks: dict[Path, Task] = {}
        self._beside = beside
        self._runs = runs
        self._defaults = dict(defaults)
        self._settings = Settings.load()
        self._unready: dict[str, str] = {}
        self._rows_by_note: dict[tuple[str, str], list[int]] = defaultdict(list)
        self._rows_by_name: dict[str, list[Row]] = defaultdict(list)
        self._checked: dict[int, Task | MiraError] = {}
        self._digest = cache(digest)
        self._taste = cache(lambda name: load_taste(name, self._settings))
        check_inputs(self._spec({"request": ""}).brief)  # A bad flag is one error, and not one for each row.

    def know(self, rows: Sequence[Row]) -> None:
        """Learn the names by which a theme can point to these rows."""
        for row in rows:
            self._rows_by_name[row.values.get("name", "").casefold()].append(row)

    def task_for(self, row: Row) -> Task:
        """A row is checked after those that its theme comes from, and only once."""
        chain: dict[int, Row] = {}
        link: Row | None = row
        while link and link.number not in self._checked and link.number not in chain:
            chain[link.number] = link
            link = next(iter(self._theme_rows(link)), None)
        for each in reversed(chain.values()):
            try:
                self._checked[each.number] = self._check(each)
            except MiraError as error:
                self._checked[each.number] = error
        if isinstance(found := self._checked[row.number], MiraError):
            raise found
        return found

    def _theme_rows(self, row: Row) -> list[Row]:
        return self._rows_by_name.get(row.values["theme"].casefold(), []) if "theme" in row.values else []

    def _theme_task(self, row: Row) -> Task | None:
        """The run that makes the row's theme, if its cell names a row."""
        if not (rows := self._theme_rows(row)):
            return None
        name = row.values["theme"][:80]
        if len(rows) > 1:
            raise InputError(f"The theme {name!r} is the name of {len(rows)} rows. Give each its own name.")
        if (source := self._checked.get(rows[0].number)) is None:
            raise InputError(f"The theme {name!r} leads back to this row. Give one of these rows a file or no theme.")
        if isinstance(source, MiraError):
            raise InputError(f"The theme comes from row {rows[0].number}, which has a problem. Mend that row first.")
        if not (source.complete or score_among(assemble(source.parts).backend.info.outputs - {"audio"})):
            raise InputError(f"The theme {name!r} is a row that makes no score. Give that row the composer backend.")
        return source

    def _check(self, row: Row) -> Task:
        if row.problem or "request" not in row.values:
            raise InputError(row.problem or "The request is empty. Write one, or remove the row.")
        if task := self._made_by_first_release(row.values):
            self._note(row, "were begun when mira read fewer columns are kept", "To apply the other columns")
        elif source := self._theme_task(row):
            task = self._task(self._spec(row.values, theme=None), source.folder)
        else:
            task = self._task(self._spec(row.values))
        if task.folder in self.tasks:
            self._note(row, "repeat an earlier one share its music", "For other music")
        elif not task.complete and task.generations:
            self._validate(task)
        if task.started and (taste := task.started.taste):
            with suppress(InputError):  # A run has its own copy of a taste that is gone.
                if self._taste(taste.name) != taste:
                    self._note(row, "were begun before their taste learnt more are kept", "To make them anew")
        return self.tasks.setdefault(task.folder, task)

    def notes(self) -> list[str]:
        notes = [
            f"Rows that {finding}: {_listed(rows)}. {purpose}, give each its own seed."
            for (finding, purpose), rows in self._rows_by_note.items()
        ]
        if count := sum(journal.parent not in self.tasks for journal in self._runs.glob("*/journal.jsonl")):
            notes.append(f"Earlier runs that match no row with these settings: {count}. They are kept.")
        return notes

    def _note(self, row: Row, finding: str, purpose: str) -> None:
        self._rows_by_note[finding, purpose].append(row.number)

    def _spec(self, cells: Mapping[str, str], **fixed: Any) -> RunSpec:
        read = (column for column in cells if column != "name" and column not in fixed)
        own = {column: value_in(cells[column], column, self._beside) for column in read}
        return RunSpec.of(self._settings, **self._defaults | own | fixed)

    def _made_by_first_release(self, cells: Mapping[str, str]) -> Task | None:
        """The run that mira 0.1 made for this row, if the row has cells that it ignored."""
        known = {column: cell for column, cell in cells.items() if column in FIRST_COLUMNS}
        if known != cells:
            with suppress(InputError):
                task = self._task(self._spec(known))
                # A resume raises the journal's format number, but every later mira has written this option.
                if task.started and "edits" not in task.started.options.model_fields_set:
                    return task
        return None

    def _task(self, spec: RunSpec, theme_from: Path | None = None) -> Task:
        """A run serves any form of delivery, unless it is mira 0.1's or another row needs it in another form."""
        folder, own = (self._runs / self._run_name(spec, theme_from, in_form=each) for each in (False, True))
        if own.exists() or (folder in self.tasks and self.tasks[folder].spec.options != spec.options):
            folder = own
        task = Task(spec=spec, folder=folder, generations=spec.options.budget, theme_from=theme_from)
        return self.tasks.get(folder) or _as_found(task)

    def _run_name(self, spec: RunSpec, theme_from: Path | None, *, in_form: bool) -> str:
        """What is asked decides the folder, and the row's name and place do not, so that they are free to change.

        Fields at their defaults are left out, so that a release that adds one still finds the runs that were paid
        for. A file counts by its content, a taste by its name, and another row's theme by that row's run.
        """
        brief = spec.brief.model_dump(mode="json", exclude_defaults=True)
        for name, path in input_files(spec.brief).items():
            with reading(path):
                brief[name] = self._digest(path)
        if theme_from:
            brief["theme"] = theme_from.name
        left_out = None if in_form else set(DeliveryOptions.model_fields)
        options = spec.options.model_dump(mode="json", exclude_defaults=True, exclude=left_out)
        listeners = [name for name in spec.parts.verifiers if name not in USUAL]
        identity = [brief, options, spec.parts.backend, spec.parts.planner, listeners]
        if spec.taste is not None:
            identity.append(spec.taste.lower())
        mark = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:12]
        words = slug(spec.brief.request.encode("ascii", "ignore").decode())
        return f"{words or 'cue'}-{mark}"

    def _validate(self, task: Task) -> None:
        """A backend that is not ready is asked once, since finding that out may take a time-out."""
        backend = task.spec.parts.backend
        if backend in self._unready:
            raise ConfigError(self._unready[backend])
        try:
            loop = validate(task.spec)
        except (ConfigError, BackendUnavailable) as error:
            self._unready[backend] = str(error)
            raise
        if task.theme_from:
            require_themes(loop.backend.info)


def _as_found(task: Task) -> Task:
    try:
        require_vacant(task.folder)
    except InputError:
        state = RunState.load(task.folder)
        spent = sum(take.cost for take in state.tree.takes.values() if take.files or take.error) if state.planned else 0
        options = task.spec.options
        named = {*state.chosen_form, *options.chosen_form}
        change = reformatting(state.chosen_form, options.model_dump(include=named))
        form = change.options if change else {}
        left = 0 if state.complete and not form.get("stems") else state.budget - spent
        return replace(
            task, started=state.started, complete=state.complete and not form, generations=left, new_form=form
        )
    return task


def _listed(rows: Sequence[int]) -> str:
    first = ", ".join(map(str, rows[:MAX_LISTED_ROWS]))
    return f"{first}, ..." if len(rows) > MAX_LISTED_ROWS else first
