"""Putting the winning take where people look for it."""

from pathlib import Path

from mira.core.errors import InputError
from mira.core.take import Take
from mira.engine.run import Run
from mira.runs.storage import write_whole, writing


def deliver(run: Run, take: Take) -> dict[str, Path]:
    """Write the `best.*` files, and return them by kind, relative to the run's folder."""
    folder = run.state.folder
    with writing(folder):
        contents = {kind: (path.suffix, path.read_bytes()) for kind, path in take.files.items()}
        if "abc" in take.files:
            contents |= _sheet_music(run, take.files["abc"])
        files = {kind: Path("best" + suffix) for kind, (suffix, _) in contents.items()}
        for kind, (_, content) in contents.items():
            write_whole(folder / files[kind], content)
    return files


def _sheet_music(run: Run, abc: Path) -> dict[str, tuple[str, bytes]]:
    from mira.music.abc import read_file
    from mira.music.engrave import to_svg
    from mira.music.musicxml import to_musicxml

    try:
        musicxml = to_musicxml(read_file(abc))
        return {"musicxml": (".musicxml", musicxml.encode()), "svg": (".svg", to_svg(musicxml).encode())}
    except InputError as error:
        run.warn(f"The best take could not be engraved. {error}")
        return {}
