"""The runs that the service owes. Each has a ticket on disk from before it is accepted until after it ends.

Tickets tell a restarted service which unfinished runs are its own: one that someone stopped with Ctrl-C is not.
"""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from mira._support.storage import store, writing
from mira.core.errors import InputError, RunInUse, StorageError, WorkerLost, describe
from mira.jobs import operations
from mira.jobs.attendance import TICKETS, ticket
from mira.jobs.pool import Pool
from mira.service.errors import HttpError

MAX_CRASHES = 3
"""A run that has taken this many workers with it is failed."""
RETRY_S = 1
RETRY_AFTER_S = 5

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Job:
    folder: Path
    crashes: int = 0
    future: Future[Any] | None = None


class Queue:
    """Entering it takes up the tickets that an earlier service left. Leaving it keeps them for the next."""

    def __init__(self, runs: Path, pool: Pool, limit: int) -> None:
        self._runs = runs
        self._tickets = runs / TICKETS
        self._pool = pool
        self._limit = limit
        # A run that is resumed just as it ends has two jobs for a moment.
        self._jobs: dict[Path, list[_Job]] = {}
        self._closed = False
        self._lock = threading.RLock()

    def __enter__(self) -> Self:
        with writing(self._tickets):
            self._tickets.mkdir(parents=True, exist_ok=True)
            tickets = sorted(self._tickets.glob("[!.]*"), key=lambda each: each.stat().st_mtime_ns)
            jobs = [_Job(self._runs / os.fsdecode(each.read_bytes())) for each in tickets]
        self._jobs = {job.folder: [job] for job in jobs}
        for job in jobs:
            self._start(job)
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True

    def __len__(self) -> int:
        return len(self._jobs)

    def __contains__(self, folder: Path) -> bool:
        return folder in self._jobs

    @contextmanager
    def place(self, folder: Path) -> Iterator[None]:
        """Hold a place while the caller writes the run's journal. Unless that fails, the run is then worked on."""
        job = _Job(folder)
        with self._lock:
            if folder not in self._jobs and len(self._jobs) >= self._limit:
                detail = f"The queue is full, with {self._limit} unfinished runs. Try again shortly."
                raise HttpError(429, detail, {"Retry-After": str(RETRY_AFTER_S)})
            self._jobs.setdefault(folder, []).append(job)
        try:
            # The name is relative, so that the folder of runs can move.
            store(ticket(self._runs, folder), os.fsencode(folder.relative_to(self._runs)))
            yield
        except BaseException:
            self._release(job)
            raise
        self._start(job)

    def withdraw(self, folder: Path) -> None:
        """Free the place of a run that ended before any worker took it."""
        with self._lock:
            for job in list(self._jobs.get(folder, ())):
                if job.future:
                    job.future.cancel()

    def _start(self, job: _Job) -> None:
        with self._lock:
            if self._closed:
                return
            future = job.future = self._pool.submit(operations.work, job.folder)
        future.add_done_callback(lambda done: self._settle(job, done))

    def _settle(self, job: _Job, future: Future[Any]) -> None:
        if self._closed:
            return
        error = None if future.cancelled() else future.exception()
        job.crashes += isinstance(error, WorkerLost)
        if error is None:
            self._release(job)
        elif isinstance(error, RunInUse):
            self._later(lambda: self._start(job))
        elif isinstance(error, WorkerLost) and job.crashes < MAX_CRASHES:
            _log.warning("%s Run %s goes on in another.", error, job.folder.name)
            self._start(job)
        else:
            # To go on after a full disk, say, would be to pay for takes that cannot be kept.
            _log.warning("Run %s cannot go on. %s", job.folder.name, describe(error))
            self._fail(job, describe(error))

    def _fail(self, job: _Job, reason: str) -> None:
        try:
            operations.fail(job.folder, reason)
        except (RunInUse, StorageError):
            self._later(lambda: self._fail(job, reason))
            return
        except InputError:
            pass  # The run is gone or damaged, or a crash came between its ticket and its first line.
        self._release(job)

    def _later(self, step: Callable[[], None]) -> None:
        if not self._closed:
            timer = threading.Timer(RETRY_S, step)
            timer.daemon = True
            timer.start()

    def _release(self, job: _Job) -> None:
        with self._lock:
            self._jobs[job.folder].remove(job)
            if not self._jobs[job.folder]:
                del self._jobs[job.folder]
                with suppress(OSError):  # A ticket for a finished run is dropped at the next start.
                    ticket(self._runs, job.folder).unlink()
