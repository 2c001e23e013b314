"""Try the MIDI reader, the MusicXML reader and the repair on seeded samples of music21's corpus.

python -m tests.score.corpus_trials [TUNES [SEED]]
"""

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from mira.core.checks import Meter
from mira.core.controls import Controls
from mira.core.errors import InputError
from mira.research.constraints import EDGE, STANDARD, sample, without_pickup
from mira.score import abc
from mira.score.files import read_score
from mira.score.repair import repair
from mira.score.timeline import sounds
from mira.verifiers.notation import judge_checks
from tests.score.abc.abc2midi import CORPUS, corpus_tunes, perform, plain

MAX_MXL_BYTES = 10_000
"""Larger scores take music21 many seconds each."""


def midi_fault(text):
    """abc2midi writes the file, and its melody is compared with the ABC's."""
    with tempfile.TemporaryDirectory() as folder:
        perform(plain(re.split(r"\n\s*\n", text)[0])).save(path := Path(folder, "tune.mid"))
        heard = sounds(read_score(path, "midi").melody)
    written = sounds(abc.read(text).melody)
    if [each.pitch.midi for each in heard] != [each.pitch.midi for each in written]:
        return "other pitches"
    return "other lengths" if [each.quarters for each in heard] != [each.quarters for each in written] else None


def musicxml_fault(path):
    """Every note that music21 parses must reach the score."""
    from music21 import converter, harmony

    parsed = converter.parse(path, forceSource=True, storePickle=False).toSoundingPitch().recurse().notes
    theirs = (each for each in parsed if each.quarterLength and not isinstance(each, harmony.Harmony))
    ours = (note for voice in read_score(path, "musicxml").voices for bar in voice.bars for note in bar.notes)
    keys = [Counter(pitch.midi for note in notes for pitch in note.pitches) for notes in (ours, theirs)]
    return "other notes" if keys[0] != keys[1] else None


def repair_fault(text):
    random = Random(text)
    checks = sample(random, random.randint(1, 7), domain=random.choice([STANDARD, EDGE]), held_out=None)
    checks = random.choice([list, without_pickup])(checks)
    repaired = abc.read(repair(abc.read(text), Controls.of(checks)).to_abc())
    return "; ".join(verdict.evidence for verdict in judge_checks(repaired, checks) if not verdict.passed)


def meter_fault(score):
    """Real music should pass the meter that it opens in."""
    (verdict,) = judge_checks(score, [Meter(signature=str(score.melody.bars[0].meter or "4/4"))])
    return None if verdict.passed else verdict.evidence


def trial(heading, fault_of, cases):
    sound = 0
    for name, case in cases:
        try:
            fault = fault_of(case)
        except InputError as error:
            fault = f"refused: {error}"
        sound += not fault
        if fault:
            print(f"  {name}: {fault}")
    print(f"{heading}: {sound} of {len(cases)}.", flush=True)


def main(tunes=200, seed=0):
    chosen = Random(seed).sample(list(corpus_tunes()), tunes)
    small = [(path.name, path) for path in sorted(CORPUS.rglob("*.mxl")) if path.stat().st_size <= MAX_MXL_BYTES]
    trial("MIDI with the same pitches and lengths", midi_fault, chosen)
    trial("Repairs that meet every check", repair_fault, chosen)
    trial("MusicXML with every note", musicxml_fault, Random(seed).sample(small, tunes // 10))
    chorales = [(path.name, path) for path in sorted(CORPUS.glob("bach/*.mxl"))]
    chorales = Random(seed).sample(chorales, tunes // 10)
    trial("Chorales in their own meter", lambda path: meter_fault(read_score(path, "musicxml")), chorales)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
