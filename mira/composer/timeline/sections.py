"""Named sections: how many bars each gets, and what sets it apart in the score."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, count, cycle, islice

from mira.composer.timeline.bars import at_dynamic, closed, is_silent, opened, silenced, stepped
from mira.core.checks.timeline import Section, SectionName, Sections
from mira.core.controls import Controls
from mira.core.cue import first_cued
from mira.score.model import Bar, Score, Voice

_PHRASE = 4
_PHRASES: dict[SectionName, int] = {"intro": 1, "pre-chorus": 1, "outro": 1, "loop": 4, "main": 4}
"""How many phrases a section usually has, where that is not two."""


def usual_bars(sections: Sequence[Section]) -> int:
    return sum(section.bars or _PHRASE * _phrases(section) for section in sections)


def section_bars(check: Sections, bars: int) -> list[tuple[SectionName, int]] | None:
    """Each section of a piece of so many bars, with its share. None if they cannot come to that."""
    goes_round = len(check.played(2)) > len(check.order)
    rounds = next(n for n in count(1) if not goes_round or usual_bars(check.played(n + 1)) > bars)
    sections = check.played(rounds)
    free = [place for place, section in enumerate(sections) if not section.bars]
    left = bars - sum(section.bars or 0 for section in sections)
    if left < len(free) or (left and not free):
        return None
    phrases = sum(min(2, _phrases(sections[place])) for place in free)
    phrase = next((size for size in (_PHRASE, 2, 1) if size * phrases <= left), 0)
    sizes = [section.bars or max(1, phrase * min(2, _phrases(section))) for section in sections]
    # Whole phrases go to the long sections in turn, from the last, and any odd bars to the very end.
    long = [place for place in free if _phrases(sections[place]) > 1] or free
    spare, odd = divmod(bars - sum(sizes), _PHRASE)
    for place in islice(cycle(reversed(long)), spare):
        sizes[place] += _PHRASE
    if odd:
        sizes[free[-1]] += odd
    return [(section.name, size) for section, size in zip(sections, sizes, strict=True)]


def section_starts(controls: Controls, bars: int) -> dict[int, SectionName]:
    """The sections by the index of their first bar."""
    check = first_cued(controls.timeline, Sections)
    sections = (check and section_bars(check, bars)) or []
    starts = accumulate((size for _, size in sections), initial=0)
    return {start: name for start, (name, _) in zip(starts, sections, strict=False)}


def intro_bars(controls: Controls, bars: int) -> int:
    """How many of a piece's bars come before its tune."""
    starts = section_starts(controls, bars)
    return list(starts)[1] if starts.get(0) == "intro" else 0


def with_sections(score: Score, controls: Controls) -> Score:
    """Name the sections, and keep the tune back until an intro is over."""
    first = 1 if score.pickup else 0
    if not (starts := section_starts(controls, score.bar_count - first)):
        return score
    intro = first + waits if (waits := intro_bars(controls, score.bar_count - first)) else 0
    is_backed = any(not (voice.percussion or all(map(is_silent, voice.bars))) for voice in score.voices[1:])
    tune_waits = is_backed and not controls.structure
    is_thinner = tune_waits and not any(map(is_silent, score.melody.bars[intro:]))
    voices = []
    for voice in score.voices:
        bars = opened(voice)
        rests = tune_waits and voice is score.melody
        if intro and "loop" in starts.values():
            bars[:intro] = _lead_in(voice, bars[intro:], intro, rests=rests, is_thinner=is_thinner)
        elif rests:
            bars[:intro] = map(silenced, bars[:intro])
        for start, name in starts.items():
            bars[first + start] = replace(bars[first + start], section=name.capitalize())
        voices.append(closed(voice, bars))
    return replace(score, voices=tuple(voices))


def _lead_in(voice: Voice, loop: Sequence[Bar], bars: int, *, rests: bool, is_thinner: bool) -> list[Bar]:
    """The loop's own last bars, which already lead to its start, played by no more parts than open it, and softer.

    The tune waits for the loop, and the drums until halfway. The last bar is at the loop's level, so the two join,
    if the intro `is_thinner` by a tune that the loop has throughout.
    """
    ending = [loop[(place - bars) % len(loop)] for place in range(bars)]
    start = loop[: min(_PHRASE, max(1, len(loop) // 4))]
    opening = next((note for bar in start for note in bar.notes if note.pitches), None)
    if rests or opening is None:
        return list(map(silenced, ending))
    waits, dynamic = bars // 2 if voice.percussion else 0, opening.dynamic or "mf"
    softer = (at_dynamic(bar, stepped(dynamic, -1)) for bar in ending[waits:-1])
    return [*map(silenced, ending[:waits]), *softer, at_dynamic(ending[-1], stepped(dynamic, 0 if is_thinner else -1))]


def _phrases(section: Section) -> int:
    return _PHRASES.get(section.name, 2)
