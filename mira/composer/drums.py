"""The drum part: the groove's kit, wanted percussion, fills into new sections and a last hit."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from random import Random

from mira.composer.band import Band
from mira.composer.beat_groups import groups
from mira.composer.events import Event, strokes
from mira.composer.grooves import CRASH, HIGH_TOM, KICK, LOW_TOM, MID_TOM, SNARE, Kit, Pattern
from mira.composer.measures import Measure
from mira.composer.outline import Outline

Hits = dict[Fraction, set[int]]

# For percussion that the groove has no part for. Each starts on the downbeat, so it sounds in the shortest piece.
_EXTRAS = (
    Pattern("x.xxx.x.", "x.xxx.", "x.xx.x"),
    Pattern("x..x..x.", "x..x..", "x..x.x"),
    Pattern("x...x.x.", "x...x.", "x.xx.."),
)
_FILL = Pattern("xxxxxxxx", "xxxxxx", "xxxxxx")
_FILL_DRUMS = (SNARE, SNARE, HIGH_TOM, MID_TOM, LOW_TOM)


def drums(outline: Outline, measures: Sequence[Measure], band: Band, rng: Random) -> list[tuple[Event, ...]]:
    in_kit = [key for key, _ in band.kit]
    extras: Kit = tuple((key, rng.choice(_EXTRAS)) for key in band.wanted_drums if key not in in_kit)
    bars = [_bar(outline, measure, band, extras, rng) for measure in measures]
    sounded = {key for hits in bars for keys in hits.values() for key in keys}
    if silent := set(band.wanted_drums if sounded else (*in_kit, *band.wanted_drums)) - sounded:
        bars[0].setdefault(Fraction(0), set()).update(silent)
    return [_events(outline, hits) for hits in bars]


def _bar(outline: Outline, measure: Measure, band: Band, extras: Kit, rng: Random) -> Hits:
    kit = band.kit if measure.intensity or len(band.kit) < 2 else band.kit[:-1]
    full_kit = KICK in (key for key, _ in band.kit) and outline.notes_per_second > 1.5
    crash = {CRASH} - band.barred_drums if full_kit else set()
    if measure.stops:
        return {Fraction(0): {key for key, _ in (*kit, *extras) if key == KICK or not crash} | crash}
    hits: Hits = {}
    for key, pattern in (*kit, *extras):
        for stroke in strokes(pattern, outline.meter, outline.tempo.quarters_per_minute):
            hits.setdefault(stroke.place, set()).add(key)
    if measure.opens_section and measure.intensity == 2 and crash:
        hits.setdefault(Fraction(0), set()).update(crash)
    # With no tune above them, the drums themselves must keep the interest up.
    if (measure.closes_section and full_kit) or (not band.players and band.kit and rng.random() < 0.3):
        _fill(outline, hits, [key for key in _FILL_DRUMS if key not in band.barred_drums], rng)
    return hits


def _fill(outline: Outline, hits: Hits, keys: list[int], rng: Random) -> None:
    """Run down the drums over the bar's last group."""
    start = groups(outline.meter)[-1].start
    run = [
        stroke for stroke in strokes(_FILL, outline.meter, outline.tempo.quarters_per_minute) if stroke.place >= start
    ]
    if keys:
        order = sorted(rng.choices(range(len(keys)), k=len(run)))
        for stroke, drum in zip(run, order, strict=True):
            hits[stroke.place] = hits.get(stroke.place, set()) & {KICK} | {keys[drum]}


def _events(outline: Outline, hits: Hits) -> tuple[Event, ...]:
    """A hit is written as lasting until the next, as drum parts are."""
    spans = pairwise((*sorted(hits), outline.meter.quarters))
    return tuple(Event(place, end - place, tuple(sorted(hits[place]))) for place, end in spans)
