import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from mira.backends.programs import runner
from mira.core.errors import BackendUnavailable, GenerationFailed


def run(script, timeout_s=60, abandoned=None, **environment):
    return runner.run(
        ["sh", "-c", script],
        name="model",
        environment=os.environ | environment,
        timeout_s=timeout_s,
        abandoned=abandoned or threading.Event(),
    )


@pytest.fixture
def pipe(tmp_path):
    """Opening it waits for a process to start, and reading it waits for every process that holds it to end."""
    os.mkfifo(tmp_path / "pipe")
    return tmp_path / "pipe"


# A grandchild that ignores the request to end. If it outlives its minute, the pipe says so.
STUBBORN = "exec 3>pipe; (trap '' TERM; echo up >&3; sleep 60; echo survived >&3) &"


def test_a_failure_shows_the_last_lines_of_bounded_output():
    outcome = run(r"seq 500000; printf '10%%\r\033[31mCUDA error\033[0m \377\n' >&2; exit 3")
    assert len(outcome.output) <= 65536
    with pytest.raises(GenerationFailed) as raised:
        outcome.require_success()
    assert str(raised.value).startswith("model failed with exit status 3. Its last output:\n499995\n")
    assert str(raised.value).endswith("500000\n10%\nCUDA error \ufffd")


def test_a_kill_is_explained():
    with pytest.raises(GenerationFailed, match="signal 9, as happens when memory runs out"):
        run("kill -9 $$").require_success()


def test_a_printed_key_is_hidden():
    assert run("echo $HF_TOKEN", HF_TOKEN="hf_0123456789").output == "<HF_TOKEN>\n"


def test_a_program_that_asks_a_question_gets_no_answer():
    assert run("read answer").status == 1


def test_a_program_that_closes_its_output_is_waited_for():
    assert run("exec >&- 2>&-; sleep 0.2; exit 4").status == 4


def test_a_missing_program_stops_the_run():
    with pytest.raises(BackendUnavailable, match="gone cannot be started"):
        runner.run(["./gone"], name="model", environment={}, timeout_s=60, abandoned=threading.Event())


def test_the_time_limit():
    with pytest.raises(GenerationFailed, match=r"stopped after 0.1 s \(MIRA_TAKE_TIMEOUT_S\)"):
        run("sleep 60", timeout_s=0.1)


def test_abandoning_ends_the_whole_group(pipe):
    abandoned = threading.Event()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run, f"{STUBBORN} wait", abandoned=abandoned)
        with pipe.open() as held:
            assert held.readline() == "up\n"
            abandoned.set()
            assert held.read() == ""
    assert isinstance(running.exception(), BackendUnavailable)


def test_a_child_left_running_is_ended(pipe):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run, STUBBORN)
        assert "survived" not in pipe.read_text()
    assert running.result().status == 0


def test_killing_mira_ends_the_whole_group(pipe):
    script = (
        "import os, sys, threading; from mira.backends.programs.runner import run\n"
        "run(['sh', '-c', sys.argv[1]], name='sh', environment=os.environ, timeout_s=60, abandoned=threading.Event())"
    )
    with subprocess.Popen([sys.executable, "-c", script, f"{STUBBORN} wait"]) as mira, pipe.open() as held:
        assert held.readline() == "up\n"
        mira.send_signal(signal.SIGKILL)
        assert held.read() == ""
