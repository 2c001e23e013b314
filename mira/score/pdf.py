"""Verovio's pages as one PDF. They use a handful of SVG's shapes, which ReportLab draws as vectors."""

import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, fromstring

from reportlab.graphics import renderPDF
from reportlab.graphics.shapes import Drawing, Ellipse, Group, Polygon, PolyLine, Rect, Shape, String
from reportlab.graphics.svgpath import SvgPath
from reportlab.lib.colors import black
from reportlab.lib.pagesizes import A4
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

_SVG, _LINK = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}href"
_NUMBER = re.compile(r"-?[0-9.]+")
_FONTS = {
    **dict.fromkeys(("ending", "reh", "tempo"), "Times-Bold"),
    **dict.fromkeys(("dir", "dynam", "mNum"), "Times-Italic"),
}
_MUSIC_FONT, _UNITS_PER_EM = "Leipzig", 1000
_ANCHORS = {"middle": 0.5, "end": 1.0}


class _Run(NamedTuple):
    """Text in one font. With a `start`, it opens a line: there are its x, its y and the share of it left of x."""

    text: str
    font: str
    size: float
    start: tuple[float, float, float] | None = None


def pages_to_pdf(pages: Sequence[str], title: str) -> bytes:
    """Each page fills the width of A4. The same pages always give the same file."""
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=A4, invariant=True)
    canvas.setTitle(title)
    canvas.setAuthor("")
    canvas.setCreator("mira")
    for page in map(fromstring, pages):
        glyphs = {f"#{each.get('id')}": Group(*_drawn(each, {}, "")) for each in page.iterfind(f"{_SVG}defs/{_SVG}g")}
        for music in page.iterfind(f"{_SVG}svg"):
            scale = A4[0] / _numbers(music.attrib["viewBox"])[2]
            drawing = Drawing(*A4, *_drawn(music, glyphs, "Times-Roman"), transform=(scale, 0, 0, -scale, 0, A4[1]))
            renderPDF.draw(drawing, canvas, 0, 0)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def _drawn(element: Element, glyphs: dict[str, Group], font: str) -> Iterator[Shape]:
    classes = element.get("class", "").split()
    if "placeholder" in classes or element.get("visibility") == "hidden":
        return
    shapes = _shapes(element, glyphs, next((_FONTS[name] for name in classes if name in _FONTS), font))
    # Groups are slow to draw, so there is one only where something is moved.
    if moves := re.findall(r"(translate|scale)\(([^)]*)\)", element.get("transform", "")):
        group = Group(*shapes)
        for name, values in moves:
            getattr(group, name)(*_numbers(values))
        yield group
    else:
        yield from shapes


def _shapes(element: Element, glyphs: dict[str, Group], font: str) -> Iterator[Shape]:
    def sizes(*names: str) -> list[float]:
        return [float(element.get(name, 0)) for name in names]

    is_hollow = element.get("fill") == "none" or element.get("fill-opacity") in ("0", "0.0")
    paint: dict[str, Any] = {
        "fillColor": None if is_hollow else black,
        "strokeColor": black if "stroke-width" in element.attrib else None,
        "strokeWidth": float(element.get("stroke-width", 1)),
    }
    match element.tag.removeprefix(_SVG):
        case "svg" | "g":
            yield from (shape for child in element for shape in _drawn(child, glyphs, font))
        case "use":
            yield glyphs[element.attrib[_LINK]]
        case "path":
            yield SvgPath(element.attrib["d"], **paint)
        case "rect":
            yield Rect(*sizes("x", "y", "width", "height"), **paint)
        case "ellipse":
            yield Ellipse(*sizes("cx", "cy", "rx", "ry"), **paint)
        case "polygon":
            yield Polygon(_numbers(element.attrib["points"]), **paint)
        case "polyline":
            yield PolyLine(_numbers(element.attrib["points"]), strokeColor=black, strokeWidth=paint["strokeWidth"])
        case "text":
            yield from _text(list(_runs(element, font, 0)))


def _runs(element: Element, font: str, size: float) -> Iterator[_Run]:
    font = _MUSIC_FONT if element.get("font-family") == _MUSIC_FONT else font
    size = float(element.get("font-size", str(size)).removesuffix("px"))
    if "x" in element.attrib or element.tag == f"{_SVG}text":
        x, y = (float(element.get(name, 0)) for name in "xy")
        yield _Run("", font, size, (x, y, _ANCHORS.get(element.get("text-anchor", ""), 0)))
    if element.text and size:
        yield _Run(element.text if font == _MUSIC_FONT else _in_latin(element.text), font, size)
    for child in element.iterfind(f"{_SVG}tspan"):
        yield from _runs(child, font, size)


def _text(runs: Sequence[_Run]) -> Iterator[Shape]:
    starts = [(place, run.start) for place, run in enumerate(runs) if run.start]
    for (first, (x, y, share)), (stop, _) in zip(starts, [*starts[1:], (len(runs), None)], strict=False):
        pieces = [piece for run in runs[first:stop] for piece in _pieces(run)]
        x -= share * sum(width for _, width, _ in pieces)
        for shape, width, scale in pieces:
            yield Group(shape, transform=(scale, 0, 0, -scale, x, y))
            x += width


def _pieces(run: _Run) -> Iterator[tuple[Shape, float, float]]:
    """Each with its width and scale. A musical sign in a tempo mark or a chord symbol is drawn from its outline."""
    if run.font != _MUSIC_FONT:
        yield String(0, 0, run.text, fontName=run.font, fontSize=run.size), stringWidth(*run[:3]), 1
        return
    scale = run.size / _UNITS_PER_EM
    for sign in run.text:
        if (code := f"{ord(sign):04X}") in _advances():
            glyph = fromstring((files("verovio") / "data" / _MUSIC_FONT / f"{code}.xml").read_bytes())
            outlines = (SvgPath(path.attrib["d"], fillColor=black, strokeColor=None) for path in glyph)
            yield Group(*outlines), _advances()[code] * scale, scale


@cache
def _advances() -> dict[str, float]:
    boxes = fromstring((files("verovio") / "data" / f"{_MUSIC_FONT}.xml").read_bytes())
    return {box.attrib["c"]: float(box.get("h-a-x", 0)) for box in boxes}


def _in_latin(text: str) -> str:
    """The fonts that every PDF reader has hold only Western letters. Others lose their accents, or become "?"."""
    plain = (sign if sign.encode("cp1252", "ignore") else unicodedata.normalize("NFKD", sign)[0] for sign in text)
    return "".join(plain).replace("♭", "b").replace("♯", "#").encode("cp1252", "replace").decode("cp1252")


def _numbers(text: str) -> list[float]:
    return [float(number) for number in _NUMBER.findall(text)]
