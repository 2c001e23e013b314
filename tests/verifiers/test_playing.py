import pytest

from mira.core.checks.playing import Dynamics, FiveFingers, Grade, Marking, Pickup, Reach, Solo, Transposition
from mira.score.abc import read
from mira.verifiers.notation import judge_checks

CLARINET = 'V:1 name="Clarinet" transpose=-2\n%%MIDI program 71\n'
PIANO = "V:{} name=Piano\n%%MIDI program 0\n"


def hands(right, left):
    return f"{PIANO.format(1)}{right}\n{PIANO.format(2)}{left}"


def judged(music, check):
    return judge_checks(read(f"M:3/4\nL:1/4\nQ:1/4=80\nK:C\n{music}"), [check])[0]


@pytest.mark.parametrize(
    ("check", "right", "wrong"),
    [
        (Solo(instrument="piano"), hands("C3|", "C,3|"), f"{CLARINET}C3|\n{PIANO.format(2)}C,3|"),
        (Solo(instrument="piano"), f"{PIANO.format(1)}C3|", f"{CLARINET}C3|"),
        (Transposition(instrument="clarinet", semitones=2), f"{CLARINET}C3|", "%%MIDI program 71\nC3|"),
        (Pickup(), "G|c3|", "z2G|c3|"),
        (Pickup(), "G/|c3|", "z|c3|"),
        (Pickup(beats=2), "GA|c3|", "G|c3|"),
        (Dynamics(), "!p!C3|!f!C3|", "!p!C3|!p!C3|"),
        (Dynamics(marks=("p", "f")), "!f!C3|!p!C3|", "!f!C3|!mp!C3|"),
        (Marking(name="slur"), "(CD)E|", "C-CE|"),
        (Marking(name="staccato", present=False), "(CD)E|", "C.DE|"),
        (FiveFingers(), hands("CEG|", "C,3|"), hands("CEG|", "C,2A,|")),
        (Reach(), hands("[Cc]3|", "C,3|"), hands("c3|", "[C,E]3|")),
        (Reach(), hands("[CDEFG]3|", "C,3|"), hands("[CDEFGA]3|", "C,3|")),
    ],
)
def test_each_check_can_pass_and_fail(check, right, wrong):
    assert (judged(right, check).passed, judged(wrong, check).passed) == (True, False)


@pytest.mark.parametrize(
    ("music", "reason"),
    [
        ("CEG|Ace|", "a range from C4 to E5 is Grade 4"),
        ("CAG|", "a leap of 9 semitones in bar 1 is Grade 3"),
        ("C3/4D/4 E2|", "is Grade 4"),
        ("[K:E]EFG|", "the key of E major is Grade 5"),
        ("[M:6/8]CDE|", "6/8 time is Grade 3"),
        ("[Q:1/4=180]C/D/ E2|", "6.0 notes a second is Grade 5"),
        (f"{CLARINET}GAB|", "a range from G4 to B4 on the clarinet is Grade 2"),
        (hands("CDE|", "C,/4D,/4E,/ F,2|"), "is Grade 4"),
    ],
)
def test_anything_too_hard_fails_a_grade_and_is_named(music, reason):
    verdict = judged(music, Grade(level=1))
    assert verdict.passed is False
    assert reason in verdict.evidence


def test_a_transposing_players_key_is_the_one_on_the_page():
    assert judged(f"{CLARINET}[K:F]FGA|", Grade(level=1)).passed


def test_an_easy_piece_is_not_a_high_grade_even_in_a_hard_key():
    assert judged("[K:F#]FGA|", Grade(level=8)).evidence.startswith("too easy")
    assert judged("CDE|", Grade(level=8, or_easier=True)).passed
