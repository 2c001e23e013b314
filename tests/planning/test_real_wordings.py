"""Wordings of the kinds that people paste into music generators."""

import json

import pytest

from mira.core.checks import Duration, Length, Tempo
from mira.core.errors import Contradiction
from mira.planning.implied import implied_items
from mira.planning.parser import read_request
from mira.planning.rubrics import read_wishes, reading_warnings
from tests.planning.test_timed import plan


def stated(request):
    return "; ".join(str(item.check) for item in read_wishes(request, "request") if item.check)


def test_the_field_cases_read_right(shared):
    for line in (shared / "cases/field/requests.jsonl").read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        found = [check.model_dump(mode="json") for check in plan(case["request"]).rubric.checks("stated")]
        assert all(any(wanted.items() <= check.items() for check in found) for wanted in case["stated"]), case
        assert not any(check["kind"] in case["not_stated"] and check.get("present") is not True for check in found), (
            case
        )


@pytest.mark.parametrize(
    ("request_", "checks"),
    [
        ("flute over a slow groove", "with flute"),
        ("A hoarse singer carries the second verse", "with vocals"),
        ("the cello swells in the bridge", "with cello"),
        ("no cello in the bridge", ""),
        ("a song about learning the tuba, banjo", "with banjo"),
        ("a song about the sea sung by a child", "with vocals"),
        ("a song about a singer", ""),
        ("dusty instrumental, clear rap vocals", "with vocals"),
        ("dusty instrumental", "no vocals"),
        ("disco with a piano riff that loops", "with piano"),
        ("house with a bassline that loops seamlessly", "with bass"),
        ("a piano riff that loops seamlessly", "with piano; loops seamlessly"),
        ("a song that loops", "loops seamlessly"),
        ("150 BPM (75 BPM feel)", "150 BPM"),
        ("half-time feel at 75 BPM, 150 BPM", "150 BPM"),
        ("174 BPM but feels like 87 BPM", "174 BPM"),
        ("140/70 BPM", "140 BPM"),
        ("a 75 BPM feel", "75 BPM"),
        ("odd time signatures (7/8, 5/4)", ""),
        ("a 20 second edit of the 90 second track", "20 seconds long"),
        ('ska (20" long)', "20 seconds long"),
        ("2m15 drone", "135 seconds long"),
        ("60s, 1965, beat group", ""),
        ("oldies 80 s, soul", ""),
        ("awake past 9:30", ""),
        ("keep the rhyme scheme at AABB", ""),
        ("jazz without a fade-out", "no fade-out"),
        ("it should not fade out", "no fade-out"),
        ("a march, no sudden ending, no fading", "no abrupt end; no fade-out"),
    ],
)
def test_checks(request_, checks):
    assert stated(request_) == checks


@pytest.mark.parametrize(
    ("request_", "check"),
    [
        ("exactly 90 BPM", Tempo(bpm=90, tolerance=0)),
        ("90 BPM exactly", Tempo(bpm=90, tolerance=0)),
        ("the tempo must be precisely 90", Tempo(bpm=90, tolerance=0)),
        ("about 90 BPM", Tempo(bpm=90)),
        ("exactly 3 seconds", Duration(seconds=3, tolerance=0)),
        ("8 bars, no pickup", Length(bars=8, pickup=False)),
    ],
)
def test_a_strict_wish_gets_a_strict_check(request_, check):
    assert [item.check for item in read_request(request_)] == [check]


@pytest.mark.parametrize("request_", ["a very slow, very fast piece", "largo, presto, 8 bars", "Fast. Sad. Slow."])
def test_a_clash_of_slow_and_fast_is_named(request_):
    with pytest.raises(Contradiction, match="cannot both hold"):
        plan(request_)


@pytest.mark.parametrize("request_", ["slow, then fast", "a slow ballad with a fast rap", "slow and fast"])
def test_slow_beside_fast_implies_no_tempo(request_):
    plan(request_)
    assert not any(isinstance(item.check, Tempo) for item in implied_items(request_, read_request(request_)))


def test_a_singer_makes_instrumental_the_backing_and_the_user_is_told():
    request = "instrumental, disco, female vocals"
    assert [item.text for item in read_request(request)] == ["disco", "female vocals", "with vocals"]
    assert "mean the backing" in reading_warnings(request)[0]
    assert not reading_warnings("instrumental disco")


def test_an_implied_tempo_is_wide():
    [fast] = [item.check for item in implied_items("fast", []) if item.check]
    assert str(fast) == "102-194 BPM"


@pytest.mark.parametrize(
    ("words", "has_tempo"), [("slow deep house", False), ("fast techno", True), ("slow jazz", True)]
)
def test_a_pace_gives_way_to_a_dance_genre(words, has_tempo):
    assert any(isinstance(item.check, Tempo) for item in implied_items(words, [])) is has_tempo
