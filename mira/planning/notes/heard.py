"""The take that a note speaks of, as measured."""

from dataclasses import dataclass, replace
from typing import Self

from mira.core.backend import BackendInfo
from mira.core.checks import Length, Loudness, Meter
from mira.core.planner import Brief
from mira.core.rubric import Rubric
from mira.planning.source import Source
from mira.score.abc import read_file
from mira.score.model import Score
from mira.score.parts import numbered_bars
from mira.score.tunes import written_out


@dataclass(frozen=True)
class Heard:
    source: Source
    score: Score | None = None
    """Its score, if editing that edits the take."""
    is_recording: bool = False
    """It is audio alone, which the editors of recordings take."""

    @classmethod
    def measure(cls, brief: Brief, rubric: Rubric, backend: BackendInfo) -> Self:
        """Of a take that holds nothing to measure, all that is known is what it was asked for."""
        files, asked = brief.heard or {}, rubric.asked()
        if "abc" not in files and "audio" not in files:
            return cls(Source(is_score=True, now=asked))
        source = Source.measure(files.get("abc") or files["audio"])
        found = {kind: check for kind, check in source.now if check}
        if "abc" not in files:
            return cls(replace(source, now=asked.model_copy(update=found)), is_recording=True)
        score = read_file(files["abc"])
        found["length"] = Length.checked(bars=numbered_bars(written_out(score)))
        if meter := score.melody.bars[0].meter:
            found["meter"] = Meter.model_construct(signature=str(meter))
        if "audio" in files:
            from mira import audio

            lufs = audio.loudness_lufs(audio.read(files["audio"]))
            found["loudness"] = None if lufs is None else Loudness(lufs=min(0, round(lufs, 1)))
        editable = backend.plays_score or backend.repairable or files.keys() == {"abc"} or brief.source is not None
        return cls(replace(source, now=source.now.model_copy(update=found)), score if editable else None)
