"""The keys pressed in a Standard MIDI File, exactly as they were played."""

import io
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import mido

from mira.core.errors import InputError, describe

MAX_MIDI_BYTES = 5_000_000
PERCUSSION_CHANNEL = 9
PITCHED_CHANNELS = tuple(channel for channel in range(16) if channel != PERCUSSION_CHANNEL)
DEFAULT_MICROSECONDS = 500_000
"""A quarter note's length in a file that sets no tempo."""

# mido refuses a whole file for one of these: a key event with no such key or mode, or a timecode offset out of range.
_ODD_MODE = re.compile(rb"(\xff\x59\x02[\x00-\x07\xf9-\xff])[^\x00\x01]")
_UNUSABLE = re.compile(rb"\xff(?:\x59(?=\x02[\x08-\xf8])|\x54(?=\x05))")
_SEQUENCER_SPECIFIC = b"\xff\x7f"


class Keystroke(NamedTuple):
    """Times are in the file's ticks."""

    start: int
    end: int
    key: int
    velocity: int
    channel: int
    program: int
    """The last that its own track had chosen for its channel when it was struck."""


def open_midi(source: Path | bytes) -> mido.MidiFile:
    """Raises `InputError` if it is not MIDI, is too large, or is not timed in beats."""
    name = source if isinstance(source, Path) else "The data"
    data = _start_of(source) if isinstance(source, Path) else source
    if len(data) > MAX_MIDI_BYTES:
        raise InputError(f"{name} is larger than the limit of {MAX_MIDI_BYTES:,} bytes.")
    try:
        file = mido.MidiFile(file=io.BytesIO(_plain(data)), clip=True)
    except Exception as error:  # A faulty file raises anything from EOFError to mido's own classes.
        raise InputError(f"{name} cannot be read as MIDI ({describe(error).strip(': ')}). Export it again.") from error
    if file.ticks_per_beat <= 0 or file.type == 2:
        raise InputError(
            f"{name} has no common beat. Export it as type 0 or 1, timed in beats and not in SMPTE frames."
        )
    return file


def _plain(data: bytes) -> bytes:
    """The header and the tracks, without a wrapper, other chunks or odd events. Players pass over all of those."""
    chunks, place = [], max(0, data.find(b"MThd"))
    while place < len(data):
        end = place + 8 + int.from_bytes(data[place + 4 : place + 8])
        if data.startswith(b"MTrk", place):
            chunks.append(_UNUSABLE.sub(_SEQUENCER_SPECIFIC, _ODD_MODE.sub(b"\\1\0", data[place:end])))
        elif not chunks:
            chunks.append(data[place:end])
        place = end
    return b"".join(chunks)


def _start_of(path: Path) -> bytes:
    """Enough of a file to tell whether it is too large."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_MIDI_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be used. {error.strerror or error}.") from error


def timed(track: mido.MidiTrack) -> Iterator[tuple[int, mido.Message]]:
    """Each message with its tick, counted from the start."""
    tick = 0
    for message in track:
        tick += message.time
        yield tick, message


def keystrokes(track: mido.MidiTrack) -> Iterator[Keystroke]:
    """In order of release. A release ends its key's earliest press, and the track's end ends any that are left."""
    programs: defaultdict[int, int] = defaultdict(int)
    down: defaultdict[tuple[int, int], deque[tuple[int, int, int]]] = defaultdict(deque)

    def released(channel: int, key: int, end: int) -> Keystroke:
        start, velocity, program = down[channel, key].popleft()
        return Keystroke(start, end, key, velocity, channel, program)

    for tick, message in timed(track):
        if message.type == "program_change":
            programs[message.channel] = message.program
        elif message.type == "note_on" and message.velocity:
            down[message.channel, message.note].append((tick, message.velocity, programs[message.channel]))
        elif message.type in ("note_on", "note_off") and down[message.channel, message.note]:
            yield released(message.channel, message.note, tick)
    for (channel, key), presses in down.items():
        while presses:
            yield released(channel, key, tick)
