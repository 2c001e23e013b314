"""The chord player's part, and the patterns that a piece keeps to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import pairwise
from random import Random
from typing import Self

from mira.composer.events import Event, Part
from mira.composer.grooves import Groove, Voicing
from mira.composer.harmony import chord_at
from mira.composer.lengths import Lengths
from mira.composer.measures import Measure
from mira.composer.outline import Outline
from mira.composer.patterns import HELD, Pattern, Stroke, strokes
from mira.composer.voicing import into_range, riff_notes, voiced
from mira.lexicon.instruments import InstrumentEntry

ByIntensity = tuple[Pattern, Pattern, Pattern]

_LOWEST_CLEAR_CHORD = 48
_LOWEST_IN_THE_LEFT_HAND = 38
_SLOW_TO_SPEAK = ("synth pad", "choir")
# General MIDI's organs, bowed strings, voices, winds and synthesisers, whose notes do not die away.
_SUSTAINING = frozenset((*range(16, 24), *range(38, 45), *range(48, 55), *range(56, 96)))
_LONGEST_DRONE_BARS = 4


@dataclass(frozen=True, slots=True)
class Figures:
    """The patterns that one piece has drawn from its groove."""

    chords: ByIntensity
    bass: ByIntensity

    @classmethod
    def draw(cls, groove: Groove, rng: Random) -> Self:
        notes = dict(zip("yz", rng.sample(groove.riff_notes, 2), strict=True))
        table = str.maketrans(notes | {sign.upper(): note.upper() for sign, note in notes.items()})

        def pair(usual: Sequence[Pattern], fuller: Sequence[Pattern]) -> tuple[Pattern, Pattern]:
            first = rng.choice(usual).translate(table)
            return first, rng.choice(fuller).translate(table) if fuller else first

        light, full = pair(groove.chords, groove.full_chords)
        if groove.bass:
            plain, moving = pair(groove.bass, groove.full_bass)
            return cls((light, light, full), (plain, moving, moving))
        riff = cls((light, light, full), (light, light, full))
        return replace(riff, bass=_translated(riff.bass, "RNTUFHSOLBx1234", "rntufhsolrrrrrr"))

    def spelt_out(self) -> "Figures":
        """With whole chords in the rhythm of any riff, over a bass that keeps to their notes."""
        riff = "rntufhsolRNTUFHSOLB"
        return Figures(_translated(self.chords, riff, "x" * len(riff)), _translated(self.bass, "nuhsl", "tffff"))


def chords(
    outline: Outline,
    measures: Sequence[Measure],
    instrument: InstrumentEntry,
    patterns: ByIntensity,
    *,
    over_bass: bool,
    kind: Voicing | None = None,
) -> Part:
    """Chords under the tune, in the groove's voicing or another `kind`.

    With no bass below them they lie lower and stand on their roots, or where the pattern leaves the downbeat to the
    bass, the player strikes the root there.
    """
    kind = "close" if outline.simplicity > 0.5 else kind or outline.groove.voicing
    sustained = instrument.name in _SLOW_TO_SPEAK or outline.simplicity > 0.8
    if sustained and kind == "power":
        kind = "open"
    part: Part = []
    voicing: tuple[int, ...] = ()
    for measure in measures:
        pattern = HELD if sustained else patterns[measure.intensity]
        found = bar_strokes(outline, measure, pattern, "x", may_rest=over_bass)
        events = [] if over_bass or not found[0].place else [_downbeat(measure, instrument, found[0].place)]
        on_root = not (over_bass or events)
        floor = max(instrument.low + 5 * bool(events), _LOWEST_CLEAR_CHORD - 3 * on_root)
        top = min(max(outline.low + 3 * over_bass, floor + 14 + 7 * (kind == "open")), floor + 24, instrument.high)
        sounded = None
        for stroke in found:
            chord, sign = chord_at(measure.changes, stroke.place), stroke.sign
            if chord != sounded:
                voicing = voiced(chord, kind, voicing, range(floor, instrument.high + 1), top, on_root=on_root)
                sign = "1" if sign.isdigit() else sign
            if sign == "x":
                pitches = riff_notes("R", chord, instrument) if kind == "power" else voicing
            elif sign.isdigit():
                pitches = (_broken(voicing, top)[int(sign) - 1],)
            else:
                pitches = riff_notes(sign, chord, instrument)
            played = {into_range(pitch, instrument) for pitch in pitches[: None if instrument.polyphonic else 1]}
            events.append(Event(stroke.place, stroke.quarters, tuple(sorted(played))))
            sounded = chord
        part.append(tuple(events))
    return part


def bar_strokes(
    outline: Outline, measure: Measure, pattern: Pattern, held: str, *, may_rest: bool = False
) -> tuple[Stroke, ...]:
    """The pattern's strokes, or a `held` sign for each chord in the last bar and in a bar that has no stroke."""
    changes = tuple(this.place for last, this in pairwise(measure.changes) if this.chord != last.chord)
    found = strokes(pattern.bar(measure.place), outline.meter, outline.tempo.quarters_per_minute, changes)
    # A chord that the user has stated must be heard, even where the pattern rests.
    struck = [chord_at(measure.changes, stroke.place) for stroke in found] if measure.changes[0].chord.stated else None
    unheard = struck is not None and any(change.chord not in struck for change in measure.changes)
    if (found or (may_rest and measure.place)) and not (measure.stops or unheard):
        return found
    spans = pairwise((Fraction(0), *changes, outline.meter.quarters))
    return tuple(Stroke(start, end - start, held) for start, end in spans)


def droned(outline: Outline, measures: Sequence[Measure], part: Part, instrument: InstrumentEntry) -> Part:
    """The part with its whole-bar notes tied on while they stay the same, if the instrument can hold them."""
    if instrument.program not in _SUSTAINING:
        return part
    tied = list(part)
    for number, (bar, following) in enumerate(pairwise(part)):
        held = len(bar) == 1 and bar[0].quarters == outline.meter.quarters
        if held and bar == following and measures[number + 1].place % _LONGEST_DRONE_BARS:
            tied[number] = (replace(bar[0], tied=True),)
    return tied


def in_lengths(outline: Outline, lengths: Lengths, bar: Sequence[Event]) -> tuple[Event, ...]:
    """Each note at the longest allowed length that it has room for, or else the shortest. Notes in its way give way."""
    kept: list[Event] = []
    for event in bar:
        quarters = max((each for each in lengths.allowed if each <= event.quarters), default=lengths.allowed[0])
        if (not kept or kept[-1].end <= event.place) and event.place + quarters <= outline.meter.quarters:
            kept.append(replace(event, quarters=quarters))
    return tuple(kept)


def _translated(patterns: ByIntensity, signs: str, by: str) -> ByIntensity:
    quiet, moderate, full = (pattern.translate(str.maketrans(signs, by)) for pattern in patterns)
    return quiet, moderate, full


def _downbeat(measure: Measure, instrument: InstrumentEntry, quarters: Fraction) -> Event:
    floor = max(instrument.low, _LOWEST_IN_THE_LEFT_HAND)
    root = floor + (measure.changes[0].chord.lowest - floor) % 12
    return Event(Fraction(0), quarters, (into_range(root, instrument),))


def _broken(voicing: tuple[int, ...], top: int) -> tuple[int, ...]:
    """Four notes or more. A broken chord turns back before it runs into the tune."""
    octave = voicing[0] + 12 if voicing[-1] < voicing[0] + 12 <= top + 2 else voicing[1]
    return (*voicing, octave, voicing[1])
