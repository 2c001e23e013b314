"""Running a workflow on a ComfyUI server.

The server runs a repeated prompt id again, and reads an unknown one as unfinished. So mira chooses the id and journals
it before the submit, and asks the queue and the history before it sends anything twice. Besides those of
`remote/backend.py`, a receipt may be "sent:<id>": the submit may or may not have arrived.
"""

import uuid
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from urllib.parse import quote, urlencode

from pydantic import JsonValue, RootModel

from mira._support.http.errors import Busy, Pending, ServerFault, TransientError, Unreachable
from mira._support.http.retry import pause
from mira.backends import ace_step_fields
from mira.backends.lyrics import words
from mira.backends.remote.backend import TASK, PollingBackend, Submission
from mira.backends.remote.comfyui import faults
from mira.backends.remote.comfyui.workflow import Workflow
from mira.backends.remote.connection import Connection
from mira.backends.remote.refusals import Refused
from mira.backends.remote.replies import Message, Reply
from mira.core.backend import BackendInfo, Job
from mira.core.errors import BackendUnavailable, ConfigError, GenerationFailed
from mira.core.settings import Settings

HEALTH_S = 2.0
SECOND_LOOK_S = 2.0
"""The server validates a workflow before it queues it, and until then lists it nowhere."""

_SENT = "sent:"
_MUSICAL = {"tempo": "bpm", "key": "key_scale", "meter": "time_signature"}
_UNLISTED_TONICS = {"Cb": "B", "Fb": "E", "E#": "F", "B#": "C"}


class _Accepted(Message):
    prompt_id: str
    node_errors: dict[str, faults.NodeErrors] = {}


class _Queue(Message):
    """The second field of an entry is its prompt id."""

    queue_running: list[list[JsonValue]]
    queue_pending: list[list[JsonValue]]


class _File(Message):
    filename: str
    subfolder: str = ""
    type: str = "output"


class _Output(Message):
    audio: list[_File] = []


class _Status(Message):
    status_str: str
    messages: list[tuple[str, faults.Report]] = []


class _Ended(Message):
    outputs: dict[str, _Output] = {}
    status: _Status


class _History(RootModel[dict[str, _Ended]]):
    pass


class ComfyUi(PollingBackend):
    info = BackendInfo(
        name="comfyui",
        summary="Your own workflow, on a ComfyUI server that you run.",
        licence="that of the workflow's model",
        width=1,  # The server runs one job at a time.
    )
    _needs_key = False
    _longest_poll_pause_s = 1.0

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        with suppress(ConfigError):  # `check` raises it.
            self.info = _described(self.info, self._workflow)

    def check(self) -> None:
        super().check()
        try:
            self._server.get("/queue", quiet_s=HEALTH_S).read(_Queue)
        except (Pending, Busy):
            return  # It may answer nothing while it loads a model.
        except (Unreachable, ServerFault, Refused, GenerationFailed) as error:
            found = "Nothing answers" if isinstance(error, Unreachable) else "No ComfyUI server answers"
            raise ConfigError(
                f"{found} at {self._server.address}. Start ComfyUI, or set MIRA_COMFYUI_URL to where it runs."
            ) from None

    @cached_property
    def _workflow(self) -> Workflow:
        return Workflow.read(self._settings.comfyui_workflow, self._settings.comfyui_inputs)

    def _check_settings(self) -> None:
        super()._check_settings()
        self.info = _described(self.info, self._workflow)

    def _connection(self, settings: Settings) -> Connection:
        return Connection(
            title="ComfyUI",
            url=settings.comfyui_url,
            url_variable="MIRA_COMFYUI_URL",
            key=settings.comfyui_api_key,
            key_variable="MIRA_COMFYUI_API_KEY",
            limit_s=settings.take_timeout_s,
            raise_own_error=faults.raise_if_rejected,
        )

    def _submission(self, job: Job) -> Submission:
        workflow = self._workflow
        values = _values(job, workflow)
        if kept := [field for field in _MUSICAL if field in workflow.inputs and field not in values]:
            said = ", ".join(f"{field} ({workflow.value(field)})" for field in kept)
            job.warn(f"The workflow cannot leave these open, so it keeps its own {said}.")
        return Submission("/prompt", {"prompt": workflow.filled(values)})

    def _obtain(self, job: Job) -> bytes:
        if job.receipt and job.receipt.startswith(TASK):
            return super()._obtain(job)
        task = (job.receipt or "").removeprefix(_SENT) or str(uuid.uuid4())
        if not (job.receipt and self._has_arrived(task, job)):
            task = self._send(task, job)
        job.save_receipt(TASK + task)
        return self._collect(task, job)

    def _send(self, task: str, job: Job) -> str:
        """Submit under this id, and return the one that the server uses."""

        def read(reply: Reply) -> str:
            if errors := reply.read(_Accepted).node_errors:
                job.warn(f"Only a part of the workflow runs. {faults.of_nodes(errors)}")
            return self._task_id(reply)

        marked = replace(job, receipt=None, save_receipt=lambda sent: job.save_receipt(sent and _SENT + task))
        try:
            return self._submit(marked, read, prompt_id=task)
        except GenerationFailed:
            if self._has_arrived(task, job):  # Only the answer was lost.
                return task
            raise

    def _has_arrived(self, task: str, job: Job) -> bool:
        def look() -> bool:
            return self._is_queued(task) or self._ended(task) is not None

        try:
            if self._retry(look, job, TransientError, pause_s=self._longest_poll_pause_s):
                return True
            pause(job.stopping, SECOND_LOOK_S)
            return self._retry(look, job, TransientError, pause_s=self._longest_poll_pause_s)
        except TransientError as error:
            raise BackendUnavailable(f"ComfyUI {error}. Resume the run later to look for job {task}.") from error

    def _task_id(self, reply: Reply) -> str:
        return reply.read(_Accepted).prompt_id

    def _poll(self, task: str, job: Job) -> bytes:
        # A job moves from the queue to the history, so in this order it cannot slip between the two questions.
        if self._is_queued(task):
            raise Pending("has not finished the take in time")
        if (ended := self._ended(task)) is None:
            raise GenerationFailed(f"ComfyUI has lost job {task}, as it does when it restarts or its queue is cleared.")
        if ended.status.status_str != "success":
            raise GenerationFailed(faults.of_failure(ended.status.messages))
        return self._server.get(f"/view?{urlencode(_take_among(ended, job).model_dump())}").body

    def _is_queued(self, task: str) -> bool:
        queue = self._server.get("/queue").read(_Queue)
        return any(entry[1:2] == [task] for entry in (*queue.queue_running, *queue.queue_pending))

    def _ended(self, task: str) -> _Ended | None:
        return self._server.get(f"/history/{quote(task, safe='')}").read(_History).root.get(task)


def _described(info: BackendInfo, workflow: Workflow) -> BackendInfo:
    fields, sings = workflow.inputs.keys(), "lyrics" in workflow.inputs
    controls = fields & {"duration", *_MUSICAL}
    facts = {
        "controls": frozenset(controls | {"instrument"} if sings else controls),
        "seeded": "seed" in fields,
        "sings": sings,
        "needs_lyrics": sings,
        "controls_in_prompt": not workflow.is_ace_step and bool(fields & _MUSICAL.keys()),
    }
    if workflow.is_ace_step:
        facts |= {
            "max_prompt_characters": ace_step_fields.MAX_CAPTION_CHARACTERS,
            "max_seconds": ace_step_fields.MAX_SECONDS,
        }
    if "seed" not in fields:
        facts["caveat"] = (
            "mira sets no seed in this workflow, and ComfyUI answers a repeated prompt with the same take. "
            "Name a seed's input as MIRA_COMFYUI_INPUTS=seed=NODE.INPUT."
        )
    return info.model_copy(update=facts)


def _values(job: Job, workflow: Workflow) -> dict[str, object]:
    """By field. Tempo, key and meter are spelt as ACE-Step's nodes take them."""
    musical = ace_step_fields.musical_values(job.controls)
    values = {field: musical[name] for field, name in _MUSICAL.items() if name in musical}
    if "key" in values:
        tonic, mode = str(values["key"]).split()
        values["key"] = f"{_UNLISTED_TONICS.get(tonic, tonic)} {mode}"
    values |= {"prompt": job.prompt, "lyrics": words(job), "language": ace_step_fields.language(job), "seed": job.seed}
    if workflow.is_ace_step:
        own = ace_step_fields.fields(job)
        values |= {"prompt": own["prompt"], "lyrics": own["lyrics"]}
    if duration := job.controls.duration:
        values["duration"] = musical["audio_duration"] if workflow.is_ace_step else max(duration.seconds, 1)
    return values


def _take_among(ended: _Ended, job: Job) -> _File:
    """A saved file comes before a preview. Output nodes differ, so they are known only by having audio."""
    files = [file for output in ended.outputs.values() for file in output.audio]
    if not files:
        job.save_receipt(None)  # The job is over and made nothing, so a resume may submit the mended workflow.
        raise BackendUnavailable("The workflow ran, but gave no audio. Add a Save Audio node, and export it again.")
    saved = [file for file in files if file.type == "output"] or files
    if len(saved) > 1:
        job.warn("The workflow saves several audio files, and mira takes the last. Mute the other Save Audio nodes.")
    return saved[-1]
