import subprocess
import sys

import numpy as np
import pytest

from mira import audio
from mira.audio.mixing import joined, mixed
from mira.core.backend import Job
from mira.core.checks import Duration, Loop
from mira.core.controls import Controls
from mira.score import abc, synth
from mira.score.playback import Playback, record
from mira.score.stems import play_stems

BAND = """X:1
M:2/4
L:1/4
Q:1/4=160
%%score 1 {2 | 3}
%%mira:feel phrasing=8 timing_ms=15 room=90 FILTER
K:C
V:1 name="Flute"
%%MIDI program 73
"^[Intro]"z c- |: "^[Loop]"c d | e g :|
V:2 name="Piano"
%%MIDI program 0
z G |: E G | E G :|
V:3 name="Piano"
%%MIDI program 0
z C, |: C, G, | C, G, :|
"""


def band(filter=""):
    return abc.read(BAND.replace("FILTER", filter))


def take(folder, score, *checks):
    files = record(score, Job(prompt="", folder=folder, controls=Controls.of(checks)), None)
    return [audio.read(files[role]) for role in ("intro", "audio") if role in files]


@pytest.mark.parametrize("checks", [[], [Loop()], [Loop(intro=True)], [Duration(seconds=3.5, tolerance=0)]])
def test_the_stems_add_up_to_the_take(tmp_path, checks):
    score = band("lowpass_hz=3000")
    mix = joined(*take(tmp_path, score, *checks))
    stems = play_stems(score, Controls.of(checks), None, seconds=mix.seconds)
    assert list(stems) == ["piano", "flute"]
    assert {stem.frames.shape for stem in stems.values()} == {mix.frames.shape}
    assert np.corrcoef(mixed(stems.values()).frames.ravel(), mix.frames.ravel())[0, 1] > 0.999


def test_an_intro_is_free_of_its_loops_tail_and_repeats_are_played_out(tmp_path):
    intro, loop = take(tmp_path, band(), Loop(intro=True))
    assert (intro.seconds, loop.seconds) == (0.75, 3)
    assert not intro.frames[: intro.rate // 4].any()
    assert intro.frames[-1] == pytest.approx(loop.frames[-1], abs=1e-4)


def test_a_note_that_is_tied_into_a_loop_sounds_in_it():
    _, flute = Playback(band(), Controls.of([Loop(intro=True)]), None).sound([0])
    first_beat = flute.frames[flute.rate // 8 :][: flute.rate // 4, 0]
    assert 4 * np.abs(np.fft.rfft(first_beat)).argmax() == pytest.approx(523, abs=6)


@pytest.mark.parametrize("seconds", [3.2, 3.75, 4.2, 6.5])
def test_an_exact_length_is_met_and_ends_in_silence(tmp_path, seconds):
    (clip,) = take(tmp_path, band(), Duration(seconds=seconds, tolerance=0))
    assert len(clip.frames) == round(seconds * clip.rate)
    assert np.abs(clip.frames[-48:]).max() < 0.001


def test_a_lowpass_takes_the_treble_and_leaves_the_bass():
    clips = (Playback(band(each), Controls(), None).sound()[1] for each in ("", "lowpass_hz=2000"))
    plain, dull = (np.abs(np.fft.rfft(clip.frames[:, 0], 8 * clip.rate)) for clip in clips)
    assert dull[: 8 * 500].sum() == pytest.approx(plain[: 8 * 500].sum(), rel=0.03)
    assert dull[8 * 8000 :].sum() < plain[8 * 8000 :].sum() / 10


def test_batches_of_notes_add_up_to_the_whole(monkeypatch):
    whole = Playback(band(), Controls(), None).sound()[1]
    monkeypatch.setattr(synth, "_BATCH_S", 1.2)
    batched = Playback(band(), Controls(), None).sound()[1]
    assert np.corrcoef(whole.frames.ravel(), batched.frames.ravel())[0, 1] > 0.99


def test_without_the_synthesiser_a_run_gives_scores_and_says_so(tmp_path):
    script = "import sys; sys.modules['midirenderer'] = None; from mira.cli import main; main()"
    command = [sys.executable, "-c", script, "run", "4 bars in D major", "--out", tmp_path / "run"]
    said = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "pip install midirenderer" in " ".join(said.split())
    assert {path.suffix for path in (tmp_path / "run").glob("best.*")} == {".abc", ".mid", ".musicxml", ".svg"}
