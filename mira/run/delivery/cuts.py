"""Shorter or longer versions of the winning take, which the editors make as they would mend any take."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from mira.core.backend import Job
from mira.core.checks import Duration, Sound
from mira.core.editor import Editor
from mira.core.errors import GenerationFailed
from mira.core.rubric import Item, Rubric, items_for
from mira.core.take import Take
from mira.search.ranking import rank_key
from mira.verifiers.panel import Panel

_KEPT_KINDS = ("key", "meter", "tempo", "instrument", "loudness", "range", "rhythm", "sound")
"""What is true of the whole piece, and has to be true of any cut. Lengths, forms and moments are not."""


def cut_rubric(rubric: Rubric, seconds: float) -> Rubric:
    """The items keep their ids, and the length is `duration`. A cut has an ending, even where the piece loops."""
    length = Duration(seconds=seconds, tolerance=0)
    stated = [Item(id="duration", text=f"exactly {length}", type="structure", check=length)]
    kept = [item for item in rubric.items if item.whole_check and item.whole_check.kind in _KEPT_KINDS]
    ending = items_for([Sound(fault="abrupt end")], "craft") if rubric.asked().loop else []
    return Rubric(items=(*stated, *kept, *(item.model_copy(update={"id": "ending"}) for item in ending)))


def make_cut(take: Take, rubric: Rubric, editors: Sequence[Editor], panel: Panel, scratch: Path) -> Take:
    """The best that free edits make of a take for a cut's rubric, with its verdicts.

    Raises:
        GenerationFailed: no editor can give it the length.
    """
    best = source = take.model_copy(update={"verdicts": panel.judge(take.files, rubric.items)})
    reason = "no editor can change its length"
    proposals = [(editor, each) for editor in editors for each in editor.propose(source, rubric)]
    for editor, operation in proposals:
        if editor.cost(operation) or operation.last_resort:
            continue
        folder = Path(tempfile.mkdtemp(dir=scratch))
        job = Job(
            prompt=take.prompt,
            controls=take.controls,
            seed=take.seed,
            folder=folder,
            parent_files=take.files,
            operation=operation,
        )
        try:
            files = dict(editor.apply(job).files)
        except GenerationFailed as error:
            reason = str(error)
            continue
        cut = take.model_copy(update={"files": files, "verdicts": panel.judge(files, rubric.items)})
        best = max(
            best, cut, key=lambda each: (bool(each.verdicts["duration"].passed), rank_key(rubric, each.verdicts))
        )
        if all(verdict.passed is not False for verdict in best.verdicts.values()):
            break
    if not best.verdicts["duration"].passed:
        raise GenerationFailed(reason)
    return best
