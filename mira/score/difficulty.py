"""How hard a part is to read and play: the grade that its range, leaps, rhythm and key each call for."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, pairwise

from mira.core.checks.playing import Grade
from mira.core.wording import count
from mira.lexicon import grades, instruments
from mira.lexicon.grades import LEVELS, GradeLimits
from mira.score.model import Score, Voice
from mira.score.parts import instrument_of
from mira.score.staves import players
from mira.score.timeline import Sound, sounds
from mira.score.transposition import as_written

_TIES_LEVEL = 3
_FIFTH = 7


@dataclass(frozen=True, slots=True)
class Demand:
    level: int
    reason: str


def demands(score: Score) -> dict[str, Demand]:
    """For each aspect, the hardest thing in the part of the melody's player. Empty if that has no pitched notes."""
    hands = [(as_written(voice), voice) for voice in players(score)[0] if not voice.percussion]
    found: dict[str, list[Demand]] = {"range": [], "leaps": [], "rhythm": [], "key": []}
    for written, voice in hands:
        if heard := sounds(written):
            found["range"] += _range(voice, heard)
            found["leaps"] += _leaps(heard, is_in_position=len(hands) > 1 and under_five_fingers(heard))
            found["rhythm"] += _rhythm(written, heard)
            found["key"] += _key(written, heard)
    return {aspect: max(own, key=lambda demand: demand.level) for aspect, own in found.items() if own}


def fault(found: dict[str, Demand], grade: Grade) -> str | None:
    """Why a part does not suit a grade. One hard aspect alone does not make a hard piece, so two have to come near."""
    hardest, second, *_ = sorted(found.values(), key=lambda demand: -demand.level)
    if hardest.level > grade.level:
        return f"{hardest.reason} is Grade {hardest.level}"
    if not grade.or_easier and second.level < grade.level - 1:
        return f"too easy for Grade {grade.level}"
    return None


def chords(heard: Sequence[Sound]) -> list[list[Sound]]:
    """The sounds that are struck together, each group from the bottom up."""
    groups = groupby(heard, key=lambda sound: sound.onset)
    return [sorted(group, key=lambda sound: sound.pitch.midi) for _, group in groups]


def under_five_fingers(heard: Sequence[Sound]) -> bool:
    keys, steps = [sound.pitch.midi for sound in heard], [sound.pitch.step for sound in heard]
    return max(keys) - min(keys) <= _FIFTH and max(steps) - min(steps) < 5


def _first_level(allows: Callable[[GradeLimits], bool]) -> int:
    return next((level for level in LEVELS if allows(grades.limits(level))), LEVELS[-1])


def _range(voice: Voice, heard: Sequence[Sound]) -> Iterator[Demand]:
    low, high = (pick((sound.pitch for sound in heard), key=lambda pitch: pitch.midi) for pick in (min, max))
    reason = f"a range from {low} to {high}"
    yield Demand(_first_level(lambda limits: high.midi - low.midi <= limits.span), reason)
    is_named = voice.program is not None or instruments.find(voice.name)
    if is_named and (instrument := instruments.lookup(instrument_of(voice) or "")):
        # A part at concert pitch is fingered like its transposed one.
        shift = 0 if voice.transposition else instrument.transposition
        known = ((level, grades.compass(instrument, level)) for level in LEVELS)
        ends = low.midi + shift, high.midi + shift
        level = next(level for level, notes in known if notes is None or all(end in notes for end in ends))
        yield Demand(level, f"{reason} on the {instrument.name}")


def _leaps(heard: Sequence[Sound], *, is_in_position: bool) -> Iterator[Demand]:
    """A keyboard player's hand that stays in one position has every note under a finger, and makes no leap."""
    struck = chords(heard)
    leap, bar = max(
        ((abs(after[-1].pitch.midi - before[-1].pitch.midi), after[0].bar) for before, after in pairwise(struck)),
        default=(0, 1),
    )
    level = _first_level(lambda limits: is_in_position or leap <= limits.leap)
    yield Demand(level, f"a leap of {count(leap, 'semitone')} in bar {bar}")
    reach, bar = max((chord[-1].pitch.midi - chord[0].pitch.midi, chord[0].bar) for chord in struck)
    yield Demand(_first_level(lambda limits: reach <= limits.reach), f"a chord of {reach} semitones in bar {bar}")


def _rhythm(voice: Voice, heard: Sequence[Sound]) -> Iterator[Demand]:
    for length, bar in {sound.quarters: sound.bar for sound in reversed(heard)}.items():
        yield Demand(_length_level(length), f"a note of {length} quarter notes in bar {bar}")
    for meter in dict.fromkeys(str(bar.meter) for bar in voice.bars if bar.meter):
        yield Demand(_meter_level(meter), f"{meter} time")
    tempi = ((sound, voice.bars[sound.bar - 1].tempo) for sound in heard)
    speed = max((tempo.quarters_per_minute / 60 / sound.quarters for sound, tempo in tempi if tempo), default=0)
    yield Demand(_first_level(lambda limits: speed <= limits.notes_per_second), f"{speed:.1f} notes a second")


def _meter_level(meter: str) -> int:
    return _first_level(lambda limits: meter in limits.meters)


def _length_level(length: Fraction) -> int:
    """A length that no grade lists is made of tied notes, and is as hard as the shortest of them."""
    if length in grades.limits(LEVELS[-1]).lengths:
        return _first_level(lambda limits: length in limits.lengths)
    return max(_TIES_LEVEL, _first_level(lambda limits: Fraction(1, length.denominator) in limits.lengths))


def _key(voice: Voice, heard: Sequence[Sound]) -> Iterator[Demand]:
    """Notes outside the signature count like more sharps or flats in it, but for the one that a minor key needs."""
    signed = max((bar.key for bar in voice.bars if bar.key), key=lambda key: abs(key.sharps), default=None)
    altered = {sound.pitch.name for sound in heard if sound.pitch.alter}
    sharps = max(abs(signed.sharps) if signed else 0, len(altered) - 1)
    reason = f"the key of {signed}" if signed and sharps == abs(signed.sharps) else f"{len(altered)} sharps and flats"
    yield Demand(_first_level(lambda limits: sharps <= limits.sharps), reason)
