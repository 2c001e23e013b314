"""Parts for a score that is already written."""

import pytest

from mira.composer.adding import added_part
from mira.composer.ensembles import arranged, arrangement_for
from mira.core.checks import Chords, Instrument
from mira.core.errors import InputError
from mira.score import abc
from mira.verifiers.notation.verifier import judge_checks
from tests.tunes import GRACE, JOY

CHANGING = "X:1\nM:3/4\nL:1/4\nK:G\nD|:G2B|d2:|B|[M:4/4][K:Gm]c2BA|G4|]\n"


@pytest.mark.parametrize("name", ["harp", "cello", "flute", "drums", "tambourine"])
def test_an_added_part_follows_the_scores_bars_and_changes_no_other_voice(name):
    before = added_part(abc.read(CHANGING), "piano")
    after = added_part(before, name)
    assert after.voices[:-1] == before.voices
    shapes = [[(bar.quarters, bar.meter, bar.repeats) for bar in voice.bars] for voice in after.voices]
    assert shapes[-1] == shapes[0]
    assert judge_checks(after, [Instrument(name=name)])[0].passed


def test_an_added_part_plays_the_scores_own_chord_symbols():
    score = added_part(abc.read('X:1\nM:4/4\nL:1/4\nK:C\n"Ab"c4|"Fm"c4|"Am"c4|"C"c4|\n'), "piano")
    assert judge_checks(score, [Chords(progression="Ab Fm Am C")])[0].evidence.startswith("4 of 4 bars play")


@pytest.mark.parametrize(
    ("text", "name", "said"),
    [(JOY, "vocals", "no General MIDI sound"), ("X:1\nK:C\nM:none\nCDE|", "harp", "free time")],
)
def test_what_cannot_be_added_is_named(text, name, said):
    with pytest.raises(InputError, match=said):
        added_part(abc.read(text), name)


def test_a_tune_is_harmonised_with_its_plain_chords():
    score, _ = arranged(abc.read(GRACE), arrangement_for("harmonise it", []), None, 0)
    symbols = [note.symbol for bar in score.melody.bars for note in bar.notes if note.symbol]
    assert {"G", "C", "D"} <= set(symbols) <= {"G", "C", "D", "D7", "Em"}
    assert symbols[-2:] in (["D", "G"], ["D7", "G"])


def test_as_many_parts_as_players_are_kept_and_handed_out():
    duet = abc.read("X:1\nM:4/4\nL:1/4\nK:C\nV:1\ncdec|\nV:2\nE,G,C,2|\n")
    score, _ = arranged(duet, arrangement_for("", [Instrument(name="flute"), Instrument(name="cello")]), None, 0)
    assert [voice.name for voice in score.voices] == ["Flute", "Cello"]
    assert [voice.bars for voice in score.voices] == [voice.bars for voice in duet.voices]
