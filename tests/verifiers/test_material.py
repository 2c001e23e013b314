"""The checks on a tune, chords, words and an arrangement, on scores whose answer is known."""

import pytest

from mira.core.checks.material import Arrangement, Chords, Underlay
from mira.score import abc
from mira.score.tunes import tune_of
from mira.verifiers.notation.verifier import judge_checks
from tests.tunes import GRACE, JOY


def judge(check, music, key="D", meter="4/4"):
    text = music if music.startswith("X:") else f"X:1\nM:{meter}\nL:1/4\nK:{key}\n{music}\n"
    return judge_checks(abc.read(text), [check])[0]


def joy(**fields):
    return tune_of(abc.read(JOY), **fields)


@pytest.mark.parametrize("key", ["G", "Gm"])
def test_a_whole_tune_is_the_same_in_another_key_and_mode(key):
    verdict = judge(joy(whole=True), "BBcd|dcBA|GGAB|B>AA2|BBcd|dcBA|GGAB|A>GG2|", key)
    assert (verdict.passed, verdict.evidence) == (True, "the same 30 notes")


@pytest.mark.parametrize("third_bar", ["DDEG", "DDE=F", "D>DEF"])
def test_one_changed_note_fails_unless_its_bar_is_free(third_bar):
    music = f"FFGA|AGFE|{third_bar}|F>EE2|FFGA|AGFE|DDEF|E>DD2|"
    verdict = judge(joy(whole=True), music)
    assert (verdict.passed, "its bar 3" in verdict.evidence) == (False, True)
    assert judge(joy(whole=True, except_bars=[3]), music).evidence == "the same 26 notes"


def test_a_theme_is_found_late_in_another_voice_and_meter():
    music = 'V:1\nd3|d3|d3|d3|d3|\nV:2 name="Viola"\nz3|FFG/A/|AGF/E/|DDE/F/|F>EE|'
    verdict = judge(joy(), music, meter="3/4")
    assert (verdict.passed, verdict.evidence) == (True, "the first 15 of the theme's 30 notes, from bar 2 of Viola")


@pytest.mark.parametrize("music", [GRACE, "FFGA|AGFE|DDEF|d4|"])
def test_another_tune_or_a_mere_start_does_not_contain_the_theme(music):
    assert judge(joy(), music).passed is False


def test_the_same_pitches_with_the_rhythm_turned_round_are_not_the_theme():
    music = "D2|G/B2G2B/|A2G/E2|D/D2G/|B2G2B/|A2d/B2|"
    assert judge(tune_of(abc.read(GRACE)), music, "G", "3/4").passed is False


@pytest.mark.parametrize(
    ("progression", "passed"),
    [("C G Am F", True), ("I V vi IV", True), ("C Am F G", False), ("C G A F", False), ("C G7 Am F", False)],
)
def test_chords_are_read_from_the_notes_and_not_from_the_symbols(progression, passed):
    music = 'V:1\n"C"e4|"Am"d4|"F"c4|"G"c4|\nV:2\n[CEG]4|[G,B,D]4|[A,CE]4|[F,A,C]4|'
    assert judge(Chords(progression=progression), music, "C").passed is passed


def test_a_bare_melody_is_judged_by_its_symbols():
    music = '"Dm"f2"G7"d2|"C"c4|'
    assert judge(Chords(progression="ii V7 | I"), music, "C").passed
    assert judge(Chords(progression="IV V7 | I"), music, "C").passed is False


@pytest.mark.parametrize(
    ("music", "passed"),
    [("z3D|F2E2|\nw:to-mor-row", True), ("D2zF|E4|\nw:to-mor-row", False), ("z3D|F4|\nw:to-mor", False)],
)
def test_words_must_all_be_there_with_their_stresses_on_the_beat(music, passed):
    assert judge(Underlay(text="Tomorrow"), music).passed is passed


@pytest.mark.parametrize(
    ("players", "second", "passed"),
    [
        (("violin", "cello"), "D,4|A,4|", True),
        (("violin", "violin"), "D,4|A,4|", False),
        (("violin",), "D,4|z4|", False),
    ],
)
def test_an_arrangement_needs_each_player_and_a_part_under_the_whole_tune(players, second, passed):
    music = f"V:1\n%%MIDI program 40\nFFGA|AGFE|\nV:2\n%%MIDI program 42\n{second}"
    assert judge(Arrangement(players=players), music).passed is passed
