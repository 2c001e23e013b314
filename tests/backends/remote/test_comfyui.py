"""Against a stand-in that answers as a real ComfyUI 0.3.64 did."""

import json
import tempfile
from pathlib import Path

import pytest

from mira import Agent, RunFailed
from mira.backends.remote.comfyui import ComfyUi
from mira.backends.remote.comfyui import backend as comfyui
from mira.core.backend import Job
from mira.core.checks import Duration, Key, Meter, Tempo
from mira.core.controls import Controls
from mira.core.errors import BackendUnavailable, ConfigError, GenerationFailed
from mira.core.settings import Settings
from mira.testing import BackendContract
from tests.backends.remote.servers import DROP, Answer, Server, tone


def node(class_type, **inputs):
    return {"class_type": class_type, "inputs": inputs, "_meta": {"title": class_type}}


def graph(positive, negative, latent):
    return {
        "1": node("CheckpointLoaderSimple", ckpt_name="model.safetensors"),
        "2": positive,
        "3": negative,
        "4": latent,
        "5": node("KSampler", model=["1", 0], positive=["2", 0], negative=["3", 0], latent_image=["4", 0], seed=99),
        "6": node("VAEDecodeAudio", samples=["5", 0], vae=["1", 2]),
        "7": node("SaveAudio", audio=["6", 0], filename_prefix="audio/a song"),
    }


MUSICAL = {"bpm": 120, "keyscale": "C major", "timesignature": "4", "language": "en"}
ACE_STEP = graph(
    node("TextEncodeAceStepAudio1.5", tags="old", lyrics="old", seed=["8", 0], duration=120, **MUSICAL),
    node("ConditioningZeroOut", conditioning=["2", 0]),
    node("EmptyAceStep1.5LatentAudio", seconds=120, batch_size=4),
) | {"8": node("PrimitiveInt", value=99)}
STABLE_AUDIO = graph(
    node("CLIPTextEncode", text="old"), node("CLIPTextEncode", text="hiss"), node("EmptyLatentAudio", seconds=47)
)
CUSTOM = {"1:2": node("Hummer", words="old", dice=0, speed=90), "7": node("SaveAudio", audio=["1:2", 0])}


class ComfyUiServer(Server):
    """A job stays in the queue for the first question about it. Like the real one, it runs a repeated id again."""

    def __init__(self):
        super().__init__()
        self.queue, self.history, self.ending = [], {}, {}
        self.loses_the_answer = False

    def answer(self, request):
        match request.method, request.path.split("/")[1:]:
            case "POST", ["prompt"]:
                self.accept(request)
                self.queue.append(task := request.json["prompt_id"])
                return DROP if self.loses_the_answer else {"prompt_id": task, "number": 0, "node_errors": {}}
            case "GET", ["queue"]:
                running, self.queue = self.queue, []
                self.history |= {task: self._ended(task) for task in running}
                return {"queue_running": [[0, task, {}, {}, ["7"]] for task in running], "queue_pending": []}
            case "GET", ["history", task]:
                return {task: self.history[task]} if task in self.history else {}
            case "GET", ["view"] if (request.query["type"], request.query["subfolder"]) == (["output"], ["a & b"]):
                return tone(int(request.query["filename"][0].removesuffix(".flac")), "flac")
        return Answer(404)

    def _ended(self, task):
        nodes = next(job["prompt"] for job in self.jobs if job["prompt_id"] == task)
        seed = nodes["5"]["inputs"]["seed"] if "5" in nodes else 0
        saved = {"filename": f"{seed}.flac", "subfolder": "a & b", "type": "output"}
        outputs = {"7": {"audio": [saved]}, "9": {"audio": [saved | {"type": "temp"}]}, "10": {"text": ["hello"]}}
        messages = [["execution_start", {"prompt_id": task}], ["execution_success", {"prompt_id": task}]]
        status = {"status_str": "success", "completed": True, "messages": messages}
        return {"outputs": outputs, "status": status} | self.ending


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(comfyui, "SECOND_LOOK_S", 0.01)
    with ComfyUiServer() as server:
        yield server


@pytest.fixture
def backend_for(server):
    def make(workflow=ACE_STEP, inputs=""):
        Path("workflow.json").write_text(workflow if isinstance(workflow, str) else json.dumps(workflow))
        return ComfyUi(Settings(comfyui_url=server.url, comfyui_workflow="workflow.json", comfyui_inputs=inputs))

    return make


@pytest.fixture
def backend(backend_for):
    return backend_for()


def take(backend, *checks, **fields):
    job = Job(prompt="calm piano", folder=Path(tempfile.mkdtemp(dir=".")), controls=Controls.of(checks), **fields)
    return backend.generate(job)["audio"]


def sent(server):
    return {name: each["inputs"] for name, each in server.jobs[-1]["prompt"].items()}


class TestContract(BackendContract):
    pass


def test_every_input_of_ace_step_is_filled_wherever_it_stands(backend, server):
    checks = Tempo(bpm=92.4), Key(tonic="Eb", mode="minor"), Meter(signature="6/8"), Duration(seconds=30)
    assert take(backend, *checks, seed=7, lyrics="Guten Morgen, liebe Sonne, wir sind schon wach").suffix == ".flac"
    inputs = sent(server)
    assert inputs["2"] == {
        "tags": "calm piano",
        "lyrics": "Guten Morgen, liebe Sonne, wir sind schon wach",
        "language": "de",
        "seed": 7,
        "duration": 30,
        "bpm": 92,
        "keyscale": "Eb minor",
        "timesignature": "6",
    }
    assert (inputs["4"], inputs["5"]["seed"]) == ({"seconds": 30, "batch_size": 1}, 7)
    assert server.jobs[0]["prompt"]["1"] == ACE_STEP["1"]


def test_what_is_not_asked_keeps_the_workflows_value_and_is_named(backend, server):
    warnings = []
    take(backend, Tempo(bpm=80), Key(tonic="D", mode="dorian"), warn=warnings.append)
    inputs = sent(server)["2"]
    assert (inputs["keyscale"], inputs["duration"], inputs["lyrics"]) == ("C major", 120, "[Instrumental]")
    assert "D dorian" in inputs["tags"]
    assert warnings == ["The workflow cannot leave these open, so it keeps its own key (C major), meter (4)."]


def test_a_negative_prompt_is_left_alone(backend_for, server):
    backend = backend_for(STABLE_AUDIO)
    take(backend, Duration(seconds=4))
    assert [sent(server)[name] for name in "234"] == [
        {"text": "calm piano"},
        {"text": "hiss"},
        {"seconds": 4, "batch_size": 1},
    ]
    assert (backend.info.controls, backend.info.sings) == ({"duration"}, False)


def test_the_user_maps_other_nodes(backend_for, server):
    take(backend_for(CUSTOM, "prompt=1:2.words, seed=1:2.dice, tempo=1:2.speed"), Tempo(bpm=70), seed=3)
    assert sent(server)["1:2"] == {"words": "calm piano", "dice": 3, "speed": 70}
    unseeded = backend_for(ACE_STEP, "seed=")
    take(unseeded, seed=3)
    assert (sent(server)["5"]["seed"], unseeded.info.seeded) == (99, False)


@pytest.mark.parametrize(
    ("workflow", "inputs", "said"),
    [
        ({"nodes": [], "links": []}, "", r"editor's own format.*Export \(API\)"),
        ("{", "", "is not JSON"),
        ([1], "", "is not a ComfyUI workflow"),
        (CUSTOM, "", "no input for the prompt.*: 1:2.words"),
        (CUSTOM, "promt=1:2.words", "a field from: prompt"),
        (CUSTOM, "prompt=3.words", r"node 3, which the workflow lacks. It has: 1:2 \(Hummer\)"),
        (CUSTOM, "prompt=1:2.text", "are: words, dice, speed"),
    ],
)
def test_a_workflow_that_cannot_be_used_is_refused_before_a_run(backend_for, server, workflow, inputs, said):
    with pytest.raises(ConfigError, match=said):
        Agent(backend_for(workflow, inputs)).refine("piano", out="run")
    assert not server.requests
    assert not Path("run").exists()


def test_the_check_says_what_is_missing(backend, deaf_url):
    with pytest.raises(ConfigError, match="MIRA_COMFYUI_WORKFLOW"):
        ComfyUi().check()
    with pytest.raises(ConfigError, match=r"Nothing answers.*MIRA_COMFYUI_URL"):
        ComfyUi(Settings(comfyui_url=deaf_url, comfyui_workflow="workflow.json")).check()


def test_the_id_is_journalled_before_the_submit(backend, server):
    receipts = []
    take(backend, save_receipt=lambda receipt: receipts.append((receipt, len(server.requests))))
    task = server.jobs[0]["prompt_id"]
    assert receipts == [(f"sent:{task}", 0), (f"task:{task}", 1)]


@pytest.mark.parametrize("stage", ["sent", "task"])
@pytest.mark.parametrize("still_queued", [True, False])
def test_a_resume_collects_the_job_and_does_not_run_it_again(backend, server, stage, still_queued):
    first = take(backend, seed=5).read_bytes()
    task = server.jobs[0]["prompt_id"]
    if still_queued:
        server.queue, server.history = [task], {}
    assert take(backend, seed=5, receipt=f"{stage}:{task}").read_bytes() == first
    assert len(server.jobs) == 1


def test_a_submit_that_never_arrived_is_sent_but_a_job_that_was_lost_is_not(backend, server):
    take(backend, receipt="sent:abc")
    with pytest.raises(GenerationFailed, match="lost job def"):
        take(backend, receipt="task:def")
    assert [job["prompt_id"] for job in server.jobs] == ["abc"]


def test_a_lost_answer_does_not_lose_the_take(backend, server):
    server.loses_the_answer = True
    assert take(backend).exists()
    assert len(server.jobs) == 1


def rejection(kind, message, *errors):
    nodes = {"1": {"class_type": "CheckpointLoaderSimple", "errors": errors}} if errors else {}
    return Answer(
        400, {"error": {"type": kind, "message": message, "details": "", "extra_info": {}}, "node_errors": nodes}
    )


def bad_value(value):
    error = {"type": "value_not_in_list", "message": "Value not in list", "details": f"{value!r} not in []"}
    return rejection("prompt_outputs_failed_validation", "Failed", error | {"extra_info": {"received_value": value}})


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (bad_value("model.safetensors"), "lacks the weights model.safetensors for node 1.*models folder"),
        (bad_value("H major"), "node 1.*'H major' not in.*export it again"),
        (rejection("invalid_prompt", "Cannot execute because node X does not exist."), "node X.*custom nodes"),
        (rejection("prompt_no_outputs", "Prompt has no outputs"), "Add a Save Audio node"),
    ],
)
def test_a_refused_workflow_stops_the_run_and_costs_no_take(backend, server, answer, said):
    server.script("/prompt", answer)
    agent = Agent(backend, verifiers=[], budget=1)
    with pytest.raises(RunFailed, match=said):
        agent.refine("piano", out="run")
    assert agent.resume("run").best.id == "t1"
    assert len(server.jobs) == 1


@pytest.mark.parametrize(
    ("event", "cause", "said"),
    [
        ("execution_error", "bad shape\n", r"node 5 \(KSampler\) crashed: bad shape. Run the workflow in ComfyUI"),
        ("execution_error", "CUDA out of memory.", "--lowvram"),
        ("execution_interrupted", "", "stopped in ComfyUI"),
    ],
)
def test_a_crash_names_its_node(backend, server, event, cause, said):
    report = {"node_id": "5", "node_type": "KSampler", "exception_message": cause}
    server.ending = {
        "outputs": {},
        "status": {"status_str": "error", "completed": False, "messages": [[event, report]]},
    }
    with pytest.raises(GenerationFailed, match=said):
        take(backend)


def test_a_workflow_without_audio_may_be_mended_and_sent_again(backend, server):
    server.ending, receipts = {"outputs": {"7": {"images": []}}}, []
    with pytest.raises(BackendUnavailable, match="gave no audio"):
        take(backend, save_receipt=receipts.append)
    assert receipts[-1] is None


def test_a_deleted_file_fails_only_its_take(backend, server):
    server.script("/view", Answer(404))
    with pytest.raises(GenerationFailed, match="lost or has expired"):
        take(backend)
