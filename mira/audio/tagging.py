"""What a delivered file says of itself: its title, tempo and key, the request, and its loop points."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import soundfile

from mira.core.checks import Key
from mira.core.formats import FORMATS

_CHUNK = struct.Struct("<4sI")
_SMPL = struct.Struct("<15I")


class LoopPoints(NamedTuple):
    """In samples. The loop stops just before `end`."""

    start: int
    end: int
    rate: int

    def at(self, rate: int) -> "LoopPoints":
        return LoopPoints(round(self.start * rate / self.rate), round(self.end * rate / self.rate), rate)


@dataclass(frozen=True, kw_only=True)
class Tags:
    title: str
    request: str
    bpm: float | None = None
    key: Key | None = None


def write_tags(path: Path, tags: Tags) -> None:
    """Add them to a WAV, FLAC, MP3, Ogg or Opus file. Its samples and the tags that it has stay as they are."""
    from mutagen import id3

    key = tags.key
    texts: dict[tuple[str, Any], str] = {
        ("TITLE", id3.TIT2): tags.title,
        ("COMMENT", id3.COMM): tags.request,
        ("BPM", id3.TBPM): str(round(tags.bpm)) if tags.bpm else "",
        ("INITIALKEY", id3.TKEY): _key_name(key) if key else "",
    }
    file = _opened(path)
    for (name, frame), text in texts.items():
        if not (text := text.replace("\0", " ").encode(errors="replace").decode()):
            continue
        if not isinstance(file.tags, id3.ID3):
            file.tags.setdefault(name, text)
        elif not file.tags.getall(frame.__name__):
            file.tags.add(frame(encoding=id3.Encoding.UTF8, text=text))
    file.save()


def write_loop_points(path: Path, loop: LoopPoints) -> None:
    """A `smpl` chunk in WAV, and two comments in FLAC, Ogg and Opus, in place of any that it had. MP3 holds none."""
    if path.suffix == ".wav":
        # A sampler's header, with middle C as the root note, and then one endless forward loop with its last sample.
        chunk = _SMPL.pack(0, 0, round(1e9 / loop.rate), 60, 0, 0, 0, 1, 0, 0, 0, loop.start, loop.end - 1, 0, 0)
        with path.open("r+b") as wav:
            for place in [start for name, start, _ in _chunks(wav) if name == b"smpl"]:
                wav.seek(place - _CHUNK.size)
                wav.write(b"JUNK")
            wav.write(b"\0" * (wav.seek(0, 2) % 2) + _CHUNK.pack(b"smpl", len(chunk)) + chunk)
            size = wav.tell()
            wav.seek(0)
            wav.write(_CHUNK.pack(b"RIFF", size - _CHUNK.size))
    elif path.suffix != ".mp3":
        file = _opened(path)
        file.tags[:] = [(name, text) for name, text in file.tags if not name.upper().startswith("LOOP")]
        file.tags.update(LOOPSTART=str(loop.start), LOOPLENGTH=str(loop.end - loop.start))
        file.save()


def read_loop_points(path: Path) -> LoopPoints | None:
    """None where a file has none that can be read."""
    with suppress(ValueError, KeyError, struct.error, soundfile.SoundFileError):
        info = soundfile.info(path)
        if path.suffix == ".wav":
            with path.open("rb") as wav:
                wav.seek({name: start for name, start, _ in _chunks(wav)}[b"smpl"])
                *_, loops, _, _, _, start, last, _, _ = _SMPL.unpack(wav.read(_SMPL.size))
            end = last + 1 if loops else 0
        else:
            tags = _opened(path).tags
            start = int(tags["LOOPSTART"][0])
            end = start + int(tags["LOOPLENGTH"][0]) if "LOOPLENGTH" in tags else int(tags["LOOPEND"][0])
        if 0 <= start < min(end, info.frames):
            return LoopPoints(start, min(end, info.frames), info.samplerate)
    return None


def is_well_formed(path: Path) -> bool:
    """Whether a file is what its suffix says, and can take tags. A WAV written to a pipe does not say where it ends."""
    try:
        info, form = soundfile.info(path), FORMATS[path.suffix[1:]]
    except (KeyError, soundfile.SoundFileError):
        return False
    if path.suffix != ".wav":
        return info.format == form.container and form.codec in (None, info.subtype)
    with path.open("rb") as wav:
        ends = [end for _, _, end in _chunks(wav)]
    return bool(ends) and ends[-1] - path.stat().st_size in (0, 1)


def _chunks(wav: BinaryIO) -> Iterator[tuple[bytes, int, int]]:
    """Each one's name, where its content starts, and where the next begins."""
    if wav.read(12)[:4] != b"RIFF":
        return
    while len(head := wav.read(_CHUNK.size)) == _CHUNK.size:
        name, size = _CHUNK.unpack(head)
        yield name, wav.tell(), wav.seek(size + size % 2, 1)


def _opened(path: Path) -> Any:
    import mutagen

    try:
        file = mutagen.File(path)
    except mutagen.MutagenError as error:
        raise ValueError(str(error)) from error
    if file is None:
        raise ValueError("its container has no place for them")
    if file.tags is None:
        file.add_tags()
    return file


def _key_name(key: Key) -> str:
    """The tag holds only major and minor keys."""
    return {"major": f"{key.tonic}", "minor": f"{key.tonic}m"}.get(key.mode, "") if key.tonic else ""
