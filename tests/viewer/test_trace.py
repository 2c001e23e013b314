import shutil
from pathlib import Path

from mira.viewer.trace import trace
from tests.doubles import agent


def test_each_take_has_its_rank_and_the_leader_after_it(runs):
    run = trace(runs / "waltz")
    assert [(take["rank"], take["leader"]) for take in run["takes"]] == [(2, "t1"), (1, "t2"), (None, "t2"), (3, "t2")]
    assert run["won_by"] == {"over": "t1", "criterion": "mean"}
    assert [call["purpose"] for call in run["tool_calls"]] == ["search"]


def test_a_note_is_on_the_take_that_was_made_for_it(tmp_path):
    searcher = agent(budget=1)
    searcher.refine("a dreamy tune with flute", out=tmp_path / "run")
    searcher.resume(tmp_path / "run", more=1, note="add a harp")
    assert [take["note"] for take in trace(tmp_path / "run")["takes"]] == [None, "add a harp"]


def test_a_run_that_is_not_yet_planned_has_a_trace(runs, tmp_path):
    (tmp_path / "journal.jsonl").write_text((runs / "waltz/journal.jsonl").read_text().splitlines(keepends=True)[0])
    run = trace(tmp_path)
    assert (run["takes"], run["best"], run["won_by"], run["elapsed_s"]) == ([], None, None, 0)


def test_the_winner_is_described_by_whichever_copy_is_left(tmp_path):
    def winner(lost):
        folder = shutil.copytree(edited, tmp_path / lost[:4], ignore=shutil.ignore_patterns(lost))
        run = trace(folder)
        (take,) = run["takes"]
        return (run["files"] | take["files"])["audio"], take["score"] == 1, run["wishes"]["missed"] == 0

    edited = Path(__file__).parents[1] / "released/0.1.0/samples/runs/edited"
    assert winner("takes") == ("best.flac", True, True)
    assert winner("best.*") == ("takes/t1.flac", False, False)
