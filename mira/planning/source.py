"""The user's own recording or score, as measured for the wishes that are relative to it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mira.core.checks import Duration, Key, Length, Loudness, Tempo
from mira.core.controls import Controls
from mira.score.files import SCORE_KINDS, read_score
from mira.score.model import Score
from mira.score.timeline import playing_seconds


@dataclass(frozen=True)
class Source:
    is_score: bool
    now: Controls
    """The checks that describe it."""
    pitch_profile: tuple[int, ...] = ()
    score: Score | None = None

    @classmethod
    def measure(cls, path: Path) -> Self:
        kind = SCORE_KINDS.get(path.suffix.lower())
        return cls._of_score(path, kind) if kind else cls._of_recording(path)

    @classmethod
    def _of_score(cls, path: Path, kind: str) -> Self:
        score = read_score(path, kind)
        opening, seconds = score.melody.bars[0], playing_seconds(score)
        now = Controls(
            key=opening.key and Key.checked(tonic=opening.key.tonic, mode=opening.key.mode),
            tempo=Tempo.checked(bpm=round(opening.felt_bpm, 1)) if opening.felt_bpm else None,
            duration=Duration.checked(seconds=seconds) if seconds else None,
            length=Length.checked(bars=score.bar_count),
        )
        return cls(is_score=True, now=now, score=score)

    @classmethod
    def _of_recording(cls, path: Path) -> Self:
        from mira import audio
        from mira.audio.analysis.recording import Recording

        recording = Recording(audio.read(path))
        bpm, key, lufs = recording.rhythm.bpm, recording.sure_key, recording.lufs
        now = Controls(
            key=key and Key.checked(tonic=key.tonic, mode=key.mode),
            tempo=Tempo(bpm=round(bpm, 1)) if bpm else None,
            duration=Duration(seconds=recording.clip.seconds),
            loudness=None if lufs is None else Loudness(lufs=min(0, max(-70, round(lufs, 1)))),
        )
        return cls(is_score=False, now=now, pitch_profile=recording.pitch_profile)
