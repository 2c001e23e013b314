"""Putting the problems to a backend, and keeping what it answers."""

import tempfile
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event
from typing import Literal

from pydantic import ValidationError

from mira._support.storage import writing
from mira.core.backend import Backend, Job
from mira.core.controls import Controls
from mira.core.errors import GenerationFailed, InputError, explain
from mira.core.files import read_text
from mira.core.planner import Brief
from mira.core.record import Record
from mira.core.registry import prepare
from mira.planning.rules import RulesPlanner
from mira.research.bench.constraints.suites import Problem
from mira.research.constraints import without_pickup
from mira.score.abc.reader import MAX_FILE_BYTES
from mira.score.repair import share_changed

MAX_ANSWERS_BYTES = 2_000_000_000


class Answer(Record):
    """One take for one problem, and one line of an answers file."""

    format: Literal[1] = 1
    backend: str
    problem: str
    sample: int = 0
    prompt: str
    abc: str = ""
    error: str | None = None
    repaired: float | None = None
    """The share of its notes that the backend's repair changed, where the take reports it."""


def answer_all(
    backend: Backend, problems: Sequence[Problem], *, samples: int = 1, seed: int = 0, file: Path | None = None
) -> Iterator[Answer]:
    """`samples` answers to each problem. Those already in `file` come first, and each new one is added to it at once.

    Raises:
        InputError: the backend writes no score or is not set up, or `file` holds another run's answers.
        BackendUnavailable: the backend stopped answering.
    """
    name = backend.info.name
    if "abc" not in backend.info.outputs:
        raise InputError(f"The {name} backend writes no score. Choose one that does, such as composer or abc-llm.")
    kept = read_answers(file, problems) if file and file.exists() else []
    if other := next((answer.backend for answer in kept if answer.backend != name), None):
        raise InputError(f"{file} holds answers of the {other} backend. Name a new file for those of {name}.")
    yield from (answer for answer in kept if answer.sample < samples)
    done = {(answer.problem, answer.sample) for answer in kept}
    waiting = [(each, sample) for sample in range(samples) for each in problems if (each.id, sample) not in done]
    if not waiting:
        return
    prepare("check", backend)
    if file:
        _drop_torn_line(file)
    prepare("load", backend)
    stopping = Event()
    pool = ThreadPoolExecutor(backend.info.width, "mira-generate")
    try:
        for answer in pool.map(lambda turn: _answer(backend, *turn, seed=seed, stopping=stopping), waiting):
            if file:
                with writing(file.parent), file.open("a", encoding="utf-8") as lines:
                    lines.write(answer.model_dump_json() + "\n")
            yield answer
    finally:
        stopping.set()
        pool.shutdown(wait=False, cancel_futures=True)


def read_answers(file: Path, problems: Sequence[Problem]) -> list[Answer]:
    """A file's answers to `problems`. A last line that a crash cut short is left out."""
    prompts = {problem.id: problem.prompt for problem in problems}
    answers = {}
    lines = read_text(file, max_bytes=MAX_ANSWERS_BYTES, errors="replace").split("\n")
    for number, line in enumerate(lines, 1):
        if not line.strip() or (number == len(lines) and _is_torn(line)):
            continue
        try:
            answer = Answer.model_validate_json(line)
        except ValidationError as error:
            raise InputError(f"{file}, line {number}, is not an answer: {explain(error)}.") from error
        if answer.problem in prompts:
            if answer.prompt != prompts[answer.problem]:
                raise InputError(f"{file} has another prompt for {answer.problem}. Give the --seed it was made with.")
            answers[answer.problem, answer.sample] = answer
    return list(answers.values())


def read_rival(file: Path, problems: Sequence[Problem]) -> list[Answer]:
    """Another run's answers, to compare with."""
    if answers := read_answers(file, problems):
        return answers
    raise InputError(f"{file} answers none of these problems. Give the --suite and --sample it was made with.")


def _is_torn(last_line: str) -> bool:
    return '{"format"'.startswith(last_line[:9]) and not last_line.rstrip().endswith("}")


def _drop_torn_line(file: Path) -> None:
    """Ready the file for another line. One that cannot be written is found out before a take is paid for."""
    with writing(file.parent), file.open("ab+") as lines:
        lines.seek(0)
        content = lines.read()
        last_line = content.rpartition(b"\n")[2]
        if _is_torn(last_line.decode(errors="replace")):
            lines.truncate(len(content) - len(last_line))
        else:
            lines.write(b"\n")


def _answer(backend: Backend, problem: Problem, sample: int, *, seed: int, stopping: Event) -> Answer:
    """The backend sees the prompt, and whatever controls the planner reads from it, but never the problem's checks."""
    answer = Answer(backend=backend.info.name, problem=problem.id, sample=sample, prompt=problem.prompt)
    draft = RulesPlanner().plan(Brief(request=problem.prompt, tools=False), backend.info).draft
    with tempfile.TemporaryDirectory(prefix="mira-") as folder:
        job = Job(
            prompt=draft.prompt,
            controls=Controls.of(without_pickup(draft.controls.checks)),
            seed=zlib.crc32(f"{seed} {problem.twin or problem.id} {sample}".encode()) >> 1,
            folder=Path(folder),
            stopping=stopping,
        )
        try:
            # A backend that also records audio may offer its score alone.
            files = getattr(backend, "write_score", backend.generate)(job)
        except GenerationFailed as error:
            return answer.model_copy(update={"error": str(error)})
        abc = read_text(files["abc"], max_bytes=MAX_FILE_BYTES, errors="replace")
    return answer.model_copy(update={"abc": abc, "repaired": share_changed(abc)})
