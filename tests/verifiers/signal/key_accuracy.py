"""The key figures in docs/results.md: `python -m tests.verifiers.signal.key_accuracy GTZAN_AUDIO GTZAN_KEYS TAKES`.

The folders hold GTZAN's WAV files, Alexander Lerch's key labels for them, and generated takes with a `manifest.json`.
A file is held out if the first byte of its name's SHA-256 is odd. Rendered seeds below 2000 were used for fitting.
"""

import argparse
import hashlib
import json
import random
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mira.audio import Clip, read
from mira.audio.analysis.harmony import Harmony
from mira.audio.analysis.keys import key_probabilities
from mira.audio.analysis.recording import Recording
from mira.backends.composer import Composer
from mira.core.backend import Job
from mira.core.checks import Duration, Key, Tempo
from mira.core.controls import Controls
from mira.core.pitch import Tonality
from mira.verifiers.signal.key import judge_key
from tests.verifiers.signal.accuracy import PROMPTS, SEEDS, TONICS, report
from tests.verifiers.signal.keyless import KEYLESS

MODES = ("major", "minor")
KEYS = [Tonality(tonic, mode) for mode in MODES for tonic in TONICS]


def is_held_out(path):
    return hashlib.sha256(path.name.encode()).digest()[0] % 2 == 1


def gtzan(audio, labels, *, held_out):
    """Labels count from A major as 0 and from A minor as 12. Clips with no one key have -1."""
    for path in sorted(audio.rglob("*.wav")):
        label = int(next(labels.rglob(f"{path.stem}.lerch.txt")).read_text())
        if label >= 0 and is_held_out(path) == held_out:
            yield read(path), Tonality(TONICS[(label + 9) % 12], MODES[label // 12])


def generated(folder, *, held_out):
    for take in json.loads((folder / "manifest.json").read_text())["takes"]:
        if is_held_out(path := folder / take["file"]) == held_out:
            yield read(path), Tonality(*take["asked_key"].split())


def rendered():
    for seed in SEEDS:
        chance = random.Random(seed)
        key = chance.choice(KEYS)
        controls = Controls(
            key=Key(tonic=key.tonic, mode=key.mode),
            tempo=Tempo(bpm=chance.randint(60, 180)),
            duration=Duration(seconds=chance.choice([15, 20, 30])),
        )
        with TemporaryDirectory() as folder:
            job = Job(prompt=PROMPTS[seed % len(PROMPTS)], folder=Path(folder), controls=controls, seed=seed)
            yield read(Composer().generate(job)["audio"]), key


def retuned(clip, cents):
    """The clip played at the speed that puts it this far from A = 440 Hz. Old records are often out of tune already."""
    return Clip(clip.frames, round(clip.rate * 2 ** ((cents / 100 - Harmony.of(clip).tuning) / 12)))


def trials(clip, true):
    recording = Recording(clip)
    probabilities = recording.key_probabilities
    yield "in some key", bool(probabilities)
    yield "likeliest key is right", is_likeliest(true, probabilities)
    for cents in (-40, 40):
        yield "  when tuned 40 cents off", is_likeliest(true, key_probabilities(retuned(clip, cents)))
    for asked in KEYS:
        passed = judge_key(recording, Key(tonic=asked.tonic, mode=asked.mode)).passed
        if asked.scale == true.scale:
            yield "true key passed", passed is True
            yield "true key failed", passed is False
            continue
        yield "wrong key passed", passed is True
        yield "wrong key failed", passed is False
        if kinship := kin(asked, true):
            yield f"{kinship} passed", passed is True
    for mode in MODES:
        passed = judge_key(recording, Key(mode=mode)).passed
        name = "true mode" if mode == true.mode else "wrong mode"
        yield f"{name} passed", passed is True
        yield f"{name} failed", passed is False


def is_likeliest(key, probabilities):
    return bool(probabilities) and max(probabilities, key=probabilities.get).scale == key.scale


def kin(key, other):
    if key.mode == other.mode:
        return "key a fifth away" if (key.scale[0] - other.scale[0]) % 12 in (5, 7) else None
    if key.scale[0] == other.scale[0]:
        return "parallel key"
    return "relative key" if set(key.scale) == set(other.scale) else None


def cpu_seconds_per_minute(clip):
    minute = Clip(np.resize(clip.frames, (60 * clip.rate, clip.channels)), clip.rate)
    start = time.process_time()
    key_probabilities(minute)
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description="Print how well keys are heard in audio.")
    for name in ("gtzan_audio", "gtzan_keys", "takes"):
        parser.add_argument(name, type=Path)
    folders = parser.parse_args()
    sets = {
        "GTZAN, held out": gtzan(folders.gtzan_audio, folders.gtzan_keys, held_out=True),
        "GTZAN, fitted on": gtzan(folders.gtzan_audio, folders.gtzan_keys, held_out=False),
        "Generated, held out": generated(folders.takes, held_out=True),
        "Generated, tuned on": generated(folders.takes, held_out=False),
        "Rendered, held out": rendered(),
    }
    for title, cases in sets.items():
        report(title, (trials(clip, key) for clip, key in cases))
    keyless = ((make.__name__, bool(key_probabilities(make(seed)))) for make in KEYLESS for seed in SEEDS[:25])
    report("Keyless sounds that are given a key, held out", [keyless])
    take, _ = next(generated(folders.takes, held_out=True))
    print(f"CPU seconds for a minute at {take.rate} Hz: {min(cpu_seconds_per_minute(take) for _ in range(5)):.3f}")


if __name__ == "__main__":
    main()
