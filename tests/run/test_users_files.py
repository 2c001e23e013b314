"""Files that people change or delete in a run's folder, and a disk that fills."""

import itertools
import shutil
import sys
from contextlib import suppress

import pytest

from mira import Agent, InputError
from mira.core.errors import StorageError
from mira.run.snapshot import snapshot
from mira.run.state import RunState
from mira.viewer.trace import trace
from tests.doubles import agent
from tests.run.test_delivery import Tape, groove


@pytest.mark.parametrize("from_before_the_ledger", [False, True])
def test_an_edited_delivery_is_kept(from_before_the_ledger):
    first = agent(budget=1).refine("a waltz")
    first.files["text"].write_text("my own mix")
    if from_before_the_ledger:
        (first.run / ".delivered").unlink()
    again = agent().resume(first.run, more=2)
    assert first.files["text"].read_text() == "my own mix"
    assert again.files["text"].name == "best-2.txt"
    assert again.files["text"].read_bytes() == again.best.files["text"].read_bytes()
    assert "best.txt has your changes" in " ".join(again.warnings)


@pytest.mark.parametrize(
    ("damage", "said"), [(lambda path: path.unlink(), "is missing"), (lambda path: path.write_text("{"), "has 1 bytes")]
)
def test_a_damaged_take_fails_alone(damage, said):
    first = agent(budget=3).refine("a waltz")
    damage(first.best.files["text"])
    first.files["text"].unlink()
    again = agent().resume(first.run)
    assert again.best.id != first.best.id
    assert [take.error for take in again.takes if take.error] == [again.warnings[-1]]
    assert f"takes/{first.best.id}.txt {said}" in again.warnings[-1]
    assert agent().resume(first.run) == again


def test_the_winner_comes_back_from_its_delivery_when_the_takes_are_deleted():
    first = agent(budget=3).refine("a waltz")
    shutil.rmtree(first.run / "takes")
    again = agent().resume(first.run, format="flac")
    assert (again.best, sum(bool(take.error) for take in again.takes)) == (first.best, 2)
    assert again.best.files["text"].read_bytes() == first.files["text"].read_bytes()


def test_the_delivery_of_a_lost_winner_is_not_overwritten():
    agent = Agent(Tape(groove(4, bpm=90), groove(4)), budget=2, verifiers=["notation"], strategy="direct")
    first = agent.refine("a groove", bits=24)
    delivered = first.files["audio"].read_bytes()
    first.best.files["audio"].unlink()
    again = agent.resume(first.run, more=1)
    assert again.best.id != first.best.id
    assert (first.run / f"{first.best.id}-delivered" / "best.wav").read_bytes() == delivered


def test_a_journal_with_any_lines_missing_opens_or_is_named_as_damaged(tmp_path):
    run = Agent(Tape(groove(9, bpm=90), groove(9, bpm=118)), budget=2).refine("120 BPM, 6 seconds").run
    lines = (run / "journal.jsonl").read_bytes().splitlines(keepends=True)
    copy, opened = shutil.copytree(run, tmp_path / "copy"), 0
    cuts = list(itertools.combinations(range(1, len(lines)), 2))
    for start, end in cuts:
        (copy / "journal.jsonl").write_bytes(b"".join(lines[:start] + lines[end:]))
        with suppress(InputError):
            snapshot(RunState.load(copy)).to_json()
            opened += bool(trace(copy))
    assert 0 < opened < len(cuts)


def program(monkeypatch, tmp_path, body):
    (script := tmp_path / "make.py").write_text(
        f"import pathlib, sys, time\nhere = pathlib.Path({str(tmp_path)!r})\n{body}\n"
        "pathlib.Path(sys.argv[1]).write_text('X:1\\nM:4/4\\nL:1/4\\nK:C\\nCDEF|GABc|')"
    )
    monkeypatch.setenv("MIRA_COMMAND", f"{sys.executable} {script} {{out}}.abc")


def test_a_program_that_meets_a_full_disk_is_not_charged(monkeypatch, tmp_path):
    program(monkeypatch, tmp_path, "if not (here / 'room').exists(): raise OSError(28, 'No space left on device')")
    with pytest.raises(StorageError, match="Free some space"):
        Agent("command", budget=1).refine("2 bars", out=tmp_path / "run")
    (tmp_path / "room").touch()
    assert Agent().resume(tmp_path / "run").status == "passed"


def test_a_cancel_waits_for_a_program_under_way(monkeypatch, tmp_path):
    program(monkeypatch, tmp_path, "(here / 'run/.cancel').touch(); time.sleep(0.6)")
    result = Agent("command", budget=3, edits=False).refine("3 bars", out=tmp_path / "run")
    assert (result.status, [bool(take.verdicts) for take in result.takes]) == ("cancelled", [True])
