"""The application."""

import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from mira.jobs.pool import LocalPool
from mira.service import favourites, reading, reference, writing
from mira.service.access import Access
from mira.service.catalog import Catalog
from mira.service.errors import answer_errors
from mira.service.guard import Guard
from mira.service.intake import Intake
from mira.service.schemas import Config, Health, Problem
from mira.viewer import STATIC

READ_ONLY = Config(read_only=True, backends=[], default_backend=None, default_budget=0, max_budget=0)


def create_app(catalog: Catalog, access: Access, intake: Intake | None, stopping: threading.Event) -> FastAPI:
    """Without an intake it changes no run. Event streams end when `stopping` is set."""
    engraver = LocalPool(1)  # Engraving holds the GIL for long enough to stall every other request.

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with engraver:
            yield

    app = FastAPI(
        title="mira",
        summary="Get the music you asked for from any generator, with the evidence.",
        version=version("mira-music"),
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
        # FastAPI's own pages would run a CDN's scripts on the origin where the viewer keeps the token.
        docs_url=None,
        redoc_url=None,
    )
    app.add_middleware(Guard, access=access, read_only=intake is None)
    answer_errors(app, catalog.root)

    routers = [reading.routes(catalog, intake.config if intake else READ_ONLY, engraver, stopping)]
    routers.append(favourites.routes(catalog))
    if intake:
        routers.append(writing.routes(intake))
    for router in routers:
        app.include_router(
            router,
            prefix="/v1",
            # The guard checks the token, before any body is read. This only puts it in the schema.
            dependencies=[Depends(HTTPBearer(auto_error=False))] if access.token else [],
            responses={"4XX": {"model": Problem, "description": "Refused"}},
        )

    @app.get("/healthz")
    async def get_health() -> Health:
        """Needs no token."""
        return Health()

    @app.get("/docs", include_in_schema=False)
    def get_reference() -> HTMLResponse:
        return reference.page(app.openapi())

    @app.get("/", include_in_schema=False)
    async def get_viewer() -> FileResponse:
        return FileResponse(STATIC / "index.html")

    app.mount("/static", StaticFiles(directory=STATIC))
    return app
