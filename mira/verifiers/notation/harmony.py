"""Checks of what sounds under the melody: a stated chord progression, and an arrangement for named players."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple

from mira.core.checks.material import Arrangement, Chords
from mira.core.chords import ChordSymbol
from mira.core.pitch import Tonality
from mira.core.verdict import Verdict
from mira.core.wording import count
from mira.score.model import Bar, Score
from mira.score.parts import plays
from mira.score.timeline import sounds
from mira.score.tunes import top_line

_LEAST_IN_CHORD = 0.7
_LEAST_FOLLOWED = 0.5
_LEAST_ACCOMPANIED = 0.8
_LEAST_AGREEING = 0.5


class _Heard(NamedTuple):
    onset: Fraction
    release: Fraction
    pitch: int
    in_tune: bool


def judge_chords(score: Score, check: Chords) -> Verdict:
    """The accompaniment's notes must spell the chords. Only a bare melody is judged by its chord symbols."""
    key = next((bar.key for bar in score.melody.bars if bar.key), None)
    if key is None and check.needs_key:
        return Verdict.unchecked("the score has no key in which to read the numerals")
    harmony = _Harmony(score)
    layout = max(check.layouts(key or Tonality()), key=harmony.following)
    followed, bars = harmony.following(layout), len(harmony.bars)
    names = " | ".join(" ".join(map(str, bar)) for bar in layout)
    evidence = f"{followed} of {count(bars, 'bar')} {'are marked' if harmony.bare else 'play'} {names}"
    return Verdict.measured(followed >= max(1, _LEAST_FOLLOWED * bars), evidence, credit=followed / max(bars, 1))


def judge_arrangement(score: Score, check: Arrangement) -> Verdict:
    """Each player needs a part of their own, and the parts must go with the tune."""
    voices = [voice for voice in score.voices if any(note.pitches for bar in voice.bars for note in bar.notes)]
    for name, wanted in Counter(check.players).items():
        if (found := sum(plays(voice, name) is not False for voice in voices)) < wanted:
            return Verdict.measured(False, f"{count(found, 'part')} for {name}, not {wanted}")
    bars = [bar for bar in _Harmony(score).bars if any(each.in_tune for each in bar)]
    under = [{each.pitch % 12 for each in bar if not each.in_tune} for bar in bars]
    accompanied = sum(map(bool, under))
    tune = [
        (each.release - each.onset, each.pitch % 12 in tones)
        for bar, tones in zip(bars, under, strict=True)
        for each in bar
        if each.in_tune
    ]
    agreeing = float(sum(length for length, agrees in tune if agrees) / (sum(length for length, _ in tune) or 1))
    passed = bool(bars) and accompanied >= _LEAST_ACCOMPANIED * len(bars) and agreeing >= _least_agreeing(len(voices))
    evidence = f"{count(len(voices), 'part')}, which accompany {accompanied} of the tune's {count(len(bars), 'bar')}"
    return Verdict.measured(passed, f"{evidence} and share {agreeing:.0%} of its notes")


def _least_agreeing(parts: int) -> float:
    """A lone second line completes the tune's chords and seldom doubles it."""
    return _LEAST_AGREEING / 2 if parts > 2 else 0.0


class _Harmony:
    """What sounds in each bar, from the first full one."""

    def __init__(self, score: Score) -> None:
        melody = score.melody
        skipped = 1 if score.pickup else 0
        self._starts = list(accumulate((bar.quarters for bar in melody.bars), initial=Fraction(0)))[skipped:]
        self._symbols = _symbols_in_force(melody.bars)[skipped:]
        self.bars: list[list[_Heard]] = [[] for _ in self._symbols]
        tune = {(sound.onset, sound.pitch) for sound in top_line(melody)}
        for voice in (voice for voice in score.voices if not voice.percussion):
            for sound in sounds(voice):
                in_tune = voice is melody and (sound.onset, sound.pitch) in tune
                heard = _Heard(sound.onset, sound.onset + sound.quarters, sound.pitch.midi, in_tune)
                for bar in range(max(0, sound.bar - 1 - skipped), len(self.bars)):
                    if self._starts[bar] >= heard.release:
                        break
                    self.bars[bar].append(heard)
        self.bare = all(heard.in_tune for bar in self.bars for heard in bar)

    def following(self, layout: Sequence[Sequence[ChordSymbol]]) -> int:
        """How many bars lie in rounds of a progression. After a whole round, the last may be cut off by the end."""
        start = followed = 0
        while start < len(self.bars):
            inside = layout[: len(self.bars) - start]
            if (followed or len(inside) == len(layout)) and all(
                self._holds(bar, Fraction(place, len(chords)), Fraction(place + 1, len(chords)), chord)
                for bar, chords in enumerate(inside, start)
                for place, chord in enumerate(chords)
            ):
                start, followed = start + len(inside), followed + len(inside)
            else:
                start += 1
        return followed

    def _holds(self, bar: int, since: Fraction, until: Fraction, chord: ChordSymbol) -> bool:
        """Whether a chord is heard between two shares of a bar. Where a share is no beat, it counts from the next."""
        first, length = self._starts[bar], self._starts[bar + 1] - self._starts[bar]
        pulses = length.numerator if length.numerator >= 1 / (until - since) else None
        begin, end = (
            first + length * (-(-share * pulses // 1) / Fraction(pulses) if pulses else share)
            for share in (since, until)
        )
        if self.bare:
            marked = [symbol for place, symbol in self._symbols[bar] if first + place < end]
            return bool(marked) and marked[-1] is not None and marked[-1].allowed == chord.allowed
        heard = [(each, min(each.release, end) - max(each.onset, begin)) for each in self.bars[bar]]
        under = [(each.pitch, time) for each, time in heard if time > 0 and not each.in_tune]
        inside = sum(time for pitch, time in under if pitch % 12 in chord.allowed)
        # Players drop a plain fifth first, and it tells no chord from another.
        needed = set(chord.tones) - {(chord.tones[0] + 7) % 12}
        return (
            bool(under)
            and inside >= _LEAST_IN_CHORD * sum(time for _, time in under)
            and needed <= {each.pitch % 12 for each, time in heard if time > 0}
            and (chord.bass is None or self._lowest(bar, begin, end) == chord.bass.pitch_class)
        )

    def _lowest(self, bar: int, begin: Fraction, end: Fraction) -> int:
        """The pitch class of the lowest note at the first moment that the accompaniment sounds."""
        under = [each for each in self.bars[bar] if each.release > begin and each.onset < end and not each.in_tune]
        return min(under, key=lambda each: (max(each.onset, begin), each.pitch)).pitch % 12


def _symbols_in_force(bars: Sequence[Bar]) -> list[list[tuple[Fraction, ChordSymbol | None]]]:
    """For each bar, the chord that it opens under and every change, with their places."""
    found = []
    chord: ChordSymbol | None = None
    for bar in bars:
        changes, place = [(Fraction(0), chord)], Fraction(0)
        for note in bar.notes:
            if note.symbol:
                chord = ChordSymbol.parse(note.symbol, bar.key or Tonality())
                changes.append((place, chord))
            place += note.quarters
        found.append(changes)
    return found
