"""ACE-Step 1.5, over its REST server."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Generic

from pydantic import Field, Json

from mira import audio
from mira._support.http.errors import Busy, Pending, ServerFault, Unreachable
from mira._support.http.retry import pause
from mira.backends import ace_step_edits, ace_step_fields
from mira.backends.remote.backend import IN_BATCH, PollingBackend, Submission
from mira.backends.remote.connection import Connection
from mira.backends.remote.refusals import Refused
from mira.backends.remote.replies import AnyMessage, Message, Reply
from mira.core.backend import BackendInfo, Job
from mira.core.errors import BackendUnavailable, ConfigError, GenerationFailed
from mira.core.settings import Settings

HEALTH_S = 2.0
SECOND_LOOK_S = 2.0
"""Far longer than the moments between a job's states, in which the server counts it nowhere."""

_RATE = 48_000
_PENDING, _DONE = 0, 1
_FIELD_OF_META = {"bpm": "bpm", "keyscale": "key_scale", "timesignature": "time_signature"}


class _Wrapped(Message, Generic[AnyMessage]):
    data: AnyMessage


class _Health(Message):
    models_initialized: bool | None = None
    loaded_model: str | None = None


class _Accepted(Message):
    task_id: str = Field(min_length=1)


class _Counts(Message):
    running: int


class _Stats(Message):
    jobs: _Counts
    queue_size: int
    """Unlike `jobs.queued`, this leaves out the jobs that were turned away."""


class _Item(Message):
    file: str | None = None
    progress: float | None = None
    error: str | None = None
    seed_value: str | None = None
    dit_model: str | None = None
    metas: Mapping[str, object] | None = None


class _Task(Message):
    status: int
    """The one to trust. That of an item stays 0 when a job times out."""
    result: Json[list[_Item]]


class _Tasks(Message):
    data: list[_Task] = Field(min_length=1)


class _NotInBatch(GenerationFailed):
    """A batch is over, and has not made this take."""


class AceStep(PollingBackend):
    info = BackendInfo(
        name="ace-step",
        summary="ACE-Step 1.5 on a server that you run.",
        licence="MIT",
        controls=frozenset({"tempo", "key", "meter", "duration", "instrument"}),
        width=1,  # The server runs one job at a time.
        max_prompt_characters=ace_step_fields.MAX_CAPTION_CHARACTERS,
        max_seconds=ace_step_fields.MAX_SECONDS,
        sings=True,
        needs_lyrics=True,
        max_lyrics_characters=4096,
        operations=ace_step_edits.OPERATIONS | {"cover"},
        max_batch=8,  # A ninth take fails the whole job.
    )
    _needs_key = False
    _longest_poll_pause_s = 1.0

    def __init__(self, settings: Settings | None = None) -> None:
        super().__init__(settings)
        self._batches_fail = False
        self._use_model(None)

    def check(self) -> None:
        super().check()
        try:
            self._use_model(self._health().loaded_model)
        except (Pending, Busy):
            return  # It answers nothing while it loads its model.
        except (Unreachable, ServerFault, Refused, GenerationFailed) as error:
            found = "Nothing answers" if isinstance(error, Unreachable) else "No ACE-Step server answers"
            raise ConfigError(
                f"{found} at {self._server.address}. Start the server with `uv run acestep-api` in a checkout of "
                "ACE-Step-1.5, or set MIRA_ACE_STEP_URL to where it runs."
            ) from None

    def submit_batch(self, jobs: Sequence[Job]) -> None:
        if not self._batches_fail:
            # A take with no seed of its own would get a random one.
            self._submit_together(jobs, batch_size=len(jobs), seed=",".join(str(job.seed) for job in jobs))

    def _use_model(self, servers_own: str | None) -> None:
        self.info = ace_step_edits.on_model(self.info, self._settings.ace_step_model or servers_own or "")

    def _connection(self, settings: Settings) -> Connection:
        return Connection(
            title="ACE-Step",
            url=settings.ace_step_url,
            url_variable="MIRA_ACE_STEP_URL",
            key=settings.ace_step_api_key,
            key_variable="ACESTEP_API_KEY",
            limit_s=settings.take_timeout_s,
        )

    def _submission(self, job: Job) -> Submission:
        model = self._settings.ace_step_model
        body = ace_step_fields.fields(job, thinking=self._settings.ace_step_thinking)
        body |= {"model": model} if model else {}
        if not ace_step_edits.is_edit(job):
            return Submission("/release_task", body)
        body |= ace_step_edits.fields(job, self.info)
        source, upload = ace_step_edits.source(job, _RATE), job.folder / "source.wav"
        audio.write(source, upload)
        # In any other mask mode the model is told to make the whole piece anew.
        body |= {"chunk_mask_mode": "explicit", "audio_duration": source.seconds}
        return Submission("/release_task", body, {"src_audio": (upload.name, upload.read_bytes())})

    def _obtain(self, job: Job) -> bytes:
        try:
            return super()._obtain(job)
        except _NotInBatch:
            # A card may lack the memory for a batch, which was mira's idea and so must not cost the user a take.
            self._batches_fail = True
            job.warn("ACE-Step did not finish a batch of takes, so mira asked for the missing ones one at a time.")
            job.save_receipt(None)
            return super()._obtain(replace(job, receipt=None))

    def _task_id(self, reply: Reply) -> str:
        return reply.read(_Wrapped[_Accepted]).data.task_id

    def _poll(self, task: str, job: Job) -> bytes:
        task, in_batch, place = task.partition(IN_BATCH)
        state, index = self._state(task), int(place or 0)
        failed = _NotInBatch if in_batch else GenerationFailed
        if state.status == _PENDING:
            # An unknown id reads as pending too, but with no items.
            if not state.result or self._died(task, state, job):
                raise failed(f"ACE-Step has lost task {task}, as it does when it restarts.")
            raise Pending("has not finished the take in time")
        if state.status != _DONE:
            raise failed(self._why_failed(state.result[0] if state.result else _Item(), job))
        item = state.result[index] if index < len(state.result) else _Item()
        if not item.file:
            raise failed("ACE-Step reported a take, but saved no file. The server's log says why.")
        self._warn_of_changes(item, index, job)
        kind, model = job.operation.kind, item.dit_model
        if kind in ace_step_edits.ON_TRACKS and model and not ace_step_edits.is_base(model):
            self.info = ace_step_edits.on_model(self.info, model)
            raise GenerationFailed(f"The ACE-Step server used {model}, and only a base model can {kind} a track.")
        return self._server.get(item.file).body

    def _state(self, task: str) -> _Task:
        return self._server.post("/query_result", {"task_id_list": [task]}).read(_Tasks).data[0]

    def _health(self) -> _Health:
        return self._server.get("/health", quiet_s=HEALTH_S).read(_Wrapped[_Health]).data

    def _died(self, task: str, state: _Task, job: Job) -> bool:
        """A job that was running at a restart reads as running ever after, on a server that has nothing to do."""
        # The second question is for a job that finished just before the first.
        if not self._is_idle() or self._state(task) != state:
            return False
        pause(job.stopping, SECOND_LOOK_S)
        return self._is_idle() and self._state(task) == state

    def _is_idle(self) -> bool:
        try:
            stats = self._server.get("/v1/stats").read(_Wrapped[_Stats]).data
        except (Refused, ServerFault):
            return False  # A proxy may not pass this route on.
        return not stats.jobs.running and not stats.queue_size

    def _why_failed(self, item: _Item, job: Job) -> str:
        # `progress_text` is no reason: it is the latest line of the log, from any job.
        if item.error and not self._health().models_initialized:
            job.save_receipt(None)  # The job is dead and made nothing, so a resume may submit it afresh.
            raise BackendUnavailable(f"ACE-Step cannot load its model ({item.error}). Mend and restart the server.")
        return f"ACE-Step's job failed: {item.error or 'the reason is only in its log'}."

    def _warn_of_changes(self, item: _Item, index: int, job: Job) -> None:
        # Every item lists the seeds of its whole batch.
        if item.seed_value and item.seed_value.replace(" ", "").split(",")[index : index + 1] != [str(job.seed)]:
            job.warn("The ACE-Step server ignored the seed, so takes cannot be repeated. Update the server.")
        if (model := self._settings.ace_step_model) and item.dit_model not in (None, model):
            job.warn(f"The ACE-Step server used {item.dit_model}, not {model}. Check MIRA_ACE_STEP_MODEL.")
        sent, used = ace_step_fields.musical_values(job.controls), item.metas or {}
        if any(name not in sent and used.get(meta) not in (None, "", "N/A") for meta, name in _FIELD_OF_META.items()):
            job.warn(
                "The ACE-Step server's language model chose a tempo, key or meter, which the seed does not fix. "
                "Start the server with ACESTEP_INIT_LLM=false to prevent that."
            )
