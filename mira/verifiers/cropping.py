"""Cropping a take to a span, so that no verifier has to know about spans."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from mira.audio import Clip
from mira.core.checks import Sound
from mira.core.roles import INTRO, is_stem
from mira.core.rubric import Item
from mira.core.span import Span
from mira.core.verdict import Verdict
from mira.core.wording import clock
from mira.score import abc
from mira.score.clock import Clock
from mira.score.excerpt import excerpt
from mira.score.files import read_score, score_among
from mira.score.model import Metronome, Score
from mira.score.repair.helpers import with_each_bar
from mira.score.timeline import playing_seconds
from mira.verifiers.recordings import recording_of

SHORTEST_S = 0.5
_MOST_DRIFT_S = 4
"""A recording that plays its score lasts as long as the score does, but for the time that its last notes ring."""
_MOST_MISSING = 0.1
"""The share of a span that may lie past the end of a take that passes."""
_MADE_BY_CROPPING = ("abrupt end", "fragment")
_ANY_TEMPO = Metronome(120)
_TIMED = frozenset({"tempo", "duration", "hit"})

_CLOCK = re.compile(r'"[^"]*"|\b(\d+):([0-5]\d(?:\.\d+)?)\b')
_OTHER_PLACE = re.compile(r"\b(?:bar \d|(?:at|from|after|until|between) [\d.]+(?: ?s\b| sec| and | to ))")


@dataclass(frozen=True)
class Crop:
    """One span of a take, as files."""

    span: Span
    """In seconds, unless it is in bars that could not be found."""
    take_s: float | None
    """How long the whole take lasts, if that is known."""
    files: Mapping[str, Path] = field(default_factory=dict)
    timing_problem: str | None = None
    """Why the take's score could not be cropped."""
    distorted: frozenset[str] = frozenset()
    """The kinds of check that the cropped score cannot be trusted on."""
    bars: Span | None = None
    """The span as it was asked for, if that is in bars."""
    take_bars: int | None = None

    def early_verdict(self, item: Item, *, needs_score: bool) -> Verdict | None:
        """The verdict on an item that cannot be judged in this crop."""
        if self.bars and self.take_bars is None:
            return Verdict.unchecked(f"{self.bars} cannot be found, as {self.timing_problem or 'there is no score'}")
        if self.bars and (self.bars.last_bar or self.bars.first_bar or 0) > (self.take_bars or 0):
            return Verdict.measured(False, f"{self.bars} is not all there: the take ends with bar {self.take_bars}")
        if not self.bars and self.take_s is not None and self.span.start_s > self.take_s - SHORTEST_S:
            return Verdict.measured(False, f"{self.span} is not there: the take ends at {clock(self.take_s)}")
        if needs_score and self.timing_problem:
            return Verdict.unchecked(f"{self.span} cannot be found in the score, as {self.timing_problem}")
        if not self.files:
            return Verdict.unchecked(
                f"{self.span} is too short to judge" if self.take_s else "the take cannot be timed"
            )
        if needs_score and item.check and item.check.kind in self.distorted:
            return Verdict.unchecked(f"cutting the score to {self.span} could change the answer")
        if isinstance(item.check, Sound) and item.check.fault in _MADE_BY_CROPPING:
            return Verdict.unchecked("this is judged only in a whole take")
        return None

    def in_whole_take(self, verdict: Verdict) -> Verdict:
        """A verdict on the crop, with its times moved, and without what would be true only of a whole take."""
        start_s, end_s = self.span.start_s, self.span.end_s
        evidence = f"in {self.bars or self.span}, {_CLOCK.sub(self._moved, verdict.evidence)}"
        if (self.bars or self.span).edges[0] and _OTHER_PLACE.search(evidence):
            evidence += f" (counting from {f'bar {self.bars.first_bar}' if self.bars else clock(start_s)})"
        if verdict.passed and end_s and self.take_s and end_s - self.take_s > _MOST_MISSING * (end_s - start_s):
            verdict = Verdict.unchecked("").model_copy(update={"verifier": verdict.verifier})
            evidence += f", but the take ends at {clock(self.take_s)}"
        span = self.span if verdict.passed is False and not self.span.in_bars else None
        if found := verdict.span:
            span = Span(start_s=start_s + found.start_s, end_s=start_s + found.end_s if found.end_s else end_s)
        moved = {"evidence": evidence, "span": span, "observed": None, "fatal": False, "editable": False}
        return verdict.model_copy(update=moved)

    def _moved(self, time: re.Match[str]) -> str:
        """Quoted words, such as lyrics, are left as they are."""
        return clock(self.span.start_s + 60 * int(time[1]) + float(time[2])) if time[1] else time[0]


@dataclass(frozen=True)
class Cropper:
    """Crops a take's recordings by samples, and its score by playing time. Files of other roles are left out."""

    files: Mapping[str, Path]

    @property
    def has_score(self) -> bool:
        return self._score is not None

    def crop(self, span: Span, folder: Path) -> Crop:
        """The crop's files are written into `folder`."""
        if not span.in_bars:
            return self._crop(span, folder)
        if not isinstance(score := self._score, Score):
            return self._crop_untimed(span, folder)
        time = Clock.of(score)
        start_s, end_s = time.edges_s(span)
        crop = self._crop(Span(start_s=start_s, end_s=end_s), folder) if start_s < end_s else Crop(span, time.seconds)
        return replace(crop, bars=span, take_bars=time.bar_count)

    def _crop_untimed(self, span: Span, folder: Path) -> Crop:
        """Bars can be counted in a score that has no tempo, or that its recording does not follow."""
        kind = score_among(self.files)
        if kind is None or ((score := read_score(self.files[kind], kind)).jumps and not score.order):
            return Crop(span, None, timing_problem=self._score if isinstance(self._score, str) else None, bars=span)
        steady = with_each_bar(score, lambda bar: replace(bar, tempo=bar.tempo or _ANY_TEMPO))
        time, path = Clock.of(steady), folder / "score.abc"
        start_s, end_s = time.edges_s(span)
        if start_s == end_s:
            return Crop(span, None, bars=span, take_bars=time.bar_count)
        part = excerpt(steady, start_s, end_s)
        path.write_text(abc.write(part.score), encoding="utf-8")
        return Crop(span, None, {"abc": path}, None, part.distorted | _TIMED, span, time.bar_count)

    def _crop(self, span: Span, folder: Path) -> Crop:
        score, timing_problem = (None, self._score) if isinstance(self._score, str) else (self._score, None)
        take_s = playing_seconds(score) if score else self._audio_s
        if take_s is None or (end_s := min(span.end_s or take_s, take_s)) - span.start_s < SHORTEST_S:
            return Crop(span, take_s, timing_problem=timing_problem)
        # A stem is of the loop alone, so it does not keep time with a mix that has an intro.
        recordings = [role for role in self.files if role == "audio" or (is_stem(role) and INTRO not in self.files)]
        files = {role: folder / f"{number}.wav" for number, role in enumerate(recordings)}
        for role, path in files.items():
            _write_audio(self._mix if role == "audio" else recording_of(self.files[role]).clip, span, path)
        if score is None:
            return Crop(span, take_s, files, timing_problem)
        part = excerpt(score, span.start_s, end_s)
        files["abc"] = folder / "score.abc"
        files["abc"].write_text(abc.write(part.score), encoding="utf-8")
        return Crop(span, take_s, files, distorted=part.distorted)

    @cached_property
    def _mix(self) -> Clip:
        """What a listener hears first: any intro, and then the loop."""
        loop = recording_of(self.files["audio"]).clip
        intro = recording_of(self.files[INTRO]).clip if INTRO in self.files else None
        joins = intro and (intro.rate, intro.channels) == (loop.rate, loop.channels)
        return Clip(np.r_[intro.frames, loop.frames], loop.rate) if intro and joins else loop

    @property
    def _audio_s(self) -> float | None:
        return self._mix.seconds if "audio" in self.files else None

    @cached_property
    def _score(self) -> Score | str | None:
        """The take's score, or why its notes cannot be placed in time, or None if it has none."""
        if (kind := score_among(self.files)) is None:
            return None
        score = read_score(self.files[kind], kind)
        if (seconds := playing_seconds(score)) is None:
            return "a da capo or dal segno leaves its route open" if score.jumps else "it opens with no metronome mark"
        if self._audio_s is not None and abs(self._audio_s - seconds) > _MOST_DRIFT_S:
            return f"it plays for {clock(seconds)} and the recording for {clock(self._audio_s)}"
        return score


def _write_audio(clip: Clip, span: Span, path: Path) -> None:
    """As floats, since rounding or clipping the samples could change a verdict."""
    import soundfile

    end = None if span.end_s is None else round(span.end_s * clip.rate)
    soundfile.write(path, clip.frames[round(span.start_s * clip.rate) : end], clip.rate, "FLOAT")
