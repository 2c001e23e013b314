"""From a take's verdicts to the goal of an edit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from mira.core.checks import Duration, Hit, Instrument, Key, Loop, Loudness, Shift, Sound, Tempo
from mira.core.editor import MAX_LENGTHENING, MAX_SEMITONES, MAX_SPEED_CHANGE
from mira.core.operation import IMPORT
from mira.core.pitch import Tonality
from mira.core.rubric import Item, Rubric
from mira.core.take import Take
from mira.core.verdict import Verdict
from mira.edits.refit.goal import Goal, Speeds

NO_VOCALS = Instrument(name="vocals", present=False)
LOUDNESS_PRECISION_LU = 0.2
DURATION_PRECISION_S = 0.0005

_TEMPO_MARGIN = 0.8
"""The share of a tempo's tolerance that an edit may use, since the tempo will be measured anew."""
_NARROW_TEMPO = 0.011
"""A tolerance of this share or less asks for the tempo itself, and not for the nearer end of a range."""
_UNMEASURED_SPEED_CHANGE = 0.02
_MOST_REMOVED = 0.5

FADE_OUT = re.compile(r"\bfad(?:e|es|ed|ing)\b(?![- ]?in\b)", re.IGNORECASE)
_REFUSAL = re.compile(r"\b(?:no|not|never|without|avoid\w*|instead of|rather than)\b|n['’]t\b", re.IGNORECASE)
_ENDING = re.compile(
    r"\b(?:real|proper|natural|definite|clean|clear|hard|cold|button|strong|own|original) (?:end|ending|finish)\b"
    r"|\bends? (?:properly|naturally|cleanly|on\b)|\bfinal (?:chord|hit|note)\b|\bkeep(?:s|ing)? the end",
    re.IGNORECASE,
)


@dataclass
class Needs:
    """What one take lacks that an edit can give it."""

    take: Take
    rubric: Rubric
    seconds: float
    """The length of its file."""
    settings: dict[str, Any] = field(default_factory=dict)
    targets: list[str] = field(default_factory=list)

    def gather(self, *, cuts_voices: bool = False, essentials_only: bool = False) -> Goal:
        """`essentials_only` leaves out what changes the most: key, hit, and the removal of faults."""
        items = [item for item in self.rubric.items if item.whole_check]
        # An implied item gives way to a stated one on the same subject.
        subjects = {item.check.subject: item for item in sorted(items, key=_is_stated) if item.check}
        for item in subjects.values():
            if not (essentials_only and _is_drastic(item)):
                self._consider(item, self.take.verdicts[item.id], cuts_voices=cuts_voices)
        self._keep_the_rest(list(subjects.values()))
        return Goal(**self.settings)

    def _consider(self, item: Item, verdict: Verdict, *, cuts_voices: bool) -> None:
        # Someone who brings a recording wants only what they have asked for done to it.
        if item.source != "stated" and self.take.operation.kind == IMPORT:
            return
        match item.check:
            case Duration() as check if _is_stated(item):
                settings = self._length(check, verdict)
            case Loudness() as check:
                is_right = verdict.observed is not None and abs(verdict.observed - check.lufs) <= LOUDNESS_PRECISION_LU
                settings = {} if is_right else {"lufs": check.lufs}
            case Loop() as check if not verdict.passed or check.intro:
                settings = {"loop": True, "intro": check.intro}
            case Sound(fault="silent start" | "silent tail") if _is_stated(item) and verdict.observed:
                settings = {"trim_silence": True}
            case check if not verdict.passed:
                settings = self._missed(check, verdict, cuts_voices=cuts_voices)
            case _:
                settings = {}
        if settings:
            self.settings |= settings
            self.targets.append(item.id)

    def _length(self, check: Duration, verdict: Verdict) -> dict[str, Any]:
        shortest_s, longest_s = _lengths_s(check)
        is_right = (
            verdict.passed and shortest_s - DURATION_PRECISION_S <= self.seconds <= longest_s + DURATION_PRECISION_S
        )
        # A loop that works is whole beats long, which matters more than an exact length.
        loops = verdict.passed and self._passes(Loop())
        too_short = shortest_s > MAX_LENGTHENING * (verdict.observed or self.seconds) + check.slack
        return {} if is_right or loops or too_short else {"seconds": (shortest_s, longest_s)}

    def _missed(self, check: object, verdict: Verdict, *, cuts_voices: bool) -> dict[str, Any]:
        match check:
            case Tempo() if verdict.observed and (speeds := _speeds(check, verdict.observed)):
                return {"speeds": speeds}
            case Key() if check.tonic and verdict.observed is not None:
                return _shift((Tonality(check.tonic, check.mode).scale[0] - verdict.observed + 6) % 12 - 6)
            case Shift() if verdict.observed is not None:
                return _shift(round(check.semitones - verdict.observed, 2))
            case Hit() if verdict.observed is not None:
                return {"hit_s": check.at_s}
            case Sound(fault="abrupt end") if verdict.passed is False:
                return {"ending": True}
            case Sound(fault="silent start" | "silent tail") if verdict.passed is False:
                return {"trim_silence": True}
        can_cut = isinstance(check, Sound) or (cuts_voices and check == NO_VOCALS)
        if verdict.span and verdict.passed is False and can_cut:
            spans = (*self.settings.get("remove", ()), verdict.span)
            if sum((span.end_s or self.seconds) - span.start_s for span in spans) <= _MOST_REMOVED * self.seconds:
                return {"remove": spans}
        return {}

    def _keep_the_rest(self, items: Sequence[Item]) -> None:
        """An edit for one item must go on meeting the others."""
        settings = self.settings
        moves = bool(settings.keys() - {"lufs", "semitones"})
        for item in items:
            verdict = self.take.verdicts[item.id]
            match item.check:
                case Duration() as check if verdict.passed and moves:
                    settings.setdefault("seconds", _lengths_s(check))
                case Tempo() as check if verdict.observed:
                    settings["bpm"] = verdict.observed
                    if verdict.passed and (speeds := _speeds(check, verdict.observed)):
                        settings["speeds"] = speeds.model_copy(
                            update={"asked": speeds.asked if _is_stated(item) else None}
                        )
                case Tempo() if verdict.passed:
                    settings["speeds"] = Speeds(low=1 - _UNMEASURED_SPEED_CHANGE, high=1 + _UNMEASURED_SPEED_CHANGE)
                case Loudness() as check:
                    settings["lufs"] = check.lufs
                case Loop() if moves:
                    settings["loop"] = True
                case Hit() as check if verdict.passed and moves:
                    settings["hit_s"] = check.at_s
                case Sound(fault="abrupt end") if verdict.passed is False and "seconds" in settings:
                    settings["ending"] = True
        if meter := self.rubric.asked().meter:
            beats = int(meter.signature.partition("/")[0])
            settings["beats_per_bar"] = beats // 3 if beats > 3 and beats % 3 == 0 else beats
        settings |= {"fade": _fade(self.rubric), "instrumental": self._passes(NO_VOCALS)}

    def _passes(self, check: object) -> bool:
        return any(item.whole_check == check and self.take.verdicts[item.id].passed for item in self.rubric.items)


def _is_stated(item: Item) -> bool:
    return item.source == "stated"


def _is_drastic(item: Item) -> bool:
    check = item.check
    return isinstance(check, Key | Hit) or (
        isinstance(check, Sound) and check.fault in ("dropouts", "noise", "stuck sound")
    )


def _lengths_s(check: Duration) -> tuple[float, float]:
    """A length that was given as a range may be anywhere in it. Any other is made exact."""
    tolerance = check.tolerance or 0
    return max(0, check.seconds - tolerance), check.seconds + tolerance


def _speeds(check: Tempo, heard_bpm: float) -> Speeds | None:
    """The speeds at which the take would pass, if any is within reach."""
    reach = Speeds()
    low, high = ((check.bpm + sign * _TEMPO_MARGIN * check.slack) / heard_bpm for sign in (-1, 1))
    is_range = (check.tolerance or 0) > _NARROW_TEMPO * check.bpm
    asked = min(max(1, low), high) if is_range else check.bpm / heard_bpm
    if not 1 / MAX_SPEED_CHANGE <= asked <= MAX_SPEED_CHANGE:
        return None
    if abs(heard_bpm - check.bpm) <= check.slack:
        low, high = min(low, 1), max(high, 1)
    return Speeds(low=max(low, reach.low), high=min(high, reach.high), asked=None if asked == 1 else asked)


def _shift(semitones: float) -> dict[str, Any]:
    return {"semitones": semitones} if 0 < abs(semitones) <= MAX_SEMITONES else {}


def _fade(rubric: Rubric) -> Literal["wanted", "allowed", "banned"]:
    stated = list(filter(_is_stated, rubric.items))
    fades = [item for item in stated if FADE_OUT.search(item.text)]
    if any(item.type == "negative" or _REFUSAL.search(item.text) for item in fades):
        return "banned"
    return "wanted" if fades else "banned" if any(_ENDING.search(item.text) for item in stated) else "allowed"
