"""Following a run in the terminal, from its first event to its report."""

import shlex
from collections.abc import Callable
from pathlib import Path

import typer
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.text import Text

from mira.cli.report import show_result
from mira.cli.terminal import err, plain, warn
from mira.core.rubric import Rubric
from mira.core.settings import Settings
from mira.core.take import Take
from mira.core.verdict import fatal_verdict
from mira.core.wishes import Wishes
from mira.run.events import Event, Extended, Failed, Generated, Judged, Planned, Proposed, Started, Warned
from mira.run.open_run import OnEvent
from mira.run.result import Result, RunFailed
from mira.run.state import RunState
from mira.viewer.edits import is_imported


def watch(work: Callable[[OnEvent], Result], *, folder: Path | None, as_json: bool, strict: bool = False) -> None:
    """Show progress while `work` runs, and then its result."""
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    progress = Progress(*columns, console=err, transient=True, disable=not err.is_terminal, redirect_stdout=False)
    watcher = _Watcher(progress, folder)
    try:
        with progress:
            result = work(watcher.see)
    except RunFailed as failure:
        if as_json:
            print(failure.result.to_json())
        watcher.say_how_to_resume("Nothing is lost.")
        raise
    except KeyboardInterrupt:
        watcher.say_how_to_resume("Interrupted.")
        raise
    if as_json:
        print(result.to_json())
    else:
        show_result(result)
    if result.error:
        warn(f"The run stopped early. {result.error}")
        watcher.say_how_to_resume("Nothing is lost.")
    if strict and (result.undelivered or not result.wishes.all_met):
        raise typer.Exit(3)


class _Watcher:
    def __init__(self, progress: Progress, folder: Path | None) -> None:
        self._progress = progress
        self._task = progress.add_task("Getting ready")
        self._folder = folder
        self._takes: dict[str, Take] = {}
        self._changes: dict[str, tuple[str, ...]] = {}
        self._waiting: list[str] = []
        self._rubric: Rubric | None = None

    def see(self, event: Event) -> None:
        match event:
            case Started():
                self._folder = self._folder or Settings.load().runs / event.id
            case Planned(plan=plan) | Extended(plan=plan) if plan:
                self._rubric = plan.rubric
                for message in plan.warnings:
                    warn(message)
            case Warned():
                warn(event.message)
            case Proposed():
                self._takes |= {take.id: take for take in event.takes}
                self._waiting += [take.id for take in event.takes]
            case Generated(operation=operation) if operation:
                self._changes[event.take] = operation.changes
            case Judged():
                self._show_judged(event)
            case Failed():
                self._line(event.take, plain(event.error, "red"))
        if isinstance(event, Generated | Failed) and event.take in self._waiting:
            self._waiting.remove(event.take)
        self._progress.update(self._task, description=self._doing())

    def say_how_to_resume(self, lead: str) -> None:
        if self._folder and (self._folder / "journal.jsonl").exists():
            err.print(plain(f"{lead} To go on: mira resume {shlex.quote(str(self._folder))}"), soft_wrap=True)

    def _doing(self) -> str:
        if not self._waiting:
            return "Judging and finishing"
        take = self._takes[self._waiting[0]]
        if is_imported(take):
            return "Reading your recording"
        return f"Editing {take.parent}" if take.is_edit else f"Generating {take.id}"

    def _action(self, name: str) -> str:
        """How a take came to be. One that was proposed before a resume is known only by what it changed."""
        take, changes = self._takes.get(name), "; ".join(self._changes.get(name, ()))
        if take is None:
            return changes
        if take.is_edit:
            edit = f"{'paid' if take.cost else 'free'} edit of {take.parent}"
            return f"{edit}: {changes}" if changes else edit
        return "your recording" if is_imported(take) else take.action[:60]

    def _show_judged(self, event: Judged) -> None:
        assert self._folder is not None
        rubric = self._rubric = self._rubric or RunState.load(self._folder).tree.plan.rubric
        # A take from before a note is judged on the new items alone.
        judged = Rubric(items=tuple(item for item in rubric.items if item.id in event.verdicts))
        wishes = Wishes.of(judged, event.verdicts)
        if fatal := fatal_verdict(event.verdicts):
            self._line(event.take, plain(fatal.evidence, "red"))
        elif judged == rubric or wishes.verified:
            noun = "wishes" if judged == rubric else "new wishes"
            self._line(event.take, plain(f"{noun}: {wishes.met} met, {wishes.missed} missed"))

    def _line(self, take: str, outcome: Text) -> None:
        action = plain(self._action(take).replace("\n", " "), "dim")
        err.print(Text.assemble((f"{take:<4}", "bold"), outcome, "  ", action), soft_wrap=True)
