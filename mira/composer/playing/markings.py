"""Slurs, articulations and dynamics. A bar's slurs follow from its notes, so a tune that returns is phrased alike."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import cycle
from random import Random
from typing import Any

from mira.composer.playing.line import PHRASE_BARS
from mira.composer.playing.needs import Needs
from mira.score.model import Articulation, Bar, Note, Score, TimeSignature, Voice

_WIDEST_SLURRED = 5
_LONGEST_STACCATO_S = 0.55
_SIGNS: tuple[Articulation, ...] = ("staccato", "tenuto", "accent", "fermata")
# By grade: a beginner meets loud and soft, and the rest come later.
_DYNAMICS = (("f", "p"), ("mf", "p", "f"), ("mp", "f", "p"), ("mf", "p", "f", "mp"), ("f", "pp", "mf", "ff"))


def with_dynamics(score: Score, needs: Needs, rng: Random) -> Score:
    """New marks for everyone, phrase by phrase, in a graded piece and where the melody's own will not do."""
    marks: Sequence[str] = needs.dynamics.marks if needs.dynamics else ()
    own = {note.dynamic for bar in score.melody.bars for note in bar.notes} - {None}
    if not marks:
        is_study = needs.grade and not needs.controls.timeline
        if not is_study and (not needs.dynamics or len(own) > 1):
            return score
        marks = _DYNAMICS[needs.grade.level // 2 if needs.grade else 1]
        marks = marks if rng.random() < 0.5 else [marks[1], marks[0], *marks[2:]]
    first = int(score.pickup > 0)
    sounding = [n for n, bar in enumerate(score.melody.bars[first:], first) if any(note.pitches for note in bar.notes)]
    wanted = len(marks) if needs.dynamics and needs.dynamics.marks else 2
    step = next((bars for bars in (PHRASE_BARS, 2) if bars * wanted <= len(sounding)), 1)
    changes = dict(zip(sounding[step::step] if len(marks) > 1 else (), cycle([*marks[1:], marks[0]])))
    return replace(score, voices=tuple(_marked(voice, changes, marks[0]) for voice in score.voices))


def _marked(voice: Voice, changes: dict[int, str], opening: str) -> Voice:
    bars = []
    waiting: str | None = opening
    for number, bar in enumerate(voice.bars):
        waiting = changes.get(number, waiting)
        notes = []
        for note in bar.notes:
            notes.append(replace(note, dynamic=waiting if note.pitches else None))
            waiting = None if note.pitches else waiting
        bars.append(replace(bar, notes=tuple(notes)))
    return replace(voice, bars=tuple(bars))


def phrased(melody: Voice, needs: Needs, *, by_default: bool) -> Voice:
    """The melody with the marks that are wanted, and `by_default` with slurs and the staccato that its pace invites."""
    asked = needs.markings
    by_default = asked.get("articulation", by_default or bool(needs.grade))
    wants_slurs, wants_dots = (asked.get(name, by_default) for name in ("slur", "staccato"))
    first = int(melody.pickup > 0)
    bars = list(melody.bars[first:])
    for number, bar in enumerate(bars):
        is_detached = asked.get("staccato", False) and (number % PHRASE_BARS == 2 or not wants_slurs)
        if wants_slurs and not is_detached:
            bar = _slurred(bar)
        if wants_dots and (is_detached or by_default):
            bar = _dotted(bar, at_any_pace=is_detached)
        bars[number] = bar
    if wants_slurs and (asked.get("slur") or asked.get("articulation")) and not _has(bars, "slur"):
        bars = _with_first_pair_slurred(bars)
    for name in _SIGNS:
        is_due = name == "accent" and by_default and needs.grade is not None and needs.grade.level > 3
        if asked.get(name, is_due) and not _has(bars, name):
            bars = list(_with_sign(bars, name))
    return replace(melody, bars=(*melody.bars[:first], *bars))


def without(voice: Voice, unwanted: set[str]) -> Voice:
    unwanted = {"slur", *_SIGNS} if "articulation" in unwanted else unwanted

    def plain(note: Note) -> Note:
        signs = tuple(name for name in note.articulations if name not in unwanted)
        return replace(note, articulations=signs, slur=None if "slur" in unwanted else note.slur)

    return replace(voice, bars=tuple(replace(bar, notes=tuple(map(plain, bar.notes))) for bar in voice.bars))


def _has(bars: Sequence[Bar], name: str) -> bool:
    return any(note.slur if name == "slur" else name in note.articulations for bar in bars for note in bar.notes)


def _slurred(bar: Bar) -> Bar:
    """A slur joins notes that move by step or small leap, within half a bar or, among quick notes, a beat."""
    meter = bar.meter or TimeSignature()
    beats = meter.quarters / meter.beat
    group = meter.quarters / 2 if len(bar.notes) > 4 and beats % 2 == 0 else meter.quarters
    if len(bar.notes) > 2 * beats:
        group = meter.beat
    notes, start, onset = list(bar.notes), 0, Fraction(0)
    for place, (note, after) in enumerate(zip(bar.notes, [*bar.notes[1:], None], strict=True)):
        onset += note.quarters
        if after is None or onset % group == 0 or not _leads_to(note, after):
            if place > start:
                notes[start], notes[place] = replace(notes[start], slur="start"), replace(note, slur="stop")
            start = place + 1
    return replace(bar, notes=tuple(notes))


def _leads_to(note: Note, after: Note) -> bool:
    if not (note.pitches and after.pitches) or note.tied or after.tied or note.articulations or after.articulations:
        return False
    return 0 < abs(after.pitches[-1].midi - note.pitches[-1].midi) <= _WIDEST_SLURRED


def _dotted(bar: Bar, *, at_any_pace: bool) -> Bar:
    """Staccato suits two or more even, unslurred notes in a row."""
    beat = min((bar.meter or TimeSignature()).beat, Fraction(1))
    longest = float(beat)
    if bar.tempo and not at_any_pace:
        longest = min(longest, _LONGEST_STACCATO_S * bar.tempo.quarters_per_minute / 60)
    free, is_slurred, is_held = [], False, False
    for note in bar.notes:
        is_slurred = is_slurred or note.slur == "start"
        is_short = note.quarters <= longest and note.quarters.numerator == 1
        free.append(bool(note.pitches) and is_short and not (is_slurred or is_held or note.tied or note.articulations))
        is_slurred, is_held = is_slurred and note.slur != "stop", bool(note.tied)
    beside = zip([False, *free], [*free[1:], False], strict=False)
    notes = (
        replace(note, articulations=("staccato",)) if own and (at_any_pace or any(others)) else note
        for note, own, others in zip(bar.notes, free, beside, strict=True)
    )
    return replace(bar, notes=tuple(notes))


def _with_first_pair_slurred(bars: list[Bar]) -> list[Bar]:
    places = [(n, at) for n, bar in enumerate(bars) for at, note in enumerate(bar.notes) if note.pitches]
    if len(places) > 1:
        bars = _with_note(bars, places[0], slur="start")
        bars = _with_note(bars, places[1], slur="stop")
    return bars


def _with_sign(bars: list[Bar], name: Articulation) -> Iterator[Bar]:
    """An accent goes on each phrase's highest downbeat, a fermata on the very end, and others on each phrase's end."""
    for start in range(0, len(bars), PHRASE_BARS):
        phrase = bars[start : start + PHRASE_BARS]
        struck = {(n, at): note for n, bar in enumerate(phrase) for at, note in enumerate(bar.notes) if note.pitches}
        if struck and (name != "fermata" or start + PHRASE_BARS >= len(bars)):
            place = max(struck)
            if name == "accent":
                place = max(struck, key=lambda place: (place[1] == 0, struck[place].pitches[-1].midi))
            phrase = _with_note(phrase, place, articulations=(*struck[place].articulations, name))
        yield from phrase


def _with_note(bars: list[Bar], place: tuple[int, int], **marks: Any) -> list[Bar]:
    number, at = place
    notes = bars[number].notes
    changed = replace(bars[number], notes=(*notes[:at], replace(notes[at], **marks), *notes[at + 1 :]))
    return [*bars[:number], changed, *bars[number + 1 :]]
