"""Listening on a port until Ctrl-C."""

import os
import socket
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI

from mira.core.errors import InputError
from mira.core.settings import Settings
from mira.jobs.pool import open_pool
from mira.run.assembly import choose_parts
from mira.service.access import Access
from mira.service.app import create_app
from mira.service.catalog import Catalog
from mira.service.dispatcher import Dispatcher, offer
from mira.service.schemas import Config
from mira.verifiers.choosing import info_by_name

if TYPE_CHECKING:
    from mira.research.taste.session import Session

LOOPBACK = "127.0.0.1"
GRACE_S = 3
MAX_DEFAULT_WORKERS = 4


@dataclass(frozen=True, kw_only=True)
class Deployment:
    """What `mira serve` was asked for. What is left out comes from the settings."""

    host: str
    port: int
    runs: Path | None
    backends: Sequence[str]
    workers: int | None
    ray: str | None
    gpus: float


def serve(deployment: Deployment, announce: Callable[[str], None]) -> None:
    """Everything that can be wrong with the set-up is raised before a run is touched."""
    settings = Settings.load()
    access = Access.of(deployment.host, settings)
    config = offer(deployment.backends, settings)
    catalog = Catalog((deployment.runs or settings.runs).expanduser())
    workers = _usual_workers(config, settings) if deployment.workers is None else deployment.workers
    with (
        _listen(deployment.host, deployment.port, flags="--port or --host") as sock,
        open_pool(workers, deployment.ray, deployment.gpus) as pool,
        Dispatcher.open(catalog, config, pool, max_queue=settings.max_queue) as dispatcher,
    ):
        parts = choose_parts(settings)
        announce(
            f"Serving {_address(sock)} from {catalog.root}\n"
            f"Backends: {', '.join(each.name for each in config.backends)}. Planner: {parts.planner}. "
            f"Verifiers: {', '.join(parts.verifiers)}. Workers: {pool.size}. Runs to finish: {len(dispatcher.queue)}."
        )
        _Server(catalog, access, dispatcher).run([sock])


def view(folder: Path, port: int, announce: Callable[[str], None]) -> None:
    """Show one run or a folder of runs. `announce` gets the page's address once it can be opened."""
    catalog = Catalog(folder.expanduser())
    newest = catalog.page(limit=1)
    if not newest.total:
        raise InputError(f"{folder} holds no run. Name a run's folder, or a folder of runs.")
    access = Access.of(LOOPBACK, Settings.load())
    with _listen(LOOPBACK, port) as sock:
        announce(_address(sock) + (f"/#/runs/{quote(newest.runs[0].id)}" if newest.total == 1 else ""))
        _Server(catalog, access, None).run([sock])


def rank(session: "Session", port: int, announce: Callable[[str], None]) -> None:
    """Serve the page on which a rater ranks the session's pieces."""
    from mira.service.routes import rankings

    app = rankings.create_app(session, Access.of(LOOPBACK, Settings.load()))
    with _listen(LOOPBACK, port) as sock:
        announce(_address(sock))
        uvicorn.Server(_config(app)).run([sock])


def study(folder: Path, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Serve the page on which raters hear a study's clips blind."""
    from mira.research.study.ratings import RatingLog
    from mira.service.routes import study

    access = Access.of(host, Settings.load())
    with RatingLog.open(folder) as log, _listen(host, port, flags="--port or --host") as sock:
        announce(_address(sock))
        uvicorn.Server(_config(study.create_app(log, access))).run([sock])


def _config(app: FastAPI) -> uvicorn.Config:
    return uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=GRACE_S)


class _Server(uvicorn.Server):
    """uvicorn waits for open connections, and an event stream has to be told to end."""

    def __init__(self, catalog: Catalog, access: Access, dispatcher: Dispatcher | None) -> None:
        self._stopping = threading.Event()
        app = create_app(catalog, access, dispatcher, self._stopping)
        super().__init__(_config(app))

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._stopping.set()
        super().handle_exit(sig, frame)


def _usual_workers(config: Config, settings: Settings) -> int:
    """One where every worker would load a model of its own."""
    hears_locally = any(info_by_name(name).loads_model for name in choose_parts(settings).verifiers)
    if hears_locally or any(each.name in ("ace-step-local", "musicgen") for each in config.backends):
        return 1
    return min(os.cpu_count() or 1, MAX_DEFAULT_WORKERS)


def _listen(host: str, port: int, *, flags: str = "--port") -> socket.socket:
    try:
        sock = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise InputError(f"Cannot listen on {host} port {port}: {cause}. Choose another {flags}.") from error
    # asyncio sets this only on sockets that it makes itself. Without it, small answers wait 40 ms.
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return sock


def _address(sock: socket.socket) -> str:
    host, port = sock.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
