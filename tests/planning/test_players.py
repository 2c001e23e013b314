import pytest

from mira.backends.composer import Composer
from mira.core.checks import Final, Instrument, Key, Range
from mira.core.checks.playing import (
    PLAYING_KINDS,
    Dynamics,
    FiveFingers,
    Grade,
    Marking,
    Pickup,
    Reach,
    SheetMusic,
    Solo,
    Transposition,
)
from mira.core.planner import Brief
from mira.planning.rubrics import rubric_for

B_FLAT = Transposition(instrument="clarinet", semitones=2)


def checks(request, backend=Composer.info):
    return rubric_for(Brief(request=request), backend).checks()


@pytest.mark.parametrize(
    ("request_text", "expected"),
    [
        ("piece for clarinet in A", Transposition(instrument="clarinet", semitones=3)),
        ("horn in F, 8 bars", Transposition(instrument="french horn", semitones=7)),
        ("an E♭ alto sax tune", Transposition(instrument="alto saxophone", semitones=9)),
        ("solo B-flat clarinet", B_FLAT),
        ("Grade 3 clarinet", B_FLAT),
    ],
)
def test_an_instruments_pitch_is_not_a_key(request_text, expected):
    found = checks(request_text)
    assert expected in found
    assert Instrument(name=expected.instrument) in found
    assert not any(isinstance(check, Key) for check in found)


@pytest.mark.parametrize(
    ("request_text", "tonic"),
    [
        ("solo B-flat clarinet, G major", "F"),
        ("Grade 2 duet for two clarinets, G major", "F"),
        ("clarinet in Bb and piano, written G major", "F"),
        ("clarinet in Bb and piano, G major", "G"),
        ("solo clarinet in Bb, concert G major", "G"),
        ("a wistful clarinet in G major", "G"),
        ("clarinet in A major", "A"),
    ],
)
def test_a_key_is_the_written_one_only_on_one_instruments_page(request_text, tonic):
    assert Key(tonic=tonic) in checks(request_text)


def test_a_written_range_and_last_note_move_with_the_key():
    found = checks("Bb trumpet, range C4 to G5, ends on C")
    assert Range(low="Bb3", high="F5") in found
    assert Final(note="Bb") in found


@pytest.mark.parametrize(
    ("request_text", "expected"),
    [
        ("a waltz for piano", Solo(instrument="piano")),
        ("unaccompanied cello", Solo(instrument="cello")),
        ("something for my violin student", Solo(instrument="violin")),
        ("ABRSM grade five flute", Grade(level=5)),
        ("easy piano piece", Grade(level=2, or_easier=True)),
        ("8 bars with an upbeat", Pickup()),
        ("starts with a two-beat anacrusis", Pickup(beats=2)),
        ("with an eighth note pickup", Pickup(quarters=0.5)),
        ("dynamics p and f", Dynamics(marks=("p", "f"))),
        ("Grade 1 oboe, with dynamics", Dynamics()),
        ("Grade 4 viola, staccato", Marking(name="staccato")),
        ("8 bars, no slurs", Marking(name="slur", present=False)),
        ("5 finger position", FiveFingers()),
        ("piano, for small hands", Reach(semitones=9)),
        ("string quartet, score and parts", SheetMusic()),
    ],
)
def test_what_a_teacher_asks_is_a_check(request_text, expected):
    assert expected in checks(request_text)


@pytest.mark.parametrize(
    "request_text",
    [
        "easy listening piano with an easy groove",
        "upbeat pop with pickup truck vibes",
        "8 bars, no pickup",
        "wide dynamics, staccato strings",
        "A clarinet plays in a smoky bar",
        "studio-grade 4 on the floor beat",
        "jazz for piano trio",
        "for piano and cello",
        "hard rock, solo guitar",
        "0:00-0:08 harp alone\n0:08-0:25 a cello joins",
        "small hand cymbals",
    ],
)
def test_the_same_words_about_the_sound_are_not(request_text):
    assert [check for check in checks(request_text) if check.kind in PLAYING_KINDS] == []
