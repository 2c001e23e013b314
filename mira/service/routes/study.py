"""The page on which raters hear a study blind, and its routes. They serve that page alone, and may change.

A request goes by its number and a clip by its letter, so that no answer holds a name from the study's files.
"""

from typing import Annotated

from fastapi import APIRouter, Depends, FastAPI, Query
from fastapi.responses import FileResponse, Response
from fastapi.staticfiles import StaticFiles

from mira.core.record import Record
from mira.research.study.design import Criterion, Task
from mira.research.study.ratings import QUESTIONS, Question, Rating, RatingLog, Subject, Value
from mira.service.access import Access
from mira.service.errors import HttpError, answer_errors
from mira.service.guard import Guard
from mira.viewer import STATIC


class Candidate(Record):
    """A clip, with this rater's answers so far."""

    letter: str
    answers: dict[Question, Value | None]
    items: dict[str, Value | None]


class OpenTask(Record):
    request: str
    items: tuple[Criterion, ...]
    candidates: list[Candidate]


class Progress(Record):
    done: list[bool]
    """For each request."""


class Answer(Record):
    question: Question
    item: str | None = None
    value: Value | None


def _rater(rater: Annotated[str, Query(max_length=80)]) -> str:
    """A name is the same rater however it is spaced or capitalised."""
    name = " ".join(rater.casefold().split())
    if not (name and name.isprintable()):
        raise HttpError(422, "Give your name, or the code that you were given.")
    return name


Rater = Annotated[str, Depends(_rater)]


def create_app(log: RatingLog, access: Access) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, access=access)
    answer_errors(app, log.folder)
    app.include_router(_routes(log), prefix="/v1")

    @app.get("/")
    async def get_page() -> FileResponse:
        return FileResponse(STATIC / "study" / "index.html")

    app.mount("/static", StaticFiles(directory=STATIC))
    return app


def _routes(log: RatingLog) -> APIRouter:
    router, design = APIRouter(), log.design

    def task_at(number: int) -> Task:
        if not 1 <= number <= len(design.tasks):
            raise HttpError(404, f"The requests are numbered from 1 to {len(design.tasks)}.")
        return design.tasks[number - 1]

    def system_at(rater: str, task: Task, letter: str) -> str:
        if (system := design.candidates(rater, task).get(letter)) is None:
            raise HttpError(404, "No clip has that letter.")
        return system

    @router.get("/tasks")
    def get_progress(rater: Rater) -> Progress:
        return Progress(done=[log.is_done(rater, task) for task in design.tasks])

    @router.get("/tasks/{number}")
    def get_task(rater: Rater, number: int) -> OpenTask:
        task = task_at(number)
        candidates = [
            Candidate(
                letter=letter,
                answers={each: log.answer(Subject(rater, task.name, system, each)) for each in QUESTIONS},
                items={each.id: log.answer(Subject(rater, task.name, system, "item", each.id)) for each in task.items},
            )
            for letter, system in design.candidates(rater, task).items()
        ]
        return OpenTask(request=task.request, items=task.items, candidates=candidates)

    @router.get("/tasks/{number}/{letter}")
    def get_clip(rater: Rater, number: int, letter: str) -> Response:
        """Not a `FileResponse`, whose dates would tell the order in which the clips were written."""
        task = task_at(number)
        try:
            content = (log.folder / design.clip(task, system_at(rater, task, letter))).read_bytes()
        except OSError as error:  # The file's name would tell its system.
            raise HttpError(500, f"The clip cannot be read: {error.strerror}. Tell whoever runs the study.") from error
        return Response(content, media_type="audio/flac")

    @router.post("/tasks/{number}/{letter}")
    def rate(rater: Rater, number: int, letter: str, body: Answer) -> Progress:
        task = task_at(number)
        if body.item not in (None, *(item.id for item in task.items)):
            raise HttpError(422, "This request has no such item.")
        log.add(Rating.checked(rater=rater, request=task.name, system=system_at(rater, task, letter), **dict(body)))
        return get_progress(rater)

    return router
