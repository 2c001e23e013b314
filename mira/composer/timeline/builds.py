"""Builds and falls of the whole band's level."""

from dataclasses import replace

from mira.composer.timeline.bars import at_dynamic, closed, opened
from mira.core.checks import Energy
from mira.core.controls import Controls
from mira.core.cue import cued
from mira.score.clock import Clock
from mira.score.model import Score

_RISE = ("pp", "p", "mp", "mf", "f")
_STAYS_BARS = 4
"""How long the music keeps the level at which it has arrived."""


def with_builds(score: Score, controls: Controls) -> Score:
    for check, span in cued(controls.timeline, Energy):
        steps, word = (_RISE, "cresc.") if check.direction == "builds" else (_RISE[::-1], "dim.")
        if not (indices := Clock.of(score).indices(span)):
            continue
        voices = []
        for voice in score.voices:
            bars = opened(voice)
            for index in range(indices.start, min(indices.stop + _STAYS_BARS, len(bars))):
                share = min(1, (index - indices.start) / max(1, len(indices) - 1))
                bars[index] = at_dynamic(bars[index], steps[round(share * (len(steps) - 1))])
            if voice is score.melody:
                bars[indices.start] = replace(bars[indices.start], direction=word)
            voices.append(closed(voice, bars))
        score = replace(score, voices=tuple(voices))
    return score
