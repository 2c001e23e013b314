"""The composer as a backend: a score, and its ABC, MIDI and audio files."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from mira.composer.band import assign_instruments
from mira.composer.piece import compose
from mira.composer.preferences import Preferences
from mira.composer.timeline.cast import cast
from mira.core.backend import BackendInfo, Job
from mira.core.checks import MAX_SECONDS
from mira.core.controls import CONTROL_KINDS
from mira.core.settings import Settings
from mira.score import abc, synthesiser
from mira.score.model import Score


class Composer:
    info = BackendInfo(
        name="composer",
        summary="Writes a score by rule and plays it on General MIDI instruments. Needs no key, GPU or download.",
        licence="MIT, with a GPL-2 SoundFont",
        outputs=synthesiser.OUTPUTS,
        controls=CONTROL_KINDS,
        english_only=True,
        plays_score=True,
        reads_any_words=False,
        max_seconds=MAX_SECONDS,
        caveat=synthesiser.caveat(
            "The composer writes General MIDI instrumentals. It cannot sing or sound like a produced track; "
            "audio backends such as ace-step can."
        ),
    )

    def __init__(self, settings: Settings | None = None) -> None:
        self._soundfont = (settings or Settings.load()).soundfont

    def generate(self, job: Job) -> Mapping[str, Path]:
        from mira.score.playback import record

        score = _composed(job)
        return {**record(score, job, self._soundfont), **_save(score, job)}

    def write_score(self, job: Job) -> Mapping[str, Path]:
        """The same take as `generate` gives, without its MIDI and audio."""
        return _save(_composed(job), job)


def _save(score: Score, job: Job) -> dict[str, Path]:
    path = job.folder / "take.abc"
    path.write_bytes(abc.write(score).encode())
    return {"abc": path}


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
