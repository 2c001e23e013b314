"""Reading audio files. FFmpeg, through PyAV, tells what a file holds and decodes it."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import av
import numpy as np
from av.container import InputContainer

from mira.audio import paging, wholeness
from mira.audio.clip import BLOCK_FRAMES, Clip, blocks
from mira.core.errors import InputError
from mira.core.files import AUDIO_CONTAINERS, reading

MAX_MINUTES = 30
MIN_RATE = 4_000

# Playlists are no such container, and with no protocol FFmpeg can open nothing but the bytes that it is handed.
_CONFINED = {"format_whitelist": ",".join(AUDIO_CONTAINERS), "protocol_whitelist": "none"}
_QUICK = {"max_probe_packets": "1"}
"""FFmpeg would otherwise search the samples of a 16-bit WAV file for a hidden codec, which is slow."""
_CUT_SIGNS = {"wav": wholeness.wav_is_cut, "ogg": wholeness.ogg_is_cut}
_GUESSED = ("mp3", "aac", "ac3", "ogg")
"""Where these state no length, FFmpeg guesses one from the file's size and the first frames' bit rate."""
_PADDING_S = 0.1
"""How far the length and the times in a file of compressed frames may be off."""
_AGAIN = "Export or download it again."


class Header(NamedTuple):
    suffix: str
    """The usual ending for what the file holds, whatever it is called."""
    rate: int
    bits: int | None
    """16 or 24, if the samples are whole numbers that fit in so many bits."""


def read(path: Path) -> Clip:
    """The file's main sound, at its own rate and channel count.

    Raises:
        InputError: the file is missing, empty, cut short, damaged, too long or not audio.
    """
    with _opened(path) as (container, stream):
        if (stated_s := _seconds(stream)) > 60 * MAX_MINUTES:
            _refuse_if_too_long(path)
        clip = _joined(_frames(container, stream, path), path)
        if _format(container) in ("mov", "ogg") and stated_s and 0 < clip.seconds - stated_s < _PADDING_S:
            # The last frame is filled up with silence.
            clip = Clip(clip.frames[: round(stated_s * clip.rate)], clip.rate)
        exact = stream.codec_context.name.startswith(("pcm", "flac"))
        if clip.seconds < stated_s - (0.002 if exact else _PADDING_S) and not _length_is_guessed(path):
            raise _cut_short(path)
    if not all(np.isfinite(block).all() for block in blocks(clip.frames)):
        raise InputError(f"{path} holds samples that are not numbers. Export it again.")
    return clip


def seconds_of(path: Path) -> float:
    """How long a file lasts. It is decoded only if its header may be wrong.

    Raises:
        InputError: the file is missing or not audio.
    """
    with _opened(path) as (container, stream):
        seconds = _seconds(stream) if _format(container) in ("wav", "flac", "aiff") else 0
    return seconds or read(path).seconds


def probe(path: Path) -> Header:
    """Raises `InputError` if the file is missing or not audio."""
    with _opened(path) as (container, stream):
        decoder = stream.codec_context
        wide = decoder.name.startswith("pcm_s32")
        bits = {"u8": 16, "s16": 16, "s32": None if wide else 24}.get(decoder.format.packed.name)
        return Header(AUDIO_CONTAINERS[_format(container)][0], decoder.sample_rate, bits)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[InputContainer, av.AudioStream]]:
    with reading(path), path.open("rb") as file:
        if not file.peek(1):
            raise InputError(f"{path} is empty. {_AGAIN}")
        try:
            with av.open(file, "r", container_options=_CONFINED | _QUICK, metadata_errors="ignore") as container:
                stream = container.streams.best("audio")
                if not isinstance(stream, av.AudioStream):
                    raise InputError(f"{path} holds no audio. {_AGAIN}")
                if stream.codec_context is None or stream.codec_context.format is None:
                    raise av.InvalidDataError(0, "no decoder")
                yield container, stream
        except av.FFmpegError as error:
            raise InputError(
                f"{path} is damaged or is not audio. Use a whole file, such as WAV, MP3 or M4A."
            ) from error


def _format(container: InputContainer) -> str:
    return container.format.name.partition(",")[0]


def _seconds(stream: av.AudioStream) -> float:
    return float((stream.duration or 0) * (stream.time_base or 0))


def _length_is_guessed(path: Path) -> bool:
    """A guess accounts for no more bytes than the file has. The header of a file that is cut short does."""
    with _opened(path) as (container, stream):
        sound_bytes = path.stat().st_size - (next(container.demux(stream)).pos or 0)
        return _format(container) in _GUESSED and _seconds(stream) * (stream.bit_rate or 0) / 8 <= sound_bytes + 1


def _refuse_if_too_long(path: Path) -> None:
    """Adding up the packets gives the true length, without decoding them."""
    with _opened(path) as (container, stream):
        length_s = sum(packet.duration or 0 for packet in container.demux(stream)) * (stream.time_base or 0)
    if length_s > 60 * MAX_MINUTES + _PADDING_S:
        minutes, seconds = divmod(math.ceil(length_s), 60)
        raise InputError(f"{path} lasts {minutes}:{seconds:02}. Trim it to {MAX_MINUTES} minutes or less.")


def _cut_short(path: Path) -> InputError:
    return InputError(f"{path} is cut short. {_AGAIN}")


def _damaged(path: Path, at_s: float) -> InputError:
    return InputError(f"{path} is damaged or cut short at {at_s:.1f} s. {_AGAIN}")


def _frames(container: InputContainer, stream: av.AudioStream, path: Path) -> Iterator[av.AudioFrame]:
    """Every frame of the stream, or an error at the first sign that some are missing."""
    kind, decoder = _format(container), stream.codec_context
    if is_cut := _CUT_SIGNS.get(kind):
        with path.open("rb") as file:
            if is_cut(file):
                raise _cut_short(path)
    if decoder.name == "flac":
        decoder.options = {"err_detect": "crccheck+explode"}
    heard_s, tag_end, lost = 0.0, 0, False
    for packet in _packets(container, stream, path):
        if (packet.pos or tag_end) < tag_end:
            continue
        # The last packet of a WAV file that was written through a pipe is always flagged.
        if packet.is_corrupt and kind != "wav":
            raise _damaged(path, heard_s)
        # FFmpeg misplaces the end of a very short Vorbis file. A bare packet is left for `read` to trim.
        bare = packet.size and (kind, decoder.name) == ("ogg", "vorbis")
        try:
            frames = decoder.decode(av.Packet(bytes(packet)) if bare else packet)
        except av.InvalidDataError as error:
            if kind != "mp3":
                raise _damaged(path, heard_s) from error
            # Tags and padding may stand before and after an MP3's frames, but only tags between them.
            size = wholeness.tag_bytes(bytes(packet))
            tag_end, lost = (packet.pos or 0) + size, lost or (heard_s > 0 and not size)
            continue
        for frame in frames:
            if lost:
                raise _damaged(path, heard_s)
            heard_s += frame.samples / frame.sample_rate
            yield frame


def _packets(container: InputContainer, stream: av.AudioStream, path: Path) -> Iterator[Any]:
    """The stream's packets, which have to follow one another. Some stream has to last as long as the container."""
    tick_s, due, last = float(stream.time_base or 0), None, {}
    for packet in container.demux():
        if (pts := packet.pts) is not None:
            last[packet.stream_index] = packet
        if packet.stream is not stream:
            continue
        if pts is not None and packet.duration:
            if due is not None and (pts - due) * tick_s > _PADDING_S:
                raise _damaged(path, due * tick_s)
            due = pts + packet.duration
        yield packet
    if stream.duration is None and container.duration:
        ends_s = (((each.pts or 0) + (each.duration or 0)) * each.time_base for each in last.values())
        if max(ends_s, default=0) < container.duration / av.time_base - 5 * _PADDING_S:
            raise _cut_short(path)


def _joined(frames: Iterator[av.AudioFrame], path: Path) -> Clip:
    """The samples grow in one buffer, since no header can be trusted for their number."""
    if (first := next(frames, None)) is None:
        raise InputError(f"{path} holds no audio. {_AGAIN}")
    rate, channels = first.sample_rate, first.layout.nb_channels
    if rate < MIN_RATE:
        raise InputError(f"{path} has {rate} samples a second. Resample it to at least {MIN_RATE}.")
    samples, count = paging.Spool(), 0
    queue, converter = av.AudioFifo(), av.AudioResampler(format="flt")

    def convert_queued() -> None:
        for block in converter.resample(queue.read()) if queue.samples else ():
            samples.write(memoryview(block.planes[0])[: 4 * channels * block.samples])

    with samples:
        for frame in chain([first], frames):
            frame.pts = None
            try:
                queue.write(frame)
            except ValueError as error:
                change = f"changes its rate or channels at {count / rate:.1f} s"
                raise InputError(f"{path} {change}. Export it again as one recording.") from error
            if (count := count + frame.samples) > 60 * MAX_MINUTES * rate:
                raise InputError(f"{path} lasts over {MAX_MINUTES} minutes. Trim it to {MAX_MINUTES} minutes or less.")
            if queue.samples >= BLOCK_FRAMES:
                convert_queued()
        convert_queued()
        return Clip(samples.samples().reshape(-1, channels), rate)
