"""One run as one HTML file, which opens offline."""

import base64
import gzip
import hashlib
import html
import json
import posixpath
import re
import shlex
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mira._support.storage import staged
from mira.core.errors import InputError
from mira.core.formats import FORMATS
from mira.core.roles import LOOP, is_sound
from mira.run.journal import JOURNAL
from mira.viewer import STATIC
from mira.viewer.files import own_file
from mira.viewer.scores import svg_of
from mira.viewer.trace import trace

MAX_TAKES_WITH_FILES = 40
MAX_PACKED_BYTES = 100_000_000
"""Once the packed files pass either limit, the remaining takes keep their verdicts but lose their files."""

_IMPORT = re.compile(r'(?<=from ")\.{1,2}/[\w./-]+\.js(?=";)')
_LINKED = re.compile(r"<!-- linked -->.*<!-- /linked -->", re.DOTALL)


def export(folder: Path, target: Path) -> None:
    """Write the viewer, the run's trace, its scores and its compressed audio into `target`.

    Raises:
        InputError: there is no run in the folder, or `target` is not an HTML file that can be written.
    """
    if target.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"The export is a web page, so its name ends in .html, and {target} does not.")
    if not (folder / JOURNAL).exists() and (inner := next(folder.glob(f"*/{JOURNAL}"), None)):
        raise InputError(f"An export holds one run. Name that run's own folder, such as {inner.parent}.")
    name = folder.resolve().name
    run = trace(folder) | {"run": name, "resume_command": shlex.join(["mira", "resume", name])}
    page = (STATIC / "index.html").read_text(encoding="utf-8")
    top, bottom = _LINKED.sub(lambda _: _head(), page).split("</body>")
    try:
        with staged(target) as draft, draft.open("w", encoding="utf-8") as file:
            file.write(top)
            file.writelines(_packed_files(folder, run))
            # JSON never needs a bare "<", and without one no text can end the element.
            data = json.dumps(run).replace("<", "\\u003c")
            file.write(f'<script type="application/json" id="exported-run">{data}</script>\n</body>{bottom}')
    except OSError as error:
        raise InputError(f"{target} cannot be written: {error.strerror}. Name another file.") from error


def _head() -> str:
    """The page's styles and modules, under a policy that lets it reach nothing outside the file."""
    modules = {f"mira/{name}": _data_url("text/javascript", text) for name, text in _modules()}
    import_map = json.dumps({"imports": modules})
    digest = _base64(hashlib.sha256(import_map.encode()).digest())
    policy = f"default-src 'none'; script-src data: 'sha256-{digest}'; style-src data:; img-src blob: data:"
    styles = "".join(path.read_text(encoding="utf-8") for path in sorted(STATIC.glob("styles/*.css")))
    icon = (STATIC / "icon.svg").read_text(encoding="utf-8")
    start = _data_url("text/javascript", 'import "mira/main.js";')
    return (
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f'<link rel="icon" href="{_data_url("image/svg+xml", icon)}">\n'
        f'<link rel="stylesheet" href="{_data_url("text/css", styles)}">\n'
        f'<script type="importmap">{import_map}</script>\n'
        f'<script type="module" src="{start}"></script>'
    )


def _modules() -> Iterator[tuple[str, str]]:
    for path in sorted(STATIC.rglob("*.js")):
        name = path.relative_to(STATIC).as_posix()
        yield name, _with_mapped_imports(name, path.read_text(encoding="utf-8"))


def _with_mapped_imports(name: str, source: str) -> str:
    """A module in a `data:` address has no folder to import from, so it names others through the import map."""
    return _IMPORT.sub(lambda found: posixpath.normpath(f"mira/{posixpath.dirname(name)}/{found[0]}"), source)


def _packed_files(folder: Path, run: dict[str, Any]) -> Iterator[str]:
    """An element for each file. Each entry of `files` in `run` is changed to name its element, or is removed."""
    packed_bytes = 0
    takes = _by_interest(run)
    # All the audio is packed in one format, so a delivery that is only another format would be a copy.
    further = [each for each in run["deliveries"][1:] if each["name"] not in FORMATS]
    run["deliveries"] = [{"name": "full", "files": {}}, *further] if run["deliveries"] else []
    if run["files"] and not run["delivery_edits"]:  # They are copies of the winner's, and its engraved score.
        takes[0]["files"], run["files"] = run["files"] | takes[0]["files"], {}
    delivered = [("best", run), *((f"best-{each['name']}", each) for each in further)]
    holders = [*delivered, *((take["id"], take) for take in takes)]
    for place, (name, holder) in enumerate(holders, 1 - len(delivered)):
        files, holder["files"] = holder["files"], {}
        if not files or place > MAX_TAKES_WITH_FILES or packed_bytes > MAX_PACKED_BYTES:
            continue
        # MP3 blurs a file's edges, which is where a loop's join is.
        take_id = name if place > 0 else None
        is_loop = (holder if take_id else takes[0])["operation"]["settings"].get("loop")
        for kind, suffix, content in _contents(folder, files, take_id, sound_suffix=".flac" if is_loop else ".mp3"):
            holder["files"][kind] = path = f"{name}/{kind}{suffix}"
            packed = _base64(gzip.compress(content, mtime=0))
            packed_bytes += len(packed)
            yield f'<script type="application/gzip" id="file:{html.escape(path)}">{packed}</script>\n'


def _by_interest(run: dict[str, Any]) -> list[dict[str, Any]]:
    """The winner and its ancestors, then the others from best to worst."""
    takes = {take["id"]: take for take in run["takes"]}
    path, name = [], run["best"]
    while name in takes:
        path.append(takes.pop(name))
        name = path[-1]["parent"]
    return path + sorted(takes.values(), key=lambda take: take["rank"] or len(run["takes"]))


def _contents(
    folder: Path, files: dict[str, str], take_id: str | None, *, sound_suffix: str
) -> Iterator[tuple[str, str, bytes]]:
    """The kind, suffix and bytes of each file. What cannot be read is left out, and the page says that it is."""
    for kind, name in files.items():
        try:
            path = own_file(folder, Path(name))
            suffix = sound_suffix if is_sound(kind) or kind == LOOP else path.suffix
            yield kind, suffix, _encoded(path, suffix)
            if kind == "abc" and take_id and "svg" not in files:
                yield "svg", ".svg", svg_of(folder, take_id).encode()
        except InputError:
            continue


def _encoded(path: Path, suffix: str) -> bytes:
    from mira import audio

    if path.suffix == suffix:
        return path.read_bytes()
    with tempfile.TemporaryDirectory() as scratch:
        encoded = Path(scratch, f"take{suffix}")
        audio.write(audio.read(path), encoded)
        return encoded.read_bytes()


def _data_url(media_type: str, text: str) -> str:
    return f"data:{media_type};charset=utf-8;base64,{_base64(text.encode())}"


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
