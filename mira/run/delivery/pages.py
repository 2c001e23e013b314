"""A score in the forms that people read."""

from pathlib import Path


def engrave(abc: Path, folder: Path) -> dict[str, Path]:
    """Write MusicXML and SVG into `folder`, and return them by role.

    Raises:
        InputError: the score cannot be engraved.
    """
    from mira.score.abc import read_file
    from mira.score.engrave import to_svg
    from mira.score.musicxml import to_musicxml

    musicxml = to_musicxml(read_file(abc))
    pages = {"musicxml": musicxml, "svg": to_svg(musicxml)}
    for kind, text in pages.items():
        (folder / f"score.{kind}").write_bytes(text.encode())
    return {kind: folder / f"score.{kind}" for kind in pages}
