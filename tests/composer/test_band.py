import pytest

from mira.composer.piece import compose
from mira.core.checks import Instrument, Key, Length
from mira.core.controls import Controls
from mira.lexicon import instruments
from tests.composer.judge import failures


def controls(*wanted, barred=()):
    checks = [Instrument(name=name, present=name in wanted) for name in (*wanted, *barred)]
    return Controls.of([*checks, Length(bars=4)])


def names(prompt, *wanted):
    return [voice.name for voice in compose(prompt, controls(*wanted), 0).voices]


@pytest.mark.parametrize(
    ("prompt", "wanted", "expected"),
    [
        ("unaccompanied violin", ["violin"], ["Violin"]),
        ("a jig for solo flute", ["flute"], ["Flute"]),
        ("a jig for solo flute", [], ["Flute"]),
        ("a flute solo", ["flute"], ["Flute"]),
        ("a reel for oboe, melody only", ["oboe"], ["Oboe"]),
        ("a melody for one voice", [], ["Flute"]),
        ("solo piano", ["piano"], ["Piano", "Piano"]),
        ("a piano and clarinet duet", ["piano", "clarinet"], ["Clarinet", "Piano", "Piano"]),
        ("percussion only", [], ["Drums"]),
        ("unaccompanied ukulele", ["ukulele"], ["Classical guitar"]),
    ],
)
def test_small_forces(prompt, wanted, expected):
    assert names(prompt, *wanted) == expected


@pytest.mark.parametrize(
    "prompt", ["a rock song with a guitar solo", "rock guitar, no backing vocals", "a vocal duet over a rock band"]
)
def test_words_about_one_part_keep_the_band(prompt):
    assert {"Guitar", "Drums"} < set(names(prompt, "guitar"))


def test_percussion_with_a_key_gets_a_tuned_instrument():
    score = compose("percussion only", Controls(key=Key(tonic="D")), 0)
    assert [voice.name for voice in score.voices] == ["Marimba", "Drums"]


def test_a_large_band_is_all_there_and_the_first_melodic_instrument_leads():
    wanted = controls(
        *("bass", "oboe", "flute", "piano", "harp", "violin", "cello", "trumpet", "french horn", "timpani", "marimba"),
        *("drums", "cowbell", "triangle"),
    )
    score = compose("a march", wanted, 0)
    assert score.melody.name == "Oboe"
    assert failures(score, wanted) == []


def test_every_instrument_that_general_midi_has_can_be_asked_for():
    for entry in instruments.entries():
        if not entry.stand_in and entry.name != "vocals":
            wanted = Controls.of([Instrument(name=entry.name), Length(bars=1)])
            assert failures(compose("a tune", wanted, 0), wanted) == []


@pytest.mark.parametrize("prompt", ["rock", "jazz", "battle music", "chiptune", "a minuet"])
def test_ruled_out_families_never_appear(prompt):
    wanted = controls(barred=("drums", "strings", "piano", "synth", "guitar", "brass", "vocals"))
    assert failures(compose(prompt, wanted, 0), wanted) == []


def test_one_drum_can_be_ruled_out_of_the_kit():
    wanted = controls("drums", barred=("snare drum", "cymbal"))
    assert failures(compose("rock", wanted, 0), wanted) == []
