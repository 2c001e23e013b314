"""All that a run delivers, as one ZIP that is sent while it is made."""

import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import quote

from fastapi.responses import Response, StreamingResponse

from mira.run.delivery.placing import NAME
from mira.run.snapshot import snapshot
from mira.run.state import RunState
from mira.service.errors import HttpError
from mira.viewer.deliveries import download_name
from mira.viewer.files import own_file

CHUNK_BYTES = 1 << 20


def archive(folder: Path) -> Response:
    """The files are named after the request, so that those of many runs can share a folder."""
    result = snapshot(RunState.load(folder))
    if not result.deliveries:
        raise HttpError(409, "The run has delivered nothing yet. Wait for it to end, or resume it.")
    paths = [path for each in result.deliveries for path in each.files.values()]
    if missing := [path.name for path in paths if not path.exists()]:
        raise HttpError(409, f"{missing[0]} is missing from the run's folder. Resume the run, which writes it again.")
    name = download_name(result)
    files = {name + path.name.removeprefix(NAME): own_file(folder, path) for path in paths}
    disposition = f"attachment; filename*=utf-8''{quote(name)}.zip"
    return StreamingResponse(_zipped(files), media_type="application/zip", headers={"Content-Disposition": disposition})


class _Outbox:
    """What `zipfile` has written since it was last emptied. As it cannot seek, `zipfile` never goes back."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def write(self, chunk: bytes, /) -> int:
        self._chunks.append(chunk)
        return len(chunk)

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass

    def empty(self) -> bytes:
        chunks, self._chunks = self._chunks, []
        return b"".join(chunks)


def _zipped(files: Mapping[str, Path]) -> Iterator[bytes]:
    """Nothing is compressed, since audio would hardly shrink."""
    outbox = _Outbox()
    with zipfile.ZipFile(outbox, "w") as zipped:
        for name, path in files.items():
            entry = zipfile.ZipInfo.from_file(path, name, strict_timestamps=False)
            with path.open("rb") as source, zipped.open(entry, "w") as target:
                while chunk := source.read(CHUNK_BYTES):
                    target.write(chunk)
                    yield outbox.empty()
    yield outbox.empty()
