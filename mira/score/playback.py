"""Playing a score on General MIDI instruments: as a take, or a player at a time."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import takewhile
from pathlib import Path

import numpy as np

from mira import audio
from mira.audio import Clip
from mira.core.backend import Job
from mira.core.checks import MAX_SECONDS
from mira.core.controls import Controls
from mira.core.errors import BackendUnavailable, ConfigError, GenerationFailed, InputError
from mira.core.roles import INTRO
from mira.score import ritardando, synth, synthesiser
from mira.score.clock import Clock, quarter_s
from mira.score.lengths import RELEASE_S, RING_S, is_exact
from mira.score.midi import to_midi
from mira.score.model import Score, Voice
from mira.score.timeline import played_bars

_CUT_TAIL_S = 0.8
_JOIN_S = 0.05
_INAUDIBLE = 10 ** (-50 / 20)
_KEPT_SILENCE_S = 0.3
_LONGEST_SILENCE_S = 30


def record(score: Score, job: Job, soundfont: Path | None) -> dict[str, Path]:
    """Write the MIDI file and, where there is a synthesiser, the audio. A loop's intro is a file of its own."""
    playback, controls = Playback(score, job.controls, soundfont), job.controls
    files = {"midi": job.folder / "take.mid"}
    files["midi"].write_bytes(played_midi(score))
    if not synthesiser.IS_INSTALLED:
        return files
    intro, plain = playback.sound()
    if not (controls.duration or controls.loop):
        plain = _without_silent_tail(plain)
    clip = audio.normalise(plain, controls.loudness.lufs if controls.loudness else None)
    files = {"audio": job.folder / "take.wav", **files}
    audio.write(clip, files["audio"])
    if intro:  # The limiter may have changed the loop's end, which the intro has to match.
        intro = _leading_into(clip, Clip(intro.frames * (audio.rms(clip) / (audio.rms(plain) or 1)), intro.rate))
        files[INTRO] = job.folder / "intro.wav"
        audio.write(audio.normalise(intro, None) if intro.peak > 1 else intro, files[INTRO])
    return files


def played_midi(score: Score) -> bytes:
    """The MIDI file that `record` writes."""
    return _midi(_played_out(score))


@dataclass(frozen=True)
class Playback:
    """A score with the length or the loop that `controls` ask for."""

    written: Score
    controls: Controls
    soundfont: Path | None

    def sound(self, voices: Collection[int] | None = None, *, seconds: float | None = None) -> tuple[Clip | None, Clip]:
        """Any intro, and the piece or the loop, at the synthesiser's own level.

        With `voices`, only those with these indices are heard. `seconds` is how long a piece is to last in all.
        """
        heard_s, tail_s = self._times_s()
        if round(heard_s, 3) > MAX_SECONDS:
            raise GenerationFailed(
                f"The piece would last {math.ceil(heard_s / 60)} minutes, and mira records up to {MAX_SECONDS // 60}. "
                "Ask for fewer bars or a faster tempo."
            )
        midi = _midi(self._score, as_heard=True, voices=voices)
        if not self.controls.loop:
            total_s = seconds or min(heard_s + tail_s, MAX_SECONDS)
            return None, self._render(midi, 0, min(heard_s, total_s), tail_s=max(0, total_s - heard_s))
        start_s = self._clock.lines_s[self._loop_start]
        loop = self._render(midi, start_s, self._seconds - start_s, loop=True)
        if not start_s:
            return None, loop
        opening = self._render(midi, 0, start_s, tail_s=RING_S)
        return _leading_into(loop, Clip(opening.frames[: round(start_s * loop.rate)], loop.rate)), loop

    @cached_property
    def _clock(self) -> Clock:
        return Clock.of(self.written)

    @cached_property
    def _seconds(self) -> float:
        return self._clock.seconds + (ritardando.delay_s(self._score.melody.bars) if self.written.feel else 0)

    @cached_property
    def _loop_start(self) -> int:
        """The index of the bar after the intro, which is the first section. It is 0 where there is none."""
        if not (self.controls.loop and self.controls.loop.intro):
            return 0
        bars = enumerate(played_bars(self.written.melody, self.written.order))
        return next((index for index, bar in bars if index > self._clock.first and bar.section), 0)

    @cached_property
    def _score(self) -> Score:
        score = _played_out(self.written)
        return replace(score, voices=tuple(_struck_anew(voice, self._loop_start) for voice in score.voices))

    def _times_s(self) -> tuple[float, float]:
        """For how long the score is heard, and how long it then takes to die away: until any stated time is up."""
        if self.controls.loop or not (duration := self.controls.duration):
            return self._seconds, RING_S
        # Rests in the last bar give way to the stated time.
        heard_s = max(self._seconds - self._closing_rest_s(), min(self._seconds, duration.seconds - RELEASE_S))
        left_s = duration.seconds - heard_s
        if is_exact(duration):
            tail_s = min(left_s if left_s > RELEASE_S / 2 else _CUT_TAIL_S, RING_S, duration.seconds / 2)
            return min(duration.seconds - tail_s, self._seconds + RING_S), tail_s
        wanted_s = min(max(left_s, min(_KEPT_SILENCE_S, duration.slack / 4)), RING_S)
        return heard_s, max(0, min(wanted_s, left_s + duration.slack * 0.99))

    def _closing_rest_s(self) -> float:
        closes = [voice.bars[-1] for voice in self._score.voices if len(voice.bars) == len(self._clock.bars)]
        rests = (takewhile(lambda note: not note.pitches, reversed(bar.notes)) for bar in closes)
        return float(min(sum((note.quarters for note in rest), Fraction(0)) for rest in rests)) * quarter_s(closes[0])

    def _render(self, midi: bytes, start_s: float, seconds: float, *, tail_s: float = 0, loop: bool = False) -> Clip:
        lowpass_hz = self.written.feel.lowpass_hz if self.written.feel else 0
        try:
            return synth.render(
                midi,
                start_s=start_s,
                seconds=seconds,
                tail_s=tail_s,
                loop=loop,
                lowpass_hz=lowpass_hz,
                soundfont=self.soundfont,
            )
        except ConfigError as error:
            raise BackendUnavailable(str(error)) from error


def _played_out(score: Score) -> Score:
    voices = (replace(voice, bars=tuple(played_bars(voice, score.order))) for voice in score.voices)
    return replace(score, voices=tuple(voices))


def _struck_anew(voice: Voice, start: int) -> Voice:
    """A note that is tied into a loop has to sound on each time round."""
    if not (0 < start < len(voice.bars) and (bar := voice.bars[start - 1]).notes):
        return voice
    untied = replace(bar, notes=(*bar.notes[:-1], replace(bar.notes[-1], tied=())))
    return replace(voice, bars=(*voice.bars[: start - 1], untied, *voice.bars[start:]))


def _midi(score: Score, *, as_heard: bool = False, voices: Collection[int] | None = None) -> bytes:
    try:
        return to_midi(score, as_heard=as_heard, voices=voices)
    except InputError as error:
        raise GenerationFailed(f"The tune cannot be played. {error}") from error


def _leading_into(loop: Clip, intro: Clip) -> Clip:
    """The intro, made to end as the loop does, so that the two lead into the loop's start alike."""
    join = min(round(_JOIN_S * loop.rate), len(intro.frames), len(loop.frames))
    fade = np.linspace(0, 1, join, dtype=np.float32)[:, np.newaxis]
    intro.frames[-join:] += fade * (loop.frames[-join:] - intro.frames[-join:])
    return intro


def _without_silent_tail(clip: Clip) -> Clip:
    """A drum or a plucked note dies long before its bar and the ring-out are over."""
    audible = abs(clip.frames[-_LONGEST_SILENCE_S * clip.rate :]).ravel() >= clip.peak * _INAUDIBLE
    silent = (int(audible[::-1].argmax()) if audible.any() else len(audible)) // clip.channels
    return replace(clip, frames=clip.frames[: len(clip.frames) - silent + round(_KEPT_SILENCE_S * clip.rate)])
