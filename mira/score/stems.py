"""A score's parts, each played alone."""

import re
from pathlib import Path
from statistics import fmean

from mira.audio import Clip
from mira.audio.mixing import joined
from mira.core.controls import Controls
from mira.score.model import Score, Voice
from mira.score.playback import Playback
from mira.score.staves import players

_BASS_BELOW = 52


def play_stems(score: Score, controls: Controls, soundfont: Path | None, *, seconds: float) -> dict[str, Clip]:
    """One for each player, by name, in the order in which a game would bring them in.

    Each lasts as long as the take, which is `seconds` with any intro, and all have one gain.
    """
    playback = Playback(score, controls, soundfont)
    stems: dict[str, Clip] = {}
    for staves in sorted(players(score), key=lambda staves: _entry(staves[0], score)):
        name = base = re.sub(r"[\W_]+", "-", staves[0].name.lower()).strip("-") or "part"
        number = 1
        while name in stems:
            name = f"{base}-{(number := number + 1)}"
        own = [place for place, voice in enumerate(score.voices) if any(voice is staff for staff in staves)]
        intro, clip = playback.sound(own, seconds=seconds)
        stems[name] = joined(intro, clip) if intro else clip
    return stems


def _entry(voice: Voice, score: Score) -> int:
    """The harmony comes first, then the bass, the drums and the tune."""
    if voice is score.melody:
        return 3
    if voice.percussion:
        return 2
    pitches = [pitch.midi for bar in voice.bars for note in bar.notes for pitch in note.pitches]
    return int(bool(pitches) and fmean(pitches) < _BASS_BELOW)
