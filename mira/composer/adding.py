"""One more part for a score that is already written."""

from dataclasses import replace
from random import Random

from mira.composer.backing import backing
from mira.composer.band import Band, Player, Role, assign_instruments
from mira.composer.grooves import GROOVES
from mira.composer.preferences import Preferences
from mira.core.checks import Instrument
from mira.core.controls import Controls
from mira.core.errors import InputError
from mira.lexicon import instruments
from mira.lexicon.instruments import InstrumentEntry
from mira.score.model import Score, Voice

_TOP_OF_A_BASS_LINE = 52
_LOWEST_OF_A_BASS = 41


def added_part(score: Score, instrument_name: str, *, prompt: str = "", seed: int = 0, loops: bool = False) -> Score:
    """The score with one more part, written against its tune and chords in the style of `prompt`.

    The other voices stay as they are. A piece that `loops` gets no closing chord or hit.

    Raises:
        InputError: there is no sound for the instrument, or the score has no meter.
    """
    entry = instruments.lookup(instrument_name)
    if entry is None or entry.name == "vocals":
        raise InputError(f"There is no General MIDI sound for {instrument_name!r}, so no part can be written for it.")
    preferences = replace(Preferences.read(prompt), lineup="named", ensemble=(), player_counts={})
    named = assign_instruments(preferences, Controls(instruments=(Instrument(name=entry.name),)))
    # The players who are there already take the seats that they fill, so that the new one plays something else.
    piano = instruments.lookup("piano")
    assert piano is not None
    roles = [_role_of(voice) for voice in score.voices[1:] if not voice.percussion]
    lead = Player(piano, "lead")
    if entry.program is None:
        band: Band = replace(named, players=(lead,))
    else:
        role = _free_role(entry, roles)
        if role == "chords" and "chords" in roles:
            broken = replace(preferences.groove, chords=GROOVES["ballad"].chords, full_chords=(), voicing="close")
            preferences = replace(preferences, groove=broken)
        other = next(filter(None, map(instruments.lookup, ["harp" if entry == piano else "piano"])))
        seated = [Player(other, each) for each in dict.fromkeys(roles) if each != role]
        band = replace(named, players=(Player(other, "lead"), *seated, Player(entry, role)), kit=(), wanted_drums=())
    voices = backing(score, preferences, band, Random(f"{seed} {entry.name}"), loops=loops)
    if entry.program is None:
        drums = [replace(voice, name=entry.name.capitalize()) for voice in voices if voice.percussion]
        return replace(score, voices=(*score.voices, *drums))
    new = [voice for voice in voices if voice.program == entry.program][-1:]
    place = 1 + max((at for at, voice in enumerate(score.voices) if not voice.percussion), default=0)
    return replace(score, voices=(*score.voices[:place], *new, *score.voices[place:]))


def _role_of(voice: Voice) -> Role:
    notes = [note for bar in voice.bars for note in bar.notes if note.pitches]
    keys = sorted(pitch.midi for note in notes for pitch in note.pitches)
    if len(keys) > 1.5 * len(notes):
        return "chords"
    if keys and keys[len(keys) // 2] <= _TOP_OF_A_BASS_LINE:
        return "bass"
    plays_chords = any(entry.role == "chords" and voice.program in entry.programs for entry in instruments.entries())
    return "chords" if plays_chords else "line"


def _free_role(entry: InstrumentEntry, taken: list[Role]) -> Role:
    if entry.name == "timpani":
        return "timpani"
    if entry.role == "bass" or (entry.low <= _LOWEST_OF_A_BASS and not entry.polyphonic and "bass" not in taken):
        return "bass"
    return "chords" if entry.polyphonic else "line"
