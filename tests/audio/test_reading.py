import io
import tracemalloc

import av
import numpy as np
import pytest
import soundfile

from mira.audio import probe, read, seconds_of
from mira.core.errors import InputError

RATE = 48_000
SOUND = np.random.default_rng(0).normal(0, 0.1, (1, 2 * RATE)).astype(np.float32)
SOUND[:, RATE // 2 :] *= 0.01  # The first frames then misstate a variable bit rate.
KINDS = {
    ".m4a": ("mp4", "aac"),
    ".aac": ("adts", "aac"),
    ".webm": ("webm", "libopus"),
    ".ogg": ("ogg", "libopus"),
    ".aiff": ("aiff", "pcm_s24be"),
    ".flac": ("flac", "flac"),
    ".mp3": ("mp3", "libmp3lame"),
}


class Pipe:
    """A writer cannot go back to put the length in the header."""

    def __init__(self, target):
        self.write = target.write


def encoded(suffix, *, piped=False, rate=RATE):
    kind, codec = KINDS[suffix]
    content = io.BytesIO()
    with av.open(Pipe(content) if piped else content, "w", format=kind) as container:
        stream = container.add_stream(codec, rate, layout="mono", options={"abr": "1"} if kind == "mp3" else {})
        frame = av.AudioFrame.from_ndarray(SOUND, format="flt", layout="mono")
        frame.sample_rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return content.getvalue()


@pytest.fixture
def saved(tmp_path):
    def save(content, name="take.wav"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("suffix", "piped"), [*((each, False) for each in KINDS), (".mp3", True), (".flac", True), (".webm", True)]
)
def test_a_file_is_read_whole_and_known_by_its_content(saved, suffix, piped):
    path = saved(encoded(suffix, piped=piped))
    clip = read(path)
    assert clip.seconds == seconds_of(path) == pytest.approx(2, abs=0.05)
    assert clip.frames.std() == pytest.approx(SOUND.std(), rel=0.3)
    assert probe(path)[:2] == (suffix, RATE)


def test_joined_mp3s_are_one_recording(saved):
    assert read(saved(encoded(".mp3") * 3)).seconds == pytest.approx(6, abs=0.15)
    with pytest.raises(InputError, match=r"changes its rate or channels at 2\.0 s"):
        read(saved(encoded(".mp3") + encoded(".mp3", rate=44_100)))


@pytest.mark.parametrize("suffix", KINDS)
def test_a_file_that_is_cut_short_is_named(saved, suffix):
    content = encoded(suffix)
    with pytest.raises(InputError, match=r"take\.wav is (cut short|damaged)"):
        read(saved(content[: len(content) * 2 // 3]))


@pytest.mark.parametrize("suffix", [".m4a", ".flac", ".mp3"])
def test_a_hole_in_the_middle_is_named(saved, suffix):
    content = bytearray(encoded(suffix))
    middle = len(content) // 2
    content[middle : middle + 2000] = bytes(2000)
    with pytest.raises(InputError, match="damaged"):
        read(saved(content))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\nother.mp3\n#EXT-X-ENDLIST\n"),
        ("list.mp3", "ffconcat version 1.0\nfile other.mp3\n"),
    ],
)
def test_a_playlist_is_not_followed(saved, name, text):
    saved(encoded(".mp3"), "other.mp3")
    with pytest.raises(InputError, match="not audio"):
        read(saved(text.encode(), name))


def test_reading_holds_one_copy_of_the_sound(tmp_path):
    soundfile.write(path := tmp_path / "a.wav", np.zeros((20 * RATE, 2), np.int16), RATE)
    tracemalloc.start()
    clip = read(path)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 1.3 * clip.frames.nbytes
