import base64
import gzip
import io
import json
import re
import shutil
from xml.etree import ElementTree

import pytest
import soundfile

from mira.viewer import export as exporting
from mira.viewer.export import export
from tests.viewer.samples import MARKUP, SECONDS


def unpacked(path):
    """The run in an export, and its files by name."""
    page = path.read_text(encoding="utf-8")
    files = re.findall(r'id="file:(.*?)">(.*?)</script>', page)
    run = json.loads(re.search(r'id="exported-run">(.*?)</script>', page)[1])
    return run, {name: gzip.decompress(base64.b64decode(content)) for name, content in files}


def test_it_holds_every_file_with_the_audio_compressed(mira, runs, tmp_path):
    assert mira("view", runs / "markup", "--export", "run.html").status == 0
    run, files = unpacked(tmp_path / "run.html")
    assert run["request"] == f"A waltz, {MARKUP}"
    assert str(runs) not in (tmp_path / "run.html").read_text(encoding="utf-8")
    assert sorted(files) == sorted(path for take in run["takes"] for path in take["files"].values())
    winner = {kind: files[path] for kind, path in run["takes"][1]["files"].items()}
    assert set(winner) == {"audio", "text", "row_matrix", "abc", "musicxml", "svg"}
    sound = soundfile.info(io.BytesIO(winner["audio"]))
    assert (sound.format, sound.duration) == ("MP3", pytest.approx(SECONDS, abs=0.2))
    assert len(winner["audio"]) < (runs / "markup/best.wav").stat().st_size / 2


def test_a_title_is_text_in_every_score(runs, tmp_path):
    export(runs / "markup", tmp_path / "run.html")
    _, files = unpacked(tmp_path / "run.html")
    scores = [ElementTree.fromstring(content) for name, content in files.items() if name.endswith(".svg")]
    assert len(scores) == 3
    for score in scores:
        assert "<script>window.ran=1</script>" in "".join(score.itertext())
        assert not {element.tag.rpartition("}")[2] for element in score.iter()} & {"script", "img"}


def test_past_the_limit_the_winning_path_keeps_its_files(runs, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "MAX_TAKES_WITH_FILES", 2)
    export(runs / "waltz", tmp_path / "run.html")
    run, _ = unpacked(tmp_path / "run.html")
    assert [take["id"] for take in run["takes"] if take["files"]] == ["t1", "t2"]
    assert run["takes"][3]["score"] == pytest.approx(0.2)


def test_a_link_out_of_the_folder_is_not_packed(runs, tmp_path):
    folder = shutil.copytree(runs / "waltz", tmp_path / "run")
    (tmp_path / "diary.csv").write_text("private")
    (folder / "takes/t1.csv").unlink()
    (folder / "takes/t1.csv").symlink_to(tmp_path / "diary.csv")
    export(folder, tmp_path / "run.html")
    run, files = unpacked(tmp_path / "run.html")
    assert set(run["takes"][0]["files"]) == {"audio", "text", "abc", "svg"}
    assert b"private" not in files.values()


@pytest.mark.parametrize(
    ("run", "target", "message"),
    [
        ("waltz", "journal.jsonl", "ends in .html"),
        ("waltz", "nowhere/run.html", "cannot be written"),
        (".", "run.html", "An export holds one run"),
    ],
)
def test_a_refusal_names_the_cause_and_writes_nothing(mira, runs, tmp_path, run, target, message):
    outcome = mira("view", runs / run, "--export", target)
    assert outcome.status == 2
    assert message in " ".join(outcome.err.split())
    assert not list(tmp_path.iterdir())
