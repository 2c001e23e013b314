"""The words and signs on a note or a measure that music21 has parsed."""

from collections.abc import Sequence

from music21 import articulations, expressions, note, spanner, stream

from mira.score.model import Articulation, Slur

_SIGNS: dict[Articulation, type] = {
    "staccato": articulations.Staccato,
    "tenuto": articulations.Tenuto,
    "accent": articulations.Accent,
    "fermata": expressions.Fermata,
}


def verses_of(elements: Sequence[note.GeneralNote]) -> list[int]:
    return sorted({lyric.number for each in elements for lyric in each.lyrics if lyric.text})


def syllables_of(element: note.GeneralNote, verses: Sequence[int]) -> tuple[str, ...]:
    sung = {
        verses.index(lyric.number): lyric.text + ("-" if lyric.syllabic in ("begin", "middle") else "")
        for lyric in element.lyrics
        if lyric.text
    }
    return tuple(sung.get(verse, "") for verse in range(max(sung, default=-1) + 1))


def articulations_of(element: note.GeneralNote) -> tuple[Articulation, ...]:
    signs = [*element.articulations, *element.expressions]
    return tuple(name for name, kind in _SIGNS.items() if any(isinstance(sign, kind) for sign in signs))


def slur_of(element: note.GeneralNote) -> Slur | None:
    """Where one slur ends on the note that the next starts from, the two are one."""
    slurs = [each for each in element.getSpannerSites() if isinstance(each, spanner.Slur)]
    starts, stops = any(each.isFirst(element) for each in slurs), any(each.isLast(element) for each in slurs)
    return None if starts == stops else "start" if starts else "stop"


def section_of(measure: stream.Measure) -> str:
    mark = measure.getElementsByClass(expressions.RehearsalMark).first()
    return " ".join(str(mark.content or "").split()) if mark else ""


def direction_of(measure: stream.Measure) -> str:
    texts = (each.content for each in measure.getElementsByClass(expressions.TextExpression) if not each.offset)
    return " ".join(" ".join(texts).split())
