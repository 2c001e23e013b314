"""The two validation gates, which turn away what is not a tune before any constraint is judged.

They follow MusicRLVR, appendices C.1 (the main gate) and C.2 (the strict one), on mira's reading of the ABC.
"""

import re
from collections.abc import Iterable

from mira.core.checks import Check
from mira.core.checks.piece import BarCheck
from mira.core.errors import MiraError
from mira.score.abc import AbcError
from mira.score.abc.book import MUSIC, Tune, tunes
from mira.score.abc.extract import extract
from mira.score.abc.reader import read, read_tune
from mira.score.model import Score

MIN_NOTES = 8
MIN_BARS = 4

_QUOTED = re.compile(r'"[^"]*+"')
_OTHER_REPEATS = re.compile(r"::|[|\[] ?[0-9]")


class Rejected(MiraError):
    """A completion did not pass a gate. The message is the reason, one of a few fixed phrases."""


def gate(completion: str, *, strict: bool = False) -> Score:
    """The tune in a model's reply.

    The main gate wants readable ABC without repeat signs, whose first voice has at least eight notes in at least four
    bars, and no chords. The strict gate also wants the reply to be one tune and nothing else, with the X, T, M, L and
    K fields, a single voice, and no lyrics, grace notes or numbered endings.

    Raises:
        Rejected: with the first reason found. No text raises anything else.
    """
    text = extract(completion) or ""
    tune = next(tunes(text), None)
    if tune is None:
        raise Rejected("no tune")
    if any("|:" in line.text or ":|" in line.text for line in tune.lines if line.name == MUSIC):
        raise Rejected("repeat signs")
    try:
        score = read_tune(tune)
    except AbcError as error:
        raise Rejected("unreadable") from error
    sizes = [len(note.pitches) for bar in score.melody.bars for note in bar.notes]
    if max(sizes, default=0) > 1:
        raise Rejected("chords")
    if sum(sizes) < MIN_NOTES:
        raise Rejected("too few notes")
    if sum(bool(bar.notes) for bar in score.melody.bars) < MIN_BARS:
        raise Rejected("too few bars")
    if strict and (fault := _strict_fault(completion, text, tune, score)):
        raise Rejected(fault)
    return score


def ungated(completion: str) -> Score | None:
    """The tune in a model's reply if it can be read at all, whatever the gates make of it."""
    try:
        return read(extract(completion) or "")
    except AbcError:
        return None


def _strict_fault(completion: str, text: str, tune: Tune, score: Score) -> str | None:
    fields = {line.name for line in tune.lines}
    music = _QUOTED.sub("", "\n".join(line.text for line in tune.lines if line.name == MUSIC))
    faults = {
        "missing fields": not fields.issuperset("XTMLK"),
        "other text": _content(completion) != _content(text),
        "repeat signs": _OTHER_REPEATS.search(music) or score.order or score.jumps,
        "several voices": len(score.voices) > 1 or "&" in music,
        "lyrics": not fields.isdisjoint("wW"),
        "grace notes": "{" in music,
    }
    return next((fault for fault, found in faults.items() if found), None)


def _content(text: str) -> list[str]:
    """The lines that are neither empty nor comments."""
    return [line for written in text.splitlines() if (line := written.strip())[:1] not in ("", "%")]


def without_pickup(checks: Iterable[Check]) -> list[Check]:
    """The checks under the paper's rule, by which every bar counts and has to be full."""
    return [check.model_copy(update={"pickup": False}) if isinstance(check, BarCheck) else check for check in checks]
