"""Notes as people say them, read against a score."""

import pytest

from mira import BackendInfo, Brief, InputError
from mira.planning.notes.going_back import going_back
from mira.planning.rules import RulesPlanner
from tests.run.test_notes import TUNE

BACKEND = BackendInfo(name="b", outputs={"abc"}, reads_any_words=False)


@pytest.fixture
def noted(tmp_path):
    (tmp_path / "take.abc").write_text(TUNE)
    brief = Brief(request="4 bars for flute", heard={"abc": tmp_path / "take.abc"})
    plan = RulesPlanner().plan(brief, BACKEND)

    def amend(note):
        new = RulesPlanner().amend(brief, plan, note, BACKEND)
        stated = {item.text for item in new.rubric.items if item.source == "stated"}
        return new.piece, stated - {item.text for item in plan.rubric.items}

    return amend


@pytest.mark.parametrize(
    ("note", "gained"),
    [
        ("same but slower", {"167 BPM", "the same tune"}),
        ("it's too long", {"2 bars long"}),
        ("add 2 more bars", {"6 bars long"}),
        ("try it at 180 BPM", {"180 BPM"}),
        ("now 3 bars", {"3 bars long"}),
        ("it's too low", {"3 semitones higher", "in Bb major"}),
        ("higher, in D major", {"7 semitones higher", "in D major"}),
        ("take the harp down an octave", {"harp 1 octave lower"}),
        ("lose the harp, bring in a viola", {"no harp", "with viola"}),
        ("I can't hear the harp", {"harp 6 dB louder"}),
        ("could you turn the flute down a bit?", {"flute 3 dB quieter"}),
        ("more drums", {"with drums"}),
        ("oboe instead of flute", {"oboe for flute", "with oboe", "no flute"}),
        ("give the tune to the horn", {"melody on french horn", "with french horn"}),
        ("bars 2 and 3 are too busy", {"simpler in bars 2-3"}),
        ("keep the tune, but busier", {"busier accompaniment", "the same tune"}),
        ("sadder", {"in G minor"}),
    ],
)
def test_a_note_becomes_checks_against_the_take(noted, note, gained):
    assert noted(note) == ("keep", gained)


def test_a_pickup_is_no_bar(noted, tmp_path):
    (tmp_path / "take.abc").write_text("X:1\nM:3/4\nL:1/4\nK:C\nG|CDE|FGA|GED|C2|]\n")
    assert noted("twice as long") == ("keep", {"8 bars long"})


@pytest.mark.parametrize("note", ["another tune", "start over", "I don't like the melody", "try something different"])
def test_new_music_is_asked_for_in_so_many_words(noted, note):
    assert noted(note) == ("replace", set())


@pytest.mark.parametrize(
    ("note", "message"),
    [("bar 9 is too busy", "has bars 1 to 4"), ("turn the tuba down", "has no tuba"), ("keep it", "no change")],
)
def test_a_note_that_can_change_nothing_is_refused(noted, note, message):
    with pytest.raises(InputError, match=message):
        noted(note)


@pytest.mark.parametrize(
    ("note", "read"),
    [
        ("No, go back. It was better before", ("last", "")),
        ("the first one was better", ("first", "")),
        ("undo that and add a harp", ("last", "add a harp")),
        ("go back to D major", None),
        ("bring back the drums", None),
        ("I like the first bar", None),
    ],
)
def test_going_back(note, read):
    assert going_back(note) == read
