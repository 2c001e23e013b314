"""The SDK's own client, in this process."""

import base64
import threading
from contextlib import asynccontextmanager
from pathlib import Path

import anyio
import pytest
from mcp import Client, MCPError

from mira import BackendInfo, audio
from mira.backends import composer
from mira.core.options import Options
from mira.jobs.limits import Limits
from mira.mcp import server
from mira.mcp.runs import Runs
from mira.run import assembly
from tests.backends.remote.servers import tone

pytestmark = pytest.mark.anyio

TUNE = "X:1\nT:Scale\nM:4/4\nL:1/4\nQ:1/4=120\nK:{key}\nGABc|defg|gfed|cBAG|]\n"


@pytest.fixture
def anyio_backend():
    return "asyncio"


class Gated:
    """A generator of plain scores, which waits at a gate."""

    info = BackendInfo(name="composer", outputs={"abc"})

    def __init__(self):
        self.gate, self.began, self.takes = threading.Event(), threading.Event(), 0
        self.gate.set()

    def generate(self, job):
        self.began.set()
        while not (self.gate.wait(0.01) or job.stopping.is_set()):
            pass
        self.takes += 1
        (job.folder / "take.abc").write_text(TUNE.format(key="G"))
        return {"abc": job.folder / "take.abc"}


@pytest.fixture(autouse=True)
def backend(monkeypatch):
    backend = Gated()
    monkeypatch.setattr(composer, "Composer", lambda: backend)
    monkeypatch.setattr(assembly, "verifier_names", lambda *_: ("notation", "signal"))
    return backend


@asynccontextmanager
async def connected(wait_s=60):
    with Runs(Path("my runs"), Limits(("composer",), max_budget=3)) as runs:
        async with Client(server.create_server(runs, wait_s=wait_s)) as client:
            yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    return result.structured_content


async def refused(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def test_every_option_of_a_run_is_a_field():
    async with connected() as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    assert set(tools["make_music"].input_schema["properties"]) >= {*Options.model_fields, "theme"}
    assert {"format", "stems", "cuts"} <= set(tools["edit_file"].input_schema["properties"])
    assert all(tool.description for tool in tools.values())


async def test_a_run_reports_progress_and_links_its_files():
    progress = []

    async def note(done, total, message):
        progress.append((done, message))

    async with connected() as client:
        result = await client.call_tool("make_music", {"request": "in G major"}, progress_callback=note)
        link = next(each for each in result.content[1:] if each.name == "best.abc")
        [content] = (await client.read_resource(link.uri)).contents
    document = result.structured_content
    assert (document["status"], document["wishes"]["met"], document["next"]) == ("passed", 1, None)
    assert content.text == TUNE.format(key="G")
    assert [done for done, _ in progress] == sorted({done for done, _ in progress})
    assert any(message.startswith(f"Run {document['run']}: t1 judged") for _, message in progress)


async def test_a_slow_run_hands_back_its_id_and_goes_on(backend):
    backend.gate.clear()
    async with connected(wait_s=0.1) as client:
        early = await call(client, "make_music", request="in G major")
        assert "get_result" in early["next"]
        assert "still under way" in await refused(client, "continue_run", run=early["run"], more=1)
        backend.gate.set()
        while (late := await call(client, "get_result", run=early["run"]))["next"]:
            pass
    assert (late["status"], backend.takes) == ("passed", 1)


async def test_running_and_waiting_runs_are_cancelled_and_can_go_on(backend):
    backend.gate.clear()
    async with connected(wait_s=0) as client:
        running, waiting = [(await call(client, "make_music", request="in D major"))["run"] for _ in range(2)]
        await anyio.to_thread.run_sync(backend.began.wait)
        assert (await call(client, "cancel_run", run=waiting))["status"] == "cancelled"
    async with connected() as client:  # The first server cancelled the other as it left.
        stopped = await call(client, "get_result", run=running)
        assert (stopped["status"], backend.takes) == ("cancelled", 1)
        assert "continue_run" in stopped["next"]
        backend.gate.set()
        assert (await call(client, "continue_run", run=waiting))["best"]


async def test_cancelling_the_call_cancels_its_run(backend):
    backend.gate.clear()
    async with connected() as client:
        async with anyio.create_task_group() as calls:
            calls.start_soon(client.call_tool, "make_music", {"request": "in D major"})
            await anyio.to_thread.run_sync(backend.began.wait)
            calls.cancel_scope.cancel()
        [folder] = Path("my runs").iterdir()
        assert (await call(client, "get_result", run=folder.name))["status"] == "cancelled"


async def test_the_cap_holds_across_continuations(backend):
    async with connected() as client:
        assert "limit of 3" in await refused(client, "make_music", request="a tune", budget=4)
        assert (await call(client, "make_music", request="in G major"))["budget"] == 3
        run = (await call(client, "make_music", request="in G major", budget=2))["run"]
        assert (await call(client, "continue_run", run=run, more=1))["budget"] == 3
        assert "limit of 3" in await refused(client, "continue_run", run=run, more=1)


@pytest.mark.parametrize(
    ("tool", "arguments", "said"),
    [
        ("make_music", {"request": "a tune", "backend": "ace-step"}, "not enabled here. Choose from: composer"),
        ("make_music", {"request": "a tune", "out": "elsewhere"}, "out: Extra inputs"),
        ("make_music", {"request": "a tune", "format": "mp3", "bits": 24}, "use wav or flac"),
        ("make_music", {"request": "a tune", "theme": "missing.abc"}, "missing.abc"),
        ("make_music", {"request": "a tune", "cls": 1}, "cls: Extra inputs"),
        ("make_music", {"request": "a tune", "rubric": {"items": 3}}, "rubric"),
        ("make_music", {}, "request: Field required"),
        ("edit_file", {"file": "missing.wav", "request": "10 seconds"}, "missing.wav"),
        ("verify_file", {"file": "a\0.wav", "request": "piano"}, "null character"),
        ("verify_file", {"file": "~nobody-at-all/a.wav", "request": "piano"}, "a.wav"),
        ("continue_run", {"run": "../other"}, "There is no run"),
        ("cancel_run", {"run": ""}, "There is no run"),
        ("get_result", {"run": "x" * 5000}, "There is no run"),
        ("compose", {}, "Choose from: make_music"),
    ],
)
async def test_bad_input_gets_the_remedy_and_writes_nothing(tool, arguments, said):
    async with connected() as client:
        assert said in await refused(client, tool, **arguments)
    assert not list(Path().iterdir())


async def test_only_the_files_of_runs_can_be_read(monkeypatch):
    Path("private.txt").write_text("private")
    async with connected() as client:
        folder = Path("my runs", (await call(client, "make_music", request="in G major"))["run"]).absolute()
        for path in (Path("private.txt").absolute(), folder / "../../private.txt", folder, folder.parent):
            with pytest.raises(MCPError, match="no file of a run"):
                await client.read_resource(path.as_uri())
        monkeypatch.setattr(server, "MAX_READ_BYTES", 10)
        with pytest.raises(MCPError, match="too large"):
            await client.read_resource((folder / "best.abc").as_uri())


async def test_a_file_is_edited_and_delivered_again_in_another_form(backend):
    Path("mine.wav").write_bytes(tone())
    async with connected() as client:
        run = (await call(client, "edit_file", file="mine.wav", request="-20 LUFS", rate=8000))["run"]
        result = await client.call_tool("continue_run", {"run": run, "format": "flac"})
        [content] = (await client.read_resource(result.content[1].uri)).contents
    Path("read.flac").write_bytes(base64.b64decode(content.blob))
    clip = audio.read(Path("read.flac"))
    assert (content.mime_type, clip.rate, backend.takes) == ("audio/flac", 8000, 0)
    assert audio.loudness_lufs(clip) == pytest.approx(-20, abs=0.5)


async def test_a_rubric_is_shown_and_a_run_is_a_theme():
    async with connected() as client:
        run = (await call(client, "make_music", request="in G major"))["folder"]
        rubric = (await call(client, "show_rubric", request="90 BPM", theme=run))["rubric"]
    assert {"tempo", "tune"} <= {item["check"]["kind"] for item in rubric["items"] if item["check"]}


async def test_an_edited_rubric_is_used():
    async with connected() as client:
        rubric = (await call(client, "show_rubric", request="in G major, 90 BPM"))["rubric"]
        rubric["items"] = [item for item in rubric["items"] if item["check"] and item["check"]["kind"] == "key"]
        result = await call(client, "make_music", request="a tune", rubric=rubric)
    assert [each["item"] for each in result["verdicts"] if each["source"] == "stated"] == ["in G major"]


async def test_files_are_verified_and_ranked():
    for name, key in (("a", "Ab"), ("b", "G")):
        Path(f"{name}.abc").write_text(TUNE.format(key=key))
    async with connected() as client:
        verified = await call(client, "verify_file", file="a.abc", request="in G major")
        ranked = await call(client, "rank_files", files=["."], request="in G major")
    assert (verified["wishes"]["missed"], verified["verdicts"][0]["passed"]) == (1, False)
    assert [Path(each["file"]).name for each in ranked["files"]] == ["b.abc", "a.abc"]
