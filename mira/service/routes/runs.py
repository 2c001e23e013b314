"""The routes that start, continue and cancel runs, and those that prepare a run's rubric and reference."""

import tempfile
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Header, Request, Response

from mira.agent import Agent
from mira.core.rubric import Rubric
from mira.service.dispatcher import Dispatcher
from mira.service.guard import read_body
from mira.service.references import MAX_REFERENCE_BYTES, References
from mira.service.schemas import Continuation, NewRubric, NewRun, Reference, Summary

THREADS = 4
UPLOAD_TIMEOUT_S = 300
_FILE_BODY = {"required": True, "content": {"application/octet-stream": {"schema": {"type": "string"}}}}

IdempotencyKey = Annotated[
    str | None,
    Header(min_length=1, max_length=255, description="Any unique text. A repeat of the request does nothing more."),
]


def routes(dispatcher: Dispatcher) -> APIRouter:
    router = APIRouter()
    # Each kind of work has threads of its own, so that a slow planner delays neither reads, submits nor cancels.
    accepting, planning, uploading = (CapacityLimiter(THREADS) for _ in range(3))

    @router.post("/rubrics")
    async def read_rubric(body: NewRubric) -> Rubric:
        """How a request is understood. This generates nothing."""
        return await to_thread.run_sync(_rubric, body, dispatcher.references, limiter=planning)

    @router.put("/references", openapi_extra={"requestBody": _FILE_BODY})
    async def upload_reference(request: Request) -> Reference:
        """Store a recording for runs to be like, or a score for their theme. The body is the file itself."""
        async with uploading:
            with tempfile.TemporaryFile() as file:
                await read_body(request, file, max_bytes=MAX_REFERENCE_BYTES, timeout_s=UPLOAD_TIMEOUT_S)
                file.seek(0)
                return Reference(id=await to_thread.run_sync(dispatcher.references.add, file))

    @router.post("/runs", status_code=202)
    async def start_run(body: NewRun, response: Response, idempotency_key: IdempotencyKey = None) -> Summary:
        """Queue a run. Once this answers, the run will end even if the service is killed and started again."""
        run = await to_thread.run_sync(dispatcher.submit, body, idempotency_key, limiter=accepting)
        response.headers["Location"] = f"/v1/runs/{run.id}"
        return run

    @router.post("/runs/{id}/resume", status_code=202)
    async def resume_run(id: str, body: Continuation | None = None, idempotency_key: IdempotencyKey = None) -> Summary:
        """Finish a run that stopped short, or take a finished one further."""
        return await to_thread.run_sync(
            dispatcher.resume, id, body or Continuation(), idempotency_key, limiter=planning
        )

    @router.post("/runs/{id}/cancel", status_code=202)
    async def cancel_run(id: str) -> Summary:
        """Stop a run once the takes under way are safe. It can be resumed."""
        return await to_thread.run_sync(dispatcher.cancel, id, limiter=accepting)

    return router


def _rubric(body: NewRubric, references: References) -> Rubric:
    wishes: dict[str, Any] = body.model_dump(exclude={"tools", "paper"}) | {
        "reference": references.find(body.reference),
        "theme": references.find(body.theme),
    }
    return Agent(tools=body.tools, paper=body.paper).rubric(**wishes)
