"""`--theme`, a cue sheet's themes, and arranging with `mira edit`."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from mira import Agent, InputError
from mira.run.state import RunState
from mira.score import abc
from mira.score.midi import to_midi
from mira.score.timeline import sounds
from tests.doubles import ScriptedBackend
from tests.tunes import GRACE, JOY


@pytest.fixture(autouse=True)
def tunes():
    Path("grace.abc").write_text(GRACE)
    Path("joy.mid").write_bytes(to_midi(abc.read(JOY)))


def test_harmonising_keeps_the_notes_pickup_words_and_credits(mira):
    outcome = mira("edit", "grace.abc", "harmonise for string quartet", "--out", "out", "--strict", "--json")
    text = Path("out/best.abc").read_text()
    score, given = abc.read(text), abc.read(GRACE)
    assert (outcome.status, outcome.json["wishes"]["met"], score.pickup, "C:Trad." in text) == (0, 2, 1, True)
    assert [voice.name for voice in score.voices] == ["Violin 1", "Violin 2", "Viola", "Cello"]
    assert sounds(score.melody) == sounds(given.melody)
    words = [[note.syllables for bar in each.melody.bars for note in bar.notes] for each in (score, given)]
    assert words[0] == words[1]


def test_a_backend_that_takes_no_theme_says_so_before_anything_is_made():
    with pytest.raises(InputError, match="cannot build on a given theme"):
        Agent(ScriptedBackend()).refine("a waltz", theme="grace.abc", out="out")
    assert not list(Path().glob("out/takes/*"))


@pytest.mark.parametrize(
    ("name", "text", "said"), [("a.wav", "", "must be an ABC, MIDI"), ("a.abc", "X:1\nK:C\nCD|", "has 2 notes")]
)
def test_what_is_no_theme_is_refused(mira, name, text, said):
    Path(name).write_text(text)
    assert said in " ".join(mira("rubric", "a waltz", "--theme", name).err.split())


def test_a_row_takes_its_theme_from_a_file_or_a_later_row(mira, monkeypatch):
    pool = type("Threads", (ThreadPoolExecutor,), {"size": 1})
    monkeypatch.setattr("mira.cli.batch_progress.open_pool", lambda *_: pool(1))
    rows = [
        "name,request,theme",
        'echo,"solo flute, 3/4, G minor, 5 bars, 200 BPM",Main',
        'main,"solo flute, 5 bars, 200 BPM",joy.mid',
        "ring,a jig,ring",
        "lost,a jig,nowhere",
    ]
    Path("cues.csv").write_text("\n".join(rows))
    outcome = mira("batch", "cues.csv", "--out", "out", "--budget", 1, "--json")
    echo, main, ring, lost = outcome.json["rows"]
    assert (echo["status"], main["status"]) == ("passed", "passed")
    assert ("leads back to this row" in ring["error"], "neither a row's name" in lost["error"]) == (True, True)
    theme = RunState.load(Path("out", echo["run"])).tree.plan.rubric.asked().tune
    assert Agent().rubric("a reel", theme=Path("out", main["run"])).asked().tune == theme
