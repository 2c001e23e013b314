import subprocess
import sys

import numpy as np
import pytest

from mira import audio
from mira.backends.composer import Composer
from mira.composer.piece import compose
from mira.core.backend import Job
from mira.core.checks import Duration, Instrument, Key, Length, Loop, Loudness, Meter, Range, Tempo
from mira.core.controls import Controls
from mira.core.errors import BackendUnavailable, GenerationFailed
from mira.core.settings import Settings
from mira.score import abc
from mira.score.midi import to_midi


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
    assert len(warnings) == 2
    for warning, words in zip(warnings, ("classical guitar stands in", "'zorblax'"), strict=True):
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


def take(folder, prompt, *checks, **job):
    return Composer(Settings()).generate(Job(prompt=prompt, folder=folder, controls=Controls.of(checks), **job))


def test_the_audio_ends_where_the_sound_does(tmp_path):
    clip = audio.read(take(tmp_path, "percussion only", Length(bars=2), Instrument(name="handclap"))["audio"])
    assert np.abs(clip.frames[-clip.rate // 2 :]).max() > 0.001


def test_chords_added_to_a_solo_are_said(tmp_path):
    warnings = []
    checks = (Length(bars=2), Key(tonic="A", mode="minor"), Range(low="C5", high="C5"), Instrument(name="flute"))
    take(tmp_path, "solo flute", *checks, warn=warnings.append)
    assert ["added chords" in warning for warning in warnings] == [True]


@pytest.mark.parametrize(("prompt", "voices"), [("duet for two violins", 2), ("violin trio", 3), ("solo violin", 1)])
def test_each_player_has_a_part(prompt, voices):
    score = compose(prompt, Controls.of([Length(bars=4), Instrument(name="violin")]), 0)
    assert len({voice.bars for voice in score.voices}) == len(score.voices) == voices


def test_a_key_or_meter_that_is_ruled_out_is_not_chosen():
    for seed in range(12):
        score = compose("anything but 4/4, not in C major, G or D major", Controls.of([Length(bars=2)]), seed)
        bar = score.melody.bars[0]
        assert str(bar.meter) != "4/4"
        assert bar.key.tonic not in ("C", "G", "D")
