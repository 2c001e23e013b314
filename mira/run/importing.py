"""The user's own recording or score as a run's first take."""

import re
import shutil
from pathlib import Path

from mira._support.storage import staged, writing
from mira.core.errors import InputError
from mira.core.operation import IMPORT, Operation
from mira.core.planner import Plan
from mira.core.rubric import Rubric
from mira.core.take import Take
from mira.run.events import Generated, Proposed
from mira.run.open_run import Run
from mira.score import abc
from mira.score.files import read_book, read_score
from mira.verifiers.inspection import kind_of
from mira.verifiers.panel import Panel

_FIRST = "t1"
_ORNAMENT = re.compile(r"[{~]|!(?:trill|turn|roll|\w*mordent|pralltriller)!")


def check_source(path: Path) -> None:
    """Raise `InputError` unless the file holds music that can be read."""
    if role_of(path) == "abc":
        _as_abc(path)
        return
    from mira import audio
    from mira.audio.analysis.levels import Levels

    if Levels.of(audio.read(path)).silent:
        raise InputError(f"{path} is silent, so there is nothing to edit.")


def role_of(source: Path) -> str:
    """A score of any kind is edited as ABC."""
    return "audio" if kind_of(source) == "audio" else "abc"


def without_own_faults(plan: Plan, source: Path, panel: Panel) -> Plan:
    """Craft items only guard a file against harm. A fault that it came with is its owner's business."""
    craft = [item for item in plan.rubric.items if item.source == "craft"]
    verdicts = panel.judge({"audio": source}, craft) if role_of(source) == "audio" else {}
    items = [item for item in plan.rubric.items if item.id not in verdicts or verdicts[item.id].passed is not False]
    return plan.model_copy(update={"rubric": Rubric(items=tuple(items))})


def import_source(run: Run, source: Path) -> None:
    """Make the first take, unless the journal has it already."""
    tree, folder = run.state.tree, run.state.folder
    if not tree.takes:
        take = Take(**dict(tree.plan.draft), id=_FIRST, operation=Operation(kind=IMPORT), cost=0)
        run.record(Proposed(takes=(take.model_copy(update={"seed": run.state.started.options.seed}),)))
    if tree.takes[_FIRST].files:
        return
    role = role_of(source)
    place = Path("takes", _FIRST + (source.suffix.lower() if role == "audio" else ".abc"))
    with writing(folder):
        (folder / place).parent.mkdir(exist_ok=True)
        with staged(folder / place) as draft:
            if role == "audio":
                shutil.copyfile(source, draft)
            else:
                text, caveat = _as_abc(source)
                draft.write_bytes(text.encode(errors="replace"))
                run.warn(caveat)
    run.record(Generated(take=_FIRST, files={role: place}, seconds=0))


def _as_abc(path: Path) -> tuple[str, str]:
    """The score's ABC, and what its owner should know of that."""
    kind = kind_of(path)
    score = read_score(path, kind)
    if kind != "abc":
        return abc.write(
            score
        ), "The score is edited as ABC, which keeps its notes and words but not its layout or ornaments."
    first, *others = read_book(path)
    caveats = [f"Only the first tune of {path.name} is edited."] if others else []
    if any(_ORNAMENT.search(line) for line in first.text.splitlines() if line[1:2] != ":" and line[:1] != "%"):
        caveats.append("An edited tune has no grace notes or ornaments.")
    return first.text, " ".join(caveats)
