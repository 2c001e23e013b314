"""A score as a Standard MIDI File."""

import io
import math
from collections.abc import Collection, Iterator
from fractions import Fraction

import mido

from mira.core.errors import InputError
from mira.core.pitch import Tonality
from mira.score import ritardando
from mira.score.midi_events import PERCUSSION_CHANNEL, PITCHED_CHANNELS
from mira.score.model import Bar, Metronome, Score, TimeSignature
from mira.score.performance import Player, bar_lines

_VOLUME_CONTROL, _PAN_CONTROL, _PEDAL_CONTROL, _REVERB_CONTROL = 7, 10, 64, 91
_USUAL_TICKS, _FINE_TICKS, _MAX_TICKS = 480, 1920, 32_767
_MAX_QUARTER_MICROSECONDS = 0xFFFFFF
_DEFAULT_TEMPO = Metronome(120)
_MAJOR_KEYS = ("Cb", "Gb", "Db", "Ab", "Eb", "Bb", "F", "C", "G", "D", "A", "E", "B", "F#", "C#")
_MINOR_KEYS = ("Abm", "Ebm", "Bbm", "Fm", "Cm", "Gm", "Dm", "Am", "Em", "Bm", "F#m", "C#m", "G#m", "D#m", "A#m")

Event = tuple[Fraction, mido.Message | mido.MetaMessage]
"""A message, and its time in quarter notes from the start."""


def to_midi(score: Score, *, as_heard: bool = False, voices: Collection[int] | None = None) -> bytes:
    """A conductor track, then a track for each voice, or for those whose indices are in `voices`.

    Notes start and end exactly where they are written, so that other programs can read them. `as_heard` gives them the
    player's timing and touch instead.

    Raises:
        InputError: the score has a note, a tempo or more instruments than MIDI can hold.
    """
    tracks = [list(_conductor_track(score))]
    for place, (voice, channel) in enumerate(zip(score.voices, _channels(score), strict=True)):
        if voices is None or place in voices:
            tracks.append(list(_note_track(Player(score, voice), channel, as_heard=as_heard)))
    end = max(bar_lines(voice)[-1] for voice in score.voices)
    exact = math.lcm(_USUAL_TICKS, end.denominator, *{time.denominator for track in tracks for time, _ in track})
    file = mido.MidiFile(ticks_per_beat=min(exact, _MAX_TICKS))
    file.tracks += [_track(events, end, file.ticks_per_beat) for events in tracks]
    buffer = io.BytesIO()
    file.save(file=buffer)
    return buffer.getvalue()


def _channels(score: Score) -> list[int]:
    """A channel for each voice. Where there are too few, voices that sound alike share one."""
    pitched = [voice for voice in score.voices if not voice.percussion]
    crowded = len(pitched) > len(PITCHED_CHANNELS)
    owners = [(voice.program, voice.volume, voice.pan) if crowded else place for place, voice in enumerate(pitched)]
    distinct = list(dict.fromkeys(owners))
    if len(distinct) > len(PITCHED_CHANNELS):
        raise InputError(f"The score has {len(distinct)} pitched instruments. MIDI holds {len(PITCHED_CHANNELS)}.")
    free = (PITCHED_CHANNELS[distinct.index(owner)] for owner in owners)
    return [PERCUSSION_CHANNEL if voice.percussion else next(free) for voice in score.voices]


def _conductor_track(score: Score) -> Iterator[Event]:
    if score.title:
        yield Fraction(0), _name(score.title)
    in_force: dict[str, list[int]] = {}
    tempo, lines = _DEFAULT_TEMPO, bar_lines(score.melody)
    for place, (bar, start) in enumerate(zip(score.melody.bars, lines, strict=False)):
        tempo = bar.tempo or tempo
        messages = [_tempo(tempo)]
        if bar.meter:
            messages.append(_meter(_pickup_meter(bar, bar.meter) if place == 0 else bar.meter))
        if bar.key:
            messages.append(_key(bar.key))
        for message in messages:
            if message.bytes() != in_force.get(message.type):
                in_force[message.type] = message.bytes()
                yield start, message
    for index, offset, _, pace in ritardando.paces(score.melody.bars) if score.feel else ():
        own = score.melody.bars[index].tempo or tempo
        yield lines[index] + offset, _tempo(Metronome(own.bpm * pace, own.beat))


def _note_track(player: Player, channel: int, *, as_heard: bool) -> Iterator[Event]:
    start, voice = Fraction(0), player.voice

    def control(number: int, value: int) -> mido.Message:
        return mido.Message("control_change", channel=channel, control=number, value=value)

    if voice.name:
        yield start, _name(voice.name)
    yield start, mido.Message("program_change", channel=channel, program=voice.program or 0)
    for number, value in ((_VOLUME_CONTROL, voice.volume), (_PAN_CONTROL, voice.pan), (_REVERB_CONTROL, player.room)):
        if value is not None:
            yield start, control(number, value)
    for down, up in player.pedalling():
        yield down, control(_PEDAL_CONTROL, 127)
        yield up, control(_PEDAL_CONTROL, 0)
    for sound, velocity, *heard in player.strokes():
        key = sound.pitch.midi
        if not 0 <= key <= 127:
            raise InputError(f"{sound.pitch} in bar {sound.bar} is outside MIDI's range, C-1 to G9.")
        onset, end = map(_on_a_tick, heard) if as_heard else (sound.onset, sound.onset + sound.quarters)
        yield onset, mido.Message("note_on", channel=channel, note=key, velocity=velocity)
        yield end, mido.Message("note_off", channel=channel, note=key)


def _on_a_tick(quarters: float) -> Fraction:
    return Fraction(round(quarters * _FINE_TICKS), _FINE_TICKS)


def _track(events: list[Event], end: Fraction, ticks_per_quarter: int) -> mido.MidiTrack:
    # The sort is stable, so a note is released before the same key is struck again.
    timed = sorted(((round(time * ticks_per_quarter), message) for time, message in events), key=lambda pair: pair[0])
    last = max(round(end * ticks_per_quarter), timed[-1][0] if timed else 0)
    timed.append((last, mido.MetaMessage("end_of_track")))
    track, now = mido.MidiTrack(), 0
    for tick, message in timed:
        message.time, now = tick - now, tick
        track.append(message)
    return track


def _pickup_meter(bar: Bar, meter: TimeSignature) -> TimeSignature:
    """MIDI has no pickups. A short meter of its own keeps the later bar lines in place in a sequencer."""
    if 0 < bar.quarters < meter.quarters:
        for unit in (meter.unit, 2 * meter.unit, 4 * meter.unit):
            if (count := bar.quarters * unit / 4).denominator == 1:
                return TimeSignature(int(count), unit)
    return meter


def _meter(meter: TimeSignature) -> mido.MetaMessage:
    if meter.count > 255 or meter.unit.bit_count() != 1:
        raise InputError(f"MIDI cannot hold the meter {meter}. Use up to 255 over a power of two.")
    clocks = min(max(1, round(24 * meter.beat)), 255)
    return mido.MetaMessage("time_signature", numerator=meter.count, denominator=meter.unit, clocks_per_click=clocks)


def _tempo(tempo: Metronome) -> mido.MetaMessage:
    microseconds = round(60e6 / tempo.quarters_per_minute)
    if not 0 < microseconds <= _MAX_QUARTER_MICROSECONDS:
        raise InputError(f"MIDI cannot hold a tempo of {tempo.bpm:g} BPM. Its slowest is 4 quarter notes a minute.")
    return mido.MetaMessage("set_tempo", tempo=microseconds)


def _key(key: Tonality) -> mido.MetaMessage:
    """MIDI knows major and minor, so another mode is written as the major key with its signature."""
    sharps = key.sharps if abs(key.sharps) <= 7 else (key.sharps + 6) % 12 - 6
    return mido.MetaMessage("key_signature", key=(_MINOR_KEYS if key.mode == "minor" else _MAJOR_KEYS)[sharps + 7])


def _name(text: str) -> mido.MetaMessage:
    # UTF-8 is passed through mido's Latin-1, because its `charset` option is a global that threads would share.
    return mido.MetaMessage("track_name", name=text.encode(errors="replace").decode("latin-1"))
