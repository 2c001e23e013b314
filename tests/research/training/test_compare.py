"""`mira train compare`, against a scripted server."""

import pytest

from mira.core.checks import Final, Length
from mira.research.bench.constraints import suites
from tests._support.chat.server import ChatServer, fault
from tests.research.training.tunes import A, B, tune

COMMAND = ("train", "compare", "scripted", "--out", "runs", "--budget", 3)


@pytest.fixture
def server(monkeypatch):
    """A model that writes four bars, and eight only when it is told of the fault."""
    problem = suites.Problem("one", "mixed", (Length(bars=8), Final(note="D")), "Eight bars that end on D.")
    monkeypatch.setattr(suites, "problems", lambda *_, **__: [problem])
    monkeypatch.setattr("mira.run.delivery.deliverer.engrave", lambda *_: {})
    with ChatServer(otherwise=lambda asked: tune(B + A if len(asked.body["messages"]) > 2 else A)) as server:
        monkeypatch.setenv("MIRA_ABC_LLM_URL", server.url)
        yield server


def test_the_strategies_share_their_first_take_and_have_no_aids(mira, server):
    found = mira(*COMMAND, "--json").json
    arms = {name: (arm["all_satisfied"]["passed"], arm["credit"]["mean"]) for name, arm in found["arms"].items()}
    assert arms == {"tree": (1, 1), "best-of-n": (0, 0.5), "direct": (0, 0.5)}
    assert found["differences"]["tree less best-of-n"]["credit"]["mean"] == 0.5
    assert (found["arms"]["best-of-n"]["takes"], found["arms"]["direct"]["takes"]) == (3, 1)
    openings = [asked.body for asked in server.requests if "Eight" in asked.text and len(asked.body["messages"]) == 2]
    assert len(openings) == 3
    assert all(body["messages"][1]["content"] == "Eight bars that end on D." for body in openings)
    assert not any("grammar" in body for body in openings)


def test_finished_runs_are_reused_under_the_same_settings_only(mira, server):
    first = mira(*COMMAND)
    server.requests.clear()
    assert mira(*COMMAND).out == first.out
    assert not server.requests
    assert "other settings" in mira(*COMMAND, "--seed", 1).err


def test_an_outage_stops_it_and_is_not_counted_as_a_miss(mira, server):
    server.steps.extend(["OK", fault(401)])
    assert mira(*COMMAND).status == 1
    assert mira(*COMMAND, "--json").json["arms"]["direct"]["credit"]["mean"] == 0.5


def test_a_run_whose_takes_all_failed_gets_no_more_of_them(mira, server):
    server.otherwise = lambda asked: "I cannot write music."
    first = mira(*COMMAND, "--json").json
    server.requests.clear()
    assert first["arms"]["direct"]["takes"] == 1
    assert mira(*COMMAND, "--json").json == first
    assert not server.requests
