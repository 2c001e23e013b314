"""Real processes, really killed. The backend and verifier reach the child as entry points of another package."""

import json
import os
import resource
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pytest

from tests.doubles import agent, outline

REQUEST = "a dreamy tune with flute, warm and spacious"
START = f"from tests.doubles import *; agent(logged_backend()).refine({REQUEST!r}, out='run')"
ENTRY_POINTS = """
[mira.backends]
scripted = tests.doubles:logged_backend
[mira.verifiers]
scripted = tests.doubles:ScriptedVerifier
"""


@pytest.fixture
def child(tmp_path):
    package = tmp_path / "site" / "doubles-1.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: doubles\nVersion: 1\n")
    (package / "entry_points.txt").write_text(ENTRY_POINTS)
    paths = os.pathsep.join([str(package.parent), str(Path(__file__).parents[2])])
    started = []

    def start(*arguments, pause=0.0, **options):
        environment = os.environ | {"PYTHONPATH": paths, "LEDGER": "ledger", "PAUSE": str(pause)}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen([sys.executable, *arguments], env=environment, **pipes, **options))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def ledger():
    path = Path("ledger")
    return [tuple(json.loads(line)) for line in path.read_text().splitlines()] if path.exists() else []


def wait_for_jobs(count, process):
    deadline = time.monotonic() + 60
    while len(ledger()) < count:
        assert process.poll() is None, process.communicate()
        assert time.monotonic() < deadline
        time.sleep(0.005)


def finished_takes():
    lines = Path("run/journal.jsonl").read_text().split("\n")[:-1]
    return {event["take"] for event in map(json.loads, lines) if event["event"] == "generated"}


def resume_and_compare(child):
    output, errors = child("-m", "mira", "resume", "run", "--json").communicate()
    assert "Traceback" not in errors
    resumed, expected = json.loads(output), agent().refine(REQUEST)
    fields = "id", "parent", "layer", "prompt", "seed", "score", "error"
    assert [tuple(take[name] for name in fields) for take in resumed["takes"]] == outline(expected.takes)
    assert resumed["best"] == expected.best.id
    return expected


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_run_killed_again_and_again_ends_the_same_and_repeats_no_finished_take(child, how):
    moments = []
    process = child("-c", START, pause=0.15)
    for jobs in (1, 4, 9):
        wait_for_jobs(jobs, process)
        process.send_signal(how)
        _, errors = process.communicate()
        if how == signal.SIGINT and moments:
            assert process.returncode == 130
            assert errors.splitlines()[-1] == "Interrupted. To go on: mira resume run"
        moments.append((finished_takes(), len(ledger())))
        process = child("-m", "mira", "resume", "run", pause=0.15) if jobs < 9 else None

    jobs_of = {take.id: (take.prompt, take.seed) for take in resume_and_compare(child).takes}
    assert moments[-1][0]
    for finished, jobs in moments:
        later = Counter(ledger()[jobs:])
        assert not any(later[jobs_of[name]] for name in finished)


def test_a_second_process_is_turned_away(child):
    wait_for_jobs(1, child("-c", START, pause=60))
    second = child("-m", "mira", "resume", "run")
    assert "Another mira is working on run" in second.communicate()[1]
    assert (second.returncode, len(ledger())) == (2, 1)


def test_a_disk_that_fills_up_mid_line_loses_nothing(child):
    first = child("-c", START, pause=60)
    wait_for_jobs(1, first)
    first.kill()
    first.wait()
    limit = Path("run/journal.jsonl").stat().st_size + 4000
    # Without -B the limit would leave half-written bytecode for every later process.
    full = child(
        "-B", "-m", "mira", "resume", "run", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit,) * 2)
    )
    errors = full.communicate()[1]
    assert full.returncode == 1
    assert "Free some space, then resume the run" in errors
    assert "Traceback" not in errors
    resume_and_compare(child)
