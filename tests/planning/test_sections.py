import pytest

from mira import BackendInfo, Brief
from mira.backends.composer import Composer
from mira.core.checks import Key
from mira.core.span import Span
from mira.planning.parser import read_request
from mira.planning.rules import RulesPlanner


def checks(request):
    return "; ".join(item.text for item in read_request(request) if item.check)


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("drums enter at bar 5", "no drums in bars 1 to 4; with drums in bar 5"),
        ("strings come in after eight bars", "no strings in bars 1 to 8; with strings in bar 9"),
        (
            "bass drops out at bar 5, comes back at bar 9",
            "with bass in bar 4; no bass in bars 5 to 8; with bass in bar 9",
        ),
        ("drums return at bar 9", "with drums in bar 9"),
        ("piano only for the first 4 bars", "piano alone in bars 1 to 4"),
        ("bars 1-4: solo piano. bars 5-8: no drums", "piano alone in bars 1 to 4; no drums in bars 5 to 8"),
        ("90 BPM, 120 BPM from bar 9", "90 BPM in bars 1 to 8; 120 BPM from bar 9 to the end"),
        ("it stops after 8 bars", "8 bars long"),
        (
            "0:00-0:06 flute alone\n0:06-0:20 a bassoon joins",
            "flute alone from 0:00 to 0:06; no bassoon from 0:00 to 0:06; "
            "20 seconds long; with bassoon from 0:06 to 0:20",
        ),
        ("[0:00 - 0:12] quiet. After that loud", ""),
        ("2:00-3:00 upbeat pop", "120-180 seconds long"),
        ("4-bar verse then 4-bar chorus", "4-bar verse, then 4-bar chorus; 8 bars long"),
        ("verse-chorus structure", "verse, then chorus"),
        ("jazz with a 4-bar intro and a 2-bar outro", "4-bar intro, then main part, then 2-bar outro"),
        (
            "16-bar loop with a 4-bar intro",
            "4-bar intro, then 16-bar loop; loops seamlessly after an intro; 20 bars long",
        ),
        (
            "8 bars, 4-bar intro then a seamless loop",
            "8 bars long; 4-bar intro, then loop; loops seamlessly after an intro",
        ),
        ("chorus, bridge, intro, outro", ""),
        (
            "4-bar verse then 4-bar chorus, drums enter in the chorus",
            "4-bar verse, then 4-bar chorus; 8 bars long; no drums in bars 1 to 4; with drums in bar 5",
        ),
        ("[0:00-0:08] harp alone", "harp alone from 0:00 to 0:08"),
        ("reverb on the verse and chorus", ""),
        ("verse then chorus, and a quiet bridge somewhere", ""),
        ("Key: Bb Major → C Major", "a key change from Bb major to C major"),
        ("in A minor, modulates up a step at 0:40", "a key change from A minor up 2 semitones at 0:40"),
        ("Key change: a semitone up", "a key change up 1 semitone"),
        ("slow filter modulation", ""),
        ("no key change, in C major", "in C major"),
        ("100 BPM, switches to 140 BPM at bar 17", "a tempo change from 100 BPM to 140 BPM at bar 17"),
        ("90 BPM then 120 BPM then 60 BPM", ""),
        ("builds to a drop at 20 seconds", "energy that builds from 0:00 to 0:20; a hit at 0:20"),
        ("crescendo from bar 5 to bar 12", "energy that builds in bars 5 to 12"),
        ("cymbal hit at 31 seconds", "a hit at 0:31; with cymbal from 0:30.5 to 0:32"),
        ("no cymbal hit at 0:31", ""),
        ("ends on a button", "a button ending"),
        ("no button ending", ""),
        ("victory sting", "a sting"),
        ("20 second sting", "20 seconds long"),
        ("a ballad for Sting", ""),
    ],
)
def test_words_about_the_course_of_a_piece_give_checks(request_, expected):
    assert checks(request_) == expected


def test_only_a_backend_that_declares_a_timeline_gets_one():
    brief = Brief(request="in D major, modulates to G, drums enter at bar 5, a hit at 0:10", tools=False)
    other = RulesPlanner().plan(brief, BackendInfo(name="b", controls={"key", "instrument"})).draft.controls
    assert other.checks == (Key(tonic="D"),)
    assert "timeline" not in other.model_dump()
    own = RulesPlanner().plan(brief, Composer.info).draft.controls
    assert [cue.check.kind for cue in own.timeline] == ["key_change", "hit", "instrument", "instrument"]


@pytest.mark.parametrize("fields", [{"first_bar": 2, "end_s": 5}, {"last_bar": 4}, {"first_bar": 5, "last_bar": 4}])
def test_a_span_in_bars_must_make_sense(fields):
    with pytest.raises(ValueError, match="span"):
        Span(**fields)
