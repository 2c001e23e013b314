"""The editor of scores."""

from dataclasses import dataclass, replace

from mira.core.backend import BackendInfo, Job
from mira.core.checks import Check, Instrument
from mira.core.checks.relative import EDITED_ON_A_SCORE, Relative
from mira.core.controls import Controls
from mira.core.editor import Edited
from mira.core.errors import GenerationFailed, InputError
from mira.core.operation import Operation
from mira.core.record import Record
from mira.core.rubric import Rubric
from mira.core.settings import Settings
from mira.core.span import Span
from mira.core.take import Take
from mira.core.verdict import Verdict
from mira.score.directions import with_directions
from mira.score.lengths import is_exact
from mira.score.model import Score
from mira.score.ritardando import RITARDANDO


class _Order(Record):
    """The settings of a "revise" operation."""

    missed: tuple[Check, ...]
    asked: Controls
    rests: tuple[tuple[str, Span], ...] = ()
    """Instruments that are to be silent in some bars."""


@dataclass(frozen=True)
class ScoreEditor:
    """Makes a score meet its checks, and plays it again.

    A generator's slips get a "repair", which changes as few notes as it can. A piece that the user has given a note on
    gets a "revise", which makes the changes that the note names and no others. So does one that needs an exact length.
    """

    backend: BackendInfo
    name: str = "score"

    def propose(self, take: Take, rubric: Rubric) -> list[Operation]:
        if "abc" not in take.files:
            return []
        if any(isinstance(item.check, Relative) for item in rubric.items):
            return self._revision(take, rubric)
        is_cut = self.backend.plays_score and is_exact(rubric.asked("stated").duration)
        return [*(self._revision(take, rubric) if is_cut else ()), *self._repair(take, rubric)]

    def _repair(self, take: Take, rubric: Rubric) -> list[Operation]:
        # Any other file of the take would no longer go with the score.
        if len(take.files) > 1 and not self.backend.repairable:
            return []
        missed = [
            name for name, found in take.verdicts.items() if found.passed is False and found.verifier == "notation"
        ]
        settings = rubric.asked().model_dump(mode="json", exclude_defaults=True)
        return [Operation(kind="repair", editor=self.name, targets=tuple(missed), settings=settings)] if missed else []

    def _revision(self, take: Take, rubric: Rubric) -> list[Operation]:
        lacking = [item for item in rubric.items if item.source == "stated" and _is_lacking(take.verdicts[item.id])]
        missed = {item.id: check for item in lacking if (check := item.whole_check) and check.kind in EDITED_ON_A_SCORE}
        rests = {
            item.id: (item.check.name, item.span)
            for item in lacking
            if isinstance(item.check, Instrument) and not item.check.present and item.span and item.span.in_bars
        }
        order = _Order(missed=tuple(missed.values()), asked=rubric.asked("stated"), rests=tuple(rests.values()))
        targets, settings = (*missed, *rests), order.model_dump(mode="json")
        revision = Operation(kind="revise", editor=self.name, targets=targets, settings=settings, noted=True)
        return [revision] if targets else []

    def cost(self, operation: Operation) -> int:
        return 0

    def apply(self, job: Job) -> Edited:
        from mira.edits.score.ending import closed
        from mira.edits.score.revising import revised
        from mira.score import abc
        from mira.score.playback import played_midi, record
        from mira.score.repair import repair

        score, changes = abc.read_file(job.parent_files["abc"]), list[str]()
        if job.operation.kind == "repair":
            asked = Controls.model_validate(job.operation.settings)
            done = repair(score, asked)
            score, text, changes = done.score, done.to_abc(), [f"repaired, which {done.summary}"]
        else:
            order = _Order.model_validate(job.operation.settings)
            asked, slows = order.asked, any(bar.direction == RITARDANDO for bar in score.melody.bars)
            score = _directed(score, asked, slows=slows)
            try:
                score, changes = revised(
                    score, order.missed, asked, rests=order.rests, prompt=job.prompt, seed=job.seed
                )
            except InputError as error:
                raise GenerationFailed(str(error)) from error
            if job.controls.loop and is_exact(asked.duration) and not asked.loop:
                score, changes = closed(score), [*changes, "closed it on the home chord"]
            if not changes:
                raise GenerationFailed("No edit would bring it nearer.")
            text = abc.write(score := _directed(score, asked, slows=slows))
        files = {"abc": job.folder / "take.abc"}
        files["abc"].write_bytes(text.encode(errors="replace"))
        if "audio" in job.parent_files:
            files |= record(score, replace(job, controls=asked), Settings.load().soundfont)
        elif "midi" in job.parent_files:
            files["midi"] = job.folder / "take.mid"
            files["midi"].write_bytes(played_midi(score))
        return Edited(files, changes)


def _directed(score: Score, asked: Controls, *, slows: bool) -> Score:
    """A new tempo or length neither takes the ritardando away nor brings one, unless it has to be exact."""
    if score.feel and not slows:
        score = replace(score, feel=replace(score.feel, ritardando=False))
    is_strict = asked.tempo is not None and asked.tempo.tolerance == 0
    return with_directions(score, asked if is_strict else asked.model_copy(update={"tempo": None}))


def _is_lacking(verdict: Verdict) -> bool:
    """A score that names no tempo or instruments cannot fail on them, and still has to be given them."""
    return verdict.passed is False or (verdict.passed is None and verdict.verifier == "notation")
