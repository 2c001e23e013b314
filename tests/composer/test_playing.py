from statistics import fmean

import pytest

from mira.backends.composer import Composer
from mira.composer.piece import compose
from mira.core.checks.playing import Grade
from mira.core.errors import GenerationFailed
from mira.core.planner import Brief
from mira.planning.rubrics import rubric_for
from mira.score import abc, difficulty
from mira.score.timeline import sounds
from mira.verifiers.notation import judge_checks
from tests.score.abc.abc2midi import notes_by_track, perform


def written(request, seed=0):
    """The piece as it is read back from its ABC, which has to meet every check."""
    rubric = rubric_for(Brief(request=request), Composer.info)
    score = abc.read(abc.write(compose(request, rubric.asked(), seed)))
    checks = [item.check for item in rubric.items if item.check and item.source != "craft"]
    verdicts = dict(zip(map(str, checks), judge_checks(score, checks), strict=True))
    assert {name: verdict.evidence for name, verdict in verdicts.items() if not verdict.passed} == {}
    return score


@pytest.mark.parametrize(
    ("request_text", "staves"),
    [
        ("solo piano, 4 bars, no eighth notes", 2),
        ("Grade 2 sight-reading for solo piano, 8 bars, 3/4, G major, with a pickup, only quarter and half notes", 2),
        ("Grade 1 sight-reading for piano, 8 bars, C major, five-finger position, with dynamics", 2),
        ("a waltz for piano, 8 bars, for small hands", 2),
        ("4 bars for solo B-flat clarinet", 1),
        ("Grade 2 for B-flat clarinet, 8 bars in 3/4, G major, with a one-beat pickup, slurs and dynamics p and f", 1),
        ("horn in F, 8 bars, easy, with staccato, accents and a fermata", 1),
        ("Grade 3 flute, AABA form, no slurs, with a two-beat pickup", 1),
    ],
)
def test_a_teachers_request_is_met_on_one_players_staves(request_text, staves):
    assert [voice.lower_staff for voice in written(request_text).voices] == [False, True][:staves]


def test_pieces_get_harder_with_the_grade():
    scores = [written(f"Grade {level} sight-reading for B-flat clarinet with a pickup") for level in (1, 3, 5, 8)]
    levels = [fmean(demand.level for demand in difficulty.demands(score).values()) for score in scores]
    assert levels == sorted(set(levels))
    assert [judge_checks(score, [Grade(level=1)])[0].passed for score in scores] == [True, False, False, False]


def test_a_clarinet_reads_the_stated_key_and_sounds_a_tone_lower():
    score = written("Grade 2 for B-flat clarinet, 3/4, G major, with a pickup")
    text = abc.write(score)
    assert "\nK:G\n" in text
    (played,) = notes_by_track(perform(text))
    assert [key for _, key in played] == [sound.pitch.midi for sound in sounds(score.melody)]
    assert played[-1][1] % 12 == 5
    assert score.pickup + score.melody.bars[-1].quarters == 3


def test_slurs_come_unasked_only_where_the_style_has_them():
    def is_slurred(request):
        return any(note.slur for bar in written(request).melody.bars for note in bar.notes)

    assert (is_slurred("a lullaby on flute, 8 bars"), is_slurred("techno with flute, 8 bars")) == (True, False)


def test_a_pickup_as_long_as_a_bar_is_refused():
    with pytest.raises(GenerationFailed, match="fills a bar"):
        written("8 bars in 2/4 with a two-beat pickup")
