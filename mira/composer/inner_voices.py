"""Inner voices, led against the tune, the bass and each other, and the timpani."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from mira.composer.accompaniment import ByIntensity, bar_strokes
from mira.composer.events import Event, Part
from mira.composer.harmony import Chord, chord_at
from mira.composer.measures import Measure
from mira.composer.outline import Outline
from mira.composer.patterns import BEATS, HALVES, HELD, Pattern
from mira.lexicon.instruments import InstrumentEntry

_FLOWING_NOTES_PER_SECOND = 2
_TOP_OF_A_LOW_TUNE = 77


def line(
    outline: Outline,
    measures: Sequence[Measure],
    instrument: InstrumentEntry,
    *,
    seat: int,
    beside: Sequence[Part],
    pulse: ByIntensity | None,
) -> Part:
    """One inner voice, which heeds the parts `beside` it.

    Over a chord player it holds long notes, and from an odd seat takes up the tune in the fullest sections. Without
    one, the inner voices are the chords, and play in their `pulse`.
    """
    centre = min(max(outline.low + 2 - 4 * (seat % 3), instrument.low + 7), instrument.high - 9)
    doubles = not pulse and seat % 2 and len({bar.intensity for bar in measures}) > 1
    tune = doubled(measures, instrument) if doubles else None
    part: Part = []
    pitch = centre
    parts = ([measure.melody for measure in measures], *beside)
    for bar, measure in enumerate(measures):
        if tune and measure.intensity == 2:
            part.append(tune[bar])
            continue
        events: list[Event] = []
        sounded = None
        for stroke in bar_strokes(outline, measure, _on_one_note(outline, pulse, measure), "x"):
            if (chord := chord_at(measure.changes, stroke.place)) != sounded:
                others = [_sounding(other[bar], stroke.place) for other in parts]
                moves = [
                    (old, new)
                    for other, new in zip(parts, others, strict=True)
                    for old in _last_beat(outline, other, bar, stroke.place)
                    if new and old != new
                ]
                pitch = _inner_note(outline, chord, instrument, centre, others, before=pitch, moves=moves)
                sounded = chord
            events.append(Event(stroke.place, stroke.quarters, (pitch,)))
        part.append(tuple(events))
    return part


def doubled(measures: Sequence[Measure], instrument: InstrumentEntry) -> Part | None:
    """The tune, in another octave if the instrument has one. None if it does not fit the instrument at all."""
    tune = [event.pitches[0] for measure in measures for event in measure.melody]
    for shift in (12, 0, -12, -24) if tune and max(tune) < _TOP_OF_A_LOW_TUNE else (-12, 0, 12, -24):
        if all(instrument.low <= pitch + shift <= instrument.high for pitch in tune):
            return [
                tuple(replace(event, pitches=(event.pitches[0] + shift,)) for event in measure.melody)
                for measure in measures
            ]
    return None


def timpani(outline: Outline, measures: Sequence[Measure], instrument: InstrumentEntry) -> Part:
    """Two drums, tuned to the tonic and its fifth, each struck only under a chord that holds its note."""
    low = instrument.low + 3
    drums = [low + (outline.key.scale[degree] - low) % 12 for degree in (0, 4)]
    part: Part = []
    for measure in measures:
        events: list[Event] = []
        for stroke in bar_strokes(outline, measure, HALVES if measure.intensity == 2 else HELD, "x"):
            tones = chord_at(measure.changes, stroke.place).tones
            if fitting := [drum for tone in tones for drum in drums if drum % 12 == tone]:
                events.append(Event(stroke.place, stroke.quarters, (fitting[len(events) % len(fitting)],)))
        part.append(tuple(events))
    return part if any(part) else [*part[:-1], (Event(Fraction(0), outline.meter.quarters, (drums[0],)),)]


def _on_one_note(outline: Outline, pulse: ByIntensity | None, measure: Measure) -> Pattern:
    """The chords' rhythm, or for a broken chord, which would be one note hammered, its beats."""
    if not pulse:
        return HELD
    if not any(sign.isdigit() for sign in pulse[measure.intensity].four):
        return pulse[measure.intensity]
    return BEATS if outline.notes_per_second > _FLOWING_NOTES_PER_SECOND else HALVES


def _sounding(events: Sequence[Event], place: Fraction) -> int | None:
    return next((event.pitches[0] for event in reversed(events) if event.place <= place), None)


def _last_beat(outline: Outline, part: Part, bar: int, place: Fraction) -> list[int]:
    """A voice's notes in the beat before a place, or else its last."""
    if not place:
        bar, place = bar - 1, outline.meter.quarters
    events = [event for event in part[bar] if event.place < place] if bar >= 0 else []
    return [
        event.pitches[0] for event in [each for each in events if each.end > place - outline.meter.beat] or events[-1:]
    ]


def _inner_note(
    outline: Outline,
    chord: Chord,
    instrument: InstrumentEntry,
    centre: int,
    others: Sequence[int | None],
    *,
    before: int,
    moves: Sequence[tuple[int, int]],
) -> int:
    """The nearest note that completes the chord. `others` are the other voices' notes, the tune's first.

    `moves` are how they came there.
    """
    tune = others[0] or outline.high
    heard = {other % 12 for other in others if other}
    leading_note = (outline.key.scale[0] - 1) % 12

    def cost(pitch: int) -> float:
        tone = pitch % 12
        parallels = [new for old, new in moves if abs(old - before) % 12 == abs(new - pitch) % 12 in (0, 7)]
        # Where one cannot be avoided, it is better with the tune, which hides it, than with a voice below.
        parallel = 24 * sum(1 if new == tune else 2 for new in parallels) if pitch != before else 0
        doubled = (tone in heard) * (12 if tone == leading_note else 4) + 6 * (pitch in others)
        clash = 6 * ((tune - pitch) % 12 in (1, 11)) + 4 * (pitch > tune) + parallel
        above = min((other for other in others if other and other >= pitch), default=pitch)
        spacing = 1.5 * max(0, above - pitch - 9) + abs(pitch - centre) / 2
        return abs(pitch - before) + spacing + doubled + clash - 2 * (tone == chord.tones[1])

    return min((pitch for pitch in range(instrument.low, instrument.high + 1) if pitch % 12 in chord.tones), key=cost)
