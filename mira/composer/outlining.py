"""Choosing the outline: the key, the melody's compass and its last note, within the controls."""

import math
from fractions import Fraction
from random import Random

from mira.composer.band import Band
from mira.composer.beat_groups import groups
from mira.composer.harmony import leading_chord
from mira.composer.lengths import Lengths
from mira.composer.outline import Outline
from mira.composer.preferences import Preferences
from mira.composer.timing import Timing, choose_timing
from mira.core.controls import Controls
from mira.core.errors import GenerationFailed
from mira.core.pitch import Pitch, Tonality

_TONICS = ("C", "G", "D", "A", "E", "B", "F#", "C#", "G#", "D#", "F", "Bb", "Eb", "Ab", "Db", "Gb")
_COMPASS = 19
_WIDEST_LEAP = 12
_MODERATE_QUARTERS_PER_MINUTE = 110
_SINGING_HEIGHT = 75
_FEWEST_BARS_WITH_RESTS = 8


def choose_outline(
    preferences: Preferences, controls: Controls, band: Band, rng: Random, *, simplicity: float
) -> Outline:
    lengths = Lengths(controls.rhythm.lengths) if controls.rhythm else None
    timing = choose_timing(preferences, controls, lengths, rng)
    lead = band.players[0].instrument if band.players else None
    playable = range(lead.low, lead.high + 1) if lead else range(60, 85)
    room = _melody_range(controls, playable, simplicity)
    middle = (playable[0] + playable[-1]) // 2
    centre = min((middle + _SINGING_HEIGHT) // 2, middle + 4, playable[-1] - _COMPASS // 2)
    if lead and lead.role == "chords":
        centre = playable[-1] - _COMPASS // 2  # Leave room for the other hand.
    key = _key(preferences, controls, room, rng, simplicity) if lead else Tonality()
    turns_around = bool(controls.loop and not controls.final and timing.bars > 1 and simplicity < 0.5)
    last = _last_pitch(controls, key, room, centre, turns_around=turns_around)
    low = min(max(centre - _COMPASS // 2, last - 7), last - 2)
    low = max(room[0], min(low, room[-1] - _COMPASS))
    short = timing.bars < _FEWEST_BARS_WITH_RESTS
    plain = any((lengths, controls.playing, preferences.unbroken, short, simplicity > 0.5))
    steady = any((plain, preferences.steady, controls.loop, controls.structure, controls.leap, controls.timeline))
    staged = preferences.lineup == "band" and not steady
    # An upbeat stands in the bar before, so it would make the units of a stated form differ.
    upbeat = Fraction(0) if plain or controls.structure else _upbeat(preferences, timing, rng)
    return Outline(
        key=key,
        meter=timing.meter,
        bars=timing.bars,
        tempo=timing.tempo,
        low=low,
        high=min(room[-1], low + _COMPASS, max(centre + 10, last + 9)),
        last=last,
        leap=controls.leap.semitones if controls.leap else _WIDEST_LEAP,
        lengths=lengths,
        structure=controls.structure,
        groove=preferences.groove,
        notes_per_second=_notes_per_second(preferences, timing),
        gentle=preferences.energy < 0.35,
        swings=preferences.swing and not lengths and timing.meter.unit <= 4 and not timing.meter.compound,
        loops=bool(controls.loop),
        turns_around=turns_around,
        simplicity=simplicity,
        plain=plain,
        upbeat=upbeat,
        pickup=bool(upbeat and lead and preferences.groove.tune.pickup) and _may_open_early(preferences, controls),
        staged=staged,
        opening=rng.choice(preferences.groove.openings) if staged else (),
    )


def _may_open_early(preferences: Preferences, controls: Controls) -> bool:
    """Nobody asked for a pickup, so it comes only where nothing is stated about the notes or counted from the start."""
    exact = (controls.key, controls.meter, controls.range, controls.final, controls.leap, controls.length)
    counted = (controls.duration, controls.loop, controls.timeline, controls.chords, controls.underlay)
    return not (any(exact) or any(counted) or preferences.steady)


def _upbeat(preferences: Preferences, timing: Timing, rng: Random) -> Fraction:
    """A pulse, or in a quick tune perhaps half of one."""
    tune, pulse = preferences.groove.tune, groups(timing.meter)[-1].pulse
    if tune.ostinato or timing.meter.quarters < 2 * pulse or rng.random() >= tune.upbeats:
        return Fraction(0)
    short = pulse >= 1 and tune.notes_per_second > 2 and (timing.meter.quarters < 3 or rng.random() < 0.3)
    return pulse / 2 if short else pulse


def _notes_per_second(preferences: Preferences, timing: Timing) -> float:
    """A faster beat, or one that divides further, brings more notes, though not in proportion."""
    hurry = math.sqrt(timing.tempo.quarters_per_minute / _MODERATE_QUARTERS_PER_MINUTE)
    return preferences.groove.tune.notes_per_second * (0.75 + preferences.energy / 2) * hurry


def _melody_range(controls: Controls, playable: range, simplicity: float) -> range:
    """The stated range, less what the lead cannot play if that leaves enough."""
    if not controls.range:
        return playable
    low, high = Pitch.parse(controls.range.low).midi, Pitch.parse(controls.range.high).midi
    stated = range(low, high + 1)
    if not stated:
        raise GenerationFailed(f"There is no {controls.range}: give the lower note first.")
    if not _finals(controls, stated):
        raise GenerationFailed(f"No {controls.range} {controls.final}. Widen the range or change the last note.")
    both = range(max(low, playable[0]), min(high, playable[-1]) + 1)
    return both if len(both) > 7 and _finals(controls, both) and simplicity < 0.5 else stated


def _finals(controls: Controls, room: range) -> list[int]:
    final = controls.final and Pitch.parse(controls.final.note).pitch_class
    return [pitch for pitch in room if final is None or pitch % 12 == final]


def _key(preferences: Preferences, controls: Controls, room: range, rng: Random, simplicity: float) -> Tonality:
    """Of the keys allowed, an easy one whose tonic can be the last note and has its chord in reach."""
    mode = controls.key.mode if controls.key else preferences.mode
    if controls.key and controls.key.tonic:
        return Tonality(controls.key.tonic, mode)
    finals = {pitch % 12 for pitch in _finals(controls, room)}
    in_reach = {pitch % 12 for pitch in room}

    def awkwardness(key: Tonality) -> float:
        triad = key.scale[:5:2]
        ending = 0 if key.scale[0] in finals else 5 if finals.intersection(triad) else 20
        misspelt = bool(controls.final and key.spell(Pitch.parse(controls.final.note).midi).name != controls.final.note)
        missing = 2 * sum(tone not in in_reach for tone in triad)
        excluded = 1000 * (key in preferences.exclusions.keys)
        hard = 0 if key.tonic in preferences.groove.tonics else max(2, abs(key.sharps))
        return excluded + ending + missing + misspelt + hard + (2.5 + 30 * simplicity**3) * rng.random()

    return min((key for tonic in _TONICS if abs((key := Tonality(tonic, mode)).sharps) < 7), key=awkwardness)


def _last_pitch(controls: Controls, key: Tonality, room: range, centre: int, *, turns_around: bool) -> int:
    leading = leading_chord(key)
    liked = [*((leading[2], leading[0]) if turns_around else ()), *key.scale[:5:2], *key.scale]

    def cost(pitch: int) -> tuple[int, int]:
        return liked.index(pitch % 12) if pitch % 12 in liked else len(liked), abs(pitch + 3 - centre)

    return min(_finals(controls, room), key=cost)
