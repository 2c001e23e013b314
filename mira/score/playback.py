"""Playing a score on General MIDI instruments."""

import io
from dataclasses import replace
from pathlib import Path

import mido

from mira import audio
from mira.core.backend import Job
from mira.core.checks import MAX_SECONDS
from mira.core.errors import BackendUnavailable, ConfigError, GenerationFailed, InputError
from mira.core.roles import INTRO
from mira.score import synth
from mira.score.looping import intro_and_loop
from mira.score.midi import to_midi
from mira.score.model import Score
from mira.score.timeline import played

_RING_OUT_S = 1.0
_INAUDIBLE = 10 ** (-50 / 20)
_KEPT_SILENCE_S = 0.3
_LONGEST_S = 1.1 * MAX_SECONDS
"""A tenth over the longest stated duration leaves room for its slack."""


def record(
    score: Score, job: Job, soundfont: Path | None, *, seconds: float | None = None, tail_s: float = _RING_OUT_S
) -> dict[str, Path]:
    """Write the MIDI and the audio, with repeats played out. It is heard for `seconds`, and then dies away in `tail_s`."""
    score, controls = _played_out(score), job.controls
    lufs = controls.loudness.lufs if controls.loudness else None
    files = {"audio": job.folder / "take.wav", "midi": job.folder / "take.mid"}
    files["midi"].write_bytes(midi := _midi(score))

    def render(part: Score, loop: bool) -> audio.Clip:
        return _render(_midi(part), None, tail_s, loop, soundfont)

    if controls.loop and controls.loop.intro and (both := intro_and_loop(score, render, lufs)):
        files[INTRO] = job.folder / "intro.wav"
        audio.write(both[0], files[INTRO])
        audio.write(both[1], files["audio"])
        return files
    clip = _render(midi, seconds, tail_s, bool(controls.loop), soundfont)
    if not (controls.duration or controls.loop):
        clip = _without_silent_tail(clip)
    audio.write(audio.normalise(clip, lufs), files["audio"])
    return files


def played_midi(score: Score) -> bytes:
    """The MIDI that `record` would write."""
    return _midi(_played_out(score))


def _played_out(score: Score) -> Score:
    voices = (replace(voice, bars=tuple(voice.bars[index] for index in played(voice.bars))) for voice in score.voices)
    return replace(score, voices=tuple(voices))


def _midi(score: Score) -> bytes:
    try:
        return to_midi(score)
    except InputError as error:
        raise GenerationFailed(f"The tune cannot be played. {error}") from error


def _render(midi: bytes, seconds: float | None, tail_s: float, loop: bool, soundfont: Path | None) -> audio.Clip:
    seconds = seconds or mido.MidiFile(file=io.BytesIO(midi)).length
    if seconds > _LONGEST_S:
        raise GenerationFailed(f"The tune lasts {seconds / 60:.0f} minutes. The limit is {MAX_SECONDS // 60}.")
    try:
        return synth.render(midi, seconds=seconds, tail_s=tail_s, loop=loop, soundfont=soundfont)
    except ConfigError as error:
        raise BackendUnavailable(str(error)) from error


def _without_silent_tail(clip: audio.Clip) -> audio.Clip:
    """A drum or a plucked note dies long before its bar and the ring-out are over."""
    level = abs(clip.frames).max(axis=1)
    last_heard = len(level) - int((level[::-1] >= level.max() * _INAUDIBLE).argmax())
    return replace(clip, frames=clip.frames[: last_heard + round(_KEPT_SILENCE_S * clip.rate)])
