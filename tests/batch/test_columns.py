"""Options, references and tastes in a cue sheet, and a row's further files."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from mira import audio
from mira.core.settings import Settings
from mira.run.journal import JOURNAL
from mira.run.state import RunState
from mira.taste.profile import Store
from tests.batch import rig
from tests.sounds import clicks, clip


@pytest.fixture
def batch(mira, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(rig.install(tmp_path)[0])
    pool = type("Threads", (ThreadPoolExecutor,), {"size": 1})
    monkeypatch.setattr("mira.cli.batch_progress.open_pool", lambda *_: pool(1))
    Path("sheets").mkdir()

    def run(*lines, flags=(), backend="scripted"):
        Path("sheets/cues.csv").write_text("\n".join(lines))
        parts = "--backend", backend, "--listener", "scripted"
        return mira("batch", "sheets/cues.csv", "--out", "out", *parts, "--budget", 1, "--json", *flags)

    return run


def states(outcome):
    return [RunState.load(Path("out", row["run"])) for row in outcome.json["rows"]]


def record(name, bpm):
    audio.write(clip(clicks(bpm, seconds=8)), Path(name))


def test_a_cell_overrules_its_flag(batch):
    outcome = batch("request,edits,format", "flute,,", "flute,Yes,FLAC", flags=["--no-edits"])
    options = [state.started.options for state in states(outcome)]
    assert [(each.edits, each.format) for each in options] == [(False, "wav"), (True, "flac")]


def test_a_row_follows_the_content_of_its_reference(batch):
    record("sheets/a.wav", 132)
    [state] = states(batch("request,reference", "flute,a.wav"))
    assert [check.bpm for check in state.tree.plan.rubric.checks() if check.kind == "tempo"] == [132]
    Path("sheets/a.wav").rename("sheets/b.wav")
    assert batch("request,reference", "flute,b.wav").json["generations"] == 0
    assert batch("request", "flute", flags=["--reference", "sheets/b.wav"]).json["generations"] == 0
    record("sheets/b.wav", 100)
    assert batch("request,reference", "flute,b.wav").json["generations"] == 1


@pytest.mark.parametrize(
    ("column", "cell", "said"),
    [
        ("reference", "../a.wav", "outside the sheet's folder"),
        ("reference", "like Bach", "rename the column"),
        ("reference", "x" * 300, "cannot be a file's name"),
        ("reference", "cues.csv", "cannot tell what"),
        ("reference", "broken.wav", "damaged"),
        ("taste", "nobody", "nobody"),
        ("edits", "maybe", "edits"),
    ],
)
def test_a_bad_cell_fails_its_row_alone(batch, column, cell, said):
    record("a.wav", 120)
    Path("sheets/broken.wav").write_text("no sound")
    bad, good = batch(f"request,{column}", f"flute,{cell}", "harp,", flags=["--dry-run"]).json["rows"]
    assert (bad["status"], good["status"]) == ("invalid", "queued")
    assert said in bad["error"]


def test_a_taste_that_has_learnt_more_makes_nothing_anew_and_says_so(batch):
    eve = Store.named("eve", Settings.load())
    eve.correct("tempo", 150)
    [state] = states(batch("request,taste", "flute,Eve"))
    assert state.started.taste == eve.taste()
    assert batch("request", "flute", flags=["--taste", "eve"]).json["notes"] == []
    eve.correct("tempo", 80)
    again = batch("request,taste", "flute,eve").json
    assert again["generations"] == 0
    assert "before their taste learnt more are kept: 2." in again["notes"][0]
    assert batch("request", "flute").json["generations"] == 1


def test_a_heading_that_the_first_release_ignored_costs_its_rows_nothing(batch):
    [state] = states(batch("request", "flute"))
    assert batch("request,edits", "flute,no", flags=["--dry-run"]).json["generations"] == 1
    first, rest = (state.folder / JOURNAL).read_text().split("\n", 1)
    started = json.loads(first)
    del started["options"]["edits"]
    (state.folder / JOURNAL).write_text(f"{json.dumps(started)}\n{rest}")
    again = batch("request,format,reference", "flute,mp3,like Bach").json
    assert (again["generations"], again["rows"][0]["run"]) == (0, f"runs/{state.folder.name}")
    assert "fewer columns" in again["notes"][0]


def test_further_files_are_delivered_and_go_when_they_are_stale(batch):
    [row] = batch("name,request", "Inn,a jig with drums", backend="band").json["rows"]
    assert row["deliveries"] == [
        {"name": "full", "files": {"audio": "Inn.wav", "dry": "Inn-dry.wav"}},
        {"name": "stem-drums", "files": {"audio": "Inn-stem-drums.wav"}},
    ]
    for ending in ("", "-dry", "-stem-drums"):
        assert Path(f"out/Inn{ending}.wav").read_bytes() == Path("out", row["run"], f"best{ending}.wav").read_bytes()
    batch("name,request", "Inn,solo flute", backend="band")
    assert {path.name for path in Path("out").glob("*.wav")} == {"Inn.wav", "Inn-dry.wav"}


def test_a_further_file_never_takes_another_rows_name(batch):
    other, inn = batch("name,request", "Inn-dry,solo harp", "Inn,solo flute", backend="band").json["rows"]
    assert Path("out/Inn-dry.wav").read_bytes() == Path("out", other["run"], "best.wav").read_bytes()
    assert inn["files"]["dry"] == f"{inn['run']}/best-dry.wav"
    assert any("another row's name" in warning for warning in inn["warnings"])


@pytest.mark.parametrize(("second", "status"), [("", 0), ("2 haunting bars of flute", 3), ("drums; no drums", 3)])
def test_strict_wants_every_wish_of_every_row(batch, second, status):
    lines = "request,name", "2 bars of flute", second
    assert batch(*lines, backend="composer", flags=["--strict"]).status == status
    assert batch(*lines, backend="composer").status == 0
