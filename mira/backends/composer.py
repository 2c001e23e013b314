"""The composer as a backend: a score, and its ABC, MIDI and audio files."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from mira.composer.band import assign_instruments
from mira.composer.piece import compose
from mira.composer.preferences import Preferences
from mira.composer.timeline.cast import cast
from mira.composer.timing import recorded_s, ring_out_s
from mira.core.backend import BackendInfo, Job
from mira.core.checks import MAX_SECONDS
from mira.core.checks.playing import PLAYING_KINDS
from mira.core.controls import Controls
from mira.core.errors import BackendUnavailable, ConfigError, GenerationFailed, InputError
from mira.core.roles import INTRO
from mira.core.settings import Settings
from mira.score import abc
from mira.score.model import Score

if TYPE_CHECKING:
    from mira.audio import Clip

_INAUDIBLE = 10 ** (-50 / 20)
_KEPT_SILENCE_S = 0.3


class Composer:
    info = BackendInfo(
        name="composer",
        summary="Writes a score by rule and plays it on General MIDI instruments. Needs no key, GPU or download.",
        licence="MIT, with a GPL-2 SoundFont",
        outputs=frozenset({"audio", "abc", "midi"}),
        controls=frozenset(Controls.model_fields.keys() - {"instruments", "playing"} | {"instrument", *PLAYING_KINDS}),
        english_only=True,
        plays_score=True,
        reads_any_words=False,
        max_seconds=MAX_SECONDS,
        caveat="The composer writes General MIDI instrumentals. It cannot sing or sound like a produced track; "
        "audio backends such as ace-step can.",
    )

    def __init__(self, settings: Settings | None = None) -> None:
        self._soundfont = (settings or Settings.load()).soundfont

    def generate(self, job: Job) -> Mapping[str, Path]:
        from mira import audio
        from mira.score.looping import intro_and_loop
        from mira.score.midi import to_midi

        score = _composed(job)
        try:
            midi = to_midi(score)
        except InputError as error:
            raise GenerationFailed(str(error)) from error
        files = {"audio": job.folder / "take.wav", "abc": job.folder / "take.abc", "midi": job.folder / "take.mid"}
        files["abc"].write_bytes(abc.write(score).encode())
        files["midi"].write_bytes(midi)
        controls = job.controls
        lufs = controls.loudness.lufs if controls.loudness else None

        def render(part: Score, loop: bool) -> "Clip":
            return self._record(part, Controls(loop=controls.loop if loop else None))

        if controls.loop and controls.loop.intro and (both := intro_and_loop(score, render, lufs)):
            files[INTRO] = job.folder / "intro.wav"
            audio.write(both[0], files[INTRO])
            audio.write(both[1], files["audio"])
        else:
            audio.write(audio.normalise(self._record(score, controls), lufs), files["audio"])
        return files

    def write_score(self, job: Job) -> Mapping[str, Path]:
        """The same take as `generate` gives, without its MIDI and audio."""
        path = job.folder / "take.abc"
        path.write_bytes(abc.write(_composed(job)).encode())
        return {"abc": path}

    def _record(self, score: Score, controls: Controls) -> "Clip":
        """At the synthesiser's own level."""
        from mira.score import synth
        from mira.score.midi import to_midi

        midi, seconds = to_midi(score), recorded_s(score, controls)
        # A tenth over the longest stated duration leaves room for its slack.
        if seconds > MAX_SECONDS * 1.1:
            raise GenerationFailed(
                f"The piece would last {seconds / 60:.0f} minutes, and the composer records up to "
                f"{MAX_SECONDS // 60}. Ask for fewer bars or a faster tempo."
            )
        tail_s = ring_out_s(seconds, controls.duration)
        try:
            clip = synth.render(
                midi, seconds=seconds, tail_s=tail_s, loop=bool(controls.loop), soundfont=self._soundfont
            )
        except ConfigError as error:
            raise BackendUnavailable(str(error)) from error
        return clip if controls.duration or controls.loop else _without_silent_tail(clip)


def _composed(job: Job) -> Score:
    score = compose(job.prompt, job.controls, job.seed)
    for warning in _warnings(job, score):
        job.warn(warning)
    return score


def _warnings(job: Job, score: Score) -> Iterator[str]:
    preferences, controls = cast(Preferences.read(job.prompt), job.controls)
    band = assign_instruments(preferences, controls)
    yield from band.warnings
    if preferences.lineup != "band" and sum(not voice.percussion for voice in score.voices) > len(band.players):
        yield f"The composer added chords, since the tune alone could not be heard as {job.controls.key}."


def _without_silent_tail(clip: "Clip") -> "Clip":
    """A drum or a plucked note dies long before its bar and the ring-out are over."""
    level = abs(clip.frames).max(axis=1)
    last_heard = len(level) - int((level[::-1] >= level.max() * _INAUDIBLE).argmax())
    return replace(clip, frames=clip.frames[: last_heard + round(_KEPT_SILENCE_S * clip.rate)])
