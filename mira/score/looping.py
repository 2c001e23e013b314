"""A score whose intro leads into a loop, as two recordings."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mira import audio
from mira.audio import Clip
from mira.score.clock import Clock
from mira.score.model import Score, Voice

_JOIN_S = 0.05


def intro_and_loop(
    score: Score, render: Callable[[Score, bool], Clip], lufs: float | None = None
) -> tuple[Clip, Clip] | None:
    """The first section, and all that follows it as a loop. None for a score without two sections.

    `render` plays a score, as a loop if it is told to. The loop is brought to `lufs`, and the intro gets the same gain.
    """
    start = next(
        (index for index, bar in enumerate(score.melody.bars) if index > bool(score.pickup) and bar.section), 0
    )
    if not start:
        return None
    plain = render(replace(score, voices=tuple(_from(voice, start) for voice in score.voices)), True)
    opening = render(replace(score, voices=tuple(replace(v, bars=v.bars[:start]) for v in score.voices)), False)
    loop = audio.normalise(plain, lufs)
    frames = opening.frames[: round(Clock.of(score).lines_s[start] * loop.rate)] * (audio.rms(loop) / audio.rms(plain))
    # The intro ends as the loop does, so that the two lead into the loop's start alike.
    join = min(round(_JOIN_S * loop.rate), len(frames), len(loop.frames))
    fade = np.linspace(0, 1, join, dtype=np.float32)[:, np.newaxis]
    frames[-join:] += fade * (loop.frames[-join:] - frames[-join:])
    intro = Clip(frames, loop.rate)
    return audio.normalise(intro, None) if intro.peak > 1 else intro, loop


def _from(voice: Voice, start: int) -> Voice:
    """The voice from a bar on, at the dynamic that is in force there."""
    marks = [note.dynamic for bar in voice.bars[:start] for note in bar.notes if note.dynamic]
    first, *notes = voice.bars[start].notes
    bar = replace(
        voice.bars[start], notes=(replace(first, dynamic=first.dynamic or next(reversed(marks), None)), *notes)
    )
    return replace(voice, bars=(bar, *voice.bars[start + 1 :]))
