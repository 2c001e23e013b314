"""The names and the sung words in a MIDI file."""

from collections.abc import Iterator
from itertools import zip_longest

import mido

from mira.core.files import LEGACY
from mira.score.midi_events import timed

_BREAKS = " \r\n/\\"
"""What parts two words. In a karaoke file a slash starts a line, and a backslash a verse."""


def track_name(track: mido.MidiTrack) -> str:
    return " ".join(_decoded(next((each.name for each in track if each.type == "track_name"), "")).split())


def is_karaoke(file: mido.MidiFile) -> bool:
    return any(each.type == "text" and each.text.startswith("@K") for track in file.tracks for each in track)


def syllables(track: mido.MidiTrack, *, karaoke: bool) -> Iterator[tuple[int, str]]:
    """Each with its tick, and with "-" where its word goes on. A karaoke file keeps them in text events."""
    kind = "text" if karaoke and not any(each.type == "lyrics" for each in track) else "lyrics"
    events = [(tick, _decoded(each.text)) for tick, each in timed(track) if each.type == kind]
    events = [(tick, text) for tick, text in events if not text.startswith("@")]
    if kind == "text" and len({tick for tick, _ in events}) < 2:
        return  # These are credits.
    spaced = any(text.strip(_BREAKS) and text != text.strip(" ") for _, text in events)
    for (tick, text), after in zip_longest(events, [text for _, text in events[1:]]):
        if word := text.strip(_BREAKS):
            goes_on = spaced and after and text[-1] not in _BREAKS + "-" and after[0] not in _BREAKS
            yield tick, f"{word}-" if goes_on else word


def _decoded(text: str) -> str:
    """mido has read the bytes as Latin-1."""
    return text.encode("latin-1").decode(errors=LEGACY).replace("\0", " ")
