"""The order of a repair. Each step changes as few notes as it can, and keeps what the steps before it have won."""

from dataclasses import replace

from mira.core.checks.piece import BarCheck, Length, Structure
from mira.core.controls import Controls
from mira.core.errors import InputError
from mira.score.model import Score
from mira.score.repair import form, layout, markings, rhythm, transposing
from mira.score.repair.changes import Repair, compare
from mira.score.repair.helpers import barring_of, with_melody, without_loose_ties
from mira.score.repair.pitches import repitched

MAX_NOTES = 20_000

_ROUNDS = 3
"""A copied bar can bring a tie that spoils a length, and mending that can make it differ again."""


def repair(score: Score, controls: Controls) -> Repair:
    """Edit a score to meet the controls. One that meets them comes back as it is.

    What no edit of this kind can meet, such as a key within a range of two notes, is left unmet. So judge the result.

    Raises:
        InputError: the melody has no notes, or too many.
    """
    count = sum(bool(note.pitches) for bar in score.melody.bars for note in bar.notes)
    if not count or score.melody.percussion:
        raise InputError("The first voice has no melody to repair.")
    if count > MAX_NOTES:
        raise InputError(f"The melody has {count:,} notes, and a repair takes up to {MAX_NOTES:,}.")
    if barring_of(score, controls).upbeats:
        done = _in_form(score, controls)
        # The allowed note lengths may leave no room for an upbeat.
        if not (counted := controls.length or controls.structure) or _has_bars(done.score, controls, counted):
            return done
    # A first bar that a new meter leaves short is no pickup either.
    strict = {
        name: check.model_copy(update={"pickup": False}) for name, check in controls if isinstance(check, BarCheck)
    }
    return _in_form(score, controls.model_copy(update=strict))


def _has_bars(score: Score, controls: Controls, check: Length | Structure) -> bool:
    barring = barring_of(score, controls)
    return barring.count == check.bars if isinstance(check, Length) else barring.units(check) is not None


def _in_form(score: Score, controls: Controls) -> Repair:
    if controls.structure and not controls.length and any(bar.repeats for bar in score.melody.bars):
        # Repeat signs may already make the form, and then they need not be written out.
        signs_kept = _repair(score, controls.model_copy(update={"structure": None}))
        if form.holds(signs_kept.score, controls.structure):
            return signs_kept
    return _repair(score, controls)


def _repair(given: Score, controls: Controls) -> Repair:
    edits: list[str] = []
    score = with_melody(given, without_loose_ties(given.melody.bars))
    score = layout.in_meter(score, controls, edits)
    wanted = layout.bars_wanted(score, controls)
    original = layout.fit_bar_lines(score, controls, wanted, edits)
    moved = transposing.into_range(transposing.into_key(original, controls.key, edits), controls.range, edits)
    sources = layout.choose_bars(moved, controls, wanted, edits)
    # A pickup that was taken out may have been in a key of its own.
    score = transposing.into_key(layout.arranged(moved, sources), controls.key, edits)

    for _ in range(_ROUNDS):
        before = score = rhythm.fitted(score, controls)
        score = form.with_repeats_alike(score, controls.structure)
        if score == before:
            break
    score = repitched(score, controls)
    score = markings.with_instruments(markings.in_tempo(score, controls, edits), controls, edits)
    repaired = compare(original, moved, score, sources, edits)
    return repaired if repaired.changes else replace(repaired, score=given)
