"""Lists, files and events."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest
import soundfile

from mira import Agent
from mira.jobs.attendance import observe
from mira.run.open_run import Run
from mira.run.state import RunState
from tests.service.harness import REQUEST


@pytest.fixture
def run(api):
    return f"/v1/runs/{Agent(budget=2).refine(REQUEST, out='runs/one').id}"


def events_in(answer):
    blocks = [dict(line.split(": ", 1) for line in block.splitlines()) for block in answer.text.split("\n\n") if block]
    return [(int(block["id"]), json.loads(block["data"])) for block in blocks]


def test_the_list_has_runs_from_any_folder_newest_first(api):
    for request, out in [("calm flute", "z"), ("Loud Drums", "album/runs/a"), ("calm drums", "é 1")]:
        last = Agent(budget=1).refine(request, out=f"runs/{out}")
    Path("runs/notes.txt").touch()

    def requests(query):
        page = api.get(f"/v1/runs?{query}").json()
        return page["total"], [run["request"] for run in page["runs"]]

    assert requests("") == (3, ["calm drums", "Loud Drums", "calm flute"])
    assert requests("limit=1&offset=1") == (3, ["Loud Drums"])
    assert requests("q=drums+LOUD") == (1, ["Loud Drums"])
    newest = api.get("/v1/runs").json()["runs"][0]
    assert (newest["id"], newest["score"], newest["backend"]) == (last.id, last.best.score, "stand-in")
    assert api.get("/v1/runs?limit=-1").status_code == 422


def test_the_list_follows_copies_moves_replacements_and_damage(api, run):
    api.get(run)
    shutil.move("runs/one", "runs/moved")
    assert api.get(run).json()["run"].endswith("moved")
    shutil.copytree("runs/moved", "runs/copy")
    names = {each["id"] for each in api.get("/v1/runs").json()["runs"]}
    assert {api.get(f"/v1/runs/{name}").json()["id"] for name in names} == names
    assert len(names) == 2
    shutil.rmtree("runs/moved")
    Agent(budget=1).refine("another", out="runs/moved")
    assert api.get(run).status_code == 404
    with Path("runs/copy/journal.jsonl").open("a") as journal:
        journal.write("rubbish\n")
    sound, damaged = api.get("/v1/runs").json()["runs"]
    assert (sound["request"], damaged["status"]) == ("another", "failed")
    assert "of copy/journal.jsonl is damaged" in api.get(f"/v1/runs/{damaged['id']}").json()["detail"]


def test_a_copy_never_takes_the_address_of_its_original(service):
    with service():
        name = Agent(budget=1).refine(REQUEST, out="runs/song").id
    shutil.copytree("runs/song", "runs/backup/song")
    shutil.copytree("runs/song", "runs/a copy")
    with service() as api:
        runs = {run["folder"]: run["id"] for run in api.get("/v1/runs").json()["runs"]}
    assert (runs["song"], len(set(runs.values()))) == (name, 3)


def test_a_run_with_a_damaged_first_line_is_listed_and_explained(api, run):
    journal = Path("runs/one/journal.jsonl")
    journal.write_text(journal.read_text()[20:])
    (listed,) = api.get("/v1/runs").json()["runs"]
    assert (listed["folder"], listed["status"]) == ("one", "failed")
    assert "Line 1 of one/journal.jsonl is damaged" in api.get(f"/v1/runs/{listed['id']}").json()["detail"]


def test_an_unfinished_run_is_interrupted_unless_someone_is_seeing_to_it(service):
    def seen():
        (listed,) = api.get("/v1/runs").json()["runs"]
        document = api.get(address).json()
        assert (listed["status"], listed["interrupted"]) == (document["status"], document["interrupted"])
        return document["status"], document["interrupted"]

    with service() as api:
        address = api.start().headers["location"]
        folder = Path("runs", address.rpartition("/")[2])
        assert seen() == ("queued", False)
        with Run.open(folder):
            assert seen() == ("running", False)
        api.pool.drain()
        assert seen() == ("unmet", False)
        tag = {"If-None-Match": api.get(f"{address}/trace").headers["etag"]}
        assert api.get(f"{address}/trace", headers=tag).status_code == 304
        journal = folder / "journal.jsonl"
        journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:-2]))
        assert seen() == ("running", True)
        assert api.get(f"{address}/trace", headers=tag).json()["interrupted"]
        assert api.post(f"{address}/resume").json()["interrupted"] is False
    assert observe(folder)[1].interrupted  # The service that owed it has gone.


def test_a_run_is_delivered_again_and_all_of_it_comes_as_one_zip(service):
    def unzipped():
        answer = api.get(f"{address}/deliveries.zip")
        assert answer.is_success, (answer.text, api.get(address).json()["error"])
        with zipfile.ZipFile(io.BytesIO(answer.content)) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    with service("composer") as api:
        address = api.start(request="Étude, 2 bars, 200 BPM", budget=1, bits=24).headers["location"]
        folder = Path("runs", address.rpartition("/")[2])
        assert api.get(f"{address}/deliveries.zip").status_code == 409
        api.pool.drain()
        api.post(f"{address}/resume", json={"delivery": {"format": "flac", "bits": None, "stems": True}})
        api.pool.drain()
        files, deliveries = unzipped(), api.get(address).json()["deliveries"]
        paths = [path for each in deliveries for path in each["files"].values()]
        assert files == {path.replace("best", "étude-2-bars-200-bpm"): (folder / path).read_bytes() for path in paths}
        assert deliveries[1]["name"].startswith("stem-")
        assert soundfile.info(io.BytesIO(files["étude-2-bars-200-bpm.flac"])).subtype == "PCM_16"
        (folder / "best.mid").unlink()
        assert "best.mid is missing" in api.get(f"{address}/deliveries.zip").json()["detail"]


def test_a_page_of_many_runs_reads_only_its_own_journals_and_only_once(api, run, monkeypatch):
    journal = Path("runs/one/journal.jsonl").read_text()
    for number in range(600):
        Path(f"runs/{number}").mkdir()
        Path(f"runs/{number}/journal.jsonl").write_text(journal)
    loaded, load = [], RunState.load
    monkeypatch.setattr(RunState, "load", lambda folder: loaded.append(folder) or load(folder))
    assert [api.get("/v1/runs?limit=5").json()["total"] for _ in range(2)] == [601, 601]
    assert len(loaded) == 5
    assert api.get(api.start().headers["location"]).status_code == 200


def test_audio_is_served_in_ranges(api, run):
    Path("runs/one/best.wav").write_bytes(bytes(range(100)))
    part = api.get(f"{run}/files/best.wav", headers={"Range": "bytes=10-12"})
    assert (part.status_code, part.content, part.headers["content-type"]) == (206, bytes([10, 11, 12]), "audio/wav")
    assert api.get(f"{run}/files/best.wav", headers={"Range": "bytes=500-"}).status_code == 416
    assert api.head(f"{run}/files/best.wav").headers["content-length"] == "100"


def test_no_file_is_served_from_outside_the_run(api, run, tmp_path):
    (secret := tmp_path / "secret").write_text("secret")
    for name, target in {"link": secret, "up": tmp_path, "loop": "loop"}.items():
        Path("runs/one", name).symlink_to(target)
    outside = ["link", "up/secret", "%2e%2e/%2e%2e/secret", "..%2f..%2fsecret", secret]
    for name in [*outside, "loop", ".lock", "takes", "", "a%00b", "x" * 5000]:
        assert api.get(f"{run}/files/{name}").status_code == 404, name
    assert api.get("/v1/runs/%2e%2e/files/secret").status_code == 404


@pytest.mark.parametrize(("name", "kind"), [("a.html", "application/octet-stream"), ("a.svg", "image/svg+xml")])
def test_no_file_is_active_content(api, run, name, kind):
    Path("runs/one", name).write_text("<script>alert(1)</script>")
    headers = api.get(f"{run}/files/{name}").headers
    assert (headers["content-type"], headers["x-content-type-options"]) == (kind, "nosniff")
    assert headers["content-disposition"].startswith("attachment")
    assert headers["content-security-policy"].startswith("sandbox; default-src 'none'")


def test_events_are_the_journals_lines_from_where_the_client_left_off(api):
    run = api.made(request="flute\u2028and\r\n\ndata: harp")
    lines = [json.loads(line) for line in api.get(f"{run}/files/journal.jsonl").content.splitlines()]
    numbered = list(enumerate(lines, 1))
    assert events_in(api.get(f"{run}/events")) == numbered
    assert events_in(api.get(f"{run}/events", headers={"Last-Event-ID": "3"})) == numbered[3:]
    assert api.get(f"{run}/events", headers={"Last-Event-ID": str(len(lines))}).status_code == 204
    assert api.get(f"{run}/events", headers={"Last-Event-ID": "soon"}).status_code == 422


def test_the_page_allows_no_inline_script(api):
    page = api.get("/")
    assert "script-src 'self';" in page.headers["content-security-policy"]
    assert "<title>" in page.text
    assert api.get("/static/icon.svg").status_code == 200


def test_the_schema_describes_the_real_document(api, run):
    schemas = api.get("/openapi.json").json()["components"]["schemas"]
    assert list(schemas["RunDocument"]["properties"]) == list(api.get(run).json())
    assert set(schemas["Continuation"]["properties"]) == {"more", "note", "from", "delivery"}
    assert "POST /v1/runs/{id}/resume" in api.get("/docs").text
    assert api.get(f"{run}/trace").json()["takes"][0]["leader"] == "t1"
