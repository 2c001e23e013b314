"""The form: which phrases there are, and in what order they return."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle, islice
from typing import Literal

from mira.composer.outline import Outline
from mira.core.checks.timeline import SectionName
from mira.core.chords import ChordSymbol

_PHRASE_BARS = 4
_LONG_FORM = "AABACCBADDAEEBFFCGGAHHB"
_SHORT_FORMS = {1: "A", 2: "AB", 3: "ABA"}
_NAMED: dict[SectionName, tuple[str, int, bool]] = {
    "intro": ("I", 0, True),
    "verse": ("A", 1, True),
    "pre-chorus": ("D", 1, True),
    "chorus": ("B", 2, False),
    "bridge": ("C", 0, True),
    "outro": ("O", 0, False),
}
"""Each section's letter, its intensity, and whether it leads on to the next instead of closing."""


@dataclass(frozen=True, slots=True)
class Phrase:
    """A few bars that lead to a cadence. Equal phrases are written once, and so return note for note."""

    letter: str
    place: int
    bars: int
    cadence: Literal["open", "closed", "final"]
    model: "Phrase | None" = None
    """The phrase whose opening this one takes up."""
    chorus: bool = False
    """It is a line of a twelve-bar blues."""
    chords: tuple[tuple[ChordSymbol, ...], ...] = ()
    """Each bar's chords, where they are given."""


@dataclass(frozen=True, slots=True)
class Section:
    phrases: tuple[Phrase, ...]
    intensity: int
    """0 is quiet, 1 moderate and 2 full."""


def plan(outline: Outline, stretches: Sequence[tuple[SectionName, int]] = ()) -> list[Section]:
    """`stretches` are the parts that the piece must fall into, each with its bars."""
    if stretches and not outline.structure and all(outline.fills(bars) for _, bars in stretches):
        *sections, last = (section for name, bars in stretches for section in _named(outline, name, bars))
        return [*sections, replace(last, phrases=(*last.phrases[:-1], replace(last.phrases[-1], cadence="final")))]
    if outline.structure:
        form = outline.structure.form
        units = [_stated_unit(outline, form, letter, outline.structure.unit_bars) for letter in form]
    else:
        units = _free_units(outline)
    return [Section(tuple(unit), _intensity(units, place)) for place, unit in enumerate(units)]


def _named(outline: Outline, name: SectionName, bars: int) -> list[Section]:
    if name not in _NAMED:
        return plan(replace(outline, bars=bars))
    letter, intensity, leads_on = _NAMED[name]
    *opening, last = _unit(outline, letter, bars)
    return [Section((*opening, replace(last, cadence="open") if leads_on and not last.chorus else last), intensity)]


def _stated_unit(outline: Outline, form: str, letter: str, bars: int) -> list[Phrase]:
    *opening, last = _unit(outline, letter, bars)
    if letter == form[-1]:
        return [*opening, replace(last, cadence="final")]
    asks = not last.chorus and (letter != form[0] or bars <= _PHRASE_BARS)
    return [*opening, replace(last, cadence="open") if asks else last]


def _free_units(outline: Outline) -> list[list[Phrase]]:
    size = 12 if outline.groove.harmony == "blues" and outline.bars % 12 == 0 else 8
    while size < outline.bars and not (outline.fills(size) and outline.fills(outline.bars % size)):
        size += 1
    count = max(1, outline.bars // size)
    form = _SHORT_FORMS.get(count) or "".join(islice(cycle(_LONG_FORM), count - 1)) + "A"
    units = [_unit(outline, letter, size) for letter in form[:-1]]
    for unit in units:
        if unit[0].letter == "B" and not unit[0].chorus:
            unit[-1] = replace(unit[-1], cadence="open")
    *opening, last = _unit(outline, form[-1], outline.bars - size * (count - 1))
    # With no room for a whole reprise, the opening comes back in the last phrase: a a' b a'.
    model = units[0][0] if form == "AB" and opening and not last.chorus else last.model
    return [*units, [*opening, replace(last, cadence="final", model=model)]]


def _unit(outline: Outline, letter: str, bars: int) -> list[Phrase]:
    """Questions and answers in turn. The last answer goes back to the first question."""
    sizes = _phrase_sizes(outline, bars)
    chorus = outline.groove.harmony == "blues" and sizes == [4, 4, 4]
    phrases: list[Phrase] = []
    for place, size in enumerate(sizes):
        last = place == len(sizes) - 1
        if chorus:
            phrases.append(Phrase(letter, place, size, "closed", phrases[0] if place == 1 else None, chorus))
        elif last or (place % 2 and place < len(sizes) - 2):
            phrases.append(Phrase(letter, place, size, "closed", phrases[0 if last else -1] if place else None))
        else:
            phrases.append(Phrase(letter, place, size, "open"))
    return phrases


def _phrase_sizes(outline: Outline, bars: int) -> list[int]:
    """Four bars each where the note lengths allow it, and never a stub of one or two."""
    sizes = []
    while bars:
        fitting = (n for n in range(_PHRASE_BARS, bars - 2) if outline.fills(n) and outline.fills(bars - n))
        sizes.append(next(fitting, bars))
        bars -= sizes[-1]
    return sizes


def _intensity(units: list[list[Phrase]], place: int) -> int:
    if place == 0:
        return 0 if len(units) > 2 else 1
    letter = units[place][0].letter
    if place == len(units) - 1 or letter == "B":
        return 2
    return 0 if letter in "CEG" and units[place - 1][0].letter != letter else 1
