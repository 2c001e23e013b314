"""Making and judging the takes of a layer, side by side."""

import shutil
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Self, cast

from mira._support.storage import is_disk_full, move_into_place, require_space, writing
from mira.core.backend import Backend, BatchBackend, Job
from mira.core.controls import Controls
from mira.core.editor import Editor
from mira.core.errors import BackendUnavailable, ConfigError, GenerationFailed, MiraError, StorageError, describe
from mira.core.operation import Operation
from mira.core.roles import file_names
from mira.core.rubric import Rubric
from mira.core.take import Take
from mira.run.events import Failed, Generated, Judged, Proposed, Submitted
from mira.run.open_run import SCRATCH, Run
from mira.run.stems import wants_stems
from mira.verifiers.panel import Panel

CANCEL_POLL_S = 0.25


class Cancelled(MiraError):
    """The user stopped the run."""


class Workers:
    """As many generating threads as the backend allows, and one judging thread that follows them."""

    def __init__(self, run: Run, backend: Backend, editors: Sequence[Editor], panel: Panel) -> None:
        self._run = run
        self._backend = backend
        self._editors = {editor.name: editor for editor in editors}
        self._panel = panel
        self._folder = run.state.folder
        self._wants_stems = wants_stems(run.state)
        self._generators = ThreadPoolExecutor(backend.info.width, "mira-generate")
        self._judge = ThreadPoolExecutor(1, "mira-judge")
        self._halted = threading.Event()
        self._abandoned = threading.Event()

    def __enter__(self) -> Self:
        shutil.rmtree(self._folder / SCRATCH, ignore_errors=True)
        with writing(self._folder):
            (self._folder / SCRATCH).mkdir(exist_ok=True)
            (self._folder / "takes").mkdir(exist_ok=True)
        return self

    def __exit__(self, *_: object) -> None:
        # After Ctrl-C a thread may still be inside a backend. It is left behind: a closed journal takes no more lines.
        self._halted.set()
        self._abandoned.set()
        for pool in (self._generators, self._judge):
            pool.shutdown(wait=False, cancel_futures=True)
        shutil.rmtree(self._folder / SCRATCH, ignore_errors=True)

    def make(self, takes: Sequence[Take]) -> None:
        """Charge for new takes, and only then finish them."""
        self._run.record(Proposed(takes=tuple(takes)))
        self.finish(takes)

    def finish(self, takes: Sequence[Take]) -> None:
        """Bring each take to its verdicts or its error.

        An error that stops the run starts no further take, and is raised once those under way are safely recorded.
        """
        generating: dict[Future[None], Take] = {}
        for batch in self._batches([take for take in takes if not take.files]):
            submitted = self._generators.submit(self._submit_batch, batch) if len(batch) > 1 else None
            generating |= {self._generators.submit(self._generate, take, submitted): take for take in batch}
        judging = [self._judge.submit(self._verify, take.id) for take in takes if take.files]
        waiting = set(generating)
        while waiting:
            done, waiting = wait(waiting, CANCEL_POLL_S, FIRST_COMPLETED)
            judging += [self._judge.submit(self._verify, generating[step].id) for step in done]
            if self._run.cancelled:
                self._halted.set()
        steps: list[Future[None]] = [*generating, *judging]
        if errors := [error for step in steps if (error := step.exception())]:
            raise errors[0]
        if self._run.cancelled:
            raise Cancelled("Cancelled.")

    def _batches(self, takes: Sequence[Take]) -> list[list[Take]]:
        """New takes that differ only in their seeds go together, as far as the backend can take them so."""
        batches: list[list[Take]] = []
        latest: dict[tuple[str, Controls], list[Take]] = {}
        for take in takes:
            if take.is_edit or self._run.state.receipts.get(take.id):
                batches.append([take])
            elif 0 < len(batch := latest.get((take.prompt, take.controls), [])) < self._backend.info.max_batch:
                batch.append(take)
            else:
                batches.append([take])
                latest[take.prompt, take.controls] = batches[-1]
        return batches

    def _submit_batch(self, takes: Sequence[Take]) -> None:
        if not (self._halted.is_set() or self._run.cancelled):
            cast("BatchBackend", self._backend).submit_batch([self._job(take) for take in takes])

    def _generate(self, take: Take, submitted: Future[None] | None) -> None:
        if self._halted.is_set() or self._run.cancelled:
            return
        try:
            with writing(self._folder):
                outcome = self._attempt(take, submitted)
            self._run.record(outcome)
        except BaseException:
            # The first error is the reason. Later ones may be no more than a backend obeying the halt.
            if not self._halted.is_set():
                self._halted.set()
                raise

    def _job(self, take: Take) -> Job:
        tree = self._run.state.tree
        parent = tree.takes[take.parent] if take.parent and not take.afresh else None
        return Job(
            prompt=take.prompt,
            controls=take.controls,
            seed=take.seed,
            lyrics=tree.plan.lyrics,
            parent_files=parent.files if parent else {},
            feedback=_feedback(parent, tree.plan.rubric) if parent else (),
            folder=Path(tempfile.mkdtemp(prefix=take.id, dir=self._folder / SCRATCH)),
            warn=self._run.warn,
            receipt=self._run.state.receipts.get(take.id),
            save_receipt=lambda receipt: self._run.record(Submitted(take=take.id, receipt=receipt)),
            stopping=self._halted,
            abandoned=self._abandoned,
            operation=take.operation,
            stems=self._wants_stems,
        )

    def _attempt(self, take: Take, submitted: Future[None] | None) -> Generated | Failed:
        began = time.perf_counter()
        # The job is made only once its batch has left it a receipt.
        batch_error = submitted.exception() if submitted else None
        job = self._job(take)
        try:
            if batch_error:
                raise batch_error
            files, operation = self._make(job)
        except (BackendUnavailable, ConfigError, StorageError):
            raise
        except Exception as error:
            if is_disk_full(error):
                raise
            require_space(self._folder)
            return Failed(take=take.id, error=describe(error))
        places = {role: "takes" / name for role, name in file_names(take.id, files).items()}
        for role, path in files.items():
            self._keep(path, places[role], job)
        shutil.rmtree(job.folder, ignore_errors=True)
        sizes = {role: (self._folder / place).stat().st_size for role, place in places.items()}
        seconds = round(time.perf_counter() - began, 3)
        return Generated(take=take.id, files=places, sizes=sizes, seconds=seconds, operation=operation)

    def _make(self, job: Job) -> tuple[dict[str, Path], Operation | None]:
        if job.operation.editor is None:
            return _existing(self._backend.generate(job)), None
        edited = self._editors[job.operation.editor].apply(job)
        done = {"changes": tuple(edited.changes), "joins_s": tuple(edited.joins_s)}
        return _existing(edited.files), job.operation.model_copy(update=done)

    def _keep(self, path: Path, place: Path, job: Job) -> None:
        if path.is_symlink() or not path.resolve().is_relative_to(job.folder.resolve()):
            # The file is the backend's own, so it stays where it is.
            path = shutil.copyfile(path, job.folder / f".copy-{place.name}")
        move_into_place(path, self._folder / place)

    def _verify(self, name: str) -> None:
        tree = self._run.state.tree
        take = tree.takes[name]
        if not take.files:
            return
        began = time.perf_counter()
        try:
            items = [item for item in tree.plan.rubric.items if item.id not in take.verdicts]
            verdicts = self._panel.judge(take.files, items)
        except Exception as error:  # noqa: BLE001 - whatever a verifier raises costs one take, not the run
            self._run.record(Failed(take=name, error=f"Not judged. {describe(error)}"))
        else:
            self._run.record(Judged(take=name, verdicts=verdicts, seconds=round(time.perf_counter() - began, 3)))


def _feedback(take: Take, rubric: Rubric) -> tuple[str, ...]:
    verdicts = ((item, take.verdicts.get(item.id)) for item in rubric.items)
    return tuple(
        f"{item.text}: {verdict.evidence}" for item, verdict in verdicts if verdict and verdict.passed is False
    )


def _existing(files: Mapping[str, Path]) -> dict[str, Path]:
    paths = {kind: Path(path) for kind, path in (files or {}).items()}
    if not paths or not all(path.is_file() and path.stat().st_size for path in paths.values()):
        raise GenerationFailed("The backend reported a take, but its file is missing or empty.")
    if len(set(paths.values())) < len(paths):
        raise GenerationFailed("The backend returned one file in two roles.")
    return paths
