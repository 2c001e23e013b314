"""A score in the forms that people read."""

from pathlib import Path

from mira.core.roles import PART, PDF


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


def print_pages(abc: Path, folder: Path) -> dict[str, Path]:
    """Write the score as a PDF, and with several players each one's part, into `folder`. Return them by role.

    Raises:
        InputError: the score cannot be engraved.
    """
    from mira.score.abc import read_file
    from mira.score.printing import parts, to_pdf

    score = read_file(abc)
    own = parts(score)
    scores = {PDF: score}
    for number, part in enumerate(own if len(own) > 1 else (), 1):
        scores[f"{PART}{number}-{part.melody.name.lower().replace(' ', '-')}".rstrip("-")] = part
    files = {role: folder / f"pages{number}.pdf" for number, role in enumerate(scores)}
    for role, path in files.items():
        path.write_bytes(to_pdf(scores[role]))
    return files
