"""Submit, poll and save: everything that the remote backends share.

A take's receipt records how far its submit got, so that no crash pays for it twice:

    none          nothing was started, and it is safe to submit
    "sent"        a submit went out, and whether it was accepted is not known
    "task:<id>"   it was accepted, and can be collected
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from mira import audio
from mira._support.http.errors import Busy, TransientError, Unreachable
from mira._support.http.retry import Outcome, RetryPolicy
from mira.backends.lyrics import words, words_to_sing
from mira.backends.remote.connection import Connection, Files
from mira.backends.remote.refusals import Censored, NotFound, Refused
from mira.backends.remote.replies import Reply
from mira.core.backend import BackendInfo, Job
from mira.core.errors import BackendUnavailable, ConfigError, GenerationFailed, InputError
from mira.core.settings import Settings

BILLED = "Every take is billed. This adapter was tested against a stand-in, and has never met the real service."

OUTAGE_S = 60.0
"""How long a server may be down, without a break, before the run stops."""
FIRST_PAUSE_S = 0.1
TASK, IN_BATCH = "task:", "#"

_SENT = "sent"
_NOT_REPEATED = "It may have started a job, so it is not sent again."
_LONGEST_SUBMIT_PAUSE_S = 10.0


@dataclass(frozen=True)
class Submission:
    """The request that starts one take."""

    path: str
    body: Mapping[str, object]
    files: Files | None = None


class RemoteBackend(ABC):
    """A generator behind HTTP. An adapter maps a job to a request, and the replies back."""

    info: BackendInfo
    _needs_key: ClassVar[bool] = True

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings or Settings.load()
        self._server = self._connection(self._settings)

    def check(self) -> None:
        self._check_settings()

    def generate(self, job: Job) -> Mapping[str, Path]:
        with self._exchange():
            return {"audio": self._save(self._obtain(job), job.folder)}

    @contextmanager
    def _exchange(self) -> Iterator[None]:
        self._check_settings()
        try:
            yield
        # A cause would carry the server's words unscrubbed.
        except BackendUnavailable as error:
            raise BackendUnavailable(self._server.safe_message(error)) from None
        except GenerationFailed as error:
            raise GenerationFailed(self._server.safe_message(error)) from None

    @abstractmethod
    def _connection(self, settings: Settings) -> Connection: ...

    @abstractmethod
    def _submission(self, job: Job) -> Submission: ...

    @abstractmethod
    def _obtain(self, job: Job) -> bytes: ...

    def _submit(self, job: Job, read: Callable[[Reply], Outcome], **changes: object) -> Outcome:
        """Send the submission, with any `changes` to its body, and again only while no job can have started."""
        title, limit_s = self._server.title, self._server.limit_s
        if job.receipt is not None:
            raise GenerationFailed(f"The run was interrupted during this take's submit to {title}. {_NOT_REPEATED}")
        self._check_job(job)
        submission = self._submission(job)
        body = {**submission.body, **changes}

        def send() -> Outcome:
            job.save_receipt(_SENT)
            try:
                return read(self._server.post(submission.path, body, files=submission.files, quiet_s=limit_s))
            except (Busy, Unreachable, Refused) as error:
                job.save_receipt(None)
                if isinstance(error, Busy):
                    job.warn(f"{title} was busy, so mira waited its turn.")
                raise

        try:
            return self._retry(send, job, Busy, Unreachable, pause_s=_LONGEST_SUBMIT_PAUSE_S)
        except (Busy, Unreachable) as error:
            raise BackendUnavailable(f"{title} {error}. The take was not started. Resume the run later.") from error
        except TransientError as error:
            raise GenerationFailed(f"{title} {error} after the submit. {_NOT_REPEATED}") from error

    def _check_job(self, job: Job) -> None:
        """The planner sees to all this. Other callers must not pay for what the service would cut or garble."""
        info = self.info
        lyrics = words_to_sing(job, info.name) if info.needs_lyrics else words(job)
        for name, text, limit in (
            ("prompt", job.prompt, info.max_prompt_characters),
            ("lyrics", lyrics or "", info.max_lyrics_characters),
        ):
            if limit and len(text) > limit:
                raise BackendUnavailable(
                    f"The {info.name} backend takes {limit} characters of {name}, not {len(text)}. Shorten the {name}."
                )

    def _check_settings(self) -> None:
        self._server.check()
        if self._needs_key and not self._server.has_key:
            raise ConfigError(f"The {self.info.name} backend needs a key. Set {self._server.key_variable}.")

    def _save(self, sound: bytes, folder: Path, name: str = "take") -> Path:
        """Name the file by what it holds, whatever the service called it."""
        path = folder / name
        path.write_bytes(sound)
        try:
            audio.read(path)
        except InputError as error:
            path.unlink()
            raise GenerationFailed(
                f"{self._server.title} sent {len(sound):,} bytes that are not a whole audio file."
            ) from error
        return path.replace(path.with_suffix(audio.probe(path).suffix))

    def _retry(self, step: Callable[[], Outcome], job: Job, *kinds: type[TransientError], pause_s: float) -> Outcome:
        policy = RetryPolicy(
            tries=dict.fromkeys(kinds, math.inf),
            limit_s=self._server.limit_s,
            outage_s=OUTAGE_S,
            first_pause_s=FIRST_PAUSE_S,
            longest_pause_s=pause_s,
        )
        return policy.run(step, job.stopping)


class BlockingBackend(RemoteBackend):
    """A service that answers a submit with the take itself. A lost answer cannot be fetched again."""

    @abstractmethod
    def _audio(self, reply: Reply) -> bytes: ...

    def _obtain(self, job: Job) -> bytes:
        return self._submit(job, self._audio)


class PollingBackend(RemoteBackend):
    """A service that answers a submit with a task id."""

    _longest_poll_pause_s: ClassVar[float] = 5.0

    @abstractmethod
    def _task_id(self, reply: Reply) -> str: ...

    @abstractmethod
    def _poll(self, task: str, job: Job) -> bytes:
        """Ask once, and return the audio or raise `Pending`. It is repeated freely, so it must start nothing."""

    def _obtain(self, job: Job) -> bytes:
        if job.receipt is not None and job.receipt.startswith(TASK):
            return self._collect(job.receipt.removeprefix(TASK), job)
        task = self._submit(job, self._task_id)
        job.save_receipt(TASK + task)
        return self._collect(task, job)

    def _submit_together(self, jobs: Sequence[Job], **changes: object) -> None:
        """Start one task for several takes. Each is then collected as "<id>#<its place in the batch>"."""

        def save_receipts(receipt: str | None) -> None:
            for job in jobs:
                job.save_receipt(receipt)

        with self._exchange():
            task = self._submit(replace(jobs[0], save_receipt=save_receipts), self._task_id, **changes)
        for place, job in enumerate(jobs):
            job.save_receipt(f"{TASK}{task}{IN_BATCH}{place}")

    def _collect(self, task: str, job: Job) -> bytes:
        title = self._server.title
        try:
            return self._retry(lambda: self._poll(task, job), job, TransientError, pause_s=self._longest_poll_pause_s)
        except TransientError as error:
            raise BackendUnavailable(f"{title} {error}. Resume the run later to collect task {task}.") from error
        except NotFound as error:
            raise GenerationFailed(f"Task {task} is lost or has expired. {error}") from error
        except Censored as error:
            # The task will answer the same for ever, so a resume writes the take off and goes on.
            raise (GenerationFailed if job.receipt else BackendUnavailable)(str(error)) from error
