import json
import os
import signal
import socket
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from mira.cli import main
from mira.core.settings import Settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--list-skipped", metavar="FILE", help="Write the skipped tests to FILE, for `pytest @FILE`.")


def pytest_configure():
    # Under `nohup` or in the background Ctrl-C is ignored, and the processes that tests interrupt would inherit that.
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_terminal_summary(terminalreporter, config):
    if path := config.getoption("--list-skipped"):
        skipped = {report.nodeid.partition("[")[0] for report in terminalreporter.stats.get("skipped", [])}
        (config.invocation_params.dir / path).write_text("".join(f"{name}\n" for name in sorted(skipped)))


@pytest.fixture(scope="session")
def deaf_url():
    """A loopback port that is ours, and refuses every connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(scope="session", autouse=True)
def developers_settings(tmp_path_factory, deaf_url):
    """Where the developer keeps real weights. After this, even a fixture of wide scope finds none, and no index."""
    found = Settings.model_construct(
        **{
            setting: Path(os.environ[name]).expanduser().absolute()
            for setting, name in (("tags_model", "MIRA_TEST_TAGS_MODEL"), ("cache", "MIRA_CACHE"))
            if os.environ.get(name)
        }
    )
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("PIP_") or name == "MIRA_TAGS_MODEL":
                patch.delenv(name)
        patch.setenv("PIP_CONFIG_FILE", os.devnull)
        patch.setenv("PIP_INDEX_URL", deaf_url)
        patch.setenv("no_proxy", ",".join(filter(None, ["127.0.0.1", os.environ.get("no_proxy")])))
        patch.setenv("MIRA_AUTO_FETCH", "0")
        patch.setenv("MIRA_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield found


@pytest.fixture(autouse=True)
def clean_settings(monkeypatch, tmp_path, deaf_url):
    """No test sees the developer's variables, keys, servers, cache or mira.toml, or writes into the checkout."""
    for name in list(os.environ):
        if name.startswith("MIRA_") or name.endswith("_API_KEY"):
            monkeypatch.delenv(name)
    for service in ("ACE_STEP", "COMFYUI", "MUSICBRAINZ", "WIKIPEDIA"):
        monkeypatch.setenv(f"MIRA_{service}_URL", deaf_url)
    monkeypatch.setenv("MIRA_AUTO_FETCH", "0")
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


@pytest.fixture
def tagger_weights(clean_settings, developers_settings, monkeypatch):
    """The folder of the tagger's real weights, which mira is set to use."""
    from mira.verifiers.tags.musicnn import find_weights

    if (folder := find_weights(developers_settings)) is None:
        pytest.skip("the tagger's weights are missing: run `mira fetch`")
    monkeypatch.setenv("MIRA_TAGS_MODEL", str(folder))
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
