"""A run's files, as downloads that no browser will run."""

from pathlib import Path

from fastapi.responses import FileResponse, Response

from mira.run.journal import JOURNAL
from mira.service.errors import HttpError
from mira.viewer.files import media_type, own_file


def download(folder: Path, name: str) -> Response:
    path = _find(folder, name)
    if path.name == JOURNAL:  # It may grow between being measured and being sent.
        return Response(path.read_bytes(), media_type="text/plain")
    return FileResponse(path, media_type=media_type(path), filename=Path(name).name)


def _find(folder: Path, name: str) -> Path:
    missing = HttpError(404, f"The run has no file called {name!r}.")
    # Besides "..", this keeps out locks and half-written files.
    if any(not part or part.startswith(".") for part in name.split("/")):
        raise missing
    try:
        return own_file(folder, Path(name))
    except (ValueError, OSError, RuntimeError) as error:  # Also a NUL, an overlong name and a loop of links.
        raise missing from error
