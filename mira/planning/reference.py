"""What the user's reference recording implies, by measurement alone."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from mira.core.checks import Check, Key, Tempo
from mira.core.planner import Brief
from mira.core.rubric import Item, Rubric
from mira.planning.contradictions import contradictions
from mira.planning.implied import SPEAKS_OF

_OTHER_PACE = re.compile(r"\b(?:faster|slower|quicker|(?:half|double)[- ](?:time|speed|tempo))\b", re.IGNORECASE)


def measured(path: Path) -> tuple[Check, ...]:
    """A recording's tempo if it has a steady one, and its key if that is clear.

    Raises:
        InputError: the file cannot be read as audio.
    """
    version = None
    with suppress(OSError):  # The reader words the error.
        status = path.stat()
        version = status.st_mtime_ns, status.st_size
    return _measured(path, version)


def with_reference(rubric: Rubric, brief: Brief) -> tuple[Rubric, list[str]]:
    """`rubric` with what was measured in the brief's reference, and a warning if that adds nothing.

    The request overrules a measurement. One that agrees with a genre's range of tempos takes the range's place.
    """
    if brief.reference is None:
        return rubric, []
    name = brief.reference.name
    if not brief.tools:
        return rubric, [f"The reference {name} is not used, because --no-tools is set."]
    heard = measured(brief.reference)
    wanted = [check for check in heard if _is_left_open(check, rubric, brief.request)]
    if wanted and not brief.rubric:
        kinds = {check.kind for check in wanted}
        kept = [item for item in rubric.items if not (item.whole_check and item.whole_check.kind in kinds)]
        items = sorted([*kept, *map(_item, wanted)], key=lambda item: item.source == "craft")
        return Rubric.checked(items=[item.model_copy(update={"id": ""}) for item in items]), []
    if brief.rubric:
        reason = "the rubric is used as it was given"
    elif heard:
        reason = f"the request overrules what was measured ({', '.join(map(str, heard))})"
    else:
        reason = "it has no steady tempo and no clear key"
    return rubric, [f"The reference {name} adds no check: {reason}."]


@lru_cache(maxsize=16)
def _measured(path: Path, version: tuple[int, int] | None) -> tuple[Check, ...]:
    """`version` keeps a file that was replaced from getting its forerunner's answer."""
    from mira import audio
    from mira.audio.analysis.recording import Recording

    recording = Recording(audio.read(path))
    checks: list[Check] = []
    if bpm := recording.rhythm.bpm:
        checks.append(Tempo(bpm=round(bpm)))
    if key := recording.sure_key:
        checks.append(Key.checked(tonic=key.tonic, mode=key.mode))
    return tuple(checks)


def _is_left_open(check: Check, rubric: Rubric, request: str) -> bool:
    """A request such as "like this, but slower" settles the tempo, though not as a number."""
    wishes = " ".join(item.text for item in rubric.items if item.source == "stated" and not item.whole_check)
    if any(stated.kind == check.kind for stated in rubric.checks("stated")) or SPEAKS_OF[check.kind].search(wishes):
        return False
    if isinstance(check, Tempo) and _OTHER_PACE.search(request):
        return False
    return not contradictions([*rubric.checks(), check])


def _item(check: Check) -> Item:
    return Item(text=f"{check} (reference)", source="implied", type=check.item_type, check=check)
