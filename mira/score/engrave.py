"""MusicXML as a picture of the score."""

import math
import re
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from importlib.resources import files

from mira.core.errors import InputError
from mira.score.musicxml_stretches import stretches

_OPTIONS = {
    "adjustPageHeight": True,
    "pageHeight": 60_000,
    "pageWidth": 2350,
    "breaks": "line",
    "minLastJustification": 0.3,
    "footer": "none",
    "scale": 41,
    "spacingSystem": 10,
    "pageMarginLeft": 80,
    "pageMarginRight": 80,
    "svgFormatRaw": True,
    "xmlIdSeed": 1,
}
_A4_WIDTH = 2100
"""In tenths of a millimetre, which makes a staff 7.2 mm high."""
_SIZE = re.compile(r'<svg width="(\d+)px" height="(\d+)px"')
_MUSIC_TEXT = re.compile(
    r'<tspan font-family="Leipzig" font-size="(\d+)px">([\ueca3\ueca5\ueca7\uecb7\uea64\uea66 ]+)</tspan>'
)
# Few fonts have Unicode's half note, so it is given in words.
_UNICODE_SIGNS = str.maketrans("\ueca5\ueca7\uecb7\uea64\uea66", "♩♪.♭♯", " ") | {0xECA3: "half note"}
_TEXT_TO_MUSIC_SIZE = 0.6
# Verovio keeps state that all toolkits in a process share.
_ENGRAVING = threading.Lock()


@contextmanager
def loading_meanwhile() -> Iterator[None]:
    """Import what engraving needs in another thread, for the time in which a take is awaited."""
    with ThreadPoolExecutor(1) as pool:
        for name in ("music21", "verovio"):
            pool.submit(import_module, name)
        yield


def to_svg(musicxml: str) -> str:
    """The whole piece on one white page, as tall as it needs to be.

    Raises:
        InputError: the text is not MusicXML.
    """
    pages = [page for stretch in stretches(musicxml) for page in _engraved(stretch, _OPTIONS)]
    return _MUSIC_TEXT.sub(_as_unicode, _stack(pages))


def to_pages(musicxml: str, *, staves: int) -> list[str]:
    """SVG pages in the shape of A4. The more `staves` there are in a line, the smaller they are.

    Raises:
        InputError: the text is not MusicXML.
    """
    width = _A4_WIDTH + 120 * max(0, staves - 2)
    page = {"adjustPageHeight": False, "pageWidth": width, "pageHeight": round(width * math.sqrt(2))}
    margins = {f"pageMargin{side}": width // 15 for side in ("Left", "Right", "Top", "Bottom")}
    return _engraved(musicxml, _OPTIONS | page | margins | {"spacingSystem": 12})


def _engraved(musicxml: str, options: Mapping[str, object]) -> list[str]:
    import verovio

    with _ENGRAVING:
        verovio.enableLog(verovio.LOG_OFF)
        # Only the thread that imported verovio finds the fonts unaided.
        toolkit = verovio.toolkit(False)
        toolkit.setResourcePath(str(files("verovio") / "data"))
        toolkit.setOptions(dict(options))
        if not toolkit.loadData(musicxml) or not toolkit.getPageCount():
            raise InputError("The score cannot be engraved, because it is not valid MusicXML.")
        return [toolkit.renderToSVG(number + 1) for number in range(toolkit.getPageCount())]


def _as_unicode(signs: re.Match[str]) -> str:
    """Signs in tempo marks and chord symbols use an embedded font, which many viewers other than browsers ignore."""
    size = round(int(signs[1]) * _TEXT_TO_MUSIC_SIZE)
    return f'<tspan font-size="{size}px">{signs[2].translate(_UNICODE_SIGNS)}</tspan>'


def _stack(pages: list[str]) -> str:
    """Verovio's pages have a greatest height, so a very long score comes as several."""
    width, height, placed = 0, 0, []
    for page in pages:
        size = _SIZE.search(page)
        assert size, "verovio states the size of every page"
        placed.append(f'<g transform="translate(0 {height})">{page}</g>')
        width, height = max(width, int(size[1])), height + int(size[2])
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">'
        f'<rect width="100%" height="100%" fill="white"/>{"".join(placed)}</svg>\n'
    )
