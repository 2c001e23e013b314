"""A clip's level over time, and what that shows: where the music lies, its gaps, its ending and its trend."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mira.audio import Clip
from mira.audio.clip import blocks

Series = NDArray[np.float64]

HOP_S = 0.01
SILENCE_DBFS = -60
"""Music whose body is quieter than this is not heard at any usual volume."""

_HOPS_PER_BLOCK = 200
_FLOOR_DB = -40
"""From the body down to what counts as quiet."""
_CUT_DB = -16
"""Sound that is still this near the body in its last moment was cut off: nothing dies away so fast."""
_LAST_MOMENT_HOPS = 3
_SMOOTHED_HOPS, _SMOOTHED_CUT_DB = 12, -12
"""A file that is this loud for most of its last hops was cut too, though a brief fade keeps it from clicking."""
_SHORTEST_GAP_HOPS = 3
_SMEAR_HOPS = 15
_SMEAR_DB = -20
"""A lossy codec leaves a faint noise after a cut, this far below the sound that was cut."""
_DETACHED_S = 1.2
"""Music whose typical stretch of sound is shorter than this is made of separate notes."""
_STRAY_HOPS = 15
_STRAY_DISTANCE_HOPS = 220
_FADE_STEP_HOPS = 25
_OPENING_REST_S = 0.5
_CLOSING_REST_S = 2.0
_CODEC_PADDING_S = 0.1
_TREND_PARTS = 12
_BACKGROUND_DB = -22
"""From the body down to where hiss or hum is a background, and no longer takes the music's place."""
_BACKGROUND_HOPS = 40
_FLAT_DB = 3


@dataclass(frozen=True, slots=True)
class Span:
    start_s: float
    end_s: float

    @property
    def seconds(self) -> float:
        return self.end_s - self.start_s


@dataclass(frozen=True, slots=True)
class Gap(Span):
    """A quiet stretch inside the music."""

    cut: bool
    """The sound before it was cut off, and did not die away."""


@dataclass(frozen=True, slots=True)
class Trend:
    change_db: float
    """The last third of the music against the first."""
    steadiness: float
    """The rank correlation of level with time, from -1 to 1."""


def decibels(power: Series | float) -> Series:
    return np.asarray(10 * np.log10(np.maximum(power, 1e-14)))


def moving_mean(values: Series, count: int) -> Series:
    """The mean of each `count` rows in a row."""
    sums = np.cumsum(np.insert(values, 0, 0, axis=0), axis=0)
    return np.asarray((sums[count:] - sums[:-count]) / count)


def runs(flags: NDArray[np.bool_]) -> list[list[int]]:
    """For each run of true flags, the index of the first and the index after the last."""
    return list(np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist())


def merged(spans: Iterable[Span], *, within_s: float = 0) -> list[Span]:
    """The spans in order, with those joined that lie within some seconds of each other."""
    joined: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start_s):
        if joined and span.start_s - joined[-1].end_s <= within_s:
            joined[-1] = Span(joined[-1].start_s, max(joined[-1].end_s, span.end_s))
        else:
            joined.append(span)
    return joined


def hop_frames(clip: Clip) -> int:
    return round(clip.rate * HOP_S)


@dataclass(frozen=True, eq=False)
class Levels:
    """The power of each hundredth of a second."""

    power: Series
    hop_s: float
    seconds: float

    @classmethod
    def of(cls, clip: Clip) -> Self:
        """Channels are measured apart and about their own mean, so that neither phase nor a DC offset matters."""
        hop = hop_frames(clip)
        whole = clip.frames[: len(clip.frames) // hop * hop]
        powers = [np.empty(0)]
        for frames in blocks(whole, hop * _HOPS_PER_BLOCK):
            block = frames.T.astype(np.float64, order="C")
            powers.append(block.reshape(clip.channels, -1, hop).var(axis=2).mean(axis=0))
        return cls(np.concatenate(powers), hop / clip.rate, clip.seconds)

    @cached_property
    def body(self) -> float:
        """The mean power while the music sounds, gated as loudness is, so that rests do not lower it."""
        return float(self.power[self.power >= self.power.mean() / 10].mean()) if len(self.power) else 0.0

    @property
    def floor(self) -> float:
        return float(self.body * 10 ** (_FLOOR_DB / 10))

    @property
    def silent(self) -> bool:
        return bool(decibels(self.body) < SILENCE_DBFS)

    @cached_property
    def span(self) -> Span:
        """A breath before the first note and a rest after the last are part of the music, unless it was cut off."""
        if self.silent:
            return Span(0, 0)
        first, stop = int(self._sounds[0, 0]), int(self._sounds[-1, 1])
        start_s = (first - _fade_hops(self.power[:first][::-1])) * self.hop_s
        end_s = (stop + _fade_hops(self.power[stop:])) * self.hop_s
        rest_s = _CODEC_PADDING_S if self.cut_off else min(_CLOSING_REST_S, (end_s - start_s) / 4)
        return Span(
            0 if start_s <= _OPENING_REST_S else start_s,
            self.seconds if self.seconds - end_s <= max(rest_s, self.hop_s) else end_s,
        )

    @cached_property
    def gaps(self) -> list[Gap]:
        return [
            Gap(stop * self.hop_s, resume * self.hop_s, cut=self._last_moment_db(stop) > _CUT_DB)
            for stop, resume in zip(self._sounds[:-1, 1].tolist(), self._sounds[1:, 0].tolist(), strict=True)
        ]

    @property
    def detached(self) -> bool:
        """Whether the music is made of short sounds with silence between, as clicks and staccato notes are."""
        return len(self._sounds) > 2 and float(np.median(np.diff(self._sounds))) * self.hop_s < _DETACHED_S

    @property
    def ending_db(self) -> float:
        """The level of the last moment of sound, against the body."""
        return self._last_moment_db(int(self._sounds[-1, 1]))

    @property
    def cut_off(self) -> bool:
        """Whether the music stops in full flow. Detached notes may stop dead, if the file goes on after them."""
        sounds_to_the_end = len(self.power) - self._sounds[-1, 1] < _SHORTEST_GAP_HOPS
        if sounds_to_the_end and decibels(np.median(self.power[-_SMOOTHED_HOPS:]) / self.body) > _SMOOTHED_CUT_DB:
            return True
        return self.ending_db > _CUT_DB and bool(sounds_to_the_end or not self.detached)

    @property
    def trend(self) -> Trend | None:
        """None for under three seconds of music. Medians keep a fade at either end from passing for a trend."""
        if self.span.seconds < 3:
            return None
        music = self.power[self._sounds[0, 0] : self._sounds[-1, 1]]
        if len(music) < _TREND_PARTS:
            return None
        parts = decibels(np.array([max(part.mean(), self.floor) for part in np.array_split(music, _TREND_PARTS)]))
        first, _, last = np.median(parts.reshape(3, -1), axis=1)
        ranks = parts.argsort().argsort()
        return Trend(float(last - first), float(np.corrcoef(ranks, np.arange(_TREND_PARTS))[0, 1]))

    def during(self, span: Span) -> Series:
        return self.power[round(span.start_s / self.hop_s) : round(span.end_s / self.hop_s)]

    def is_hushed(self, span: Span) -> bool:
        return bool(decibels(np.median(self.during(span)) / self.body) < _BACKGROUND_DB)

    def without_noise_floor(self, lifeless: Sequence[Span]) -> Self:
        """These levels, with silence for each hush that holds only hiss or hum.

        That is one which lies mostly in the `lifeless` spans, or one whose level drops at once and then stays flat.
        """
        power = self.power.copy()
        dead = np.zeros(len(power), dtype=bool)
        for span in lifeless:
            dead[round(span.start_s / self.hop_s) : round(span.end_s / self.hop_s)] = True
        for first, stop in runs(self.power < self.body * 10 ** (_BACKGROUND_DB / 10)):
            if stop - first >= _BACKGROUND_HOPS and (dead[first:stop].mean() > 0.6 or self._drops_flat(first, stop)):
                power[first:stop] = 0
        return replace(self, power=power)

    def _drops_flat(self, first: int, stop: int) -> bool:
        thirds = decibels(np.array([np.median(third) for third in np.array_split(self.power[first:stop], 3)]))
        return first > 0 and self._last_moment_db(first) > _CUT_DB and bool(np.ptp(thirds) < _FLAT_DB)

    @cached_property
    def _sounds(self) -> NDArray[np.intp]:
        """A row for each stretch of sound: its first hop, and the hop after its last."""
        loud = np.flatnonzero(self.power >= self.floor)
        breaks = np.flatnonzero(np.diff(loud) > _SHORTEST_GAP_HOPS)
        return _without_stray_ticks(np.c_[np.r_[loud[:1], loud[breaks + 1]], np.r_[loud[breaks], loud[-1:]] + 1])

    def _last_moment_db(self, stop: int) -> float:
        power = self.power
        for edge in range(max(1, stop - _SMEAR_HOPS), stop - 1):
            # The hop at the edge holds the cut itself.
            if power[edge + 1 : stop].max() < power[edge - 1] * 10 ** (_SMEAR_DB / 10):
                stop = edge
                break
        return float(decibels(power[max(0, stop - _LAST_MOMENT_HOPS) : stop].mean() / self.body))


def _without_stray_ticks(sounds: NDArray[np.intp]) -> NDArray[np.intp]:
    """A lone tick far outside the music, such as a codec leaves at a file's edge, does not hide a silent tail."""
    brief = sounds[:, 1] - sounds[:, 0] <= _STRAY_HOPS
    far = sounds[1:, 0] - sounds[:-1, 1] > _STRAY_DISTANCE_HOPS
    if brief.all() and far.all():
        return sounds
    first = int(np.cumprod(brief[:-1] & far).sum())
    return sounds[first : len(sounds) - int(np.cumprod((brief[1:] & far)[::-1]).sum())]


def _fade_hops(quiet: Series) -> int:
    """How long a quiet stretch goes on dying away. Hiss and digital silence hold their level, and so end it."""
    steps = decibels(quiet[: len(quiet) // _FADE_STEP_HOPS * _FADE_STEP_HOPS].reshape(-1, _FADE_STEP_HOPS).mean(axis=1))
    falling = (np.diff(steps) < -0.5) & (steps[1:] > -100)
    return int(np.cumprod(falling).sum()) * _FADE_STEP_HOPS
