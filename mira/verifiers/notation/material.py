"""Checks of given material: whether a score has a given tune, and the table of them all."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

from mira.core.checks.material import Tune
from mira.core.pitch import Pitch
from mira.core.verdict import Verdict
from mira.core.wording import count
from mira.score.model import Bar, Score, Voice
from mira.score.tunes import opening_notes, played_out, score_of, top_line
from mira.verifiers.notation.harmony import judge_arrangement, judge_chords
from mira.verifiers.notation.words import judge_underlay

_SWING = Fraction(1, 6)
_MOST_REVERSED = 0.2


@dataclass(frozen=True, slots=True)
class _Note:
    pitch: Pitch
    onset: Fraction
    number: int
    """Of its bar, where a pickup is 0."""
    bar: Bar


def judge_tune(score: Score, check: Tune) -> Verdict:
    """Every voice is searched, as written and with its repeats played out."""
    given = score_of(check)
    free = set(check.except_bars)
    if not (themes := list(_readings(given.melody, given.order, free))):
        return Verdict.unchecked("no note of the tune is left to compare")
    if not check.whole:  # A piece that starts on the downbeat, as a loop must, leaves out a pickup.
        themes += [rest for theme in themes if theme[0].number == 0 and (rest := [n for n in theme if n.number])]
    best = (False, 0, "the score has no melody")
    for theme in themes:
        for voice in (voice for voice in score.voices if not voice.percussion):
            for line in _readings(voice, score.order, free):
                start, kept = _longest_match(theme, line, whole=check.whole)
                passed = kept >= (len(theme) if check.whole else _opening(theme))
                where = f"bar {line[start].number}{f' of {voice.name}' if voice.name else ''}"
                found = (passed, kept, _evidence(theme, kept, where, check))
                best = max(best, found, key=lambda each: each[:2])
    passed, kept, evidence = best
    return Verdict.measured(passed, evidence, credit=kept / max(map(len, themes)) / 2)


def _readings(voice: Voice, order: str, free: set[int]) -> Iterator[list[_Note]]:
    """Bars that are free to change are named as written, so with any of them there is only that reading."""
    repeats = not free and (order or any(bar.repeats for bar in voice.bars))
    for each in (voice, played_out(voice, order)) if repeats else (voice,):
        first = 0 if Score((each,)).pickup else 1
        line = [
            _Note(sound.pitch, sound.onset, sound.bar - 1 + first, each.bars[sound.bar - 1]) for sound in top_line(each)
        ]
        if kept := [note for note in line if note.number not in free]:
            yield kept


def _opening(theme: Sequence[_Note]) -> int:
    return opening_notes([note.number for note in theme])


def _longest_match(theme: Sequence[_Note], line: Sequence[_Note], *, whole: bool) -> tuple[int, int]:
    """Where in `line` the most notes of the theme follow each other from its first, and how many they are.

    A tune that should be `whole` and is not is compared from the start, which shows where it departs.
    """
    best = (0, 0)
    for start, first in enumerate(line):
        if len(line) - start <= best[1]:
            break
        kept = 0
        while (
            kept < len(theme)
            and start + kept < len(line)
            and _same_step(theme[0], theme[kept], first, line[start + kept])
            and not (whole and _displaced(theme[0], theme[kept], first, line[start + kept]))
        ):
            kept += 1
        counts = not whole or start == 0 or kept == len(theme)
        if counts and kept > best[1] and _rhythm_agrees(theme[:kept], line[start : start + kept]):
            best = (start, kept)
    return best


def _same_step(origin: _Note, note: _Note, other_origin: _Note, other: _Note) -> bool:
    """As far from the first note in semitones, or in another mode as far in degrees of the scale."""
    if note.pitch.midi - origin.pitch.midi == other.pitch.midi - other_origin.pitch.midi:
        return True
    modes = [each.bar.key and each.bar.key.mode for each in (origin, other_origin)]
    return modes[0] != modes[1] and note.pitch.step - origin.pitch.step == other.pitch.step - other_origin.pitch.step


def _displaced(origin: _Note, note: _Note, other_origin: _Note, other: _Note) -> bool:
    """In the tune's own meter, a note must come when it did, give or take swing."""
    shift = (note.onset - origin.onset) - (other.onset - other_origin.onset)
    return origin.bar.meter == other_origin.bar.meter and abs(shift) > _SWING


def _rhythm_agrees(theme: Sequence[_Note], line: Sequence[_Note]) -> bool:
    """Another meter may even out long and short notes, but it seldom turns them round."""
    gaps = [(b.onset - a.onset, d.onset - c.onset) for (a, c), (b, d) in pairwise(zip(theme, line, strict=True))]
    turns = [(b - a) * (d - c) for (a, c), (b, d) in pairwise(gaps) if a != b]
    return sum(turn < 0 for turn in turns) <= _MOST_REVERSED * len(turns)


def _evidence(theme: Sequence[_Note], kept: int, where: str, check: Tune) -> str:
    notes = count(len(theme), "note")
    if check.whole and kept == len(theme):
        return f"the same {notes}"
    if check.whole:
        return f"the tune departs from the given one in its bar {theme[kept].number}, after {kept} of {notes}"
    if kept == len(theme):
        return f"the theme's {notes}, from {where}"
    if kept >= _opening(theme):
        return f"the first {kept} of the theme's {notes}, from {where}"
    return f"no more than {kept} of the theme's first {_opening(theme)} notes follow each other"


JUDGES: Mapping[str, Callable[[Score, Any], Verdict]] = {
    "tune": judge_tune,
    "chords": judge_chords,
    "arrangement": judge_arrangement,
    "underlay": judge_underlay,
}
