"""Checks of given material: whether a score has a tune, and whether it follows a chord progression."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import Any

from mira.core.checks.material import Chords, Tune
from mira.core.chords import ChordSymbol
from mira.core.pitch import Pitch, Tonality
from mira.core.verdict import Verdict
from mira.core.wording import count
from mira.score.model import Bar, Score, Voice
from mira.score.timeline import sounds
from mira.score.tunes import played_out, score_of, top_line

_OPENING_BARS = 4
_OPENING_NOTES = 12
_SWING = Fraction(1, 6)
_MOST_REVERSED = 0.2
_LEAST_IN_CHORD = 0.7
_LEAST_FOLLOWED = 0.5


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
    best = (0.0, False, "the score has no melody")
    for theme in themes:
        for voice in (voice for voice in score.voices if not voice.percussion):
            for line in _readings(voice, score.order, free):
                start, kept = _longest_match(theme, line, exact_rhythm=check.whole)
                passed = kept >= (len(theme) if check.whole else _opening(theme))
                where = f"bar {line[start].number}{f' of {voice.name}' if voice.name else ''}"
                found = (kept / len(theme), passed, _evidence(theme, kept, where, check))
                if passed and kept == len(theme):
                    return Verdict.measured(True, found[2])
                best = max(best, found, key=lambda each: (each[1], each[0]))
    return Verdict.measured(best[1], best[2], credit=best[0] / 2)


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
    """How many notes make a theme known: those of its first four bars, and at least twelve."""
    first_bars = sum(note.number - max(theme[0].number, 1) < _OPENING_BARS for note in theme)
    return min(len(theme), max(first_bars, _OPENING_NOTES))


def _longest_match(theme: Sequence[_Note], line: Sequence[_Note], *, exact_rhythm: bool) -> tuple[int, int]:
    """Where in `line` the most notes of the theme follow each other from its first, and how many they are."""
    best = (0, 0)
    for start, first in enumerate(line):
        if len(line) - start <= best[1]:
            break
        kept = 0
        while (
            kept < len(theme)
            and start + kept < len(line)
            and _same_step(theme[0], theme[kept], first, line[start + kept])
            and not (exact_rhythm and _displaced(theme[0], theme[kept], first, line[start + kept]))
        ):
            kept += 1
        if kept > best[1] and _rhythm_agrees(theme[:kept], line[start : start + kept]):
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


def judge_chords(score: Score, check: Chords) -> Verdict:
    """The accompaniment's notes must spell the chords. Only a bare melody is judged by its chord symbols."""
    key = next((bar.key for bar in score.melody.bars if bar.key), None)
    if key is None and check.needs_key:
        return Verdict.unchecked("the score has no key in which to read the numerals")
    harmony = _Harmony(score)
    bars = check.bars(key or Tonality())
    paces = (Fraction(1),) if check.barred else (Fraction(1), Fraction(2), Fraction(1, 2), Fraction(4))
    followed = max(harmony.following(bars, pace) for pace in paces)
    names = " | ".join(" ".join(map(str, bar)) for bar in bars)
    evidence = f"{float(followed):g} of {count(harmony.bars, 'bar')} {'are marked' if harmony.bare else 'play'} {names}"
    passed = followed > 0 and followed >= _LEAST_FOLLOWED * harmony.bars
    return Verdict.measured(passed, evidence, credit=float(followed) / max(harmony.bars, 1))


class _Harmony:
    """What sounds under the melody, by bar. Places are counted in bars from the first full one."""

    def __init__(self, score: Score) -> None:
        melody = score.melody
        skipped = 1 if score.pickup else 0
        self._starts = list(accumulate((bar.quarters for bar in melody.bars), initial=Fraction(0)))[skipped:]
        self.bars = len(self._starts) - 1
        tune = {(sound.onset, sound.pitch) for sound in top_line(melody)}
        self._sounding: list[list[tuple[Fraction, Fraction, int, bool]]] = [[] for _ in range(self.bars)]
        for voice in (voice for voice in score.voices if not voice.percussion):
            for sound in sounds(voice):
                end = sound.onset + sound.quarters
                leads = voice is melody and (sound.onset, sound.pitch) in tune
                for bar in range(max(0, sound.bar - 1 - skipped), self.bars):
                    if self._starts[bar] >= end:
                        break
                    self._sounding[bar].append((sound.onset, end, sound.pitch.midi, leads))
        self.bare = all(leads for bar in self._sounding for *_, leads in bar)
        self._symbols = _symbols_in_force(melody.bars)[skipped:]

    def following(self, bars: Sequence[Sequence[ChordSymbol]], pace: Fraction) -> Fraction:
        """How many bars lie in rounds of the progression. After a whole round, the last may be cut off by the end."""
        slots = [
            (pace * (number + Fraction(place, len(bar))), pace / len(bar), chord)
            for number, bar in enumerate(bars)
            for place, chord in enumerate(bar)
        ]
        start = followed = Fraction(0)
        while start < self.bars:
            length = min(pace * len(bars), self.bars - start)
            inside = [(start + place, span, chord) for place, span, chord in slots if place < length]
            if (followed or len(inside) == len(slots)) and all(self._holds(*slot) for slot in inside):
                start, followed = start + length, followed + length
            else:
                start += min(pace, 1)
        return followed

    def _holds(self, start: Fraction, span: Fraction, chord: ChordSymbol) -> bool:
        if span > 1:
            return all(
                self._holds(start + bar, Fraction(1), chord) for bar in range(min(int(span), self.bars - int(start)))
            )
        bar = int(start)
        first, length = self._starts[bar], self._starts[bar + 1] - self._starts[bar]
        begin, end = first + start % 1 * length, first + min(start % 1 + span, 1) * length
        if self.bare:
            # In an uneven bar a change comes a little off the exact share, so the symbol at the slot's end decides.
            marked = [symbol for place, symbol in self._symbols[bar] if first + place < end]
            return bool(marked) and marked[-1] is not None and marked[-1].allowed == chord.allowed
        heard = [
            (overlap, pitch, leads)
            for onset, release, pitch, leads in self._sounding[bar]
            if (overlap := min(release, end) - max(onset, begin)) > 0
        ]
        under = [(overlap, pitch) for overlap, pitch, leads in heard if not leads]
        inside = sum(overlap for overlap, pitch in under if pitch % 12 in chord.allowed)
        classes = {pitch % 12 for _, pitch, _ in heard}
        # Players drop a plain fifth first, and it tells no chord from another.
        needed = set(chord.tones) - {(chord.tones[0] + 7) % 12}
        on_bass = chord.bass is None or min((pitch for _, pitch in under), default=-1) % 12 == chord.bass.pitch_class
        total = sum(overlap for overlap, _ in under)
        return bool(under) and inside >= _LEAST_IN_CHORD * total and needed <= classes and on_bass


def _symbols_in_force(bars: Sequence[Bar]) -> list[list[tuple[Fraction, ChordSymbol | None]]]:
    """For each bar, the chord that it opens under and every change, with their places."""
    found, chord = [], None
    for bar in bars:
        changes, place = [(Fraction(0), chord)], Fraction(0)
        for note in bar.notes:
            if note.symbol:
                chord = ChordSymbol.parse(note.symbol, bar.key or Tonality())
                changes.append((place, chord))
            place += note.quarters
        found.append(changes)
    return found


JUDGES: Mapping[str, Callable[[Score, Any], Verdict]] = {"tune": judge_tune, "chords": judge_chords}
