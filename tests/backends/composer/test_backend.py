import subprocess
import sys

import numpy as np
import pytest

from mira.backends.composer import Composer
from mira.core.backend import Job
from mira.core.checks import Duration, Instrument, Length, Loop, Loudness, Meter, Tempo
from mira.core.controls import Controls
from mira.core.errors import BackendUnavailable, GenerationFailed
from mira.core.settings import Settings
from mira.music import abc, audio
from mira.music.midi import to_midi


def generate(folder, *checks, settings=None, **job):
    return Composer(settings or Settings()).generate(
        Job(prompt="pop", folder=folder, controls=Controls.of(checks), **job)
    )


def test_a_take_lasts_the_stated_time_and_its_files_agree(tmp_path):
    files = generate(tmp_path, Duration(seconds=8), Loudness(lufs=-20))
    assert {kind: path.name for kind, path in files.items()} == {
        "audio": "take.wav",
        "abc": "take.abc",
        "midi": "take.mid",
    }
    clip = audio.read(files["audio"])
    assert clip.seconds == pytest.approx(8, abs=0.01)
    assert audio.loudness_lufs(clip) == pytest.approx(-20, abs=0.2)
    assert to_midi(abc.read_file(files["abc"])) == files["midi"].read_bytes()


def test_a_loop_is_whole_bars_and_does_not_fade(tmp_path):
    clip = audio.read(generate(tmp_path, Loop(), Length(bars=2), Tempo(bpm=120))["audio"])
    assert clip.seconds == pytest.approx(4, abs=0.001)
    assert np.abs(clip.frames[-2000:]).max() > 0.02


def test_what_cannot_be_played_is_said(tmp_path):
    warnings = []
    wanted = [Instrument(name=name) for name in ("vocals", "ukulele", "zorblax")]
    generate(tmp_path, Length(bars=1), *wanted, warn=warnings.append)
    assert len(warnings) == 3
    for warning, words in zip(warnings, ("cannot sing", "classical guitar stands in", "'zorblax'"), strict=True):
        assert words in warning


def test_hours_of_audio_are_refused(tmp_path):
    with pytest.raises(GenerationFailed, match="fewer bars or a faster tempo"):
        generate(tmp_path, Length(bars=100), Meter(signature="4/4"), Tempo(bpm=10))


def test_a_missing_soundfont_stops_the_run(tmp_path):
    with pytest.raises(BackendUnavailable, match=r"missing\.sf2"):
        generate(tmp_path, Length(bars=1), settings=Settings(soundfont=tmp_path / "missing.sf2"))


def test_importing_loads_nothing_heavy():
    script = "import sys, mira.backends.composer; print({'numpy', 'music21', 'mido'} & sys.modules.keys())"
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "set()\n"
    )
