"""A written voice as it sounds: ties joined, and every note placed in time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from math import lcm

from mira.core.pitch import Pitch
from mira.score import ritardando
from mira.score.model import Bar, Score, Voice

# Adding and making fractions is most of the cost of a timeline, so time runs in integers and onsets are shared.
_fraction = lru_cache(maxsize=8192)(Fraction)


@dataclass(slots=True)
class Sound:
    """One pitch from attack to release. `bar` and `place` (of the note in its bar) count from 1."""

    pitch: Pitch
    onset: Fraction
    quarters: Fraction
    bar: int
    place: int
    dynamic: str | None


def sounds(voice: Voice) -> list[Sound]:
    """Every sounding pitch, in written order. Repeats are not played out."""
    found: list[Sound] = []
    held: dict[int, Sound] = {}
    ticks, per_quarter = 0, 1
    dynamic = None
    for number, bar in enumerate(voice.bars, 1):
        for place, note in enumerate(bar.notes, 1):
            dynamic = note.dynamic or dynamic
            onset = _fraction(ticks, per_quarter)
            holding = {}
            for pitch in note.pitches:
                if held and (sound := held.pop(pitch.midi, None)):
                    sound.quarters += note.quarters
                else:
                    found.append(sound := Sound(pitch, onset, note.quarters, number, place, dynamic))
                if note.tied and pitch in note.tied:
                    holding[pitch.midi] = sound
            held = holding
            numerator, denominator = note.quarters.as_integer_ratio()
            if per_quarter % denominator:
                finer = lcm(per_quarter, denominator)
                ticks, per_quarter = ticks * finer // per_quarter, finer
            ticks += numerator * per_quarter // denominator
    return found


def played(bars: Sequence[Bar]) -> Iterator[int]:
    """The bars' indices in the order of playing, with repeats and endings taken."""
    starts = [index for index, bar in enumerate(bars) if index == 0 or bar.opens_repeat]
    for start, stop in pairwise([*starts, len(bars)]):
        section = bars[start:stop]
        passes = max(max((1 + bar.repeats, *bar.ending)) for bar in section)
        has_sign = any(bar.repeats for bar in section)
        for turn in range(1, passes + 1 if has_sign else 2):
            for index, bar in enumerate(section, start):
                if has_sign and bar.ending and turn not in bar.ending:
                    continue
                yield index
                if bar.repeats and turn < passes:
                    break


def playing_seconds(score: Score) -> float | None:
    """How long the score lasts with its repeats and parts played out, and its feel's ritardando.

    None if a bar has no tempo, or if a da capo or dal segno leaves the route to the player.
    """
    # Players differ on whether a repeat is taken again after the jump.
    is_open = score.jumps and (not score.order or any(bar.repeats for bar in score.melody.bars))
    if is_open or any(bar.tempo is None for voice in score.voices for bar in voice.bars):
        return None
    seconds = max((_voice_seconds(voice, score.order) for voice in score.voices), default=0.0)
    return seconds + (ritardando.delay_s(list(played_bars(score.melody, score.order))) if score.feel else 0)


def played_bars(voice: Voice, order: str) -> Iterator[Bar]:
    """The bars as they are played, with repeats, endings and the parts in `order` played out."""
    parts = _parts(voice, order)
    return (parts[part][index] for part in ("", *order) if part in parts for index in played(parts[part]))


def closing_bar(voice: Voice, order: str) -> int | None:
    """The index of the bar that holds the last note to be played, which a da capo may put anywhere."""
    for part in reversed(("", *order)):
        for index in reversed(range(len(voice.bars))):
            bar = voice.bars[index]
            if (not order or bar.part == part) and any(note.pitches for note in bar.notes):
                return index
    return None


def _parts(voice: Voice, order: str) -> dict[str, list[Bar]]:
    parts: dict[str, list[Bar]] = {}
    for bar in voice.bars:
        parts.setdefault(bar.part if order else "", []).append(bar)
    return parts


def _voice_seconds(voice: Voice, order: str) -> float:
    seconds = {}
    for part, bars in _parts(voice, order).items():
        lengths = [60 * float(bar.quarters) / bar.tempo.quarters_per_minute if bar.tempo else 0.0 for bar in bars]
        seconds[part] = sum(lengths[index] for index in played(bars))
    # Bars before the first lettered part are an introduction, played once.
    return sum(seconds.get(part, 0.0) for part in ("", *order))
