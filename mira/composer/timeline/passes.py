"""The passes that make a score obey its cues."""

from itertools import groupby

from mira.composer.outline import Outline
from mira.composer.timeline.accents import with_hits, with_last_chord
from mira.composer.timeline.builds import with_builds
from mira.composer.timeline.changes import with_changes
from mira.composer.timeline.chart import chart, has_changes
from mira.composer.timeline.parts import with_parts
from mira.composer.timeline.sections import section_bars, with_sections
from mira.core.checks.timeline import SectionName, Sections
from mira.core.controls import Controls
from mira.core.cue import first_cued
from mira.score.model import Score


def follow(score: Score, controls: Controls) -> Score:
    """`score` with its sections and its changes of key and tempo. It must have no repeat signs."""
    return with_changes(with_sections(score, controls), controls)


def with_moments(score: Score, controls: Controls) -> Score:
    """`score` with its builds, ending, hits and entries. They go by the clock, so its bar lines must be in place."""
    # A rest overrules everything.
    for step in (with_builds, with_last_chord, with_hits, with_parts):
        score = step(score, controls)
    return score


def stretches(outline: Outline, controls: Controls) -> list[tuple[SectionName, int]]:
    """The parts that the form is to be built of: the stated sections, or else the bars between changes."""
    if sections := first_cued(controls.timeline, Sections):
        return section_bars(sections, outline.bars) or []
    if not has_changes(controls):
        return []
    slots = chart(outline.meter, outline.bars, outline.tempo, controls)
    return [("main", len(list(bars))) for _, bars in groupby(slots, key=lambda slot: (slot.key, slot.tempo))]
