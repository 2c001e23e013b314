"""The editor that arranges the user's own score."""

from dataclasses import dataclass

from mira.core.backend import Job
from mira.core.checks.material import Arrangement
from mira.core.checks.relative import Relative
from mira.core.controls import Controls
from mira.core.editor import Edited
from mira.core.errors import GenerationFailed, InputError
from mira.core.operation import Operation
from mira.core.record import Record
from mira.core.rubric import Rubric
from mira.core.take import Take


class _Order(Record):
    """The settings of an "arrange" operation."""

    arrangement: Arrangement
    asked: Controls


@dataclass(frozen=True)
class Arranger:
    """Writes parts under a score's tune, in any key and at any tempo that is asked for with them."""

    name: str = "arranger"

    def propose(self, take: Take, rubric: Rubric) -> list[Operation]:
        # After a note, the editor of scores changes only what the note names.
        if set(take.files) != {"abc"} or any(isinstance(item.check, Relative) for item in rubric.items):
            return []
        arrangement = next((check for check in rubric.checks() if isinstance(check, Arrangement)), None)
        missed = tuple(name for name, verdict in take.verdicts.items() if verdict.passed is False)
        if arrangement is None or not missed:
            return []
        settings = _Order(arrangement=arrangement, asked=rubric.asked()).model_dump(mode="json")
        return [Operation(kind="arrange", editor=self.name, targets=missed, settings=settings)]

    def cost(self, operation: Operation) -> int:
        return 0

    def apply(self, job: Job) -> Edited:
        from mira.composer.ensembles import arranged
        from mira.score import abc
        from mira.score.files import read_book
        from mira.score.repair import repair

        order = _Order.model_validate(job.operation.settings)
        try:
            # These leave every note of the tune in its place, which other repairs would not.
            done = repair(
                abc.read_file(job.parent_files["abc"]), Controls(key=order.asked.key, tempo=order.asked.tempo)
            )
            score, changes = arranged(done.score, order.arrangement, order.asked.chords, job.seed)
        except InputError as error:
            raise GenerationFailed(str(error)) from error
        path = job.folder / "take.abc"
        text = next(read_book(job.parent_files["abc"])).heading(abc.write(score))
        path.write_bytes(text.encode(errors="replace"))
        return Edited({"abc": path}, [*done.changes, *changes])
