"""The words by which a score says what its feel makes heard: "con Ped." and "rit."."""

from collections.abc import Sequence
from dataclasses import replace

from mira.core.checks.playing import Grade
from mira.core.controls import Controls
from mira.score.model import Bar, Score, Voice
from mira.score.ritardando import RITARDANDO

PEDAL = "con Ped."

_PEDALLED_PROGRAMS = frozenset({0, 1, 2, 4, 5})
_SLOWED_BARS = 2
_FEWEST_BARS = 8
_EXACT_BPM = 2


def with_directions(score: Score, controls: Controls) -> Score:
    """The score with those words where its feel has them and `controls` allow them, and nowhere else."""
    if not (feel := score.feel):
        return score
    # The pedal changes with the chord symbols, so it needs some.
    pedals = feel.pedal and any(note.symbol for bar in score.melody.bars for note in bar.notes)
    voices = []
    for voice in score.voices:
        bars = [replace(bar, direction="") if bar.direction in (PEDAL, RITARDANDO) else bar for bar in voice.bars]
        if voice is score.melody:
            if feel.ritardando and _may_slow_down(score, controls):
                _mark(bars, [len(bars) - _SLOWED_BARS], RITARDANDO)
        elif pedals and _has_pedal(voice):
            _mark(bars, [at for at, bar in enumerate(bars) if any(note.pitches for note in bar.notes)], PEDAL)
        voices.append(replace(voice, bars=tuple(bars)))
    return replace(score, voices=tuple(voices))


def _may_slow_down(score: Score, controls: Controls) -> bool:
    """A tempo that is given as a number holds to the end. One that is given as a word or a range does not."""
    is_strict = controls.tempo and (controls.tempo.tolerance or 0) <= _EXACT_BPM
    is_study = any(isinstance(check, Grade) for check in controls.playing)
    is_timed = controls.duration or controls.loop or controls.timeline
    return len(score.melody.bars) >= _FEWEST_BARS and not (is_strict or is_study or is_timed)


def _has_pedal(voice: Voice) -> bool:
    return not voice.percussion and voice.program in _PEDALLED_PROGRAMS


def _mark(bars: list[Bar], places: Sequence[int], words: str) -> None:
    """Write in the first of the bars at `places` that has no direction yet."""
    if (place := next((at for at in places if not bars[at].direction), None)) is not None:
        bars[place] = replace(bars[place], direction=words)
