"""The real transformers model, on tiny random weights."""

import shutil
import threading

import numpy as np
import pytest

from mira import audio
from mira.backends.local.musicgen import MusicGen, _steps
from mira.backends.local.takes import save
from mira.core.backend import Job
from mira.core.checks import Duration
from mira.core.controls import Controls
from mira.core.errors import BackendUnavailable, ConfigError, GenerationFailed
from mira.core.settings import Settings
from mira.testing import BackendContract
from tests import tiny

torch = pytest.importorskip("torch")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny.save_musicgen(tmp_path_factory.mktemp("musicgen"))


@pytest.fixture
def backend(folder):
    return MusicGen(Settings(musicgen_model=str(folder), device="cpu"))


def take(backend, folder, seconds=1, **fields):
    job = Job(prompt="piano", controls=Controls(duration=Duration(seconds=seconds)), folder=folder, **fields)
    return audio.read(backend.generate(job)["audio"])


class TestContract(BackendContract):
    seconds = 1.0


@pytest.mark.parametrize("channels", [1, 2])
def test_a_take_has_the_asked_length(tmp_path, channels):
    backend = MusicGen(Settings(musicgen_model=str(tiny.save_musicgen(tmp_path / "model", channels=channels))))
    clip = take(backend, tmp_path, 1.5)
    assert (clip.seconds, clip.rate, clip.channels) == (1.5, 32000, channels)


def test_the_longest_take_is_within_the_models_positions(backend):
    with backend._checkpoint.use() as parts:
        config = parts.model.config
    assert _steps(config, backend.info.max_seconds) == 1503 < config.decoder.max_position_embeddings


def test_a_take_is_what_the_librarys_own_sampling_gives(backend, tmp_path):
    ours = take(backend, tmp_path, seed=7)
    with backend._checkpoint.use() as parts:
        torch.manual_seed(7)
        inputs = parts.processor(text=["piano"], return_tensors="pt")
        theirs = parts.model.generate(**inputs, do_sample=True, top_k=250, guidance_scale=3.0, max_new_tokens=53)
    saved = save(theirs[0], 32000, Job(prompt="", folder=tmp_path))
    assert np.array_equal(ours.frames, audio.read(saved["audio"]).frames)


def test_the_global_generator_is_neither_read_nor_changed(backend, tmp_path):
    backend.load()
    before = torch.get_rng_state()
    alone = take(backend, tmp_path, seed=3)
    assert torch.equal(torch.get_rng_state(), before)
    with backend._checkpoint.use() as parts:
        # As another thread might, between any two steps.
        hook = parts.model.decoder.register_forward_hook(lambda *_: torch.seed() and None)
    try:
        assert np.array_equal(take(backend, tmp_path, seed=3).frames, alone.frames)
    finally:
        hook.remove()


def test_lyrics_get_a_warning(backend, tmp_path):
    warnings = []
    take(backend, tmp_path, lyrics="la la", warn=warnings.append)
    assert "cannot sing" in warnings[0]


def test_a_stopped_run_ends_the_take(backend, tmp_path):
    abandoned = threading.Event()
    abandoned.set()
    with pytest.raises(BackendUnavailable, match="stopped"):
        take(backend, tmp_path, abandoned=abandoned)


def test_missing_weights_are_refused_and_not_made_up(folder, tmp_path):
    from safetensors.torch import load_file, save_file

    weights = load_file(folder / "model.safetensors")
    del weights["decoder.lm_heads.0.weight"]
    save_file(weights, shutil.copytree(folder, tmp_path / "broken") / "model.safetensors")
    with pytest.raises(ConfigError, match=r"missing, such as decoder\.lm_heads\.0\.weight"):
        MusicGen(Settings(musicgen_model=str(tmp_path / "broken"))).load()


def test_a_loud_waveform_is_scaled_and_not_clipped(tmp_path):
    files = save(torch.tensor([[0.0, 1.0, -2.0]]), 32000, Job(prompt="", folder=tmp_path))
    assert audio.read(files["audio"]).frames[:, 0] == pytest.approx([0, 0.4456, -0.8913], abs=1e-3)


def test_an_overflow_fails_the_take(tmp_path):
    with pytest.raises(GenerationFailed, match="not numbers"):
        save(torch.tensor([[0.0, torch.nan]]), 32000, Job(prompt="", folder=tmp_path))
