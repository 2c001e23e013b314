"""What a delivered file says of itself: its title, tempo and key, the request, and its loop points."""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mira.core.checks import Key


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


def write_loop_points(path: Path, *, start: int, length: int, rate: int) -> None:
    """In samples: a `smpl` chunk in WAV, and the two comments that engines read in FLAC, Ogg and Opus. MP3 has none."""
    if path.suffix == ".wav":
        # A sampler's header, with middle C as the root note, and then one endless forward loop with its last sample.
        chunk = struct.pack("<15I", 0, 0, round(1e9 / rate), 60, 0, 0, 0, 1, 0, 0, 0, start, start + length - 1, 0, 0)
        with path.open("r+b") as wav:
            size = wav.seek(0, 2)
            wav.write(b"\0" * (size % 2) + b"smpl" + struct.pack("<I", len(chunk)) + chunk)
            size = wav.tell()
            wav.seek(4)
            wav.write(struct.pack("<I", size - 8))
    elif path.suffix != ".mp3":
        file = _opened(path)
        file.tags.update(LOOPSTART=str(start), LOOPLENGTH=str(length))
        file.save()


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
