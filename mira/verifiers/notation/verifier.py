"""The `notation` verifier, and the pure functions behind it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from mira.core.checks import Check, Duration
from mira.core.roles import INTRO
from mira.core.rubric import Item
from mira.core.verdict import Verdict
from mira.core.verifier import VerifierInfo
from mira.score.files import read_score, score_among
from mira.score.model import Score
from mira.verifiers.notation import instruments, material, melody, piece, playing, relative, structure, timeline

_SCORE_JUDGES: Mapping[str, Callable[[Score, Any], Verdict]] = {
    "key": piece.judge_key,
    "meter": piece.judge_meter,
    "length": piece.judge_length,
    "tempo": piece.judge_tempo,
    "duration": piece.judge_duration,
    "structure": structure.judge_structure,
    "instrument": instruments.judge_instrument,
    **timeline.JUDGES,
    **material.JUDGES,
    **relative.JUDGES,
    **playing.JUDGES,
}
_MELODY_JUDGES: Mapping[str, Callable[[melody.Melody, Any], Verdict]] = {
    "range": melody.judge_range,
    "final": melody.judge_final,
    "rhythm": melody.judge_rhythm,
    "leap": melody.judge_leap,
}
KINDS = (*_SCORE_JUDGES, *_MELODY_JUDGES)
"""The kinds of check that a score can show."""


class NotationVerifier:
    """Judges a take from its score."""

    name = "notation"
    info = VerifierInfo(
        summary="Measures a score: key, meter, bars, range, final, rhythm, leaps, form, tempo, duration, "
        "instruments, tune and chords.",
        licence="MIT",
        narrow=True,
        loads_model=False,
    )

    def covers(self, item: Item, kinds: Collection[str]) -> bool:
        if score_among(kinds) is None or item.check is None:
            return False
        return item.check.kind in KINDS and not _is_left_to_the_recording(item.check, kinds)

    def judge(self, files: Mapping[str, Path], items: Sequence[Item]) -> Mapping[str, Verdict]:
        checks = {item.id: item.check for item in items if item.check}
        kind = score_among(files) or "abc"
        score = read_score(files[kind], kind)
        if "audio" in files:  # Words under the tune are not singing.
            score = replace(score, voices=tuple(replace(voice, has_lyrics=False) for voice in score.voices))
        return dict(zip(checks, judge_checks(score, checks.values()), strict=True))


def _is_left_to_the_recording(check: Check, kinds: Collection[str]) -> bool:
    """A score does not show how long its last notes ring, or which of its bars are in an intro's own file."""
    if isinstance(check, Duration):
        return "audio" in kinds and (check.tolerance == 0 or INTRO in kinds)
    return "audio" in kinds and check.read_from == "recording"


def judge_checks(score: Score, checks: Iterable[Check]) -> list[Verdict]:
    """The checks share the work that they have in common. What a score cannot show, such as loudness, is unchecked."""
    line = melody.Melody(score)
    verdicts = []
    for check in checks:
        if check.kind in _SCORE_JUDGES:
            verdicts.append(_SCORE_JUDGES[check.kind](score, check))
        elif check.kind not in _MELODY_JUDGES:
            verdicts.append(Verdict.unchecked(f"a score does not show {check.kind}"))
        elif line.sounds:
            verdicts.append(_MELODY_JUDGES[check.kind](line, check))
        else:
            verdicts.append(Verdict.measured(False, "the melody has no notes"))
    return verdicts
