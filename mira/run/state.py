"""What a journal adds up to."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, Self

from mira.core.context import Answer
from mira.core.errors import InputError
from mira.core.planner import Plan
from mira.core.take import Take
from mira.core.tree import Stage, Tree
from mira.run.events import (
    Answered,
    Event,
    Extended,
    Failed,
    Finished,
    Generated,
    Judged,
    Lost,
    Planned,
    Proposed,
    Reformatted,
    Reopened,
    Started,
    Submitted,
    Warned,
)
from mira.run.inputs import locate_inputs
from mira.run.journal import JOURNAL, read_events
from mira.run.spending import Spent
from mira.run.stages import next_stage


class Version(NamedTuple):
    """What the user had before a note."""

    take: str | None
    plan: Plan


class RunState:
    """A live run and a resumed one build this from the same events, which is why they end alike."""

    def __init__(self, folder: Path, started: Started) -> None:
        self.folder = folder.absolute()
        self.started = started.model_copy(update={"brief": locate_inputs(started.brief, self.folder)})
        self.budget = started.options.budget
        self.notes: list[str] = []
        self.versions: list[Version] = []
        """One for each note that has not been undone, the earliest first."""
        self.warnings: dict[str, None] = {}
        self.answers: dict[str, Answer] = {}
        self.spent = Spent()
        self.receipts: dict[str, str | None] = {}
        self.sizes: dict[str, dict[str, int]] = {}
        self.finished: Finished | None = None
        self.delivered: Finished | None = None
        """The last end that had files."""
        self.chosen_form = started.options.chosen_form
        """The options of delivery that the user has set."""
        self.only_delivery_left = False
        """A run that had ended was asked for another form, and for nothing else."""
        self.queued = True
        """Whether no work has been done since the run was started or reopened."""
        self._warnings_of_delivery: list[str] = []
        self._tree: Tree | None = None
        self._settled: set[str] = set()

    @classmethod
    def load(cls, folder: Path) -> Self:
        started, *events = read_events(folder)
        assert isinstance(started, Started)
        state = cls(folder, started)
        for number, event in enumerate(events, 2):
            try:
                state._require_earlier_lines(event)
                state.apply(event)
            except (KeyError, ValueError) as error:
                raise InputError(
                    f"Line {number} of {folder / JOURNAL} does not follow from the lines before it ({error}). "
                    "Restore the journal, or delete it from that line on and resume the run."
                ) from error
        return state

    @property
    def planned(self) -> bool:
        return self._tree is not None

    @property
    def complete(self) -> bool:
        """Whether the run came to its own end, with its delivered files in place and nothing to try again."""
        if self.finished is None or self.finished.error or self.unjudged():
            return False
        return all(path.exists() for path in self.files_of(self.finished))

    @property
    def tree(self) -> Tree:
        if self._tree is None:
            raise ValueError("the run has no plan yet")
        return self._tree

    def apply(self, event: Event) -> None:
        self._follow_delivery(event)
        self.finished = event if isinstance(event, Finished) else None
        self.queued = isinstance(event, Started | Extended | Reopened | Reformatted)
        self.spent = self.spent.after(event)
        match event:
            case Answered():
                self.answers[event.answer.key] = event.answer
            case Planned():
                self._tree = Tree(event.plan, [Stage(first_layer=0, budget=self.budget)])
                self._warn(event.plan.warnings)
            case Proposed():
                self.tree.add(event.takes)
            case Submitted():
                self.receipts[event.take] = event.receipt
            case Generated():
                operation = event.operation or self.tree.takes[event.take].operation
                self._update(event.take, files=self.locate(event.files), error=None, operation=operation)
                self.sizes[event.take] = event.sizes
            case Judged():
                self._settled.add(event.take)
                self._update(event.take, verdicts=self.tree.takes[event.take].verdicts | event.verdicts)
            case Failed():
                self._settled.add(event.take)
                self._update(event.take, error=event.error)
            case Lost():
                self._update(event.take, error=event.error, files={}, verdicts={})
                self._warn([event.error])
            case Warned():
                self._warn([event.message])
            case Extended():
                self._extend(event)

    def locate(self, files: dict[str, Path]) -> dict[str, Path]:
        """Where a line's files are now. A run's folder may be moved, and its journal may name nothing outside it."""
        for path in files.values():
            if path.anchor or ".." in path.parts:
                raise ValueError(f"{path} is outside the run")
        return {kind: self.folder / path for kind, path in files.items()}

    def files_of(self, end: Finished) -> list[Path]:
        """Where all that an end delivered is now."""
        deliveries = (end.files, *(each.files for each in end.further))
        return [path for files in deliveries for path in self.locate(files).values()]

    def unfinished(self) -> list[Take]:
        """The takes that are charged, and still to be generated or judged."""
        items = len(self.tree.plan.rubric.items)
        takes = self.tree.takes.values()
        return [take for take in takes if take.error is None and (not take.files or len(take.verdicts) < items)]

    def unstarted(self) -> list[Take]:
        """The takes that are charged, but that no backend has accepted."""
        return [take for take in self.unfinished() if not take.files and not self.receipts.get(take.id)]

    def unjudged(self) -> list[Take]:
        """The takes that came out, but on which a verifier failed."""
        return [take for take in self.tree.takes.values() if take.error and take.files]

    def _follow_delivery(self, event: Event) -> None:
        while isinstance(event, Reformatted | Extended) and self._warnings_of_delivery:
            self.warnings.pop(self._warnings_of_delivery.pop(), None)
        match event:
            case Warned(of_delivery=True):
                self._warnings_of_delivery.append(event.message)
            case Reformatted():
                self.chosen_form |= event.options
                self.only_delivery_left |= bool(self.finished and self.finished.best and not self.finished.error)
            case Finished():
                self.delivered, self.only_delivery_left = event if event.files else self.delivered, False
            case Extended():
                self.only_delivery_left = False

    def _require_earlier_lines(self, event: Event) -> None:
        """Each take that a line builds on has come to its verdicts or its error."""
        match event:
            case Proposed():
                sources = [take.parent for take in event.takes]
            case Extended():
                sources = [event.start]
            case Finished():
                sources = [event.best]
            case Judged() if not self.tree.takes[event.take].files:
                raise ValueError(f"{event.take} was never made")
            case _:
                return
        if missing := [name for name in sources if name and name not in self._settled]:
            raise ValueError(f"{missing[0]} was never made and judged")

    def _extend(self, event: Extended) -> None:
        tree = self.tree
        self.budget += event.more
        if event.note or event.start:
            # The user's new direction has overtaken these takes, so their charge is given back.
            for take in self.unstarted():
                tree.remove(take)
        tree.stages.append(next_stage(tree, event, self.budget, self.delivered.best if self.delivered else None))
        for take in self.unjudged():
            self._update(take.id, error=None)
        if event.note and event.plan:
            self.notes.append(event.note)
            if not event.undoes:
                self.versions.append(Version(self.delivered.best if self.delivered else event.start, tree.plan))
            elif event.restores:
                del self.versions[-1:]
        if event.plan:
            self._replace_plan(event.plan)

    def _replace_plan(self, plan: Plan) -> None:
        kept = {item.id for item in set(plan.rubric.items) & set(self.tree.plan.rubric.items)}
        self.tree.plan = plan
        self._warn(plan.warnings)
        for take in list(self.tree.takes.values()):
            self._update(take.id, verdicts={name: found for name, found in take.verdicts.items() if name in kept})

    def _update(self, name: str, **changes: Any) -> None:
        self.tree.takes[name] = self.tree.takes[name].model_copy(update=changes)

    def _warn(self, messages: Iterable[str]) -> None:
        self.warnings.update(dict.fromkeys(messages))
