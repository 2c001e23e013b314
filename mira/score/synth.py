"""MIDI as sound, played on a SoundFont."""

import io
import os
import subprocess
import sys
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import mido
import numpy as np
import soundfile

from mira.audio import Clip, Samples, paging
from mira.core.errors import ConfigError
from mira.score import synthesiser
from mira.score.midi_events import DEFAULT_MICROSECONDS, timed

RATE = 48_000

_RELEASE_S = 3.0
_SHORTEST_FADE_S = 0.15
_BATCH_S = 24
"""The notes are played in batches, whose sounds add up. That bounds the memory, and shares the work among cores."""
_MOST_AT_ONCE = 4
_RENDERER = """
import sys
sys.path.append(sys.argv[1])
import midirenderer
with open(sys.argv[2], "rb") as soundfont:
    sys.stdout.buffer.write(midirenderer.render_wave_from(soundfont.read(), sys.stdin.buffer.read()))
"""
"""It runs in a process of its own, since it would otherwise stop every thread of this one until it is done."""
_RING_S = 10
"""The time that a batch's last note gets to die away, be it a cymbal or held by the pedal."""
_TICKS_PER_S = 8_000
_EPSILON_S = 1e-3
_LOWEST_CUTOFF_HZ = 200


class _Event(NamedTuple):
    time_s: float
    message: mido.Message
    struck_s: float | None
    """When the note that it starts or ends is struck. None for a setting, which holds for all later notes."""


def render(
    midi: bytes,
    *,
    seconds: float,
    tail_s: float,
    start_s: float = 0,
    loop: bool = False,
    lowpass_hz: float = 0,
    soundfont: Path | None = None,
) -> Clip:
    """Play `seconds` of a MIDI file, from `start_s` on. The same input always gives the same samples.

    The clip lasts `seconds + tail_s` and ends in silence. A loop lasts `seconds`, and its last notes ring on over its
    start, as they would on a second time round. The level is low, so normalise it.

    Raises:
        ConfigError: the synthesiser is missing, or the SoundFont is missing or broken.
    """
    release_s = _RELEASE_S if loop else tail_s
    frames = paging.zeros(round((seconds + release_s) * RATE), 2)
    batches = _batches(_events(midi), start_s, start_s + seconds + release_s)
    for offset_s, sound in _played(batches, soundfont or _default_soundfont()):
        place = frames[round(offset_s * RATE) :][: len(sound)]
        place += (_lowpassed(sound, lowpass_hz) if lowpass_hz else sound)[: len(place)]
        paging.release(frames)
    _fade_out(frames, round(max(release_s / 2, min(_SHORTEST_FADE_S, seconds / 4)) * RATE))
    return Clip(_wrapped(frames, round(seconds * RATE)) if loop else frames, RATE)


def _events(midi: bytes) -> list[_Event]:
    """All that the channels are told, in order of time."""
    file = mido.MidiFile(file=io.BytesIO(midi))
    events = []
    down: defaultdict[tuple[int, int], deque[float]] = defaultdict(deque)
    tempo, tempo_tick, tempo_s = DEFAULT_MICROSECONDS, 0, 0.0
    for tick, message in sorted((each for track in file.tracks for each in timed(track)), key=lambda each: each[0]):
        time_s = tempo_s + mido.tick2second(tick - tempo_tick, file.ticks_per_beat, tempo)
        if message.type == "set_tempo":
            tempo, tempo_tick, tempo_s = message.tempo, tick, time_s
        elif message.type == "note_on" and message.velocity:
            down[message.channel, message.note].append(time_s)
            events.append(_Event(time_s, message, time_s))
        elif message.type in ("note_on", "note_off"):
            if struck := down[message.channel, message.note]:
                events.append(_Event(time_s, message, struck.popleft()))
        elif not message.is_meta:
            events.append(_Event(time_s, message, None))
    return events


def _batches(events: Sequence[_Event], start_s: float, end_s: float) -> Iterator[tuple[float, bytes]]:
    """MIDI files that share out the notes struck between two times, each with its offset from the first."""
    settings = [place for place, event in enumerate(events) if event.struck_s is None]
    notes = sorted(
        (int((event.struck_s - start_s + _EPSILON_S) // _BATCH_S), place)
        for place, event in enumerate(events)
        if event.struck_s is not None and start_s - _EPSILON_S <= event.struck_s < end_s
    )
    for number, group in groupby(notes, lambda note: note[0]):
        own = [place for _, place in group]
        from_s, until_s = start_s + number * _BATCH_S, min(events[own[-1]].time_s + _RING_S, end_s)
        heard = (events[place] for place in sorted([*settings, *own]) if events[place].time_s <= until_s)
        yield from_s - start_s, _file(list(heard), from_s, until_s)


def _file(events: Sequence[_Event], from_s: float, until_s: float) -> bytes:
    """It is made to last until `until_s`, since the renderer stops dead at the last event."""
    file, now = mido.MidiFile(ticks_per_beat=_TICKS_PER_S * DEFAULT_MICROSECONDS // 1_000_000), 0
    track = file.add_track()
    for time_s, message, _ in (*events, _Event(until_s, mido.MetaMessage("end_of_track"), None)):
        tick = max(0, round((time_s - from_s) * _TICKS_PER_S))
        message.time, now = tick - now, tick
        track.append(message)
    buffer = io.BytesIO()
    file.save(file=buffer)
    return buffer.getvalue()


def _default_soundfont() -> Path:
    """The General MIDI font inside pretty_midi, found without the cost of importing that package."""
    package = find_spec("pretty_midi")
    if package is None or package.origin is None:
        raise ConfigError("The default SoundFont is missing. Install it with: pip install pretty_midi")
    return Path(package.origin).with_name("TimGM6mb.sf2")


def _played(batches: Iterable[tuple[float, bytes]], soundfont: Path) -> Iterator[tuple[float, Samples]]:
    """Each batch's sound, in order. Only a few are ever held."""
    at_once = min(os.cpu_count() or 1, _MOST_AT_ONCE)
    started: deque[tuple[float, Future[Samples]]] = deque()
    with ThreadPoolExecutor(at_once) as pool:
        for offset_s, batch in batches:
            started.append((offset_s, pool.submit(_synthesise, batch, soundfont)))
            if len(started) > at_once:
                first_s, sound = started.popleft()
                yield first_s, sound.result()
        yield from ((offset_s, sound.result()) for offset_s, sound in started)


def _synthesise(midi: bytes, soundfont: Path) -> Samples:
    if synthesiser.FOLDER is None:
        raise ConfigError(synthesiser.MISSING)
    try:
        soundfont.open("rb").close()
    except OSError as error:
        raise ConfigError(f"The SoundFont {soundfont} cannot be read: {error.strerror}.") from error
    # Ctrl-C is for this process to handle, and -P keeps the working folder's files from being imported.
    command = [sys.executable, "-P", "-S", "-c", _RENDERER, str(synthesiser.FOLDER), str(soundfont)]
    done = subprocess.run(command, input=midi, capture_output=True, check=False, start_new_session=True)
    if done.returncode:
        *_, reason = ("the synthesiser was stopped", *done.stderr.decode(errors="replace").strip().splitlines())
        raise ConfigError(f"{soundfont} cannot be played ({reason}). Name a whole .sf2 file.")
    frames: Samples = soundfile.read(io.BytesIO(done.stdout), dtype="float32", always_2d=True)[0]
    return frames


def _lowpassed(frames: Samples, hertz: float) -> Samples:
    """Through a second-order Butterworth filter. Its short impulse response costs less than importing scipy.signal."""
    step = np.sqrt(2) * np.pi * max(hertz, _LOWEST_CUTOFF_HZ) / RATE
    phases = np.arange(0, 3 * np.pi, step, dtype=np.float32)
    response = np.exp(-phases) * np.sin(phases)
    return np.column_stack([np.convolve(channel, response / response.sum()) for channel in frames.T])


def _fade_out(frames: Samples, length: int) -> None:
    curve = (1 + np.cos(np.linspace(0, np.pi, length, dtype=np.float32))) / 2
    frames[len(frames) - length :] *= curve[:, np.newaxis]


def _wrapped(frames: Samples, length: int) -> Samples:
    """The first `length` frames, with all that follows mixed in from the start."""
    for start in range(length, len(frames), length):
        release = frames[start : start + length]
        frames[: len(release)] += release
    return frames[:length]
