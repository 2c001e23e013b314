"""A grade, a hand position or a transposition, turned into the controls that the composer knows."""

from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import Any

from mira.composer.playing.needs import Needs
from mira.composer.preferences import Preferences
from mira.core.checks import Key, Leap, Length, Meter, Range, Rhythm
from mira.core.controls import Controls
from mira.core.pitch import Pitch, Tonality
from mira.lexicon import grades
from mira.lexicon.grades import GradeLimits
from mira.lexicon.instruments import InstrumentEntry
from mira.score.model import TimeSignature
from mira.score.signatures import key_of
from mira.score.transposition import transposed_key

_STUDIES = ("piece", "exercise")
_STOCK = tuple(map(Fraction, ("1/4", "1/3", "1/2", "3/4", "1", "3/2", "2", "3", "4")))
_SIXTEENTH = Fraction(1, 4)
_BARS = (8, 8, 8, 12, 12, 16, 16, 16)
_MEAN_TO_FASTEST = 0.45, 0.7
"""A tune's pace as a share of the grade's top speed, without sixteenths and with them."""
_UNGRADED_LEVEL = 2
_WIDEST_TUNE = 17
_FIFTH, _OCTAVE, _MIDDLE_C = 7, 12, 60


def narrowed(
    preferences: Preferences, needs: Needs, lead: InstrumentEntry, rng: Random
) -> tuple[Preferences, Controls]:
    """One choice, of the many that suit the player. What is stated always stays."""
    controls = needs.controls
    semitones = next((check.semitones for check in needs.transpositions if check.instrument == lead.name), 0)
    if controls.tune or not (needs.grade or needs.five_fingers or semitones % _OCTAVE):
        return preferences, controls
    level = needs.grade.level if needs.grade else _UNGRADED_LEVEL
    key = _key(preferences, controls, level, semitones, rng)
    chosen: dict[str, Any] = {"key": Key.checked(tonic=key.tonic, mode=key.mode)} if key else {}
    if needs.grade or needs.five_fingers:
        chosen["range"] = _range(needs, lead, key, semitones, rng)
    if limits := needs.limits:
        meter = _meter(preferences, controls, limits, rng)
        chosen["meter"] = controls.meter or Meter(signature=str(meter))
        chosen["leap"] = Leap(semitones=min(limits.leap, controls.leap.semitones if controls.leap else _OCTAVE))
        chosen["rhythm"] = _rhythm(controls, limits, meter)
        sized = (controls.length, controls.duration, controls.structure, controls.timeline)
        if not (any(sized) or controls.chords or controls.underlay):
            chosen["length"] = Length(bars=_BARS[level - 1])
        preferences = _paced(preferences, limits, meter)
    return preferences, controls.model_copy(update=chosen)


def _key(preferences: Preferences, controls: Controls, level: int, semitones: int, rng: Random) -> Tonality | None:
    """A sounding key that is written with the grade's hardest signatures. Chords and key changes bring their own."""
    if controls.key and controls.key.tonic:
        return Tonality(controls.key.tonic, controls.key.mode)
    if controls.chords or any(cue.check.kind in ("key", "key_change") for cue in controls.timeline):
        return None
    mode = controls.key.mode if controls.key else preferences.mode
    is_free = not controls.key and preferences.name in _STUDIES and "minor" not in preferences.exclusions.modes
    if is_free and level > 1 and rng.random() < 0.3:
        mode = "minor"
    most = min(grades.limits(level).sharps, 6)
    written = (key_of(sharps, mode) for sharps in (-most, 1 - most, most - 1, most))
    # A minor key with five sharps has a double sharp for its leading note.
    sounding = [transposed_key(key, -semitones) for key in written if mode != "minor" or key.sharps < 5]
    keys = [key for key in sounding if key not in preferences.exclusions.keys and len(key.tonic) < 3]
    if controls.final:
        keys = [key for key in keys if Pitch.parse(controls.final.note).pitch_class in key.scale[:5:2]]
    return rng.choice(keys) if keys else None


def playable(needs: Needs, lead: InstrumentEntry, semitones: int) -> range:
    """The sounding notes that the melody's player has learnt, of those that were asked for."""
    notes = range(_MIDDLE_C - 1 if lead.is_keyboard else lead.low, lead.high + 1)
    if needs.grade and (learnt := grades.compass(lead, needs.grade.level)):
        shift = semitones or lead.transposition
        notes = range(learnt.start - shift, learnt.stop - shift)
    if stated := needs.controls.range:
        asked = range(Pitch.parse(stated.low).midi, Pitch.parse(stated.high).midi + 1)
        both = range(max(notes.start, asked.start), min(notes.stop, asked.stop))
        return both if len(both) > _FIFTH else asked
    return notes


def _range(needs: Needs, lead: InstrumentEntry, key: Tonality | None, semitones: int, rng: Random) -> Range | None:
    """A stretch of the playable notes that holds the tonic, with room above it where there is a choice."""
    notes = playable(needs, lead, semitones)
    if not notes:
        return needs.controls.range
    span = _FIFTH if needs.five_fingers or not needs.limits else min(needs.limits.span, _WIDEST_TUNE)
    span = min(span, len(notes) - 1)
    middle = notes.start + (len(notes) - span) / (4 if lead.is_keyboard else 2)

    final = Pitch.parse(needs.controls.final.note).pitch_class if needs.controls.final else None

    def cost(low: int) -> float:
        tonic = (key.scale[0] - low) % 12 if key else 0
        cramped = 100 * (tonic > span) + 3 * max(0, _FIFTH + tonic - span)
        misses_final = final is not None and (final - low) % 12 > span
        return 200 * misses_final + cramped + 12 * tonic * needs.five_fingers + abs(low - middle) / 2 + 2 * rng.random()

    low = min(notes[: len(notes) - span], key=cost)
    return Range(low=str(Tonality().spell(low)), high=str(Tonality().spell(low + span)))


def _meter(preferences: Preferences, controls: Controls, limits: GradeLimits, rng: Random) -> TimeSignature:
    if controls.meter:
        return TimeSignature.parse(controls.meter.signature)
    usual = [meter for meter in ("4/4", "3/4", "2/4", "6/8", "9/8", "5/4") if meter in limits.meters]
    usual = [meter for meter in usual if meter not in preferences.exclusions.meters]
    if _SIXTEENTH in limits.lengths:
        usual.sort(key="3/4".__eq__)
    is_free = preferences.name in _STUDIES and not (controls.rhythm or controls.duration) and usual
    weights = [len(usual) - place for place in range(len(usual))]
    return TimeSignature.parse(rng.choices(usual, weights)[0] if is_free else preferences.meter)


def _rhythm(controls: Controls, limits: GradeLimits, meter: TimeSignature) -> Rhythm | None:
    """The lengths that the player has learnt, less those that a stated tempo makes too fast.

    Once there are sixteenths, the composer's own figures will do, though it has none with them in triple time.
    """
    if _SIXTEENTH in limits.lengths and not (controls.tempo or controls.rhythm or meter.count == 3):
        return None
    per_second = controls.tempo.bpm * meter.beat / 60 if controls.tempo else 0
    stock = [
        length
        for length in _STOCK
        if length in limits.lengths
        and per_second / length <= limits.notes_per_second
        and not (meter.unit > 4 and (length.denominator == 3 or length in (2, 4)))
    ]
    if not stock:
        return controls.rhythm
    learnt = Rhythm(quarters=tuple(map(float, stock)))
    return (controls.rhythm.merged(learnt) or controls.rhythm) if controls.rhythm else learnt


def _paced(preferences: Preferences, limits: GradeLimits, meter: TimeSignature) -> Preferences:
    slowest, fastest = (int(quarters / meter.beat) for quarters in limits.tempo)
    if preferences.name not in _STUDIES:
        slowest, fastest = min(slowest, preferences.tempo[0]), min(fastest, preferences.tempo[1])
    tune = replace(
        preferences.groove.tune,
        notes_per_second=_MEAN_TO_FASTEST[_SIXTEENTH in limits.lengths] * limits.notes_per_second,
        syncopation=limits.syncopation,
        sixteenths=True,
    )
    groove = replace(preferences.groove, tune=tune, swings=None)
    return replace(preferences, tempo=(slowest, fastest), groove=groove, swing=False)
