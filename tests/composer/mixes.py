"""Random mixes of controls, read off a random tune so that they agree with each other.

The key is drawn apart from the tune, so it may be at odds with the range and the last note.

Run it to measure the composer: `python -m tests.composer.mixes 1500`.
"""

import sys
from fractions import Fraction
from itertools import pairwise
from random import Random

from mira.composer.piece import compose
from mira.core import checks
from mira.core.controls import Controls
from mira.core.errors import GenerationFailed
from mira.core.pitch import Tonality
from mira.score import abc
from mira.score.model import TimeSignature
from tests.composer.judge import failures

PROMPTS = (
    *("ambient", "a ballad", "a minuet", "a jig", "a waltz", "a march", "pop", "rock", "electronic", "hip hop"),
    *("jazz", "blues", "funk", "latin", "reggae", "battle music", "chiptune", "a tune", "solo piano"),
    *("an unaccompanied melody", "a reel, melody only", "percussion only"),
)
METERS = ("4/4", "4/4", "3/4", "6/8", "2/4", "2/2", "5/4", "7/8", "9/8", "12/8", "3/8", "3/2", "6/4", "5/8", "11/16")
LENGTHS = ("1/2 1", "1/2", "1", "2", "1 2", "1/4 1/2", "1/2 1 2", "1/2 3/2", "1/4 3/4", "1/3 1", "1/3 2/3", "1 3", "4")
FORMS = ("AABA", "AABB", "ABAB", "AB", "ABA", "AA", "ABAC", "ABCD", "ABACABA", "AAB", "BAAB")
MODES = ("major", "major", "major", "minor", "minor", "dorian", "phrygian", "lydian", "mixolydian", "locrian")
TONICS = ("C", "G", "D", "A", "E", "B", "F#", "C#", "F", "Bb", "Eb", "Ab")
INSTRUMENTS = ("flute", "piano", "violin", "guitar", "trumpet", "bass", "drums", "synth", "harp", "tambourine", "oboe")


def mix(seed):
    """A prompt, and a random choice among the checks that one random tune passes."""
    rng = Random(seed)
    meter, form, unit_bars = TimeSignature.parse(rng.choice(METERS)), rng.choice(FORMS), rng.choice((1, 2, 3, 4, 4, 8))
    key = Tonality(rng.choice(TONICS), rng.choice(MODES))
    lengths, rhythm = _rhythm(rng, meter)
    leap = rng.choice((0, 1, 2, 2, 2, 3, 4, 5, 7, 9, 12))
    low = rng.randint(50, 72)
    pitches = _walk(rng, form, unit_bars * len(rhythm), low, low + rng.choice((7, 7, 9, 12, 14, 19)), leap)
    bars, bpm = len(form) * unit_bars, rng.randint(50, 190)
    structure = checks.Structure(form=form, unit_bars=unit_bars) if pitches else None
    if not pitches:
        bars = rng.choice((1, 2, 5, 7, 13, 16))
        pitches = [low + 3]
    passed = [
        checks.Key(tonic=key.tonic if rng.random() < 0.85 else None, mode=key.mode),
        checks.Meter(signature=str(meter)),
        checks.Length(bars=bars),
        checks.Range(low=_name(low), high=_name(max(*pitches, low + 7))),
        checks.Final(note=_name(pitches[-1])[:-1]),
        checks.Rhythm(quarters=[round(float(length), 3) for length in lengths]),
        checks.Leap(semitones=leap),
        structure,
        checks.Tempo(bpm=bpm),
        checks.Duration(seconds=round(float(bars * meter.quarters / meter.beat) * 60 / bpm, 1)),
    ]
    share = rng.choice((0.3, 0.6, 0.9, 1))
    chosen = [check for check in passed if check and rng.random() < share]
    names = rng.sample(INSTRUMENTS, rng.choice((0, 0, 1, 2, 4)))
    chosen += [checks.Instrument(name=name, present=name == "tambourine" or rng.random() < 0.6) for name in names]
    if "tambourine" in names:
        chosen = [check for check in chosen if check != checks.Instrument(name="drums", present=False)]
    return rng.choice(PROMPTS), Controls.of([*chosen, *[checks.Loop()] * (rng.random() < 0.1)])


def _name(midi):
    return str(Tonality().spell(midi))


def _rhythm(rng, meter):
    while True:
        lengths, bar = [Fraction(text) for text in rng.choice(LENGTHS).split()], []
        while sum(bar) < meter.quarters:
            bar.append(rng.choice(lengths))
        if sum(bar) == meter.quarters:
            return lengths, bar


def _walk(rng, form, notes, low, high, leap):
    """Pitches in this form, or None if a few tries find none."""
    for _ in range(200):
        units, start = {}, rng.randint(low, high)
        for letter in dict.fromkeys(form):
            unit = [min(high, max(low, start + rng.randint(-leap, leap)))]
            while len(unit) < notes:
                pull = (unit[-1] < start) - (unit[-1] > start)
                unit.append(min(high, max(low, unit[-1] + max(-leap, min(leap, rng.randint(-leap, leap) + pull)))))
            units[letter] = tuple(unit)
        tune = [pitch for letter in form for pitch in units[letter]]
        if len(set(units.values())) == len(units) and all(abs(a - b) <= leap for a, b in pairwise(tune)):
            return tune
    return None


def faults(seed):
    """What the verifier holds against the composer's piece for one mix, after a round trip through ABC."""
    prompt, controls = mix(seed)
    try:
        return failures(abc.read(abc.write(compose(prompt, controls, seed))), controls)
    except GenerationFailed as error:
        return [str(error)]


if __name__ == "__main__":
    count = int(sys.argv[1])
    failed = {seed: found for seed in range(count) if (found := faults(seed))}
    for seed, found in failed.items():
        print(seed, mix(seed)[0], found)
    print(f"{count - len(failed)} of {count} mixes met every check")
