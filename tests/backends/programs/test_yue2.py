"""Against stand-ins that follow the real command lines."""

import json
import sys

import pytest

from mira.backends.programs.yue2 import Yue2
from mira.core.backend import Job
from mira.core.errors import ConfigError, GenerationFailed
from mira.core.settings import Settings
from mira.testing import BackendContract

SONG = """
def song(folder, seed):
    assert 0 <= seed < 2**63 and not folder.exists()
    folder.mkdir(parents=True)
    if fault == "error":
        (folder / "failure.json").write_text(json.dumps({"error": "the GPU lacks BF16"}))
        sys.exit(1)
    if fault != "no audio":
        noise(folder / "audio.flac", seed)
    (folder / "score.abc").write_text("X:1")
    result = json.dumps({"status": "complete", "truncated": {"abc": False, "semantic": fault == "cut"}})
    (folder / "result.json").write_text(result)
    print(result)

parser = argparse.ArgumentParser()
parser.add_argument("--output", type=Path, required=True)
"""
COMMAND = """
parser.add_argument("command", choices=["generate"])
parser.add_argument("--request", type=Path)
parser.add_argument("--quiet", action="store_true")
given = parser.parse_args()
request = json.loads(given.request.read_text())
assert {"style", "lyrics"} <= set(request) <= {"style", "lyrics", "seed", "cot", "abc", "cfg_scale", "id"}
report(**request)
song(given.output / request["id"], request["seed"])
"""
SCRIPT = """
parser.add_argument("command", choices=["run"])
parser.add_argument("--style-file", type=Path)
parser.add_argument("--seed", type=int)
given = parser.parse_args()
assert not given.output.exists()
report(script_style=given.style_file.read_text())
song(given.output / "generation/native", given.seed)
sys.exit(fault == "cut")
"""


@pytest.fixture
def checkout(stand_in, tmp_path):
    path = tmp_path / "Yu E"
    stand_in(path / ".venv/bin/yue2", SONG + COMMAND)
    stand_in(path / "skills/yue2-music/instrumental/scripts/instrumental.py", SONG + SCRIPT)
    (path / ".venv/bin/python").symlink_to(sys.executable)
    return path


@pytest.fixture
def backend(checkout):
    return Yue2(Settings(yue2_dir=checkout))


@pytest.fixture
def command_only(checkout):
    return Yue2(Settings(yue2_program=str(checkout / ".venv/bin/yue2")))


class TestContract(BackendContract):
    pass


@pytest.mark.parametrize(
    ("lyrics", "sent"),
    [("[Chorus]\nLa\n\nLo", "[Chorus]\nLa\n\nLo"), ("A\nB\n\n\nC\n", "[Verse]\nA\nB\n\n[Verse]\nC")],
)
def test_a_song(backend, folder, report, lyrics, sent):
    files = backend.generate(Job(prompt="--pop, 90 BPM", lyrics=lyrics, seed=-1, folder=folder))
    seen = json.loads(report.read_text())
    assert (seen["style"], seen["lyrics"], seen["seed"]) == ("--pop, 90 BPM", sent, 2**63 - 1)
    assert files == {"audio": folder / "out/take/audio.flac"}


def test_an_instrumental_takes_the_authors_route(backend, folder, report):
    backend.generate(Job(prompt="--piano", folder=folder))
    assert json.loads(report.read_text())["script_style"] == "--piano"


def test_without_the_checkout_an_instrumental_is_only_asked_for(command_only, folder, report):
    warnings = []
    command_only.generate(Job(prompt="piano", folder=folder, warn=warnings.append))
    assert json.loads(report.read_text())["style"] == "Instrumental, piano, no vocals"
    assert "MIRA_YUE2_DIR" in warnings[0]


@pytest.mark.parametrize("lyrics", ["La", None])
def test_a_song_cut_short_is_kept_with_a_warning(backend, folder, monkeypatch, lyrics):
    monkeypatch.setenv("STAND_IN_FAULT", "cut")
    warnings = []
    assert backend.generate(Job(prompt="pop", lyrics=lyrics, folder=folder, warn=warnings.append))["audio"].is_file()
    assert "cut short" in warnings[0]


@pytest.mark.parametrize(("fault", "message"), [("error", "lacks BF16"), ("no audio", "without writing its audio")])
def test_a_failure_gives_its_reason(backend, folder, monkeypatch, fault, message):
    monkeypatch.setenv("STAND_IN_FAULT", fault)
    with pytest.raises(GenerationFailed, match=message):
        backend.generate(Job(prompt="pop", lyrics="La", folder=folder))


def test_check_names_what_is_missing(checkout, tmp_path):
    with pytest.raises(ConfigError, match="MIRA_YUE2_PROGRAM"):
        Yue2(Settings(yue2_program="./gone")).check()
    with pytest.raises(ConfigError, match="MIRA_YUE2_DIR"):
        Yue2(Settings(yue2_program=str(checkout / ".venv/bin/yue2"), yue2_dir=tmp_path)).check()
