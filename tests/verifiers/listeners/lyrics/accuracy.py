"""The figures in docs/results.md: `python -m tests.verifiers.listeners.lyrics.accuracy MODEL RECORDINGS`.

RECORDINGS is a folder with fishin.ogg, nutcracker.ogg and trumpet.ogg. The guards were set on the `--tuning` clips.
"""

from argparse import ArgumentParser
from collections import defaultdict
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from mira._support.models.checkpoint import Checkpoint
from mira.verifiers.listeners.lyrics import whisper
from mira.verifiers.listeners.lyrics.alignment import found_lines
from mira.verifiers.listeners.lyrics.guards import GUARDS, credible
from mira.verifiers.listeners.lyrics.text import letters
from tests.verifiers.listeners.lyrics.clips import VERSES, recorded, synthetic


def trials(transcript, lines):
    sides = (transcript.first, transcript.shifted), (transcript.shifted, transcript.first)
    written = [(passage, other) for hearing, other in sides for passage in hearing if letters(passage.text)]
    yield "words reported", bool(credible(transcript))
    yield "words with no guard", bool(written)
    for name, guard in GUARDS.items():
        yield f"words with only the guard of {name}", any(guard(*each) for each in written)
    for verse in VERSES:
        found = set().union(*(found_lines(verse, " ".join(each.text for each in side)) for side, _ in sides))
        for index in range(len(verse)):
            yield f"{'spoken' if verse == lines else 'other'} lines found", index in found


def report(results):
    outcomes = defaultdict(lambda: defaultdict(list))
    for group, lines, transcript in results:
        for name, outcome in trials(transcript, lines):
            outcomes[group][name].append(outcome)
    for group, rows in outcomes.items():
        print(group)
        for name, values in rows.items():
            print(f"  {name:<46}{sum(values):>4} of {len(values)}")


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("recordings", type=Path)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--real-only", action="store_true")
    options = parser.parse_args()
    checkpoint = Checkpoint(source=options.model, setting="MODEL", build=whisper.build)
    with TemporaryDirectory() as folder, checkpoint.use() as model:
        made = () if options.real_only else synthetic(Path(folder), not options.tuning)
        cases = chain(recorded(options.recordings, not options.tuning), made)
        report((case.group, case.lines, model.transcribe(case.clip.frames[:, 0])) for case in cases)


if __name__ == "__main__":
    main()
