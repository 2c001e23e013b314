import numpy as np
import pytest

from mira import audio
from mira.audio import Clip, paging
from mira.audio.analysis.recording import Recording


@pytest.mark.parametrize("lufs", [None, -30, -8])
def test_audio_in_a_mapped_file_gives_the_same_results(tmp_path, monkeypatch, lufs):
    noise = np.random.default_rng(0).normal(0, 0.05, (150_000, 2)).astype(np.float32)
    audio.write(Clip(noise, 16_000), path := tmp_path / "noise.wav")
    resident = audio.normalise(audio.read(path), lufs)
    monkeypatch.setattr(paging, "RESIDENT_BYTES", 1000)
    mapped = audio.normalise(audio.read(path), lufs)
    assert resident.frames.flags.owndata
    assert not mapped.frames.flags.owndata
    paging.release(mapped.frames)
    assert np.array_equal(mapped.frames, resident.frames)
    assert Recording(mapped).noisy_spans == Recording(resident).noisy_spans != []
