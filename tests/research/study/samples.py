"""A study of two systems whose files differ in every way that they can."""

import numpy as np
import soundfile

from mira.research.study.clips import create
from mira.research.study.sources import line_up
from tests.sounds import times

SYSTEMS = {"aardvark": 440, "zebra": 880}
"""Each one's pitch in Hz."""
REQUESTS = "name,request,explicit,inferred\nchase,a <b>tense</b> chase,tense; strings,fast\ninn,a cosy inn,cosy,\n"


def record(path, hertz, *, rate=44_100, level=0.5, channels=1, subtype=None, seconds=1):
    path.parent.mkdir(exist_ok=True)
    samples = level * np.sin(2 * np.pi * hertz * times(seconds, rate))
    with soundfile.SoundFile(path, "w", rate, channels, subtype) as file:
        file.artist = path.parent.name
        file.write(np.column_stack([samples] * channels))


def sources(folder, seconds=1):
    for name in ("chase", "inn"):
        record(folder / f"aardvark/{name}.wav", SYSTEMS["aardvark"], rate=22_050, level=0.9, seconds=seconds)
        zebra = folder / f"zebra/{name.upper()} (zebra v5).flac"
        record(zebra, SYSTEMS["zebra"], level=0.02, channels=2, subtype="PCM_24", seconds=seconds)
    (folder / "requests.csv").write_text(REQUESTS)
    return [folder / system for system in SYSTEMS], folder / "requests.csv"


def study(folder, seconds=1):
    create(folder / "study", line_up(*sources(folder, seconds)))
    return folder / "study"
