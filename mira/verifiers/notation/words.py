"""The check that words stand under the melody, with their stresses on the stronger beats."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

from mira.core.checks.material import Underlay
from mira.core.verdict import Verdict
from mira.core.wording import count
from mira.lexicon.syllables import lines_of
from mira.score.model import Score
from mira.score.stress import BEAT, strength

_MOST_MISPLACED = 0.1


def judge_underlay(score: Score, check: Underlay) -> Verdict:
    """A stress is misplaced if an unstressed neighbour in its word falls on a stronger place in the bar."""
    wanted = [syllable for line in lines_of(check.text) for syllable in line]
    if not wanted:
        return Verdict.unchecked("the lyrics hold no word")
    written = list(_written(score))
    pairs = zip(wanted, written, strict=False)
    same = next(
        (at for at, (one, (other, _)) in enumerate(pairs) if _letters(one.text) != _letters(other)), len(written)
    )
    if same < len(wanted):
        evidence = f"{same} of {count(len(wanted), 'syllable')} stand under the tune, up to {wanted[same].text!r}"
        return Verdict.measured(False, evidence, credit=same / len(wanted) / 2)
    placed = [
        (first - second if one.stressed else second - first) >= 0
        for (one, (_, first)), (other, (_, second)) in pairwise(zip(wanted, written, strict=False))
        if not one.ends_word and {one.stressed, other.stressed} == {True, False}
    ]
    evidence = f"{count(len(wanted), 'syllable')}, each on a note"
    if not placed:
        return Verdict.measured(True, f"{evidence}, with no known stress within a word")
    evidence += f", and {sum(placed)} of {len(placed)} stresses within words follow the beat"
    return Verdict.measured(placed.count(False) <= _MOST_MISPLACED * len(placed), evidence, credit=0.5)


def _written(score: Score) -> Iterator[tuple[str, int]]:
    """The syllables, verse after verse, each with the strength of its place."""
    verses: dict[int, list[tuple[str, int]]] = {}
    for number, bar in enumerate(score.melody.bars):
        place = bar.meter.quarters - score.pickup if bar.meter and score.pickup and not number else Fraction(0)
        for note in bar.notes:
            for verse, text in enumerate(note.syllables):
                if _letters(text):
                    verses.setdefault(verse, []).append((text, strength(bar.meter, place) if bar.meter else BEAT))
            place += note.quarters
    return (syllable for verse in sorted(verses) for syllable in verses[verse])


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
