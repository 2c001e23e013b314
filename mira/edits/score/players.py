"""Who plays each voice, and how loudly."""

from collections.abc import Sequence
from dataclasses import replace

from mira.composer import balance
from mira.composer.band import Player
from mira.composer.clefs import clef
from mira.core.checks.relative import MELODY
from mira.core.errors import InputError
from mira.edits.score.pitch import octaves_up
from mira.lexicon import instruments
from mira.score import parts
from mira.score.model import Note, Score, Voice

_STAND_BY = ("piano", "flute", "violin", "vibraphone")
"""Who takes a tune that has lost its player, if nobody in the piece can."""
_STRETCH_SEMITONES = 3
"""How far a player may go beyond the comfortable range before the part is moved by an octave."""


def handed_over(score: Score, part: str, name: str, *, refit: bool = True) -> Score:
    """A part's notes on another instrument, as loud as they were. With `refit`, in the octave that suits it."""
    entry = instruments.lookup(name)
    if entry is None or entry.program is None:
        raise InputError(f"General MIDI has no pitched sound for {name!r}, so it cannot take over the {part}.")
    places = [place for place in parts.places_of(score, part) if not score.voices[place].percussion]
    voices = list(score.voices)
    for place in places:
        old = voices[place]
        new = octaves_up(old, _best_octave(old, entry) if refit else 0)
        loudness = [balance.volume("line", program, sharing=1) for program in (old.program or 0, entry.program)]
        voices[place] = replace(
            new,
            name=entry.name.capitalize(),
            program=entry.program,
            clef=clef(Player(entry, "line" if place else "lead"), new.bars),
            volume=min(parts.FULL_VOLUME, round(parts.volume(old) * loudness[1] / loudness[0])),
            transposition=0,
        )
    return _seated(score, voices)


def without(score: Score, name: str, *, heirs: Sequence[str] = (), banned: Sequence[str] = ()) -> Score:
    """The score less an instrument. If that had the tune, the first of `heirs` takes it, or else another player."""
    if parts.plays(score.melody, name) and not score.melody.percussion:
        present = (parts.instrument_of(voice) for voice in score.voices[1:])
        others = [entry for each in filter(None, present) if (entry := instruments.lookup(each))]
        choices = (*heirs, *(entry.name for entry in others if entry.role != "bass"), *_STAND_BY)
        if heir := next((each for each in choices if _may_lead(each, (name, *banned))), None):
            score = handed_over(score, MELODY, heir)
    voices = [_without_drum(voice, name) if voice.percussion else voice for voice in score.voices]
    staying = [
        voice
        for voice, before in zip(voices, score.voices, strict=True)
        if not parts.plays(before, name) or (voice.percussion and any(n.pitches for b in voice.bars for n in b.notes))
    ]
    if not staying:
        raise InputError(f"Nothing would be left without the {name}. Name an instrument to add in its place.")
    return _seated(score, staying)


def without_part(score: Score, part: str) -> Score:
    places = parts.places_of(score, part)
    return _seated(score, [voice for place, voice in enumerate(score.voices) if place not in places])


def levelled(score: Score, part: str, db: float) -> Score:
    """A part louder against the rest, or quieter. Where it cannot be turned up so far, the rest is turned down."""
    places = parts.places_of(score, part)
    wanted = [parts.volume(voice) * (10 ** (db / 40) if at in places else 1) for at, voice in enumerate(score.voices)]
    room = min(1, parts.FULL_VOLUME / max(*wanted, 1))
    voices = (
        voice if room == 1 and at not in places else replace(voice, volume=max(1, round(wanted[at] * room)))
        for at, voice in enumerate(score.voices)
    )
    return replace(score, voices=tuple(voices))


def _may_lead(name: str, banned: Sequence[str]) -> bool:
    entry = instruments.lookup(name)
    if entry is None or entry.program is None:
        return False
    return not any(instruments.plays(ban, program=entry.program, percussion=False) for ban in banned)


def _best_octave(voice: Voice, entry: instruments.InstrumentEntry) -> int:
    keys = [pitch.midi for bar in voice.bars for note in bar.notes for pitch in note.pitches]
    span = range(entry.low - _STRETCH_SEMITONES, entry.high + _STRETCH_SEMITONES + 1)
    return max(sorted(range(-4, 5), key=abs), key=lambda octaves: sum(key + 12 * octaves in span for key in keys))


def _without_drum(voice: Voice, name: str) -> Voice:
    keys = {pitch.midi for bar in voice.bars for note in bar.notes for pitch in note.pitches}
    gone = {key for key in keys if instruments.plays(name, program=None, percussion=True, drum_keys=(key,))}

    def kept(note: Note) -> Note:
        pitches = tuple(pitch for pitch in note.pitches if pitch.midi not in gone)
        return replace(note, pitches=pitches, tied=tuple(pitch for pitch in note.tied if pitch in pitches))

    return replace(voice, bars=tuple(replace(bar, notes=tuple(map(kept, bar.notes))) for bar in voice.bars))


def _seated(score: Score, voices: Sequence[Voice]) -> Score:
    """A left hand shares a grand staff only with a right hand on the same instrument."""
    seated = (
        replace(voice, lower_staff=voice.lower_staff and place > 0 and voices[place - 1].program == voice.program)
        for place, voice in enumerate(voices)
    )
    return replace(score, voices=tuple(seated))
