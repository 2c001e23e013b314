"""Reading hits, shifts and intros, and the wishes that are relative to the user's own file."""

import pytest

from mira import BackendInfo
from mira.core.checks import Duration, Loudness, Tempo
from mira.core.controls import Controls
from mira.core.planner import Brief
from mira.planning.editing import plan_edit
from mira.planning.parser import read_request
from mira.planning.source import Source

NOW = Controls(tempo=Tempo(bpm=117.3), duration=Duration(seconds=60), loudness=Loudness(lufs=-13.2))
INTRO = "loops seamlessly after an intro"


def said(items):
    return [item.text if item.check else f"? {item.text}" for item in items if item.source == "stated"]


def edit_rubric(request, now=NOW):
    return plan_edit(Brief(request=request), Source(False, now, (1, 2)), BackendInfo(name="none")).rubric


@pytest.mark.parametrize(
    ("request_", "items"),
    [
        ("exactly 47.5 seconds, hit at 0:31, -16 LUFS", ["47.5 seconds long", "a hit at 0:31", "-16 LUFS"]),
        ("the drop lands at 31 seconds", ["a hit at 0:31"]),
        ("climax at 1:05", ["a hit at 1:05"]),
        ("trailer with a big hit at 0:42.5", ["? trailer", "a hit at 0:42.5"]),
        ("move the peak to the 20 second mark", ["a hit at 0:20"]),
        ("40 seconds, hits at 0:10, 0:20 and 0:31", ["40 seconds long", "hits at 0:10, 0:20 and 0:31"]),
        ("a hit at 0:08 and another at 0:19, 25 seconds", ["hits at 0:08 and 0:19", "25 seconds long"]),
        ("stabs at 4, 9 and 12 seconds, 120 BPM", ["hits at 0:04, 0:09 and 0:12", "120 BPM"]),
        ("a hit on bar 9, 16 bars", ["a hit at bar 9", "16 bars long"]),
        ("a hit at 0:10, 30 seconds", ["a hit at 0:10", "30 seconds long"]),
        ("up 2 semitones", ["2 semitones higher"]),
        ("down a whole step", ["2 semitones lower"]),
        ("transpose it up half a step", ["1 semitone higher"]),
        ("lower it a minor third", ["3 semitones lower"]),
        ("-1 st", ["1 semitone lower"]),
        ("an intro, then a loop", [INTRO]),
        ("a seamless loop with a short intro", [INTRO]),
        ("a loop with no intro", ["loops seamlessly", "? no intro"]),
    ],
)
def test_hits_shifts_and_intros_are_read(request_, items):
    assert said(read_request(request_)) == items


@pytest.mark.parametrize(
    "request_",
    [
        "no hit at 0:31",
        "no hits at 0:10 and 0:31",
        "hits at 4 and 9",
        "the band hits on bars 2 and 4",
        "accents on 2 and 4",
        "drop at 0:30, climax at 1:05",
        "hit at about 0:31",
        "the chorus hits at 0:31",
        "the melody goes up a whole step",
        "the melody leaps up a fifth",
        "tuned down a whole step",
        "take a step up in energy",
        "up a step, down a fourth",
    ],
)
def test_what_only_resembles_them_stays_a_wish(request_):
    assert [item.check for item in read_request(request_) if item.check] == []


@pytest.mark.parametrize(
    ("request_", "items"),
    [
        ("10% faster", ["129 BPM"]),
        ("a bit slower", ["112.8 BPM"]),
        ("speed it up by 5%", ["123.2 BPM"]),
        ("speed it up to 128 BPM", ["128 BPM"]),
        ("half as long and louder", ["30 seconds long", "-10.2 LUFS"]),
        ("shorten it by 2 seconds", ["58 seconds long"]),
        ("10 seconds shorter", ["50 seconds long"]),
        ("cut 10 seconds", ["50 seconds long"]),
        ("add 5 seconds", ["65 seconds long"]),
        ("cut it down to 30 seconds, same tempo", ["30 seconds long", "117.3 BPM"]),
        ("cut the first 10 seconds", ["? cut the first 10 seconds"]),
        ("transpose to D major", ["in D major"]),
        ("from Am to Gm", ["2 semitones lower"]),
        ("give it a proper ending", ["no abrupt end", "no fade-out"]),
        ("remove the gap", ["no dropouts"]),
        ("trim the silence", ["no silent start", "no silent tail"]),
        ("remove the silence at the end", ["no silent tail"]),
    ],
)
def test_wishes_about_a_file_are_measured_from_it(request_, items):
    assert said(edit_rubric(request_).items) == items


@pytest.mark.parametrize(
    ("request_", "slack"), [("exactly 24 seconds", 0), ("24 seconds exactly", 0), ("24 seconds, exactly 90 BPM", 1.2)]
)
def test_an_exact_length_has_no_slack(request_, slack):
    assert read_request(request_)[0].check.slack == pytest.approx(slack)


def test_a_change_to_what_cannot_be_measured_is_not_taken_for_a_value():
    assert said(edit_rubric("10 BPM faster", Controls()).items) == ["? 10 BPM faster"]


def test_an_edit_implies_nothing_and_has_little_slack():
    rubric = edit_rubric("a jig, 30 seconds, 120 BPM")
    assert rubric.checks("implied") == []
    assert (rubric.asked().duration.slack, rubric.asked().tempo.slack) == (0, 1.2)
    assert edit_rubric("1% faster").asked().tempo.slack == 0.6
