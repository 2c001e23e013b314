"""Giving a batch's runs to a pool."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from mira.batch.plan import Task
from mira.core.errors import InputError, MiraError, StorageError, WorkerLost
from mira.core.take import total_cost
from mira.core.wishes import Wishes
from mira.jobs.operations import accept, extend, finish_run
from mira.jobs.pool import Pool
from mira.jobs.spec import RunSpec
from mira.run.result import Result
from mira.run.snapshot import snapshot
from mira.run.state import RunState
from mira.run.themes import theme_file

ATTEMPTS = 3
"""A run that has killed this many workers is taken to be the cause."""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """As much of a run's result as a batch keeps."""

    status: str
    error: str | None = None
    score: float | None = None
    takes: int = 0
    unmet: tuple[str, ...] = ()
    unchecked: tuple[str, ...] = ()
    wishes: Wishes | None = None
    all_met: bool = False
    """Every wish was met, and every option of delivery."""
    warnings: tuple[str, ...] = ()
    edits: tuple[str, ...] = ()
    deliveries: dict[str, dict[str, Path]] = field(default_factory=dict)
    """The files of each, by its name. The full piece comes first."""

    @property
    def files(self) -> dict[str, Path]:
        return next(iter(self.deliveries.values()), {})

    @classmethod
    def of(cls, result: Result) -> Self:
        judged = result.delivery or result.best
        passed = {name: verdict.passed for name, verdict in judged.verdicts.items()} if judged else {}
        return cls(
            status=result.status,
            error=result.error,
            score=result.best.score if result.best else None,
            takes=total_cost(result.takes),
            unmet=(*(item.text for item in result.rubric.items if passed.get(item.id) is False), *result.undelivered),
            unchecked=tuple(item.text for item in result.rubric.items if judged and passed.get(item.id) is None),
            wishes=result.wishes if judged else None,
            all_met=result.wishes.all_met and not result.undelivered,
            warnings=result.warnings,
            edits=result.delivery.edits if result.delivery else (),
            deliveries={delivery.name: delivery.files for delivery in result.deliveries},
        )


def outcome_on_disk(task: Task) -> Outcome:
    return Outcome.of(snapshot(RunState.load(task.folder)))


def run_tasks(tasks: Iterable[Task], pool: Pool) -> Iterator[tuple[Task, Outcome]]:
    """Yield each task as it ends. One whose theme is another's waits for that.

    Raises:
        MiraError: the storage or the pool failed, as it would for every row. Runs under way are finished first.
    """
    tasks = list(tasks)
    folders = {task.folder for task in tasks}
    waiting: deque[Task] = deque()
    followers: defaultdict[Path | None, list[Task]] = defaultdict(list)
    for task in tasks:
        (followers[task.theme_from] if task.theme_from in folders else waiting).append(task)
    running: dict[Future[Outcome], Task] = {}
    losses: Counter[Path] = Counter()
    fault: MiraError | None = None
    while running or (waiting and not fault):
        while waiting and not fault and len(running) < pool.size:
            task = waiting.popleft()
            running[_start(task, pool, accepted=task.accepted or task.folder in losses)] = task
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            task = running.pop(future)
            try:
                yield task, future.result()
            except WorkerLost as loss:
                losses[task.folder] += 1
                if losses[task.folder] < ATTEMPTS:
                    waiting.appendleft(task)
                else:
                    yield task, Outcome(status="failed", error=f"{loss} That happened {ATTEMPTS} times on this row.")
            except MiraError as error:
                fault = fault or error
            if not (waiting and waiting[0] is task):
                waiting += followers.pop(task.folder, ())
    if fault:
        raise fault


def _start(task: Task, pool: Pool, *, accepted: bool) -> Future[Outcome]:
    """The folder is made here, so that a worker that does not share this storage cannot make one of its own."""
    refused: Future[Outcome] = Future()
    try:
        if not accepted:
            accept(_with_theme(task), task.folder, task.folder.name)
        elif task.new_form:
            extend(task.folder, form=task.new_form)
    except StorageError as error:
        refused.set_exception(error)
    except MiraError as error:
        refused.set_result(Outcome(status="failed", error=str(error)))
    return refused if refused.done() else pool.submit(finish, task.folder)


def _with_theme(task: Task) -> RunSpec:
    if task.theme_from is None:
        return task.spec
    try:
        brief = task.spec.brief.model_copy(update={"theme": theme_file(task.theme_from)})
    except InputError as error:
        raise InputError(
            "The row that gives the theme made no score. Mend that row, and run the sheet again."
        ) from error
    return task.spec.model_copy(update={"brief": brief})


def finish(folder: Path) -> Outcome:
    """The job that a worker does."""
    try:
        return Outcome.of(finish_run(folder))
    except StorageError:
        raise
    except MiraError as error:
        return Outcome(status="failed", error=str(error))
