"""Real servers and workers, really killed."""

import os
import signal
import socket
from pathlib import Path

from mira import Agent
from tests.doubles import agent
from tests.service.harness import REQUEST, Server, ledger, on_disk, until
from tests.service.load import under_load


def start(server, request=REQUEST, **body):
    return server.client.post("/v1/runs", json={"request": request} | body).json()["id"]


def test_a_run_outlives_ctrl_c_and_sigkill_and_pays_again_only_for_the_take_under_way(tmp_path):
    Path("hold").touch()
    with Server(tmp_path, "serve", HOLD_AT="3", WIDTH="1") as server:
        name = start(server)
        with server.client.stream("GET", f"/v1/runs/{name}/events") as events:
            lines = events.iter_lines()
            assert any('"generated", "take": "t2"' in line for line in lines)
            until(lambda: ledger(tmp_path).total() == 3)
            os.killpg(server.process.pid, signal.SIGINT)  # As a terminal does.
            assert not any('"finished"' in line for line in lines)
        assert (server.process.wait(60), "Traceback" in server.log.read_text()) == (130, False)
    with Server(tmp_path, "serve", HOLD_AT="3", WIDTH="1") as server:
        until(lambda: ledger(tmp_path).total() == 6)
        server.kill()
    safe = on_disk(tmp_path)
    with Server(tmp_path, "serve", HOLD_AT="99") as server:
        run = server.ended(name)
    expected = agent().refine(REQUEST)
    assert [(take["prompt"], take["score"]) for take in run["takes"]] == [(t.prompt, t.score) for t in expected.takes]
    assert (len(safe), ledger(tmp_path).total()) == (4, len(expected.takes) + 2)


def test_a_run_that_crashes_its_workers_fails_alone(tmp_path):
    with Server(tmp_path, "serve", "--workers", 1) as server:
        poisoned, sound = start(server, "poison"), start(server, budget=1)
        assert "exit status 9" in server.ended(poisoned)["error"]
        assert server.ended(sound)["status"] == "unmet"
    assert sorted(ledger(tmp_path).values()) == [1, 3]


def test_many_clients_across_a_kill(tmp_path):
    report = under_load(tmp_path, runs=20, clients=4, workers=2, timeout_s=120)
    assert (report["runs_listed"], report["runs_delivered"], report["keys_held"]) == (20, 20, True)
    assert report["finished_takes_made_again"] == 0


def test_view_shows_a_run_and_writes_nothing(tmp_path):
    name = Agent(budget=1).refine("2 bars of unaccompanied flute", out="song").id
    before = sorted(Path("song").rglob("*"))
    with Server(tmp_path, "view", "song", "--no-open") as server:
        assert server.client.get("/v1/config").json()["read_only"]
        assert server.client.post(f"/v1/runs/{name}/resume").status_code == 405
        assert server.client.get(f"/v1/runs/{name}/takes/t1/score.svg").text.startswith("<svg")
        assert server.client.get(f"/v1/runs/{name}/takes/t7/score.svg").status_code == 404
        assert name in server.log.read_text()
    assert sorted(Path("song").rglob("*")) == before


def test_view_exports_a_page_and_refuses_a_folder_with_no_run(mira):
    agent(budget=1).refine(REQUEST, out="song")
    assert mira("view", "song", "--export", "song.html").status == 0
    assert REQUEST in Path("song.html").read_text()
    outcome = mira("view", "nowhere")
    assert (outcome.status, "holds no run" in outcome.err) == (2, True)


def test_a_port_in_use_is_one_message(mira):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = mira("serve", "--port", taken.getsockname()[1])
    assert (outcome.status, "already in use" in outcome.err, Path("runs").exists()) == (2, True, False)
