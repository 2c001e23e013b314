import csv
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import soundfile
from filelock import FileLock

from mira.batch.output import Output
from mira.batch.runner import finish
from mira.core.errors import StorageError
from mira.run.journal import LOCK
from tests.batch import rig

COMMAND = "batch", "cues.csv", "--out", "out", "--backend", "scripted", "--listener", "scripted", "--budget", "3"


@pytest.fixture
def plugged_in(tmp_path, monkeypatch):
    paths = rig.install(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(paths))
    monkeypatch.syspath_prepend(paths[0])


@pytest.fixture
def threads(monkeypatch):
    """Workers that start at once, for tests that kill none."""
    pool = type("Threads", (ThreadPoolExecutor,), {"size": 1})
    monkeypatch.setattr("mira.cli.batch_progress.open_pool", lambda *_: pool(1))


@pytest.fixture
def batch(mira, plugged_in):
    def run(*rows, flags=()):
        Path("cues.csv").write_text("\n".join(["name,request,duration", *rows]))
        return mira(*COMMAND, "--json", *flags)

    return run


def statuses(outcome):
    return [row["status"] for row in outcome.json["rows"]]


def summary():
    with Path("out/summary.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_sheet_is_delivered_again_in_another_form_at_no_cost(mira, threads):
    Path("cues.csv").write_text("name,request,format\ninn,2 bars of flute,\nweb,2 bars of flute,ogg\n")
    first = mira("batch", "cues.csv", "--out", "out", "--budget", 1, "--json").json
    again = mira("batch", "cues.csv", "--out", "out", "--budget", 1, "--format", "flac", "--rate", 48000, "--json").json
    assert (again["generations"], again["rows"][0]["run"]) == (1, first["rows"][0]["run"]), "only web is new"
    assert [row["files"]["audio"] for row in again["rows"]] == ["inn.flac", "web.ogg"]
    assert soundfile.info("out/inn.flac").samplerate == 48000


def test_the_composer_delivers_files_named_after_the_rows(mira, threads):
    Path("cues.csv").write_text("Name;Request;Duration\nAct 1/Inn;a jig in D major, 110 BPM;0:10\n")
    outcome = mira("batch", "cues.csv", "--out", "out", "--budget", 1, "--format", "flac")
    [row] = summary()
    assert (outcome.status, row["files"], row["duration"], row["takes"]) == (0, "Act 1-Inn.flac", "10.0", "1")
    assert Path("out/Act 1-Inn.flac").read_bytes() == Path("out", row["run"], "best.flac").read_bytes()
    assert "K:D" in Path("out/Act 1-Inn.abc").read_text()


def test_a_dry_run_lists_bad_rows_and_the_total_and_writes_nothing(batch):
    outcome = batch("A,warm", "B,cold,soon", "C,", "D,in 3/4 and in 4/4", "E,bright", "F,warm", flags=["--dry-run"])
    assert statuses(outcome) == ["queued", "invalid", "invalid", "invalid", "queued", "queued"]
    assert (outcome.status, outcome.json["generations"], Path("out").exists(), rig.ledger()) == (0, 6, False, [])
    for said in ("Row 3: The duration 'soon'", "Row 4: The request is empty", "share its music: 7.", "at most 6."):
        assert said in outcome.err


def test_with_no_good_row_it_is_bad_input(batch):
    outcome = batch("A,warm", "B,cold", flags=["--backend", "nope"])
    assert (outcome.status, Path("out").exists()) == (2, False)
    assert "Rows 2, 3: No backend is called 'nope'" in outcome.err


def test_rows_may_be_mended_added_renamed_and_reordered(batch, threads):
    first = batch("A,warm", "B,cold,soon", "C,bright")
    assert (first.status, statuses(first), len(rig.ledger())) == (0, ["unmet", "invalid", "unmet"], 6)
    paid = {path: path.read_bytes() for path in Path("out/runs").glob("*/takes/*.txt")}

    second = batch("Z,warm", "B,cold,30", "C,very dull", "N,airy", "A,warm")
    assert (second.json["generations"], statuses(second)) == (9, ["unmet"] * 5)
    assert len(rig.ledger()) == len(set(rig.ledger())) == 15
    assert len(paid) == 6
    assert all(path.read_bytes() == content for path, content in paid.items())
    assert "very dull" in Path("out/C.txt").read_text()
    assert Path("out/Z.txt").read_text() == Path("out/A.txt").read_text()

    assert batch("C,bright").json["generations"] == 0
    assert ("bright" in Path("out/C.txt").read_text(), len(rig.ledger())) == (True, 15)


def test_a_users_own_files_are_never_replaced(batch, threads):
    batch("A,warm", "B,cold")
    Path("out/A.txt").write_text("my edit")
    Path("out/B.txt").unlink()
    edited, deleted = batch("A,warm", "B,cold").json["rows"]
    assert Path("out/A.txt").read_text() == "my edit"
    assert (edited["files"]["text"], deleted["files"]["text"]) == (f"{edited['run']}/best.txt", "B.txt")
    assert Path("out/B.txt").exists()
    Path("summary.csv").write_text("mine")
    assert (batch("A,warm", flags=["--out", "."]).status, Path("summary.csv").read_text()) == (2, "mine")


def test_an_old_score_does_not_stay_beside_new_audio():
    Path("best.abc").write_text("X:1")
    Path("best.wav").write_text("sound")
    with Output.open(Path("out")) as output:
        output.deliver("A", [Path("best.abc")], {"a"})
        output.deliver("A", [Path("best.wav")], {"a"})
    assert [path.name for path in Path("out").glob("A.*")] == ["A.wav"]


def test_the_summary_holds_no_formula():
    texts = ["=1+1", " @SUM(A1)", "a;-2", "a\n+2", "\x00=1", "lo-fi"]
    with Output.open(Path("out")) as output:
        output.summarise([{"request": text} for text in texts])
    assert [row["request"] for row in summary()] == ["'=1+1", "' @SUM(A1)", "a;'-2", "a\n'+2", "'=1", "lo-fi"]


def test_one_batch_at_a_time(batch):
    with Output.open(Path("out")):
        outcome = batch("A,warm")
    assert (outcome.status, "Another mira batch" in outcome.err) == (2, True)


def test_nothing_usable_is_status_1(batch, threads):
    outcome = batch("A,broken")
    assert (outcome.status, statuses(outcome)) == (1, ["failed"])
    assert "no sound" in summary()[0]["error"]


def test_a_full_disk_stops_the_spending(batch, threads, monkeypatch):
    def full(folder):
        raise StorageError("No space left.")

    monkeypatch.setattr("mira.jobs.operations.work", full)
    outcome = batch("A,warm", "B,cold")
    assert (outcome.status, "No space left." in outcome.err, len(list(Path("out/runs").iterdir()))) == (1, True, 1)


def test_a_job_waits_for_the_lock_of_a_dying_worker(batch, threads):
    run = Path("out", batch("A,warm").json["rows"][0]["run"])
    with ThreadPoolExecutor() as thread:
        with FileLock(run / LOCK):
            job = thread.submit(finish, run)
            with pytest.raises(TimeoutError):
                job.result(0.3)
        assert job.result().status == "unmet"


def test_a_row_that_kills_its_workers_fails_alone(batch):
    outcome = batch("A,crash", "B,warm")
    assert (outcome.status, statuses(outcome)) == (0, ["failed", "unmet"])
    assert "3 times" in outcome.json["rows"][0]["error"]


def test_after_sigkill_the_same_command_repeats_no_finished_take(batch):
    rows = "A,warm", "B,slow and dark", "C,cold"
    batch(*rows, flags=["--dry-run"])
    Path("hold").touch()
    with subprocess.Popen([sys.executable, "-m", "mira", *COMMAND]) as process:
        try:
            rig.stalled_worker()
        finally:
            process.kill()
    cut_short = rig.ledger()[-1]
    outcome = batch(*reversed(rows))
    assert (outcome.json["generations"], statuses(outcome)) == (4, ["unmet"] * 3)
    assert Counter(rig.ledger()) - Counter(set(rig.ledger())) == {cut_short: 1}
    assert len(set(rig.ledger())) == 9
