"""Signs that a file is cut short or merely tagged, where FFmpeg reads on without saying which."""

import os
from typing import BinaryIO

_STREAMED_BYTES = 0x7F00_0000
"""A writer that cannot seek back claims at least this much in a WAV header."""
_OGG_HEADER, _LONGEST_OGG_PAGE, _END_OF_STREAM = 27, 65_307, 4


def wav_is_cut(file: BinaryIO) -> bool:
    """Whether the file is smaller than its header says. Writers differ on whether the first eight bytes count."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    header = file.read(8)
    return size < int.from_bytes(header[4:], "big" if header.startswith(b"RIFX") else "little") < _STREAMED_BYTES


def ogg_is_cut(file: BinaryIO) -> bool:
    """Whether the last page is unfinished, or does not end a stream."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - _LONGEST_OGG_PAGE))
    tail = file.read()
    page = tail[tail.rfind(b"OggS\0") :]
    if len(page) < _OGG_HEADER:
        return True
    body = _OGG_HEADER + page[_OGG_HEADER - 1]
    return len(page) < body + sum(page[_OGG_HEADER:body]) or not page[5] & _END_OF_STREAM


def tag_bytes(packet: bytes) -> int:
    """The length of the tags that open a packet, or 0. They stand between the pieces of joined MP3 files."""
    if packet.startswith(b"TAG"):
        return 128 + tag_bytes(packet[128:])
    if packet.startswith(b"ID3"):
        return 10 + sum(byte << 7 * place for place, byte in enumerate(reversed(packet[6:10])))
    return 0
