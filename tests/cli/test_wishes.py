"""The headline, `--strict`, and the reasons for what goes unchecked."""

import json
from pathlib import Path

import pytest

from mira import Agent, Item, Verdict
from mira.core.checks import Instrument, Loudness, Lyrics, Meter
from mira.core.wishes import Wishes
from mira.verifiers.panel import Panel
from mira.verifiers.unchecked import why_unchecked

TUNE = "X:1\nM:4/4\nL:1/4\nK:G\nGABc|dBG2|\n"


@pytest.mark.parametrize(
    ("counts", "headline"),
    [
        ((9, 4, 1, 4), "Of your 9 wishes, 4 met, 1 missed, 4 not checked."),
        ((3, 0, 0, 3), "Not verified: none of your 3 wishes could be checked."),
        ((1, 0, 1, 0), "Your wish was missed."),
        ((1, 0, 0, 1), "Not verified: your wish could not be checked."),
    ],
)
def test_the_headline(counts, headline):
    assert str(Wishes(**dict(zip(Wishes.model_fields, counts, strict=True)))) == headline


def test_a_run_with_no_wish_checked_is_not_verified(mira):
    outcome = mira("run", "bittersweet", "--duration", 5, "--out", "checked", "--json")
    assert (outcome.json["status"], outcome.json["wishes"]["met"]) == ("passed", 1)
    outcome = mira("run", "bittersweet", "--out", "unchecked")
    assert (outcome.status, "Not verified: your wish could not be checked." in outcome.out) == (0, True)
    assert mira("resume", "unchecked", "--json").json["status"] == "unmet"


def test_strict_wants_every_wish_checked_and_met(mira):
    assert mira("run", "4 bars in G major", "--strict", "--out", "met").status == 0
    assert mira("run", "4 bars in G major, bittersweet", "--strict", "--out", "open").status == 3
    assert [mira("resume", name, "--strict").status for name in ("met", "open")] == [0, 3]
    Path("tune.abc").write_text(TUNE)
    assert mira("verify", "tune.abc", "--request", "2 bars", "--strict").status == 0
    loose = mira("verify", "tune.abc", "--request", "2 bars, bittersweet", "--json")
    assert (loose.status, loose.json["wishes"]) == (0, {"stated": 2, "met": 1, "missed": 0, "unchecked": 1})
    assert mira("verify", "tune.abc", "--request", "2 bars, bittersweet", "--strict").status == 3


def test_strict_wants_what_the_flags_ask_for(mira):
    Path("tune.abc").write_text(TUNE)
    outcome = mira("edit", "tune.abc", "in A major", "--stems", "--strict")
    assert (outcome.status, "Not delivered: stems" in outcome.out) == (3, True)


def test_a_batch_counts_wishes_for_each_row_and_in_all(mira):
    Path("cues.csv").write_text('request\n"4 bars in G major, bittersweet"\nwistful\n')
    outcome = mira("batch", "cues.csv", "--out", "music")
    assert "1 passed, 1 not verified.\nOf your 4 wishes, 2 met, 0 missed, 2 not checked." in outcome.out
    assert "Of your 3 wishes, 2 met" in Path("music/summary.csv").read_text(encoding="utf-8-sig")
    assert mira("batch", "cues.csv", "--out", "music", "--json").json["rows"][0]["wishes"]["met"] == 2


@pytest.mark.parametrize(
    ("item", "kind", "reason"),
    [
        (Item(text="48 kHz 24-bit"), "audio", "about the file"),
        (Item(text="export as FLAC"), "audio", "about the file"),
        (Item(text="with stems"), "abc", "about the file"),
        (Item(text="16-bit console sound"), "audio", "needs a listener"),
        (Item(text="C G Am F"), "abc", "chords"),
        (Item(text="a ii-V-I turnaround"), "audio", "chords"),
        (Item(text="ends on a Dmaj7"), "audio", "chords"),
        (Item(text="A warm, lush sound"), "audio", "needs a listener"),
        (Item(text="drums enter at 0:30"), "audio", "given moment"),
        (Item(text="wistful"), "abc", "a recording for it to hear"),
        (Item(text="3/4", check=Meter(signature="3/4")), "audio", "measured in a score"),
        (Item(text="loud", check=Loudness(lufs=-9)), "abc", "judged in a recording"),
        (Item(text="words", check=Lyrics(text="la")), "audio", "--listener lyrics"),
        (Item(text="oboe", check=Instrument(name="oboe")), "audio", "the sound of oboe"),
    ],
)
def test_the_reason_is_the_true_one(item, kind, reason):
    assert reason in why_unchecked(item, {kind})


def test_a_hint_beats_a_reason_and_a_verdict_beats_a_hint():
    class Says:
        def __init__(self, name, verdict):
            self.name, self.judge = name, lambda files, items: {items[0].id: verdict}

        def covers(self, item, kinds):
            return True

    said = Verdict.unchecked(""), Verdict.hinted(0.3, ""), Verdict.hinted(0.9, ""), Verdict.estimated(0.7, "")
    verifiers = [Says(name, verdict) for name, verdict in zip("abcd", said, strict=True)]
    heeded = [Panel(verifiers[:size]).judge({}, [Item(id="r1", text="x")])["r1"].verifier for size in (1, 2, 3, 4)]
    assert heeded == ["a", "b", "b", "d"]


def test_an_older_run_takes_the_new_format_only_once_it_is_added_to():
    Agent().refine("4 bars in G major", out="run")
    journal = Path("run/journal.jsonl")
    journal.write_bytes(older := journal.read_bytes().replace(b'"format":2', b'"format":1', 1))
    Agent().resume("run")
    assert journal.read_bytes() == older
    Agent().resume("run", note="90 BPM")
    assert json.loads(journal.read_text().splitlines()[0])["format"] == 2
