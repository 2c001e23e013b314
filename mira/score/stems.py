"""A score's parts, each played alone."""

import re
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from mira.audio import Clip
from mira.core.controls import Controls
from mira.score import synth
from mira.score.midi import to_midi
from mira.score.model import Score, Voice
from mira.score.timeline import playing_seconds

_BASS_BELOW = 52


def play_stems(score: Score, controls: Controls, soundfont: Path | None, *, seconds: float) -> dict[str, Clip]:
    """By name, in the order in which a game would bring them in. Each lasts `seconds`, and all have one gain."""
    written_s = playing_seconds(score) or 0
    stems: dict[str, Clip] = {}
    for voice in sorted(score.voices, key=lambda voice: _entry(voice, score)):
        name = base = re.sub(r"[\W_]+", "-", voice.name.lower()).strip("-") or "part"
        while name in stems:
            name = f"{base}-{len(stems) + 1}"
        midi = to_midi(replace(score, voices=(voice,)))
        stems[name] = synth.render(
            midi, seconds=written_s, tail_s=seconds - written_s, loop=bool(controls.loop), soundfont=soundfont
        )
    return stems


def _entry(voice: Voice, score: Score) -> int:
    """The harmony comes first, then the bass, the drums and the tune."""
    if voice is score.melody:
        return 3
    if voice.percussion:
        return 2
    pitches = [pitch.midi for bar in voice.bars for note in bar.notes for pitch in note.pitches]
    return int(bool(pitches) and fmean(pitches) < _BASS_BELOW)
