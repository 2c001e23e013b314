"""The accuracy figures in docs/results.md: `python -m tests.verifiers.signal.accuracy`.

Thresholds were tuned on rendered seeds below 2000 and on the songs in `TUNED_ON`, so neither counts as held out.
"""

import random
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mira.audio import Clip, read, write
from mira.audio.analysis.recording import Recording
from mira.backends.composer import Composer
from mira.core.backend import Job
from mira.core.checks import Duration, Key, Loop, Meter, Sound, Tempo
from mira.core.controls import Controls
from mira.planning.craft import craft_items
from mira.score.abc import read_file
from mira.verifiers.signal import judge_clip

SONGS = Path("/usr/share/games/fretsonfire/data/songs")
"""From Debian's fretsonfire-songs-sectoid and fretsonfire-songs-muldjord. The tempi are those of their MIDI files."""
TUNED_ON = {"Feelings": 95, "War of freedom": 140, "armygeddon": 170, "mutilated_mime": 180}
HELD_OUT = {"Escape from chaosland": 135, "Metal madness": 150, "chaos_god": 170, "internal_degeneration": 190}
SEEDS = range(2000, 2060)
PROMPTS = (
    *("calm solo piano", "rock band", "lo-fi hip hop", "string quartet", "jazz trio", "techno", "funk", "chiptune"),
    *("folk guitar and flute", "epic orchestral battle", "ambient pads", "lullaby on music box", "bossa nova"),
    *("staccato pizzicato strings", "solo flute, sparse"),
)
TONICS = ("C", "Db", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
CRAFT = [item.check for item in craft_items([])]


def tempo_trials(clip, bpm):
    ratios = (1, 0.88, 1.12, 2 / 3, 3 / 4, 4 / 3, 3 / 2)
    true, *wrong = judge_clip(clip, [Tempo(bpm=bpm * ratio) for ratio in ratios])
    yield "true tempo accepted", true.passed is True
    for place, verdict in enumerate(wrong):
        yield f"tempo {'12% off' if place < 2 else 'at 2/3, 3/4, 4/3 or 3/2'} rejected", verdict.passed is False
    if true.passed:
        yield (
            "accepted tempo within 0.1%",
            abs(Recording(clip).rhythm.felt_between(bpm * 0.92, bpm * 1.08) / bpm - 1) <= 0.001,
        )


def fault_trials(clip, folder):
    """Faults are put into eight seconds from the middle of the music, and saved in each kind of format."""
    middle, second = len(clip.frames) // 2, clip.rate
    whole = clip.frames[middle - 4 * second : middle + 4 * second]
    holed = whole.copy()
    holed[4 * second : 4 * second + second // 4] = 0
    light, heavy = np.quantile(np.abs(whole), [0.99, 0.9])
    cases = {
        "cut ending found": ("abrupt end", whole, False),
        "dropout found": ("dropouts", holed, False),
        "1% clipping found": ("clipping", 0.8 * (whole / light).clip(-1, 1), False),
        "10% clipping found": ("clipping", 0.8 * (whole / heavy).clip(-1, 1), False),
        "unclipped audio passed": ("clipping", whole, True),
    }
    for suffix in ("wav", "mp3"):
        for name, (fault, frames, passed) in cases.items():
            write(Clip(frames, clip.rate), path := folder / f"fault.{suffix}")
            yield f"{name}, {suffix}", judge_clip(read(path), [Sound(fault=fault)])[0].passed is passed


def rendered_trials(seed, folder):
    chance = random.Random(seed)
    meter = chance.choice(["4/4", "4/4", "4/4", "3/4", "6/8"])
    controls = Controls(
        meter=Meter(signature=meter),
        tempo=Tempo(bpm=chance.randint(50, 120) if meter == "6/8" else chance.randint(60, 180)),
        key=Key(tonic=chance.choice(TONICS), mode=chance.choice(["major", "minor"])),
        duration=Duration(seconds=chance.choice([15, 20, 30])),
        loop=Loop() if seed % 4 == 3 else None,
    )
    files = Composer().generate(Job(prompt=PROMPTS[seed % len(PROMPTS)], folder=folder, controls=controls, seed=seed))
    clip = read(files["audio"])
    yield from tempo_trials(clip, read_file(files["abc"]).melody.bars[0].felt_bpm)
    loops = judge_clip(clip, [Loop()])[0].passed
    if controls.loop:
        yield "seamless loop passed", loops
    else:
        yield "piece with an ending failed as a loop", not loops
        yield "no false alarm", all(verdict.passed for verdict in judge_clip(clip, CRAFT))
    if seed % 4 == 0:
        yield from fault_trials(clip, folder)


def song_trials(song, bpm, folder):
    backing, guitar = read(song / "song.ogg"), read(song / "guitar.ogg")
    length, rate = min(len(backing.frames), len(guitar.frames)), backing.rate
    mix = Clip((backing.frames[:length] + guitar.frames[:length]) / 2, rate)
    yield "no false alarm", all(verdict.passed for verdict in judge_clip(mix, CRAFT))
    for start_s in range(10, int(mix.seconds) - 30, 30):
        yield from tempo_trials(Clip(mix.frames[start_s * rate : (start_s + 30) * rate], rate), bpm)
    yield from fault_trials(mix, folder)


def report(title, runs):
    outcomes = defaultdict(list)
    for trials in runs:
        for name, right in trials:
            outcomes[name].append(right)
    print(title)
    for name, rights in outcomes.items():
        print(f"  {name:<44}{sum(rights):>5} of {len(rights)}", flush=True)


def main():
    with TemporaryDirectory() as name:
        folder = Path(name)
        report("Rendered pieces, held out", (rendered_trials(seed, folder) for seed in SEEDS))
        for title, tempi in {"Real songs, held out": HELD_OUT, "Real songs, tuned on": TUNED_ON}.items():
            songs = [song for song in sorted(SONGS.glob("*/*")) if song.name in tempi]
            heading = title if songs else f"{title}: skipped, since the Frets on Fire songs are not installed"
            report(heading, (song_trials(song, tempi[song.name], folder) for song in songs))


if __name__ == "__main__":
    main()
