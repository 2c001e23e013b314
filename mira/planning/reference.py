"""What the user's reference recording implies, by measurement alone."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from mira.core.checks import Check, Key, Tempo
from mira.core.planner import Brief
from mira.core.rubric import Item
from mira.lexicon import styles
from mira.planning.contradictions import contradictions
from mira.planning.implied import _SPEAKS_OF

_OTHER_PACE = re.compile(r"\b(?:faster|slower|quicker|(?:half|double)[- ](?:time|speed|tempo))\b", re.IGNORECASE)


def measured(path: Path) -> tuple[Check, ...]:
    """A recording's tempo if it has a steady one, and its mode if the key is clear.

    Raises:
        InputError: the file cannot be read as audio.
    """
    version = None
    with suppress(OSError):  # The reader words the error.
        status = path.stat()
        version = status.st_mtime_ns, status.st_size
    return _measured(path, version)


def reference_items(brief: Brief, stated: Sequence[Item]) -> list[Item]:
    """Implied items from the brief's reference, for what the request leaves open."""
    if brief.reference is None or not brief.tools:
        return []
    checks = [item.check for item in stated if item.check]
    wishes = " ".join(item.text for item in stated if item.check is None)
    settled = {check.kind for check in checks} | {kind for kind, words in _SPEAKS_OF.items() if words.search(wishes)}
    return [
        Item(
            text=f"{check} (reference)",
            source="implied",
            type="rhythm" if isinstance(check, Tempo) else "harmony",
            check=check,
        )
        for check in measured(brief.reference)
        if check.kind not in settled and not _asks_other_pace(brief, check) and not contradictions([*checks, check])
    ]


def unused_reference(brief: Brief, stated: Sequence[Item]) -> list[str]:
    """A warning if the brief's reference gives the rubric nothing."""
    if brief.reference is None:
        return []
    name, heard = brief.reference.name, measured(brief.reference)
    if not brief.tools:
        return [f"The reference {name} is not used, because --no-tools is set."]
    if brief.rubric:
        reason = "the rubric is used as it was given"
    elif not heard:
        reason = "it has no steady tempo and no clear key"
    elif not reference_items(brief, stated):
        reason = f"the request overrules what was measured ({', '.join(map(str, heard))})"
    else:
        return []
    return [f"The reference {name} adds no check: {reason}."]


@lru_cache(maxsize=16)
def _measured(path: Path, version: tuple[int, int] | None) -> tuple[Check, ...]:
    """`version` keeps a file that was replaced from getting its forerunner's answer."""
    from mira.music import audio
    from mira.music.listening.recording import Recording
    from mira.music.listening.tonality import clear_key

    recording = Recording(audio.read(path))
    checks: list[Check] = []
    if bpm := recording.rhythm.bpm:
        checks.append(Tempo(bpm=round(bpm)))
    if key := clear_key(recording.key_fits):
        checks.append(Key.checked(mode=key.mode))
    return tuple(checks)


def _asks_other_pace(brief: Brief, check: Check) -> bool:
    """A request such as "like this, but slow" states a tempo, though not as a number."""
    if not isinstance(check, Tempo):
        return False
    paces = (style.tempo for style in styles.wanted(brief.request) if style.tempo and "tempo" in style.defining)
    return bool(_OTHER_PACE.search(brief.request)) or any(not low <= check.bpm <= high for low, high in paces)
