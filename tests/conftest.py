import json
import os
import socket
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from mira.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def deaf_url():
    """A loopback port that is ours, and refuses every connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def clean_settings(monkeypatch, tmp_path, deaf_url):
    """No test sees the developer's variables, keys, servers, cache or mira.toml, or writes into the checkout."""
    for name in list(os.environ):
        if name.startswith("MIRA_") or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    for service in ("ACE_STEP", "MUSICBRAINZ", "WIKIPEDIA"):
        monkeypatch.setenv(f"MIRA_{service}_URL", deaf_url)
    monkeypatch.setenv("MIRA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("MIRA_TASTES", str(tmp_path / "tastes"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shared():
    """Outside test sets, which the project may not ship. They lie in a folder named `shared` beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the outside test sets are not beside the checkout")
    return folder


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def mira(monkeypatch, capsys):
    """Runs the command in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["mira", *map(str, arguments)])
        with pytest.raises(SystemExit) as leaving:
            main()
        return Outcome(leaving.value.code or 0, *capsys.readouterr())

    return run
