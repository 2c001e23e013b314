"""The drum part: the groove's kit, wanted percussion, fills into new sections and a last hit."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from random import Random

from mira.composer.band import Band
from mira.composer.beat_groups import groups
from mira.composer.events import Event, Part
from mira.composer.grooves import CRASH, KICK
from mira.composer.measures import Measure
from mira.composer.outline import Outline
from mira.composer.patterns import Pattern, strokes

Hits = dict[Fraction, set[int]]
Beat = list[tuple[int, Pattern]]

# For percussion that the groove has no part for. Each starts on the downbeat, so it sounds in the shortest piece.
_EXTRAS = tuple(map(Pattern.parse, ("x.xxx.x. x.xxx. x.xx.x", "x..x..x. x..x.. x..x.x", "x...x.x. x...x. x.xx..")))
_FILLS = tuple(
    map(
        Pattern.parse,
        ("xxxxxxxx xxxxxx xxxxxx", "x.xxx.xxx.xxxxxx x.x.x.xxxxxx xxxxxx", "x.x.x.x.x..x..x. x.x.x..x..x. x.xxxx"),
    )
)


def drums(outline: Outline, measures: Sequence[Measure], band: Band, rng: Random) -> Part:
    kit = [(key, rng.choice(choices)) for key, choices in band.kit]
    in_kit = [key for key, _ in kit]
    extras = [(key, rng.choice(_EXTRAS)) for key in band.wanted_drums if key not in in_kit]
    swaps = {old: new for old, new in outline.groove.full_drums.items() if new not in band.barred_drums}
    beats = (kit[:-1] or kit, kit, [(swaps.get(key, key), pattern) for key, pattern in kit])
    bars = [
        {} if "drums" in measure.resting else _bar(outline, measure, band, beats[measure.intensity] + extras, rng)
        for measure in measures
    ]
    sounded = {key for hits in bars for keys in hits.values() for key in keys}
    if silent := set(band.wanted_drums if sounded else (*in_kit, *band.wanted_drums)) - sounded:
        bars[0].setdefault(Fraction(0), set()).update(silent)
    return [_events(outline, hits) for hits in bars]


def _bar(outline: Outline, measure: Measure, band: Band, beat: Beat, rng: Random) -> Hits:
    full_kit = KICK in (key for key, _ in band.kit) and bool(outline.groove.fill)
    crash = {CRASH} - band.barred_drums if full_kit else set()
    if measure.stops:
        return {Fraction(0): {key for key, _ in beat if key == KICK or not crash} | crash}
    hits: Hits = {}
    for key, pattern in beat:
        for stroke in strokes(pattern.bar(measure.place), outline.meter, outline.tempo.quarters_per_minute):
            hits.setdefault(stroke.place, set()).add(key)
    if measure.opens_section and measure.intensity == 2 and crash:
        hits.setdefault(Fraction(0), set()).update(crash)
    # With no tune above them, the drums themselves must keep the interest up.
    if (measure.closes_section and full_kit) or (not band.players and band.kit and rng.random() < 0.3):
        _fill(outline, hits, [key for key in outline.groove.fill if key not in band.barred_drums], rng)
    return hits


def _fill(outline: Outline, hits: Hits, keys: list[int], rng: Random) -> None:
    """Run down the drums over the bar's last group, while only the kick goes on."""
    if not keys:
        return
    start = groups(outline.meter)[-1].start
    pattern = _FILLS[0] if outline.swings else rng.choice(_FILLS)
    run = [each for each in strokes(pattern, outline.meter, outline.tempo.quarters_per_minute) if each.place >= start]
    for place in [place for place in hits if place >= start]:
        if KICK in hits.pop(place):
            hits[place] = {KICK}
    for stroke, drum in zip(run, sorted(rng.choices(range(len(keys)), k=len(run))), strict=True):
        hits.setdefault(stroke.place, set()).add(keys[drum])


def _events(outline: Outline, hits: Hits) -> tuple[Event, ...]:
    """A hit is written as lasting until the next, as drum parts are."""
    spans = pairwise((*sorted(hits), outline.meter.quarters))
    return tuple(Event(place, end - place, tuple(sorted(hits[place]))) for place, end in spans)
