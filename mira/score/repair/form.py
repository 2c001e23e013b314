"""Making the units of a form that share a letter the same."""

from collections import defaultdict
from collections.abc import Sequence

from mira.core.checks import Structure
from mira.score.model import Note, Score
from mira.score.repair.changes import edit_count
from mira.score.repair.helpers import sound_of, with_melody, without_loose_ties
from mira.score.repair.marks import with_new_notes
from mira.score.upbeats import Barring


def holds(score: Score, form: Structure) -> bool:
    """Whether the melody has the form, as it is written or else with its repeats played out."""
    barring = Barring.of(score.melody.bars, pickup=form.pickup)
    contents = [_content(barring, unit) for unit in barring.units(form) or ()]
    return _repeats_are_alike(contents, form) and len(set(contents)) == len(set(form.form))


def letters(score: Score, form: Structure) -> list[str | None] | None:
    """For each pitched note, its unit's letter, or None in an upbeat. None unless the repeats are written out alike."""
    barring = Barring.of(score.melody.bars, pickup=form.pickup)
    units = _written_units(barring, form)
    if not _repeats_are_alike([_content(barring, unit) for unit in units], form):
        return None
    owners = {
        (index, place): letter
        for letter, unit in zip(form.form, units, strict=True)
        for index, notes in zip(unit, _own_notes(barring, unit), strict=True)
        for place in range(len(notes))
    }
    bars = enumerate(barring.bars)
    return [owners.get((index, place)) for index, bar in bars for place, note in enumerate(bar.notes) if note.pitches]


def with_repeats_alike(score: Score, form: Structure | None) -> Score:
    """Of the bars that should be one bar, the version nearest to all the others replaces them.

    On a tie the last version wins, so that the tune keeps its ending. Each unit keeps its lead-in to the next.
    """
    if form is None:
        return score
    bars = list(score.melody.bars)
    barring = Barring.of(score.melody.bars, pickup=form.pickup)
    twins: defaultdict[tuple[str, int], dict[int, tuple[Note, ...]]] = defaultdict(dict)
    for letter, unit in zip(form.form, _written_units(barring, form), strict=False):
        for place, (index, notes) in enumerate(zip(unit, _own_notes(barring, unit), strict=True)):
            twins[letter, place][index] = notes
    for (_, place), versions in twins.items():
        # A bar that does not add up would not do in the place of one that does.
        right = [own for at, own in versions.items() if barring.span(at, bars[at]) in (None, bars[at].quarters)]
        chosen = min(
            reversed(right or versions.values()),
            key=lambda notes: sum(edit_count(other, notes) for other in versions.values()),
        )
        for index, own in versions.items():
            if list(map(sound_of, own)) != list(map(sound_of, chosen)):
                join = barring.cut(bars[index])[1] if place == form.unit_bars - 1 else ()
                bars[index] = with_new_notes(bars[index], chosen + join)
    return with_melody(score, without_loose_ties(bars))


def _written_units(barring: Barring, form: Structure) -> list[list[int]]:
    return barring.units(form) or [] if barring.count == form.bars else []


def _repeats_are_alike(contents: Sequence[object], form: Structure) -> bool:
    return bool(contents) and len(set(zip(form.form, contents, strict=True))) == len(set(form.form))


def _own_notes(barring: Barring, unit: Sequence[int]) -> list[tuple[Note, ...]]:
    """Each bar's notes, without the join to the next unit."""
    return [*(barring.bars[index].notes for index in unit[:-1]), barring.cut(barring.bars[unit[-1]])[0]]


def _content(barring: Barring, unit: Sequence[int]) -> tuple[object, ...]:
    return tuple(tuple(map(sound_of, notes)) for notes in _own_notes(barring, unit))
