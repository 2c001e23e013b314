"""What stands above the notes: the tempo and the instruments."""

from collections import Counter
from dataclasses import replace

from mira.core.controls import Controls
from mira.lexicon import instruments
from mira.score.model import Bar, Metronome, Score, TimeSignature, Voice
from mira.score.repair.helpers import with_each_bar
from mira.score.timeline import playing_seconds

_UNMARKED_BPM = 120.0
_STRETCH = 1.25
"""How far a tempo that no check sets may be moved to meet a duration, before bars are cut or added instead."""


def bars_for_duration(score: Score, controls: Controls) -> int | None:
    """How many bars make the duration, or None if a change of tempo is enough."""
    if not (duration := controls.duration):
        return None
    bpm = _starting_bpm(score, controls)
    seconds = playing_seconds(_at_tempo(score, bpm))
    if seconds and abs(seconds * bpm / _nearest_bpm(bpm, seconds, controls) - duration.seconds) <= duration.slack:
        return None
    meter = score.melody.bars[0].meter
    beats = meter.quarters / meter.beat if meter else score.melody.bars[0].quarters
    pickup = score.pickup / meter.beat if meter else 0
    return max(1, round((duration.seconds * bpm / 60 - pickup) / beats))


def in_tempo(score: Score, controls: Controls, edits: list[str]) -> Score:
    tempo, duration = controls.tempo, controls.duration
    if not (tempo or duration):
        return score
    bpm = _starting_bpm(score, controls)
    seconds = playing_seconds(_at_tempo(score, bpm))
    if duration and seconds and abs(seconds - duration.seconds) > duration.slack:
        bpm = _nearest_bpm(bpm, seconds, controls, stretch=4)
    elif bpm == _main_bar(score).felt_bpm and (not duration or playing_seconds(score)):
        return score
    edits.append(f"set the tempo to {bpm:.4g} BPM")
    return _at_tempo(score, bpm)


def with_instruments(score: Score, controls: Controls, edits: list[str]) -> Score:
    """Give each instrument that is wanted and missing to a voice, from the melody down. No voice is added."""
    wanted = [check.name for check in controls.instruments if check.present]
    voices = list(score.voices)
    free = (
        place
        for place, voice in enumerate(score.voices)
        if not (voice.percussion or voice.has_lyrics or any(_plays(voice, name) for name in wanted))
    )
    for name in wanted:
        entry = instruments.lookup(name)
        if not entry or entry.program is None or any(_plays(voice, name) for voice in voices):
            continue
        if (place := next(free, None)) is not None and voices[place].program != entry.program:
            voices[place] = replace(voices[place], name=entry.name.capitalize(), program=entry.program)
            edits.append(f"gave voice {place + 1} to the {entry.name}")
    return replace(score, voices=tuple(voices))


def _plays(voice: Voice, name: str) -> bool:
    return bool(instruments.plays(name, program=voice.program, percussion=voice.percussion, voice_name=voice.name))


def _main_bar(score: Score) -> Bar:
    """A bar at the tempo that holds for the most bars."""
    bars = score.melody.bars
    spans = Counter((bar.tempo, bar.felt_bpm) for bar in bars)
    return max(bars, key=lambda bar: spans[bar.tempo, bar.felt_bpm] if bar.tempo else 0)


def _starting_bpm(score: Score, controls: Controls) -> float:
    """The score's own felt tempo, unless it misses the one that is asked for."""
    bar, tempo = _main_bar(score), controls.tempo
    if not (bar.tempo and bar.felt_bpm):
        return tempo.bpm if tempo else _UNMARKED_BPM
    if tempo and all(abs(bpm - tempo.bpm) > tempo.slack for bpm in (bar.felt_bpm, bar.tempo.bpm)):
        return tempo.bpm
    return bar.felt_bpm


def _nearest_bpm(bpm: float, seconds: float, controls: Controls, stretch: float = _STRETCH) -> float:
    """The allowed tempo that comes nearest to the duration, for a score that lasts `seconds` at `bpm`."""
    tempo = controls.tempo
    low, high = (tempo.bpm - tempo.slack, tempo.bpm + tempo.slack) if tempo else (bpm / stretch, bpm * stretch)
    needed = bpm * seconds / controls.duration.seconds if controls.duration else bpm
    return min(max(round(needed, 0 if needed > 50 else 1), low, 1), high)


def _at_tempo(score: Score, bpm: float) -> Score:
    """Other tempos in the score keep their proportion to the main one."""
    main = _main_bar(score).felt_bpm or bpm

    def timed(bar: Bar) -> Bar:
        felt = (bar.felt_bpm or main) * bpm / main
        return replace(bar, tempo=Metronome(round(felt, 6), (bar.meter or TimeSignature()).beat))

    return with_each_bar(score, timed)
