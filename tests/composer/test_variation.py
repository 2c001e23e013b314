"""Pieces on a given theme."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mira.composer.piece import compose
from mira.composer.remetering import Tone, in_meter
from mira.core.checks import Duration, Key, Length, Loop, Meter, Tempo
from mira.core.controls import Controls
from mira.core.pitch import Pitch
from mira.score import abc
from mira.score.model import TimeSignature
from mira.score.tunes import top_line, tune_of
from mira.verifiers.notation.verifier import judge_checks
from tests.tunes import GRACE, JOY


@pytest.mark.parametrize(
    ("theme", "prompt", "checks"),
    [
        (GRACE, "sad piano piece", [Key(tonic="A", mode="minor"), Meter(signature="4/4"), Length(bars=8)]),
        (GRACE, "jig", [Key(tonic="E", mode="dorian"), Duration(seconds=15)]),
        (JOY, "waltz", [Meter(signature="3/4"), Tempo(bpm=150), Length(bars=20)]),
        (JOY, "rock", [Meter(signature="7/8"), Loop(), Length(bars=4)]),
    ],
)
def test_a_variation_meets_its_own_checks_and_contains_its_theme_and_no_other(theme, prompt, checks):
    own, other = (tune_of(abc.read(text)) for text in (theme, JOY if theme == GRACE else GRACE))
    score = abc.read(abc.write(compose(prompt, Controls.of([own, *checks]), 0)))
    *verdicts, stranger = judge_checks(score, [own, *checks, other])
    assert [verdict.evidence for verdict in verdicts if verdict.passed is False] == []
    assert (verdicts[0].passed, stranger.passed) == (True, False)


def test_what_nothing_asks_to_change_stays_the_themes_own():
    given_score = abc.read(GRACE)
    score = compose("for flute", Controls(tune=tune_of(given_score)), 0)
    opening, own = score.melody.bars[0], given_score.melody.bars[0]
    assert (opening.key, opening.meter, opening.tempo, score.pickup) == (own.key, own.meter, own.tempo, 1)
    assert [each.pitch.name for each in top_line(score.melody)] == [
        each.pitch.name for each in top_line(given_score.melody)
    ]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.sets(st.integers(-3, 23), min_size=1, max_size=14), st.sampled_from(["2/4", "3/8", "5/4", "7/8", "2/2"]))
def test_another_meter_keeps_every_note_in_its_order_and_its_bar(twelfths, signature):
    tones = [Tone(Fraction(at, 12), Fraction(at + 1, 12), Pitch("C")) for at in sorted(twelfths)]
    moved = in_meter(tones, TimeSignature.parse(signature))
    assert [tone.start // 1 for tone in moved] == [tone.start // 1 for tone in tones]
    times = [time for tone in moved for time in (tone.start, tone.end)]
    assert times == sorted(times)
    assert all(tone.start < tone.end for tone in moved)
