import sys

import pytest

_PRELUDE = """
import argparse, json, os, random, sys, wave
from pathlib import Path

def noise(path, seed=None):
    # WAV whatever the suffix: it is read by its content, and this keeps a stand-in quick to start.
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(random.Random(seed).randbytes(16000))

def report(**seen):
    Path(os.environ["STAND_IN_REPORT"]).write_text(json.dumps(seen | {"env": dict(os.environ)}))

fault = os.environ.get("STAND_IN_FAULT")
"""


@pytest.fixture
def report(tmp_path, monkeypatch):
    """Where a stand-in writes what it was given."""
    monkeypatch.setenv("STAND_IN_REPORT", str(tmp_path / "report.json"))
    return tmp_path / "report.json"


@pytest.fixture
def stand_in(report):
    """Writes an executable Python script, which can call `noise` and `report`."""

    def write(path, body):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!{sys.executable} -S\n{_PRELUDE}\n{body}")
        path.chmod(0o755)
        return path

    return write


@pytest.fixture
def folder(tmp_path):
    """A take's folder, with a name that an unquoted use would break on."""
    path = tmp_path / "my runs [é] *" / "take"
    path.mkdir(parents=True)
    return path
