import numpy as np
import pytest
import soundfile

from mira.audio import Clip, write
from mira.audio.resampling import resample


def tone(hz, level, frames=44_100):
    return Clip((level * np.sin(2 * np.pi * hz * np.arange(frames) / 44_100)).astype(np.float32)[:, None], 44_100)


def written(clip, path, **options):
    write(clip, path, **options)
    return soundfile.read(path, dtype="float32")[0]


def test_dither_keeps_a_tone_that_rounding_would_lose(tmp_path):
    faint = tone(1000, 0.4 / 32768)
    assert not written(faint, tmp_path / "a.wav").any()
    spectrum = np.abs(np.fft.rfft(written(faint, tmp_path / "a.wav", dither=True)))
    assert spectrum[1000] / 22_050 == pytest.approx(0.4 / 32768, rel=0.05)
    assert np.delete(spectrum, 1000).max() < spectrum[1000] / 10


def test_samples_that_fit_are_not_dithered(tmp_path):
    exact = written(tone(440, 0.5), tmp_path / "a.wav")
    assert (written(Clip(exact[:, None], 44_100), tmp_path / "b.flac", dither=True) == exact).all()


def test_a_resampled_loop_has_no_seam():
    """100 cycles in a length that is no whole number of samples at the new rate."""
    frames = resample(tone(100 * 44_100 / 10_001, 0.5, 10_001), 48_000, loop=True).frames[:, 0]
    spectrum = np.abs(np.fft.rfft(frames))
    assert len(frames) == 10_885
    assert np.delete(spectrum, 100).max() < spectrum[100] * 1e-5
