import tracemalloc

import numpy as np
import pyloudnorm
import pytest
import soundfile

from mira.audio import FORMATS, Clip, loudness_lufs, normalise, read, write
from mira.core.errors import InputError


def plucks(seconds=4, rate=48_000, channels=2):
    time = np.arange(round(seconds * rate)) / rate
    wave = 0.2 * np.sin(2 * np.pi * 440 * time) * np.exp(-8 * (time % 0.5))
    return Clip(np.tile(wave[:, None], channels).astype(np.float32), rate)


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(("rate", "channels"), [(22_050, 1), (48_000, 2), (96_000, 6)])
def test_what_is_written_reads_back(tmp_path, suffix, rate, channels):
    clip, path = plucks(1, rate, channels), tmp_path / f"Tëst.{suffix.upper()}"
    write(clip, path)
    back = read(path)
    assert back.seconds == pytest.approx(1, abs=0.001)
    if suffix == "mp3" and channels > 2:
        assert (back.rate, back.channels) == (48_000, 2)
    else:
        assert back.frames[:, 0].std() == pytest.approx(clip.frames[:, 0].std(), rel=0.03)


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_24", "PCM_32", "FLOAT", "DOUBLE"])
def test_any_depth_reads_alike_whatever_the_name(tmp_path, subtype):
    soundfile.write(tmp_path / "a.mp3", plucks(1).frames, 48_000, subtype, format="WAV")
    assert np.abs(read(tmp_path / "a.mp3").frames - plucks(1).frames).max() < 0.01


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("kept", [0.02, 0.6, 0.9])
def test_a_truncated_file_is_refused(tmp_path, suffix, kept):
    path = tmp_path / f"a.{suffix}"
    write(plucks(6, 16_000), path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(InputError, match=r"cut short|damaged"):
        read(path)


def test_a_wav_written_through_a_pipe_is_whole(tmp_path):
    write(plucks(1), path := tmp_path / "a.wav")
    wav = bytearray(path.read_bytes())
    wav[4:8] = wav[40:44] = b"\xff" * 4
    path.write_bytes(wav)
    assert read(path).seconds == 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.mkdir(), "directory|empty"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.write_text("<html>Not found</html>"), "not audio"),
        (lambda path: soundfile.write(path, np.zeros(0), 8000), "no audio"),
        (lambda path: soundfile.write(path, np.zeros(99), 100), "Resample"),
        (lambda path: soundfile.write(path, [0, np.nan], 8000, "FLOAT"), "not numbers"),
        (lambda path: soundfile.write(path, np.zeros(4000 * 1801, np.int16), 4000), "lasts 30:01"),
    ],
)
def test_an_unusable_file_is_explained(tmp_path, make, message):
    make(tmp_path / "a.wav")
    with pytest.raises(InputError, match=message):
        read(tmp_path / "a.wav")


def test_write_failures_keep_their_cause(tmp_path):
    with pytest.raises(FileNotFoundError):
        write(plucks(1), tmp_path / "absent" / "a.wav")
    with pytest.raises(InputError, match="wav, flac, mp3, ogg"):
        write(plucks(1), tmp_path / "a.m4a")


@pytest.mark.parametrize(("rate", "channels"), [(11_025, 1), (44_100, 2), (48_000, 5)])
def test_loudness_agrees_with_pyloudnorm(rate, channels):
    clip = plucks(7, rate, channels)
    clip.frames[2 * rate : 4 * rate] *= 0.05
    clip.frames[5 * rate : 6 * rate] = 0
    assert loudness_lufs(clip) == pytest.approx(pyloudnorm.Meter(rate).integrated_loudness(clip.frames), abs=0.05)


def test_silence_and_scraps_have_no_loudness():
    silence = Clip(np.zeros((48_000, 2), np.float32), 48_000)
    assert loudness_lufs(silence) is None
    assert loudness_lufs(plucks(0.3)) is None
    assert normalise(silence, -14).peak == 0


def test_with_no_target_the_peak_is_set():
    clip = plucks()
    assert 20 * np.log10(normalise(clip, None).peak) == pytest.approx(-1, abs=0.01)
    assert np.array_equal(clip.frames, plucks().frames)


@pytest.mark.parametrize("lufs", [-35, -14, -8, -5])
def test_the_target_is_reached_without_clipping(lufs):
    clip = plucks()
    clip.frames[50_000] = 0.9
    result = normalise(clip, lufs)
    assert loudness_lufs(result) == pytest.approx(lufs, abs=0.5)
    assert result.peak < 0.892


def test_an_impossible_target_still_does_not_clip():
    assert normalise(plucks(), 10).peak < 0.892


def test_an_impossible_target_leaves_quiet_passages_quiet():
    time = np.arange(6 * 48_000) / 48_000
    wave = np.sin(2 * np.pi * 440 * time) * np.where(time < 5, 0.5, 0.005)
    result = normalise(Clip(wave[:, None].astype(np.float32), 48_000), 0)
    assert np.abs(result.frames[-24_000:]).max() < result.peak / 30


def test_limiting_holds_one_copy_of_the_clip():
    clip = plucks(40)
    normalise(plucks(1), -5)
    tracemalloc.start()
    normalise(clip, -8)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 1.6 * clip.frames.nbytes
