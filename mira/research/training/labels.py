"""Constraints read off a tune, so that it can be the answer to its own prompt (MusicRLVR, appendix B.4)."""

from collections.abc import Callable, Sequence
from itertools import combinations, pairwise
from random import Random

from pydantic import ValidationError

from mira.core.checks import Check, Final, Key, Leap, Length, Meter, Range, Rhythm
from mira.research.constraints import STANDARD, holds_out, without_pickup
from mira.score.model import Score
from mira.score.timeline import sounds
from mira.verifiers.notation import judge_checks

MAX_CONSTRAINTS = 3

_BOUNDS = ("range", "rhythm", "leap")


def labels(score: Score, random: Random) -> tuple[Check, ...]:
    """One to three checks that the tune meets, without a held-out pair. The tune must have notes.

    A bound that is read off a tune is as tight as can be, unlike those that people ask for. So half the time a
    standard value that the tune also meets takes its place.
    """
    met: dict[str, Check] = {check.kind: check for check in _met(score, _measured(score))}
    for family in _BOUNDS:
        if random.random() < 0.5 and (looser := _met(score, STANDARD[family])):
            met[family] = random.choice(looser)
    for count in range(random.randint(1, MAX_CONSTRAINTS), 0, -1):
        if choices := [families for families in combinations(met, count) if not holds_out(families)]:
            return tuple(met[family] for family in random.sample(random.choice(choices), count))
    return ()


def _met(score: Score, checks: Sequence[Check]) -> list[Check]:
    verdicts = judge_checks(score, without_pickup(checks))
    return [check for check, verdict in zip(checks, verdicts, strict=True) if verdict.passed]


def _measured(score: Score) -> list[Check]:
    """A check for each family whose value a check can express. The verifiers may still refuse it."""
    first, heard = score.melody.bars[0], sounds(score.melody)
    pitches = sorted({sound.pitch for sound in heard}, key=lambda pitch: (pitch.midi, pitch.letter))
    leaps = [abs(after.pitch.midi - before.pitch.midi) for before, after in pairwise(heard)]
    readings: list[Callable[[], Check]] = [
        lambda: Key.model_validate({"tonic": first.key.tonic, "mode": first.key.mode} if first.key else {}),
        lambda: Meter(signature=str(first.meter)),
        lambda: Length(bars=score.bar_count),
        lambda: Range(low=str(pitches[0]), high=str(pitches[-1])),
        lambda: Final(note=heard[-1].pitch.name),
        lambda: Rhythm(quarters=tuple({float(sound.quarters) for sound in heard})),
        lambda: Leap(semitones=max(leaps, default=0)),
    ]
    checks = []
    for reading in readings:
        try:
            checks.append(reading())
        except ValidationError:
            continue
    return checks
