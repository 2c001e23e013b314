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


def with_sections(score: Score, controls: Controls) -> Score:
    """Name the sections, and keep the tune back until an intro is over."""
    first = 1 if score.pickup else 0
    if not (starts := section_starts(controls, score.bar_count - first)):
        return score
    intro = first + list(starts)[1] if starts[0] == "intro" else 0
    is_backed = any(not (voice.percussion or all(map(is_silent, voice.bars))) for voice in score.voices[1:])
    voices = []
    for voice in score.voices:
        bars = opened(voice)
        rests = voice is score.melody and is_backed and not controls.structure
        if intro and "loop" in starts.values():
            bars[:intro] = _lead_in(voice, bars[intro:], intro, rests=rests)
        elif rests:
            bars[:intro] = map(silenced, bars[:intro])
        for start, name in starts.items():
            bars[first + start] = replace(bars[first + start], section=name.capitalize())
        voices.append(closed(voice, bars))
    return replace(score, voices=tuple(voices))


def _lead_in(voice: Voice, loop: Sequence[Bar], bars: int, *, rests: bool) -> list[Bar]:
    """The loop's own last bars, which already lead to its start, played by no more parts than open it, and softer.

    The tune waits for the loop, and the drums until halfway.
    """
    ending = [loop[(place - bars) % len(loop)] for place in range(bars)]
    opening = next((note for bar in loop[:_PHRASE] for note in bar.notes if note.pitches), None)
    if rests or opening is None:
        return list(map(silenced, ending))
    waits, dynamic = bars // 2 if voice.percussion else 0, stepped(opening.dynamic or "mf", -1)
    return [*map(silenced, ending[:waits]), *(at_dynamic(bar, dynamic) for bar in ending[waits:])]


def _phrases(section: Section) -> int:
    return _PHRASES.get(section.name, 2)
