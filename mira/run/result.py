"""The result document, which is the same from Python and from `--json`."""

import json
from pathlib import Path
from typing import Any, Self

from mira.core.errors import MiraError
from mira.core.evidence import Card
from mira.core.options import Options
from mira.core.record import Record
from mira.core.rubric import Rubric
from mira.core.take import Take
from mira.core.wishes import Wishes
from mira.run.events import FORMAT, Delivery, Finished, NamedDelivery, Parts, Status
from mira.run.spending import Spent
from mira.run.state import RunState


class Result(Record):
    """What a run made. Paths can be opened as they are; in `to_json` they are relative to `run`."""

    format: int = FORMAT
    id: str
    run: Path
    request: str
    notes: tuple[str, ...]
    status: Status
    error: str | None
    """Why the run stopped short, if it did."""
    budget: int
    best: Take | None
    parts: Parts
    options: Options
    warnings: tuple[str, ...]
    spent: Spent
    cards: tuple[Card, ...]
    rubric: Rubric
    takes: tuple[Take, ...]
    files: dict[str, Path]
    delivery: Delivery | None
    """None if the music is delivered as the generator made it."""
    wishes: Wishes = Wishes()
    """How the stated items fare in what is delivered."""
    deliveries: tuple[NamedDelivery, ...] = ()
    """All that is handed over. `files` and `delivery` describe the first."""
    undelivered: tuple[str, ...] = ()
    """What an option such as `stems` asked for and did not get, each with the reason."""
    interrupted: bool = False
    """The run is unfinished and no process is working on it, so it waits for a resume."""

    @classmethod
    def of(cls, state: RunState, best: str | None) -> Self:
        """An unfinished run also lists the takes that are under way."""
        started = state.started
        end = state.finished or Finished(status="queued" if state.queued else "running")
        takes = state.tree.takes if state.planned else {}
        rubric = state.tree.plan.rubric if state.planned else Rubric(items=())
        judged = end.delivery or (takes[best] if best else None)
        verdicts = judged.verdicts if judged else {}
        wishes = Wishes.of(rubric, verdicts)
        deliveries = [NamedDelivery(name="full", files=end.files, verdicts=verdicts), *end.further] if end.files else []
        return cls(
            id=started.id,
            run=state.folder,
            request=started.brief.request,
            notes=tuple(state.notes),
            # A run of format 1 could pass on craft items alone.
            status="unmet" if end.status == "passed" and not wishes.verified else end.status,
            error=end.error,
            budget=state.budget,
            best=takes[best] if best else None,
            parts=started.parts,
            options=started.options,
            warnings=tuple(state.warnings),
            spent=state.spent,
            cards=state.tree.plan.cards if state.planned else (),
            rubric=rubric,
            takes=tuple(take for take in takes.values() if take.files or take.error or not state.finished),
            files=state.locate(end.files),
            delivery=end.delivery,
            wishes=wishes,
            deliveries=tuple(each.model_copy(update={"files": state.locate(each.files)}) for each in deliveries),
            undelivered=end.undelivered,
        )

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2)

    def to_dict(self) -> dict[str, Any]:
        document = self.model_dump(mode="json", exclude={"best": True, "options": {"budget"}})
        document["best"] = self.best.id if self.best else None
        for holder in (document, *document["takes"], *document["deliveries"]):
            holder["files"] = self._relative(holder["files"])
        for take in document["takes"]:
            take["controls"] = {kind: value for kind, value in take["controls"].items() if value}
        return {name: document[name] for name in type(self).model_fields}

    def _relative(self, files: dict[str, Any]) -> dict[str, str]:
        return {kind: Path(path).relative_to(self.run).as_posix() for kind, path in files.items()}


class RunFailed(MiraError):
    """No usable take came out. `result` holds what happened, and the run can be resumed."""

    def __init__(self, result: Result) -> None:
        super().__init__(result.error)
        self.result = result
