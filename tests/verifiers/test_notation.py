from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mira.core.checks import (
    Duration,
    Final,
    Instrument,
    Key,
    Leap,
    Length,
    Loudness,
    Meter,
    Range,
    Rhythm,
    Structure,
    Tempo,
)
from mira.core.controls import Controls
from mira.core.pitch import Tonality
from mira.core.rubric import Item, Rubric
from mira.lexicon.instruments import lookup
from mira.score.abc import AbcError, read
from mira.score.repair import repair
from mira.verifiers.notation import NotationVerifier, judge_checks

A, B, C = "G A B c|d B A G|", "d e d c|B c A F|", "B B A A|F A G2|"
AABA = A + A + B + A
CHECKS = [
    Key(tonic="G"),
    Meter(signature="4/4"),
    Length(bars=8),
    Range(low="F#4", high="E5"),
    Final(note="G"),
    Rhythm(quarters=(1,)),
    Leap(semitones=7),
    Structure(form="AABA", unit_bars=2),
    Tempo(bpm=120),
    Duration(seconds=16, tolerance=3),
]


def tune(body, key="G", meter="4/4", tempo="1/4=120"):
    return read(f"X:1\nM:{meter}\nL:1/4\nQ:{tempo}\nK:{key}\n{body}\n")


def failures(score):
    verdicts = zip(CHECKS, judge_checks(score, CHECKS), strict=True)
    return {check.kind: verdict.evidence for check, verdict in verdicts if not verdict.passed}


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        (tune(AABA), {}),
        (tune(AABA, key="Em"), {"key": "written in E minor, not in G major"}),
        (tune(A + A + "d e d|B c A F|" + A), {"meter": "bar 5 holds 3/4, not 4/4"}),
        (tune(A + A + "d a d c|B c A F|" + A), {"range": "A5 in bar 5 is above E5"}),
        (tune(AABA.replace("A G|", "G A|")), {"final": "ends on A4 in bar 8, not on G"}),
        (tune(A + A + "d e d2|B c A F|" + A), {"rhythm": "D5 in bar 5 is a half note"}),
        (tune(A + A + "d e d-d|B c A F|" + A), {"rhythm": "D5 in bar 5 is a half note"}),
        (tune(A + A + "d e d z|B c A F|" + A), {"rhythm": "bar 5 has a rest"}),
        (tune(A + A + "d e G c|B c A F|" + A), {"leap": "E5 to G4 in bar 5 leaps 9 semitones"}),
        (tune(A * 4), {"structure": "B from bar 5 is the same as A from bar 1"}),
        (tune(f"|:{A[:-1]}:|{B}{A}"), {"length": "6 bars as written, not 8"}),
        (tune(AABA, tempo="1/4=130"), {"tempo": "marked 130 BPM, not 120 BPM"}),
        (tune(AABA, tempo="1/8=120"), {"duration": "plays for 32 s, not 16"}),
    ],
)
def test_one_fault_fails_one_check(score, expected):
    assert failures(score) == expected


@pytest.mark.parametrize(
    ("score", "check", "passed"),
    [
        (tune("_A_B_c_d _e2_c2 _A4"), Key(tonic="G"), False),
        (tune(AABA, key="F#"), Key(tonic="Gb"), False),
        (tune("FGAB c2A2 F4", key="F#"), Key(tonic="Gb"), True),
        (tune("ABcd e2c2 A4", key="Am"), Key(mode="minor"), True),
        (tune(AABA), Key(mode="minor"), False),
        (tune(AABA, key="none"), Key(), False),
        (tune("EFGA BcdB E4", key="Edor"), Key(tonic="E", mode="dorian"), True),
        (tune("C3|", meter="3/4"), Meter(signature="6/8"), False),
        (tune("C4|[M:2/2]C4|"), Meter(signature="4/4"), False),
        (tune("C4|\nV:2\nC3|"), Meter(signature="4/4"), False),
        (tune("C4|", meter="C|"), Meter(signature="2/2"), True),
        (tune("C|C4|C3|"), Meter(signature="4/4"), True),
        (tune("C|C4|C4|"), Meter(signature="4/4"), True),
        (tune("C|C4|C2|"), Meter(signature="4/4"), False),
        (tune("C|C3|C4|"), Meter(signature="4/4"), False),
        (tune("C4|C3||C|C4|"), Meter(signature="4/4"), True),
        (tune("C4|!fine!D4|!D.C.!E4|"), Final(note="E"), None),
        (tune("C4|C z3|", tempo="1/4=60"), Duration(seconds=6, tolerance=0), True),
        (tune("C4|C z3|", tempo="1/4=60"), Duration(seconds=4, tolerance=0), False),
        (tune("C4|C2|C2|C4|"), Meter(signature="4/4"), False),
        (tune("C|C4|\nV:2\nC2|C4|"), Meter(signature="4/4"), False),
        (tune("|:C|C4|1C3:|2C2|:C2|C4|C2:|"), Meter(signature="4/4"), True),
        (tune("C|C4|C3|"), Meter(signature="4/4", pickup=False), False),
        (tune("C|C4|C3|"), Length(bars=2), True),
        (tune("|:C|C4|C3:|:D|D4|D3:|"), Length(bars=4), True),
        (tune("C|C4|C3|"), Length(bars=3), False),
        (tune("C|C4|C3|"), Length(bars=3, pickup=False), False),
        (tune("C|D3E|D4|F3C|D3|"), Structure(form="AABA", unit_bars=1), True),
        (tune("C|D3E|D2E2|F3C|D3|"), Structure(form="AABA", unit_bars=1), False),
        (tune("C|D3E|D3F|"), Structure(form="AB", unit_bars=1), False),
        (tune("C|C4|C3|", meter="none"), Length(bars=3), True),
        (tune("C2 [CE^G] z|"), Final(note="Ab"), True),
        (tune("[C,c] [G,d]"), Leap(semitones=2), True),
        (tune("[C,c] [G,d]"), Range(low="C4", high="C6"), False),
        (tune("C z c"), Leap(semitones=11), False),
        (tune("C4|\nV:2\nC,,c"), Range(low="C4", high="C4"), True),
        (tune("C2 D-|D E2|", meter="3/4"), Rhythm(quarters=(2,)), True),
        (tune("(3C/D/E/"), Rhythm(quarters=(0.333,)), True),
        (tune("z4|"), Range(low="C4", high="C6"), False),
        (tune("^C4|_D4-|D2E2|"), Structure(form="AAB", unit_bars=1), True),
        (tune("C2-C2|C2C2|"), Structure(form="AA", unit_bars=1), False),
        (tune("C3|", meter="6/8", tempo="1/4=165"), Tempo(bpm=110), True),
        (tune("C3|", meter="6/8", tempo="1/4=165"), Tempo(bpm=165), True),
        (tune("C3|", meter="6/8", tempo="3/8=110"), Tempo(bpm=165), False),
        (tune("C4|[Q:1/4=60]C4|C4|"), Tempo(bpm=60), True),
        (tune("C4|"), Tempo(bpm=115, tolerance=5), True),
        (tune("C4|", tempo='"Fast"'), Tempo(bpm=120), None),
        (tune("|:C4|C4:|"), Duration(seconds=8), True),
        (tune("C4|", tempo=""), Duration(seconds=2), None),
        (tune("C4|!D.C.!C4|"), Duration(seconds=4), None),
        (tune("C4|"), Loudness(lufs=-14), None),
    ],
)
def test_rules(score, check, passed):
    verdict = judge_checks(score, [check])[0]
    assert verdict.passed is passed, verdict.evidence


@pytest.mark.parametrize(
    ("body", "form", "credit"),
    [
        (A + A + B + "G A B c|G4|", "AABA", 0.7 * 3 / 4 + 0.3),
        (A * 4, "AABA", 0.7),
        (A + B + C + C, "AABB", 0.7 / 2 + 0.3),
        (A + B + A + B, "ABAC", 0.7),
        (A + A + B, "AABA", 0),
        (A + A, "AB", 0),
        (A + B, "AA", 0),
    ],
)
def test_a_missed_form_earns_graded_credit(body, form, credit):
    verdict = judge_checks(tune(body), [Structure(form=form, unit_bars=2)])[0]
    assert (verdict.passed, verdict.score) == (False, pytest.approx(credit))


FLUTE = "V:1\n%%MIDI program 73\nC4|\n"


@pytest.mark.parametrize(
    ("body", "name", "present"),
    [
        (FLUTE, "flute", True),
        (FLUTE, "violin", False),
        (FLUTE, "drums", False),
        (FLUTE, "vocals", False),
        (FLUTE, "zorbaphone", None),
        (FLUTE + "V:2\nC4|", "violin", None),
        (FLUTE + "V:2\nC4|", "vocals", None),
        (FLUTE + "V:2\n%%MIDI program 40\nz4|", "violin", False),
        (FLUTE + "[I:MIDI program 40]C4|", "violin", True),
        (FLUTE + "V:2\n%%MIDI channel 10\nC,,4|", "drums", True),
        (FLUTE + "w:la", "vocals", True),
        ('V:1 name="Fiddle"\nC4|', "violin", True),
        ('V:1 name="Soprano"\nC4|', "vocals", True),
        ('V:1 name="Tenor sax"\nC4|', "vocals", False),
        ('V:1 name="Voice 1"\nC4|', "vocals", None),
        ("C4|", "flute", None),
        ("C4|", "drums", None),
        ("C4|", "vocals", None),
    ],
)
def test_instruments(body, name, present):
    wanted, ruled_out = judge_checks(tune(body), [Instrument(name=name), Instrument(name=name, present=False)])
    assert (wanted.passed, ruled_out.passed) == (present, None if present is None else not present)


def test_a_stand_in_is_not_a_pass():
    score = tune(f'V:1 name="Duduk"\n%%MIDI program {lookup("duduk").program}\nC4|')
    assert judge_checks(score, [Instrument(name="duduk")])[0].passed is None


@given(st.lists(st.integers(60, 71), min_size=2, max_size=12), st.integers(60, 71), st.integers(0, 11))
def test_melodic_checks_agree_with_plain_arithmetic(keys, limit, semitones):
    spelled = [Tonality().spell(key) for key in keys]
    score = tune(" ".join("_=^"[pitch.alter + 1] + pitch.letter for pitch in spelled))
    top = Tonality().spell(limit)
    checks = [Range(low="C4", high=str(top)), Final(note=top.name), Leap(semitones=semitones)]
    assert [verdict.passed for verdict in judge_checks(score, checks)] == [
        max(keys) <= limit,
        keys[-1] == limit,
        all(abs(after - before) <= semitones for before, after in pairwise(keys)),
    ]


@given(st.lists(st.tuples(st.sampled_from("ABC"), st.sampled_from([A, B, C])), min_size=2, max_size=5))
def test_a_form_is_met_when_letters_and_units_pair_off(units):
    check = Structure(form="".join(letter for letter, _ in units), unit_bars=2)
    verdict = judge_checks(tune("".join(music for _, music in units)), [check])[0]
    assert verdict.passed is (len(set(units)) == len(set(check.form)) == len({music for _, music in units}))
    assert (verdict.score == 1) is verdict.passed


def test_the_verifier_judges_a_file(tmp_path):
    verifier, path = NotationVerifier(), tmp_path / "take.abc"
    final, loudness, mood = Rubric(
        items=(Item(text="a", check=Final(note="F#")), Item(text="b", check=Loudness(lufs=-14)), Item(text="c"))
    ).items
    assert [verifier.covers(item, {"abc"}) for item in (final, loudness, mood)] == [True, False, False]
    assert not verifier.covers(final, {"audio"})
    path.write_text("K:G\nGF")
    verdict = verifier.judge({"abc": path}, [final])[final.id]
    assert (verdict.passed, verdict.exact, verdict.evidence) == (True, True, "ends on F#4 in bar 1")
    path.write_text("no music")
    with pytest.raises(AbcError):
        verifier.judge({"abc": path}, [final])


def test_tempo_and_duration_report_the_value_found():
    tempo, duration = judge_checks(tune("C3|C3|", meter="6/8", tempo="1/4=90"), [Tempo(bpm=70), Duration(seconds=9)])
    assert (tempo.observed, duration.observed) == (60, 4)
    assert tempo.evidence == "marked 1/4=90, felt as 60 BPM, not 70 BPM"


@pytest.mark.parametrize(("program", "passed", "said"), [(0, False, "under the melody"), (42, True, "melody alone")])
def test_note_lengths_hold_for_both_hands_of_a_keyboard(program, passed, said):
    score = tune(f"V:1\n%%MIDI program 0\nc2 d2|\nV:2\n%%MIDI program {program}\nC/D/ E z2|")
    check = Rhythm(quarters=(1, 2))
    (verdict,) = judge_checks(score, [check])
    assert (verdict.passed, said in verdict.evidence) == (passed, True)
    assert judge_checks(repair(score, Controls(rhythm=check)).score, [check])[0].passed
