"""Accepting, working on, extending and cancelling a run. Each step is safe to cut short and to repeat.

A queue does the steps in different processes. `run_now` and `resume_now` join them for a caller that waits.
"""

from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from mira._support.storage import writing
from mira.core.errors import ConfigError, InputError, RunInUse, StorageError, describe
from mira.core.planner import Brief
from mira.core.settings import Settings
from mira.jobs.slots import limit_concurrency
from mira.jobs.spec import RunSpec
from mira.planning.material import read_theme
from mira.planning.rubrics import rubric_for
from mira.run.assembly import assemble, steered
from mira.run.delivery.form import Form, reformatting
from mira.run.events import Event, Finished, Parts, Reopened, Started
from mira.run.extension import extension
from mira.run.importing import check_source
from mira.run.loop import Loop
from mira.run.open_run import CANCEL, OnEvent, Run
from mira.run.result import Result
from mira.run.snapshot import snapshot
from mira.run.state import RunState
from mira.taste import load_taste
from mira.verifiers.inspection import kind_of

_SAME_FORM: Form = {}

LOCK_WAIT_S = 120
"""A worker that is given up for dead may hold its run a little longer, and NFS frees a lock after about 90 s."""


class MakeLoop(Protocol):
    def __call__(self, parts: Parts, /, *, check: bool) -> Loop: ...


def check_inputs(brief: Brief) -> None:
    """Refuse a file that will not do under the user's name for it, before a run makes its copy."""
    if brief.theme:
        read_theme(brief.theme)
    if brief.source:
        check_source(brief.source)
    if brief.reference is None:
        return
    if kind_of(brief.reference) != "audio":
        raise InputError(f"The reference must be an audio file, and {brief.reference} is not.")
    if brief.tools:
        from mira import audio

        audio.read(brief.reference)


def validate(spec: RunSpec) -> Loop:
    """Raise `InputError` for all that can be found wrong with a spec at no cost."""
    check_inputs(spec.brief)
    if spec.taste is not None:
        load_taste(spec.taste, Settings.load())
    loop = assemble(spec.parts)
    if loop.planner.name == "rules":
        loop.planner.plan(spec.brief, loop.backend.info)
    else:
        rubric_for(spec.brief, loop.backend.info)
    return loop


def accept(spec: RunSpec, folder: Path, name: str) -> None:
    """Queue a run. Once this returns, the run is on disk with all that it needs."""
    with _create(spec, validate(spec), folder, name, Settings.load()):
        pass


def run_now(spec: RunSpec, loop: Loop, folder: Path, name: str, settings: Settings, on_event: OnEvent | None) -> Result:
    """`accept` and `work` with the caller's own parts. What goes wrong is raised, and bad input leaves no folder."""
    check_inputs(spec.brief)
    with _create(spec, loop, folder, name, settings, on_event) as run:
        loop = steered(loop, run.state.started.taste)
        loop.begin(run)
        loop.finish(run)
    return snapshot(run.state)


def resume_now(
    folder: Path,
    make_loop: MakeLoop,
    on_event: OnEvent | None,
    *,
    more: int,
    note: str | None,
    start: str | None,
    form: Form = _SAME_FORM,
) -> Result:
    """`extend` and `work` with the caller's own parts. What goes wrong is raised."""
    with Run.open(folder, on_event) as run:
        reformatted = reformatting(run.state.chosen_form, form)
        if has_work(run.state, more=more, note=note, start=start):
            loop = _loop_of(run, make_loop)
            loop.begin(run)
            _record(run, extension(run, loop, more=more, note=note, start=start), reformatted)
            loop.finish(run)
        elif reformatted:
            run.record(reformatted)
            loop = _loop_of(run, make_loop)
            loop.begin(run)
            loop.finish(run)
    return snapshot(run.state)


def has_work(state: RunState, *, more: int, note: str | None, start: str | None) -> bool:
    """Whether a resume with these arguments would do anything."""
    return not state.complete or bool(more) or note is not None or start is not None


def work(folder: Path, on_event: OnEvent | None = None) -> Result:
    """Finish a run, unless it is finished. Whatever goes wrong with the run ends up in its result.

    Raises:
        RunInUse: another worker has it.
        StorageError: its folder cannot be written.
    """
    with Run.open(folder, on_event) as run:
        try:
            if run.state.finished is None:
                loop = _loop_of(run)
                loop.begin(run)
                replace(loop, backend=limit_concurrency(loop.backend)).finish(run)
        except StorageError:
            raise
        except Exception as error:  # noqa: BLE001 - a run that cannot end would be tried for ever
            run.record(Finished(status="failed", error=describe(error)))
        return snapshot(run.state)


def extend(
    folder: Path, *, more: int = 0, note: str | None = None, start: str | None = None, form: Form = _SAME_FORM
) -> bool:
    """Queue what `mira resume` would do. False if there is nothing to do."""
    with Run.open(folder) as run:
        reformatted = reformatting(run.state.chosen_form, form)
        if not has_work(run.state, more=more, note=note, start=start):
            _record(run, reformatted)
            return reformatted is not None
        if not run.state.planned and (more or note is not None or start is not None):
            raise InputError("The run has not begun, so there is nothing to add to. Resume it as it is first.")
        loop = _loop_of(run)
        extended = extension(run, loop, more=more, note=note, start=start) if run.state.planned else None
        _record(run, extended or Reopened(), reformatted)
        return True


def cancel(folder: Path) -> None:
    """Stop a run, here or on another machine, once the takes under way are safe. It can be resumed later."""
    try:
        with Run.open(folder) as run:
            if run.state.finished is None:
                run.record(Finished(status="cancelled", error="Cancelled."))
    except RunInUse:
        with writing(folder):
            (folder / CANCEL).touch()


@retry(retry=retry_if_exception_type(RunInUse), stop=stop_after_delay(LOCK_WAIT_S), wait=wait_fixed(0.5), reraise=True)
def finish_run(folder: Path) -> Result:
    """`work`, on a run that may have stopped short or still be locked."""
    if RunState.load(folder).finished:
        extend(folder)
    return work(folder)


def fail(folder: Path, reason: str) -> None:
    """End a run that no worker could finish, unless it is finished. It can be resumed later."""
    with Run.open(folder) as run:
        if run.state.finished is None:
            run.record(Finished(status="failed", error=reason))


def _record(run: Run, *events: Event | None) -> None:
    for event in filter(None, events):
        run.record(event)


def _create(
    spec: RunSpec, loop: Loop, folder: Path, name: str, settings: Settings, on_event: OnEvent | None = None
) -> AbstractContextManager[Run]:
    taste = None if spec.taste is None else load_taste(spec.taste, settings)
    started = Started(id=name, brief=spec.brief, options=spec.options, parts=loop.parts, taste=taste)
    return Run.create(folder, started, on_event)


def _loop_of(run: Run, make_loop: MakeLoop = assemble) -> Loop:
    started = run.state.started
    # Delivering again needs neither the generator nor the planner, which may be long gone.
    idle = run.state.only_delivery_left
    loop = make_loop(started.parts.model_copy(update={"planner": "rules"}) if idle else started.parts, check=not idle)
    if loop.parts.backend != started.parts.backend:
        raise ConfigError(f"The run was made with the {started.parts.backend} backend, so it needs that.")
    return steered(loop, started.taste)
