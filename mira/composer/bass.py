"""The bass line: a pattern on each chord's root, or a walk that takes the nearest way from note to note."""

from collections.abc import Sequence

from mira.composer.accompaniment import ByIntensity, bar_strokes
from mira.composer.events import Event, Part
from mira.composer.harmony import Chord, chord_at
from mira.composer.measures import Measure
from mira.composer.outline import Outline
from mira.composer.voicing import interval, into_range
from mira.lexicon.instruments import InstrumentEntry


def bass(
    outline: Outline, measures: Sequence[Measure], instrument: InstrumentEntry, patterns: ByIntensity, *, walks: bool
) -> Part:
    groove = outline.groove
    floor = max(min(groove.lowest_root, instrument.high - 12), instrument.low)
    room = range(max(floor - 2, instrument.low), floor + 15 + 3 * walks)
    chromatic = groove.walks and groove.harmony == "jazz" and not outline.simplicity

    def nearest(tone: int, to: int) -> int:
        return min((pitch for pitch in room if (pitch - tone) % 12 == 0), key=lambda pitch: abs(pitch - to))

    def root_of(chord: Chord, after: int) -> int:
        """As low as it lies, unless that is a seventh or more away."""
        low = floor + (chord.lowest - floor) % 12
        return nearest(low, after) if walks or abs(low - after) >= 10 else low

    part: Part = []
    pitch = root = floor + (measures[0].changes[0].chord.lowest - floor) % 12
    sounded, sign = None, "r"
    for measure, following in zip(measures, (*measures[1:], measures[0]), strict=True):
        events = []
        for stroke in bar_strokes(outline, measure, patterns[measure.intensity], "r", may_rest=True):
            chord = chord_at(measure.changes, stroke.place)
            if chord != sounded:
                root = root_of(chord, root if sign == "o" else pitch)
            # A new chord is heard from its root, wherever the pattern has got to.
            was, sign = sign, stroke.sign if chord == sounded else "r"
            if sign == "a" and stroke.place + stroke.quarters == outline.meter.quarters:
                goal = following.changes[0].chord
                pitch = _approach(
                    root if goal == chord and not walks else root_of(goal, pitch), pitch, chord, chromatic
                )
            else:
                size = interval(sign.replace("a", "f"), chord)
                wanted = root + (size if sign in "ro" or chord.bass is None else (chord.tones[0] + size - root) % 12)
                pitch = nearest(wanted, pitch) if walks and sign != "o" else wanted
                if not groove.bass and sign != "o":
                    pitch = floor + (pitch - floor) % 12  # As the guitar has it.
                elif sign == "f" and not walks and pitch >= floor + (14 if was == "r" else 20):
                    pitch -= 12  # A high root takes the fifth below it, unless the line is on its way up.
            events.append(Event(stroke.place, stroke.quarters, (into_range(pitch, instrument),)))
            sounded = chord
        part.append(tuple(events))
    return part


def _approach(goal: int, before: int, chord: Chord, chromatic: bool) -> int:
    """The goal's neighbour that is nearest to the note before, and is not that note."""
    semitones = [goal - 1, goal + 1]
    beside = (
        semitones if chromatic else [pitch for pitch in (*semitones, goal - 2, goal + 2) if pitch % 12 in chord.scale]
    )
    return min(beside, key=lambda pitch: abs(pitch - before) + 12 * (pitch % 12 == before % 12), default=goal)
