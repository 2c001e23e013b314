"""The figures on broken sound in docs/results.md: `python -m tests.verifiers.signal.broken_sound FOLDER...`.

Each folder is searched for whole, sound pieces. Thresholds were tuned on the files whose name has an even first byte
of SHA-256, so only the others are read.
"""

import hashlib
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mira.audio import read, write
from mira.audio.analysis.recording import Recording
from mira.core.checks import Sound, Tempo
from mira.verifiers.signal import judge_clip
from tests.sounds import clip
from tests.verifiers.signal.accuracy import report
from tests.verifiers.signal.breakage import at_speeds, broken

FAULTS = ("noise", "stuck sound", "silent start", "dropouts", "silent tail")
FAULT_OF = {"noise": "noise", "buzz": "stuck sound", "skip": "stuck sound", "gap": "dropouts"}
BROKEN_ONE_IN = 7


def held_out(folder):
    paths = (path for path in sorted(folder.rglob("*")) if path.suffix in (".wav", ".flac", ".mp3", ".ogg", ".opus"))
    return [path for path in paths if hashlib.sha256(path.name.encode()).digest()[0] % 2]


def alarm_trials(path):
    verdicts = judge_clip(read(path), [Sound(fault=fault) for fault in FAULTS])
    for fault, verdict in zip(FAULTS, verdicts, strict=True):
        if not verdict.passed:
            print(f"    {path}: {verdict.evidence}", file=sys.stderr)
        yield f"no alarm of {fault}", verdict.passed


def fault_trials(path, seed, folder):
    """Faults are put into 24 s of the piece, which is then saved as WAV, MP3 or OGG."""
    piece, chance = read(path), np.random.default_rng(seed)
    rate = piece.rate
    music = piece.frames[5 * rate : 29 * rate].mean(axis=1)
    if len(music) < 24 * rate:
        return
    saved = folder / f"take.{('wav', 'mp3', 'ogg')[seed % 3]}"

    def judged(samples, check):
        write(clip(samples, rate), saved)
        return judge_clip(read(saved), [check])[0]

    for kind in ("noise", "buzz", "skip"):
        samples, *_ = broken(music[: 8 * rate], rate, kind, chance, whole=True)
        yield f"whole take of {kind} is fatal", judged(samples, Sound(fault=FAULT_OF[kind])).fatal
    for kind in (*FAULT_OF, "silent start"):
        samples, start_s, end_s = broken(music, rate, kind, chance)
        span = judged(samples, Sound(fault=FAULT_OF.get(kind, kind))).span
        yield f"{kind} found", span is not None
        if span:
            yield "place right within 0.5 s", max(abs(span.start_s - start_s), abs(span.end_s - end_s)) <= 0.5
    bpm = Recording(clip(music, rate)).rhythm.bpm
    if bpm and judge_clip(clip(music, rate), [tempo := Tempo(bpm=bpm)])[0].passed:
        jump, drift = (1 + chance.uniform(0.1, 0.3)) ** chance.choice([-1, 1]), chance.choice([-0.12, 0.12])
        for name, speeds in {"jump": [1] * 50 + [jump] * 50, "drift": [1 - drift, 1 + drift]}.items():
            passed = judge_clip(clip(at_speeds(music, speeds), rate), [tempo])[0].passed
            yield f"tempo {name} failed", passed is False
            yield f"tempo {name} not passed", not passed


def main():
    pieces = {folder: held_out(Path(folder)) for folder in sys.argv[1:]}
    for folder, paths in pieces.items():
        report(folder, map(alarm_trials, paths))
    chosen = [path for paths in pieces.values() for path in paths][::BROKEN_ONE_IN]
    with TemporaryDirectory() as name:
        report("Faults put in", (fault_trials(path, 1000 + at, Path(name)) for at, path in enumerate(chosen)))


if __name__ == "__main__":
    main()
