"""The `signal` verifier, and the pure function behind it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from mira.audio import Clip
from mira.audio.analysis.recording import Recording
from mira.core.checks import Check, Loop, Sound
from mira.core.roles import INTRO
from mira.core.rubric import Item
from mira.core.verdict import Verdict
from mira.core.verifier import VerifierInfo
from mira.score.files import read_score, score_among
from mira.verifiers.recordings import recording_of
from mira.verifiers.signal import changes, craft, ending, key, lifeless, musical, placing, shape

_JUDGES: Mapping[str, Callable[[Recording, Any], Verdict]] = {
    "tempo": musical.judge_tempo,
    "key": key.judge_key,
    "duration": shape.judge_duration,
    "loudness": shape.judge_loudness,
    "loop": shape.judge_loop,
    "hit": placing.judge_hit,
    "hits": placing.judge_hits,
    "shift": placing.judge_shift,
    "energy": shape.judge_energy,
    "sound": craft.judge_sound,
    "key_change": changes.judge_change,
    "tempo_change": changes.judge_change,
    "ending": ending.judge_ending,
    "sting": ending.judge_sting,
}
_AUDIBLE = Sound(fault="silence")
_NO_FADE = Sound(fault="fade-out")
_LIFELESS = [Sound(fault=fault, passages_allowed=allowed) for fault in lifeless.FAULTS for allowed in (False, True)]


class SignalVerifier:
    """Judges a take from its audio file."""

    name = "signal"
    info = VerifierInfo(
        summary="Measures audio: duration, tempo, key, loudness, loop seam, hit, shift, energy and faults. "
        "Needs no GPU or download.",
        licence="MIT",
        narrow=True,
        loads_model=False,
    )

    def covers(self, item: Item, kinds: Collection[str]) -> bool:
        return "audio" in kinds and item.check is not None and item.check.kind in _JUDGES

    def judge(self, files: Mapping[str, Path], items: Sequence[Item]) -> Mapping[str, Verdict]:
        checks = {item.id: item.check for item in items if item.check}
        intro = recording_of(files[INTRO]) if INTRO in files else None
        recording = recording_of(files["audio"])
        verdicts = dict(zip(checks, _judge_all(recording, checks.values(), intro), strict=True))
        for name, check in checks.items():
            if check == _NO_FADE and verdicts[name].score is None and (kind := score_among(files)):
                verdicts[name] = ending.judge_fade_by_score(recording, read_score(files[kind], kind)) or verdicts[name]
        return verdicts


def judge_clip(clip: Clip, checks: Iterable[Check]) -> list[Verdict]:
    """Measure several checks, sharing the work that they have in common."""
    return _judge_all(Recording(clip), checks)


def _judge_all(recording: Recording, checks: Iterable[Check], intro: Recording | None = None) -> list[Verdict]:
    verdicts = [(check, _judge(recording, check, intro)) for check in checks]
    # Noise or a buzz is audible music only to someone who asked for it, and then no check stands against it.
    no_music = next((verdict for check, verdict in verdicts if verdict.fatal and check in _LIFELESS), None)
    return [no_music if no_music and check == _AUDIBLE else verdict for check, verdict in verdicts]


def _judge(recording: Recording, check: Check, intro: Recording | None) -> Verdict:
    if check.kind not in _JUDGES:
        return Verdict.unchecked(f"{check.kind} cannot be measured from audio")
    if not recording.levels.silent:
        verdict = _JUDGES[check.kind](recording, check)
        needs_intro = isinstance(check, Loop) and check.intro and verdict.passed
        return shape.judge_intro(recording, intro) if needs_intro else verdict
    if check.kind == "key":
        return Verdict.unchecked("silence has no key")
    return Verdict.measured(False, "the audio is silent").model_copy(update={"fatal": True})
