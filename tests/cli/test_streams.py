"""The command never ends in a traceback because of where it runs."""

import os
import subprocess
import sys

import pytest

from mira import cli


def test_output_that_holds_only_western_letters_gets_the_rest_as_escapes():
    command = [sys.executable, "-m", "mira", "rubric", "a waltz named Журавли"]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, timeout=120)
    assert (done.returncode, b"\\u0416" in done.stdout) == (0, True)


def test_running_out_of_memory_is_said_plainly(monkeypatch, capsys):
    def exhausted():
        raise MemoryError

    monkeypatch.setattr(cli, "app", exhausted)
    with pytest.raises(SystemExit, match="1"):
        cli.main()
    assert "ran out of memory" in capsys.readouterr().err
