"""The routes that serve what runs have made: listings, documents, events and files."""

import asyncio
import threading
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Query
from fastapi.responses import JSONResponse, Response

from mira.core.errors import InputError
from mira.jobs.attendance import observe
from mira.jobs.pool import Pool
from mira.service.archive import archive
from mira.service.catalog import Catalog, Entry
from mira.service.errors import HttpError
from mira.service.events import follow
from mira.service.files import download
from mira.service.schemas import Config, Listing, RunDocument
from mira.viewer.scores import svg_of
from mira.viewer.trace import trace

MAX_PAGE = 1000


def routes(catalog: Catalog, config: Config, engraver: Pool, stopping: threading.Event) -> APIRouter:
    router = APIRouter()

    def find(id: str) -> Entry:
        return catalog.find(id)

    @router.get("/config")
    async def get_config() -> Config:
        """The backends and budgets that clients may ask for."""
        return config

    @router.get("/runs")
    def list_runs(
        limit: Annotated[int, Query(ge=0, le=MAX_PAGE)] = 50,
        offset: Annotated[int, Query(ge=0)] = 0,
        q: Annotated[str, Query(max_length=200, description="Words in the request, id, backend or folder name.")] = "",
    ) -> Listing:
        """Runs, newest first, with those that the command line made."""
        return catalog.page(limit=limit, offset=offset, words=q)

    @router.get("/runs/{id}", response_model=RunDocument)
    def get_run(id: str) -> Response:
        """The result document. While the run is under way, `best` is the best take so far."""
        _, result = observe(Path(catalog.find(id).folder))
        return JSONResponse(result.to_dict() | {"id": id})

    @router.get("/runs/{id}/trace", response_model=RunDocument)
    def get_trace(id: str, if_none_match: Annotated[str, Header()] = "") -> Response:
        """The result document with what the viewer adds. The additions may change between versions."""
        run = catalog.find(id)
        tag = f'"{run.version()}"'
        if tag == if_none_match:
            return Response(status_code=304, headers={"ETag": tag})
        return JSONResponse(trace(Path(run.folder)) | {"id": id}, headers={"ETag": tag})

    @router.get("/runs/{id}/events", **_answers("text/event-stream"))
    async def get_events(
        run: Annotated[Entry, Depends(find)], last_event_id: Annotated[int, Header(ge=0)] = 0
    ) -> Response:
        """The journal's lines as server-sent events, until the run ends. 204 if it has ended and nothing is new."""
        return await follow(Path(run.folder), after=last_event_id, stopping=stopping)

    @router.head("/runs/{id}/files/{path:path}", include_in_schema=False)
    @router.get("/runs/{id}/files/{path:path}", **_answers("application/octet-stream"))
    def get_file(id: str, path: str) -> Response:
        """A file that the result document names. Range requests work."""
        return download(Path(catalog.find(id).folder), path)

    @router.get("/runs/{id}/deliveries.zip", **_answers("application/zip"))
    def get_deliveries(id: str) -> Response:
        """Every delivered file in one ZIP. 409 if the run has not delivered, or one of the files is gone."""
        return archive(Path(catalog.find(id).folder))

    @router.get("/runs/{id}/takes/{take}/score.svg", **_answers("image/svg+xml"))
    async def get_score(run: Annotated[Entry, Depends(find)], take: str) -> Response:
        """A take's engraved score."""
        try:
            svg = await asyncio.wrap_future(engraver.submit(svg_of, Path(run.folder), take))
        except InputError as error:
            raise HttpError(404, str(error)) from error
        return Response(svg, media_type="image/svg+xml")

    return router


def _answers(media_type: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {media_type: {"schema": {"type": "string"}}}}}}
