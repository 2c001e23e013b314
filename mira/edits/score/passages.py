"""Some bars of a part louder, quieter or silent."""

from collections.abc import Callable
from dataclasses import replace

from mira.composer.timeline.bars import closed, opened, silenced, stepped
from mira.score import parts
from mira.score.model import Bar, Score, Voice


def louder(score: Score, part: str | None, bars: tuple[int, int], steps: int) -> Score:
    """By so many dynamic marks, or quieter. The bar that follows is marked as it was."""

    def marked(bar: Bar) -> Bar:
        notes = (replace(note, dynamic=stepped(note.dynamic or "mf", steps)) for note in bar.notes)
        return replace(bar, notes=tuple(notes))

    return _edited(score, part, bars, marked)


def resting(score: Score, part: str, bars: tuple[int, int]) -> Score:
    return _edited(score, part, bars, silenced)


def _edited(score: Score, part: str | None, bars: tuple[int, int], edit: Callable[[Bar], Bar]) -> Score:
    within = parts.bar_indices(score, bars)

    def edited(voice: Voice) -> Voice:
        return closed(voice, [edit(bar) if index in within else bar for index, bar in enumerate(opened(voice))])

    return parts.with_part(score, part, edited)
