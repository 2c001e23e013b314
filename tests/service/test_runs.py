"""Starting, continuing and cancelling, in this process."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from mira import Agent
from mira.core.errors import ConfigError, StorageError
from mira.core.settings import Settings
from mira.jobs import operations
from mira.jobs.spec import RunSpec
from mira.run.open_run import Run
from tests.service.harness import REQUEST, ledger, until


def folder_of(address):
    return Path("runs", address.rpartition("/")[2])


def test_a_run_is_queued_and_then_gives_the_document_of_the_command_line(api, mira):
    answer = api.start(seed=5, memory=False, strategy="best-of-n", lyrics=" ")
    address = answer.headers["location"]
    assert (answer.status_code, answer.json()["status"], api.get(address).json()["takes"]) == (202, "queued", [])
    api.pool.drain()
    run = api.get(address).json()
    assert [take["seed"] for take in run["takes"]] == [5, 6]
    assert run == mira("resume", folder_of(address), "--json").json
    assert not list(Path("runs/.service/queue").iterdir())


def test_a_rubric_can_be_read_edited_and_run(api):
    rubric = api.post("/v1/rubrics", json={"request": "120 BPM", "duration": 30, "tools": False}).json()
    assert [item["check"]["kind"] for item in rubric["items"][:2]] == ["tempo", "duration"]
    run = api.get(api.made(rubric={"items": [rubric["items"][0], {"text": "in D minor"}]})).json()
    assert [item["check"]["kind"] for item in run["rubric"]["items"]] == ["tempo", "key"]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({"request": " "}, "empty"),
        ({"request": "with drums, no drums"}, "contradicts"),
        ({"request": "a" * 10_001}, "10000"),
        ({"backend": "composer"}, "not enabled here. Choose from: stand-in"),
        ({"backend": ""}, "not enabled"),
        ({"budget": 51}, "limit of 50"),
        ({"budget": 0}, '"budget" should be at least 1.'),
        ({"budget": True}, '"budget" should be a whole number.'),
        ({"seed": -1}, "seed"),
        ({"rubric": "rubric.json"}, "rubric"),
        ({"rubric": {"items": [{}]}}, '"rubric items 1 text" is missing.'),
        ({"format": "mp3", "bits": 24}, "mp3 has no bit depth"),
        ({"rubric": {"items": []}}, "no items"),
        *(({field: "x"}, field) for field in ("out", "reference", "planner", "listener", "command")),
    ],
)
def test_a_bad_order_is_refused_and_leaves_nothing(api, body, said):
    answer = api.start("key", **body)
    assert answer.status_code == 422
    assert said in answer.json()["detail"]
    assert [path.name for path in Path("runs").rglob("*") if path.is_file()] == ["lock"]


def test_a_full_queue_refuses_new_work_until_a_place_is_free(service):
    with service(max_queue=1) as api:
        done = api.made()
        first = api.start("key")
        for refused in (api.start(), api.post(f"{done}/resume", json={"more": 1})):
            assert (refused.status_code, refused.headers["retry-after"]) == (429, "5")
        assert api.start("key").json() == first.json()
        assert api.post(f"{first.headers['location']}/cancel").json()["status"] == "cancelled"
        assert api.start().status_code == 202


def test_a_key_holds_under_concurrent_submits_and_across_a_restart(service):
    with service() as api, ThreadPoolExecutor(8) as threads:
        (name,) = set(threads.map(lambda _: api.start("../key").json()["id"], range(8)))
    with service() as api:
        assert api.start("../key").json()["id"] == name
        assert "different request" in api.start("../key", seed=1).json()["detail"]
        api.pool.drain()
        assert [(run["id"], run["takes"]) for run in api.get("/v1/runs").json()["runs"]] == [(name, 2)]


def test_a_key_whose_run_was_never_written_is_free(api, monkeypatch):
    def full(*_):
        raise StorageError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(operations, "accept", full)
        assert api.start("key").status_code == 507
    assert api.get(api.made(key="key", seed=1)).json()["status"] == "unmet"


def test_a_run_goes_on_from_a_take_with_a_note_once_for_each_key(api):
    address = api.made()
    for _ in range(2):
        body = {"more": 1, "note": "90 BPM", "from": "t2"}
        assert api.post(f"{address}/resume", json=body, headers={"Idempotency-Key": "k"}).status_code == 202
        api.pool.drain()
    run = api.get(address).json()
    assert (run["budget"], run["notes"], run["takes"][-1]["parent"]) == (3, ["90 BPM"], "t2")


def test_resuming_keeps_to_the_operators_limits(service):
    with service(max_budget=3) as api:
        address = api.made()
        assert api.post(f"{address}/resume").json()["status"] == "unmet"
        assert "limit of 3" in api.post(f"{address}/resume", json={"more": 2}).json()["detail"]
        assert "Choose from" in api.post(f"{address}/resume", json={"more": 1, "from": "t9"}).json()["detail"]
        with ThreadPoolExecutor(4) as threads:
            answers = threads.map(lambda _: api.post(f"{address}/resume", json={"more": 1}).status_code, range(4))
            assert sorted(answers) == [202, 422, 422, 422]
        assert api.post(f"{address}/resume").status_code == 409
    with service("composer") as api:
        assert "'stand-in' is not enabled" in api.post(f"{address}/resume").json()["detail"]


def test_only_stems_need_the_backend_for_another_delivery(service):
    with service() as api:
        address = api.made()
    with service("composer") as api:
        forms = {"stems": True}, {"format": "flac"}
        assert [api.post(f"{address}/resume", json={"delivery": form}).status_code for form in forms] == [422, 202]


def test_a_run_over_the_limit_takes_a_note_only_if_it_has_nothing_left_to_spend(service):
    with service(max_budget=1) as api:
        name = Agent(budget=2).refine(REQUEST, out="runs/spent").id
        assert "limit of 1" in api.post(f"/v1/runs/{name}/resume", json={"more": 1}).json()["detail"]
        assert "is spent" in api.post(f"/v1/runs/{name}/resume", json={"note": "another tune"}).json()["detail"]


def test_a_cancelled_run_spends_nothing_and_can_be_resumed(api, tmp_path):
    address = api.start().headers["location"]
    api.post(f"{address}/cancel")
    api.pool.drain()
    assert (api.get(address).json()["status"], ledger(tmp_path)) == ("cancelled", {})
    api.post(f"{address}/resume")
    api.pool.drain()
    assert len(api.get(address).json()["takes"]) == 2


def test_a_resume_that_comes_as_the_worker_leaves_is_not_lost(service):
    with service() as api:
        address = api.start().headers["location"]
        future, work, arguments = api.pool.jobs.pop()
        result = work(*arguments)
        assert api.post(f"{address}/resume", json={"more": 1}).status_code == 202
        future.set_result(result)
    with service() as api:
        api.pool.drain()
        assert len(api.get(address).json()["takes"]) == 3


def test_a_restart_finishes_its_own_runs_and_no_others(service):
    operations.accept(RunSpec.of(Settings.load(), request=REQUEST), Path("runs/theirs"), "theirs")
    with service() as api:
        kept, deleted = (api.start().headers["location"] for _ in range(2))
    shutil.rmtree(folder_of(deleted))
    with service() as api:
        api.pool.drain()
        assert [api.get(each).json()["status"] for each in (kept, "/v1/runs/theirs")] == ["unmet", "queued"]
    assert not list(Path("runs/.service/queue").iterdir())


def test_a_run_that_another_process_holds_is_tried_again(api, monkeypatch):
    monkeypatch.setattr("mira.service.queue.RETRY_S", 0)
    address = api.start().headers["location"]
    with Run.open(folder_of(address)):
        future, work, arguments = api.pool.jobs.pop()
        with pytest.raises(ValueError, match="Another mira") as held:
            work(*arguments)
        future.set_exception(held.value)
    until(lambda: api.pool.jobs)
    api.pool.drain()
    assert api.get(address).json()["status"] == "unmet"


def test_a_full_disk_fails_the_run_rather_than_paying_again(api):
    address = api.start().headers["location"]
    api.pool.jobs.pop()[0].set_exception(StorageError("The disk is full."))
    assert (api.get(address).json()["error"], api.pool.jobs) == ("The disk is full.", [])


def test_a_run_from_the_command_line_can_be_continued(api):
    name = Agent(budget=1).refine(REQUEST, out="runs/my song").id
    api.post(f"/v1/runs/{name}/resume", json={"more": 1})
    api.pool.drain()
    assert len(api.get(f"/v1/runs/{name}").json()["takes"]) == 2


def test_a_second_service_on_the_folder_and_an_unknown_backend_are_refused(api, service):
    with pytest.raises(ConfigError, match="Another mira serves"), service():
        pass
    with pytest.raises(ConfigError, match="No backend is called"), service("suno"):
        pass
