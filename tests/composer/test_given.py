"""Pieces over given chords, and to given words."""

import pytest

from mira.composer.piece import compose
from mira.core.checks.material import Chords, Underlay
from mira.core.controls import Controls
from mira.score import abc
from mira.score.tunes import top_line, tune_of
from mira.verifiers.notation.verifier import judge_checks
from tests.tunes import JOY

WORDS = Underlay(text="The river runs beside the mill\nAnd carries all our cares away")


@pytest.mark.parametrize(
    ("prompt", "progression", "key", "symbols"),
    [
        ("pop", "C G Am F", "C major", ["C", "G", "Am", "F"]),
        ("jazz", "Am7 | D7 | Gmaj7", "G major", ["Am7", "D7", "Gmaj7"]),
        ("metal", "Em C/E Am B7", "E minor", ["Em", "C/E", "Am", "B7"]),
    ],
)
def test_stated_chords_are_played_and_marked_in_their_own_key(prompt, progression, key, symbols):
    chords = Chords(progression=progression)
    score = abc.read(abc.write(compose(prompt, Controls(chords=chords), 0)))
    marked = dict.fromkeys(note.symbol for bar in score.melody.bars for note in bar.notes if note.symbol)
    assert (judge_checks(score, [chords])[0].passed, str(score.melody.bars[0].key), list(marked)) == (
        True,
        key,
        symbols,
    )


@pytest.mark.parametrize("prompt", ["folk song", "waltz", "jig", "swing jazz"])
def test_a_new_tune_has_one_note_for_each_syllable(prompt):
    score = abc.read(abc.write(compose(prompt, Controls(underlay=WORDS), 0)))
    assert judge_checks(score, [WORDS])[0].evidence.startswith("16 syllables, each on a note, and 4 of 4 stresses")
    assert len(top_line(score.melody)) == 16


def test_words_are_laid_under_a_theme_without_changing_it():
    theme = tune_of(abc.read(JOY))
    score = compose("hymn", Controls(tune=theme, underlay=WORDS), 0)
    assert [verdict.passed for verdict in judge_checks(score, [theme, WORDS])] == [True, True]
