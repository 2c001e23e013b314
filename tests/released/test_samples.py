"""What users stored with a release opens whole, goes on, and is not paid for again."""

import json
from pathlib import Path

import pytest

from mira import Agent
from tests._support.chat.server import ChatServer
from tests.released.facts import cut_to
from tests.released.plugins import ledger
from tests.released.user import command, served, stored

FINISHED = ("composed", "edited", "paper", "plugged", "tasted")
NOTE = "haunting"
BATCH = ("batch", "cues.csv", "--out", "music", "--format", "ogg", "--json")

pytestmark = pytest.mark.usefixtures("samples")


def printed(name, *, without=()):
    """What the release printed. The format's number may rise."""
    return {
        field: value for field, value in stored(f"printed/{name}.json").items() if field not in ("format", *without)
    }


def folder_of(name):
    return Path(printed(name)["run"])


def journal_of(run):
    """Its lines, without the format's number, which a later mira may raise."""
    return [json.loads(line) | {"format": None} for line in (run / "journal.jsonl").read_bytes().splitlines()]


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and not path.name.endswith(".lock"))
    return {path: path.read_bytes() for path in files}


@pytest.mark.parametrize("name", FINISHED)
def test_a_finished_run_gives_its_result_and_spends_nothing(name):
    before, then = contents(folder_of(name)), printed(name, without=["run"])
    assert cut_to(then, command("resume", folder_of(name), "--json").json) == then
    assert cut_to(then, Agent().resume(folder_of(name)).to_dict()) == then
    assert contents(folder_of(name)) == before
    assert not ledger()


@pytest.mark.parametrize("name", FINISHED)
def test_a_finished_run_goes_on_with_a_note(name):
    run, then = folder_of(name), printed(name)
    takes, journal = contents(run / "takes"), journal_of(run)
    now = command("resume", run, "--more", 1, "--note", NOTE, "--json").json
    assert (now["notes"], now["budget"], now["error"]) == ([NOTE], then["budget"] + 1, None)
    assert len(now["takes"]) > len(then["takes"])
    kept = {field: then[field] for field in ("id", "request", "parts", "options", "takes")}
    for old, new in zip(kept["takes"], now["takes"], strict=False):
        if any(
            verdict["score"] is not None for name, verdict in new["verdicts"].items() if name not in old["verdicts"]
        ):
            del old["score"]  # It is the mean of the verdicts, to which the note has added.
    assert cut_to(kept, now | {"takes": now["takes"][: len(then["takes"])]}) == kept
    assert {item["text"] for item in now["rubric"]["items"]} >= {NOTE, *(i["text"] for i in then["rubric"]["items"])}
    assert contents(run / "takes").items() >= takes.items()
    assert cut_to(journal, journal_of(run)[: len(journal)]) == journal
    assert command("resume", run, "--json").json == now


@pytest.mark.parametrize("note", [None, NOTE])
def test_a_killed_run_collects_what_it_paid_for(note):
    first = Path("runs/killed/takes/t1.flac").read_bytes()
    result = Agent().resume("runs/killed", note=note)
    assert (result.error, result.notes) == (None, (note,) if note else ())
    assert [line["receipt"] for line in ledger("collect")] == ["task-2"]
    assert len(ledger("buy")) <= result.budget - 2
    assert all(take.verdicts for take in result.takes)
    assert result.takes[0].files["audio"].read_bytes() == first
    assert result.files["audio"].is_file()


def test_every_run_opens_in_the_viewer():
    with served("view", ".", "--no-open") as client:
        listed = {run["id"]: run for run in client.get("/v1/runs").json()["runs"]}
        assert len(listed) == len(list(Path().rglob("journal.jsonl")))
        for name, run in listed.items():
            assert run["takes"]
            assert len(client.get(f"/v1/runs/{name}/trace").json()["takes"]) == run["takes"]
        for name in FINISHED:
            then = printed(name, without=["run"])
            assert cut_to(then, client.get(f"/v1/runs/{then['id']}").json()) == then
            for path in (path for holder in (then, *then["takes"]) for path in holder["files"].values()):
                assert (
                    client.get(f"/v1/runs/{then['id']}/files/{path}").content == (folder_of(name) / path).read_bytes()
                )


def test_a_finished_batch_spends_nothing():
    before, now = contents("music"), command(*BATCH).json
    assert (now["generations"], now["notes"]) == (0, [])
    summary = {Path("music/summary.csv"): "may gain columns", Path("music/.summaries"): "is a new ledger"}
    assert contents("music") | summary == before | summary
    assert not ledger()


def test_a_finished_batch_reports_what_it_reported():
    rows = printed("batch")["rows"]
    assert cut_to(rows, command(*BATCH).json["rows"]) == rows


def test_a_row_of_a_batch_goes_on_with_a_note():
    row = next(row for row in printed("batch")["rows"] if row["backend"] == "ticker")
    assert len(Agent().resume(Path("music", row["run"]), more=1, note=NOTE).takes) > row["takes"]


def test_a_rubric_keeps_every_item_and_check():
    items = printed("rubric")["items"]
    result = Agent("ticker", budget=1).refine("a jig", rubric="printed/rubric.json")
    assert cut_to(items, result.to_dict()["rubric"]["items"][: len(items)]) == items


def test_a_taste_says_what_it_said_and_learns_more():
    then, profile = printed("taste", without=["file"]), Path("tastes/ada/profile.json")
    assert cut_to(then, command("taste", "show", "ada", "--json").json) == then
    before = stored(profile)
    assert command("taste", "correct", "ada", "tempo", 140).status == 0
    assert command("taste", "learn", "ada", "--terminal", typed="quit\n").status == 0
    kept = {field: before[field] for field in ("rounds", "pieces", "pending")}
    assert cut_to(kept, stored(profile)) == kept
    assert stored(profile)["corrections"] == {"major": "less", "tempo": 140}


def test_a_taste_steers_a_new_run():
    then = printed("tasted")
    now = Agent(budget=1).refine(then["request"], taste="ada")
    assert now.best.verdicts["taste"].score is not None
    assert now.best.controls.key.mode == then["takes"][0]["controls"]["key"]["mode"] == "minor"


def test_a_comparison_is_taken_up_under_its_own_settings_only():
    """A server stands in for the model, and is asked nothing."""
    line, then = (
        ("train", "compare", "tiny", "--out", "comparison", "--sample", 1, "--budget", 2),
        printed("comparison"),
    )
    with ChatServer(otherwise=lambda asked: "OK") as server:
        variables = {"MIRA_ABC_LLM_URL": server.url, "MIRA_ABC_LLM_TEMPERATURE": "0"}
        assert cut_to(then, command(*line, "--json", **variables).json) == then
        assert command(*line, "--seed", 1, **variables).status == 2
    assert not server.requests
