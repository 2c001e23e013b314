"""The players whom a style adds: answers, doublings, pads, ostinati and low strings."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from mira.composer.accompaniment import Figures, chords
from mira.composer.answers import answers
from mira.composer.bass import bass
from mira.composer.events import Part
from mira.composer.grooves import Layer, Voicing
from mira.composer.inner_voices import doubled, line, timpani
from mira.composer.measures import Measure
from mira.composer.outline import Outline
from mira.composer.patterns import HELD
from mira.lexicon.instruments import InstrumentEntry

_ABOVE_THE_CHORDS = 7


def layer_part(
    outline: Outline,
    measures: Sequence[Measure],
    instrument: InstrumentEntry,
    layer: Layer,
    figures: Figures,
    rng: Random,
) -> Part:
    pattern = rng.choice(layer.patterns or (HELD,))
    patterns = (pattern, pattern, pattern)
    match layer.plays:
        case "answers":
            part = answers(outline, measures, instrument)
        case "tune":
            part = doubled(measures, instrument) or [() for _ in measures]
        case "pad" if not instrument.polyphonic:
            part = line(outline, measures, instrument, seat=2, beside=(), pulse=None)
        case "pad":
            raised = replace(outline, low=outline.low + _ABOVE_THE_CHORDS)
            kind: Voicing = "cluster" if outline.groove.voicing == "cluster" else "open"
            part = chords(raised, measures, instrument, patterns, over_bass=True, kind=kind)
        case "ostinato":
            part = chords(outline, measures, instrument, patterns, over_bass=True, kind="close")
        case "chords":
            part = chords(outline, measures, instrument, figures.chords, over_bass=True)
        case "low line":
            part = bass(outline, measures, instrument, patterns if layer.patterns else figures.bass, walks=False)
        case "timpani":
            part = timpani(outline, measures, instrument)
    return [bar if measure.intensity >= layer.enters else () for bar, measure in zip(part, measures, strict=True)]
