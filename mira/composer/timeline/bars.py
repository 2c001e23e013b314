"""Cutting into written music, and mending the ties, slurs and dynamics that a cut leaves behind."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate, islice, pairwise

from mira.composer.notate import pieces
from mira.core.pitch import Pitch
from mira.score.model import Bar, Note, TimeSignature, Voice

DYNAMICS = ("ppp", "pp", "p", "mp", "mf", "f", "ff", "fff")


def opened(voice: Voice) -> list[Bar]:
    """The bars with a dynamic on every note, so that any of them can be moved or dropped. `closed` undoes it."""
    bars, dynamic = [], "mf"
    for bar in voice.bars:
        notes = []
        for note in bar.notes:
            dynamic = note.dynamic or dynamic
            notes.append(replace(note, dynamic=dynamic))
        bars.append(replace(bar, notes=tuple(notes)))
    return bars


def closed(voice: Voice, bars: Sequence[Bar]) -> Voice:
    """The voice with these bars, a dynamic only where it changes, and no tie or slur that leads nowhere."""
    notes = [note for bar in bars for note in bar.notes]
    slurred = [place for place, note in enumerate(notes) if note.slur]
    paired = {
        place
        for start, stop in pairwise(slurred)
        if (notes[start].slur, notes[stop].slur) == ("start", "stop") and all(n.pitches for n in notes[start:stop])
        for place in (start, stop)
    }
    mended, in_force = [], None
    for place, (note, after) in enumerate(pairwise([*notes, Note((), Fraction(0))])):
        dynamic = note.dynamic if note.pitches and note.dynamic != in_force else None
        in_force = dynamic or in_force
        tied = () if "accent" in after.articulations else tuple(pitch for pitch in note.tied if pitch in after.pitches)
        mended.append(replace(note, dynamic=dynamic, tied=tied, slur=note.slur if place in paired else None))
    waiting = iter(mended)
    return replace(voice, bars=tuple(replace(bar, notes=tuple(islice(waiting, len(bar.notes)))) for bar in bars))


def placed(bar: Bar) -> Iterator[tuple[Fraction, Note]]:
    """Each note, after its place in the bar."""
    return zip(accumulate((note.quarters for note in bar.notes), initial=Fraction(0)), bar.notes, strict=False)


def is_silent(bar: Bar) -> bool:
    return not any(note.pitches for note in bar.notes)


def stepped(dynamic: str, steps: int) -> str:
    """So many steps louder, as far as there are any."""
    return DYNAMICS[min(max(DYNAMICS.index(dynamic) + steps, 0), len(DYNAMICS) - 1)]


def at_dynamic(bar: Bar, dynamic: str) -> Bar:
    return replace(bar, notes=tuple(replace(note, dynamic=dynamic) for note in bar.notes))


def written(bar: Bar, note: Note, start: Fraction, end: Fraction, *, drum: bool = False) -> list[Note]:
    """`note` from one place to another, in lengths that can be read. A drum is struck once, and then rests."""
    if start >= end:
        return []
    first, *others = pieces(bar.meter or TimeSignature(), start, end)
    pitches = () if drum else note.pitches
    notes = [replace(note, quarters=first), *(Note(pitches, quarters, dynamic=note.dynamic) for quarters in others)]
    return [*(replace(each, tied=pitches) for each in notes[:-1]), replace(notes[-1], tied=note.tied)]


def rests(bar: Bar, start: Fraction, end: Fraction, symbol: str | None = None) -> list[Note]:
    return written(bar, Note((), end - start, symbol=symbol), start, end)


def until(bar: Bar, place: Fraction, *, drum: bool = False) -> list[Note]:
    """The notes before a place, of which the last is cut short there."""
    notes = []
    for start, note in placed(bar):
        whole = start + note.quarters <= place
        notes += [note] if whole else written(bar, replace(note, tied=()), start, place, drum=drum)
    return notes


def since(bar: Bar, place: Fraction, *, drum: bool = False) -> list[Note]:
    """The notes from a place on. One that is held across it is struck again, if enough of it is left to be heard."""
    notes = []
    for start, note in placed(bar):
        end = start + note.quarters
        if start >= place:
            notes.append(note)
        elif drum or end - place < 1:
            notes += rests(bar, place, end)
        else:
            notes += written(bar, Note(note.pitches, end - place, note.tied, note.dynamic), place, end)
    return notes


def silenced(bar: Bar, start: Fraction = Fraction(0), end: Fraction | None = None, *, drum: bool = False) -> Bar:
    """Rests from one place to another, under the same chord symbols."""
    end = bar.quarters if end is None else end
    symbols = {start: None} | {
        place: note.symbol for place, note in placed(bar) if note.symbol and start <= place < end
    }
    silence = [rest for at, stop in pairwise([*symbols, end]) for rest in rests(bar, at, stop, symbols[at])]
    return replace(bar, notes=(*until(bar, start, drum=drum), *silence, *since(bar, end, drum=drum)))


def without_pitches(bar: Bar, start: Fraction, end: Fraction, goes: Callable[[Pitch], bool]) -> Bar:
    """For taking some drums out of a kit, between two places."""
    notes = [
        replace(note, pitches=tuple(pitch for pitch in note.pitches if not goes(pitch))) if start <= at < end else note
        for at, note in placed(bar)
    ]
    thinned = replace(bar, notes=tuple(notes))
    return silenced(thinned) if is_silent(thinned) else thinned
