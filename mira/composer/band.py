"""Who plays what: every wanted instrument, none that is ruled out, and the style's own for the rest."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal

from mira.composer.grooves import Kit, Layer
from mira.composer.preferences import Preferences
from mira.core.checks import Instrument
from mira.core.controls import Controls
from mira.core.cue import cued
from mira.core.errors import GenerationFailed
from mira.core.pitch import Pitch
from mira.lexicon import instruments
from mira.lexicon.instruments import InstrumentEntry

Role = Literal["lead", "chords", "bass", "line", "colour", "timpani"]

_USUAL = {
    "lead": ("flute", "piano", "violin", "clarinet", "vibraphone"),
    "chords": ("piano", "acoustic guitar", "harp", "strings", "marimba"),
    "bass": ("double bass", "bass guitar", "cello", "bassoon"),
}
_LOWEST_OF_A_BASS = 41
_CHANNELS = 15
_BOWED_BASS = 43
_NAMED_FOR_A_WHOLE_BAND = 3
_SCORE_ORDER = ("lead", "line", "chords", "colour", "timpani", "bass")


@dataclass(frozen=True, slots=True)
class Player:
    """A "line" is an inner voice throughout, and a "colour" plays one of the style's layers."""

    instrument: InstrumentEntry
    role: Role
    layer: Layer | None = None


@dataclass(frozen=True, slots=True)
class Band:
    players: tuple[Player, ...]
    """The lead comes first. There are none in a piece for percussion alone."""
    kit: Kit
    wanted_drums: tuple[int, ...]
    barred_drums: frozenset[int]
    warnings: tuple[str, ...]


def assign_instruments(preferences: Preferences, controls: Controls) -> Band:
    pool = _InstrumentPool(controls)
    players = _players(preferences, controls, pool)
    if spare := [player.instrument.name for player in players[_CHANNELS:] if player.instrument in pool.pitched]:
        pool.warnings.append(f"MIDI holds {_CHANNELS} pitched instruments, which leaves out: {', '.join(spare)}.")
    if preferences.groove.bowed:
        players = [
            replace(player, instrument=pool.sounding_as(player.instrument, _BOWED_BASS))
            if player.instrument.name == "double bass"
            else player
            for player in players
        ]
    asked = any(entry.name == "drums" for entry in pool.struck) or preferences.lineup == "percussion"
    customary = preferences.groove.drummed and preferences.lineup == "band"
    barred = frozenset(key for key in range(128) if not pool.allows_drum(key))
    kit = tuple(piece for piece in preferences.groove.drums if (asked or customary) and piece[0] not in barred)
    pieces = [entry for entry in pool.struck if entry.name != "drums" or not kit]
    keys = [key for entry in pieces if (key := pool.drum_key(entry)) is not None]
    if not (players or kit or keys):
        players = [Player(pool.pick(_USUAL["lead"]) or pool.any_allowed(), "lead")]
    return Band(_in_score_order(players[:_CHANNELS]), kit, tuple(dict.fromkeys(keys)), barred, tuple(pool.warnings))


def _in_score_order(players: list[Player]) -> tuple[Player, ...]:
    """From the tune down to the bass, with a pianist's left hand straight under the right."""

    def rank(player: Player) -> tuple[int, int]:
        own_chords = player.role == "chords" and player.instrument == players[0].instrument
        is_left_hand = player.role == "bass" and Player(player.instrument, "chords") in players
        role = "chords" if is_left_hand else player.role
        return (0, 0) if own_chords else (_SCORE_ORDER.index(role), -player.instrument.low)

    return tuple(sorted(players, key=rank))


def with_more_players(band: Band, count: int) -> Band:
    """The band with `count` more players on its chords."""
    extra = [player for player in band.players if player.role == "chords"] * count
    return replace(band, players=(*band.players, *extra)[:_CHANNELS])


def sounding_name(entry: InstrumentEntry) -> str:
    """What really plays, which for a stand-in is another instrument."""
    if not entry.stand_in:
        return entry.name
    real = [other for other in instruments.entries() if entry.program in other.programs]
    return min(real, key=lambda other: len(other.programs)).name if real else f"program {entry.program}"


class _InstrumentPool:
    """The instruments that the controls ask for, and those that they leave free to use."""

    def __init__(self, controls: Controls) -> None:
        self._ruled_out = [check.name for check in controls.instruments if not check.present]
        self._ruled_out = [name for name in self._ruled_out if instruments.lookup(name)]
        self.warnings: list[str] = []
        self.pitched: list[InstrumentEntry] = []
        self.struck: list[InstrumentEntry] = []
        for check in controls.instruments:
            if check.present:
                self._add(check.name)

    def pick(self, names: Iterable[str]) -> InstrumentEntry | None:
        entries = (instruments.lookup(name) for name in names)
        return next((entry for entry in entries if entry and entry.program is not None and self._is_safe(entry)), None)

    def sounding_as(self, entry: InstrumentEntry, program: int | None) -> InstrumentEntry:
        """The instrument on another of its programs, if it has that one and may use it."""
        other = entry.model_copy(update={"program": program})
        return other if program in entry.programs and self._is_safe(other) else entry

    def add_ensemble(self, names: Iterable[str]) -> list[InstrumentEntry]:
        """Bring in a standard group's players, who stand for their families: a string quartet needs no "strings"."""
        members = [entry for name in names if (entry := self.pick([name]))]
        families = {family for entry in members for family in entry.families}
        guests = [entry for entry in self.pitched if entry not in members and entry.name not in families]
        self.pitched = [*guests, *dict.fromkeys(members)]
        return members

    def any_allowed(self) -> InstrumentEntry:
        if entry := self.pick(entry.name for entry in instruments.entries()):
            return entry
        raise GenerationFailed("Every instrument is ruled out. Allow at least one.")

    def allows_drum(self, key: int) -> bool:
        return all(
            instruments.plays(name, program=None, percussion=True, drum_keys=(key,)) is False
            for name in self._ruled_out
        )

    def drum_key(self, entry: InstrumentEntry) -> int | None:
        kin = [entry, *(other for other in instruments.entries() if entry.name in other.families)]
        key = next((key for other in kin for key in other.drum_keys if self.allows_drum(key)), None)
        if key is None:
            self.warnings.append(f"The {entry.name} is left out, because its sound is that of a ruled-out drum.")
        return key

    def _is_safe(self, entry: InstrumentEntry) -> bool:
        """Not even in doubt of being a ruled-out instrument."""
        return self._verdicts(entry) <= {False} and not any(
            instruments.covers(name, entry.name) for name in self._ruled_out
        )

    def _verdicts(self, entry: InstrumentEntry) -> set[bool | None]:
        return {instruments.plays(name, program=entry.program, percussion=False) for name in self._ruled_out}

    def _add(self, name: str) -> None:
        entry = instruments.lookup(name)
        if entry is None:
            self.warnings.append(f"The composer has no sound for {name!r}, so it is left out.")
        elif entry.name != "vocals":
            for barred in self._ruled_out:
                if barred != "vocals" and instruments.covers(barred, name):
                    raise GenerationFailed(f"{name.capitalize()} cannot be played with no {barred}. Drop one of them.")
            if entry.program is None:
                self.struck.append(entry)
            else:
                self._add_pitched(entry)

    def _add_pitched(self, entry: InstrumentEntry) -> None:
        members = (other.name for other in instruments.entries() if entry.name in other.families and not other.stand_in)
        chosen = entry if True not in self._verdicts(entry) else self.pick(members)
        if chosen is None:
            self.warnings.append(f"The {entry.name} is left out, because its sound is that of a ruled-out instrument.")
        elif chosen not in self.pitched:
            self.pitched.append(chosen)
            if chosen.stand_in:
                self.warnings.append(f"General MIDI has no {entry.name}, so {sounding_name(chosen)} stands in.")


def _players(preferences: Preferences, controls: Controls, pool: _InstrumentPool) -> list[Player]:
    tuned = (controls.key, controls.range, controls.final, controls.rhythm, controls.leap, controls.structure)
    changes_key = any(cue.check.kind in ("key", "key_change") for cue in controls.timeline)
    if preferences.lineup == "percussion" and not (pool.pitched or any(tuned) or changes_key):
        return []
    ensemble = pool.add_ensemble(preferences.ensemble)
    lead = _lead(preferences, controls, pool)
    others = [entry for entry in pool.pitched if entry is not lead]
    for entry in pool.pitched if preferences.lineup in ("band", "named") else ():
        others += [entry] * (max(preferences.player_counts.get(entry.name, 1), ensemble.count(entry)) - 1)
    players = [Player(lead, "lead")]
    # The lowest instrument has the first claim on the bass.
    lowest = min(
        (entry for entry in others if _role(entry, set()) == "bass"), key=lambda entry: entry.low, default=None
    )
    for entry in others:
        taken = {player.role for player in players}
        players.append(Player(entry, _role(entry, taken if entry is lowest else taken | {"bass"})))
    return players + _backing_players(preferences, controls, pool, players)


def _lead(preferences: Preferences, controls: Controls, pool: _InstrumentPool) -> InstrumentEntry:
    melodic = [
        entry for entry in pool.pitched if not _only_accompanies(entry) or preferences.lineup in ("solo", "melody")
    ]
    if melodic:
        return min(
            melodic, key=lambda entry: (entry.name != preferences.featured, entry.role != "lead", _is_low(entry))
        )
    mallets = ("marimba",) if preferences.lineup == "percussion" else ()
    names = [*mallets, *filter(None, [preferences.featured]), *preferences.lead, *_USUAL["lead"]]
    if controls.range:
        low, high = Pitch.parse(controls.range.low).midi, Pitch.parse(controls.range.high).midi
        entries = filter(None, map(instruments.lookup, [*names, "cello", "double bass", "piccolo"]))
        names = [*(entry.name for entry in entries if entry.low <= low and high <= entry.high), "piano", *names]
    return pool.pick(names) or pool.any_allowed()


def _only_accompanies(entry: InstrumentEntry) -> bool:
    return any(instruments.covers(name, entry.name) for name in ("bass", "drums", "synth pad"))


def _is_low(entry: InstrumentEntry) -> bool:
    return not entry.polyphonic and (entry.role == "bass" or entry.low <= _LOWEST_OF_A_BASS)


def _role(entry: InstrumentEntry, taken: set[Role]) -> Role:
    if entry.name == "timpani":
        return "timpani"
    if "bass" not in taken and _is_low(entry):
        return "bass"
    return "chords" if entry.polyphonic and "chords" not in taken else "line"


def _backing_players(
    preferences: Preferences, controls: Controls, pool: _InstrumentPool, players: list[Player]
) -> list[Player]:
    lead, taken = players[0].instrument, {player.role for player in players}
    # A pianist or a guitarist accompanies the tune with the other hand.
    own_chords = lead.role == "chords" and (lead in pool.pitched or preferences.lineup == "solo")
    # A pianist who accompanies outside a band with drums has the bass in the left hand.
    pianists = [each.instrument for each in players if each.role == "chords" and each.instrument.is_keyboard]
    left_hand = pianists[0] if pianists and pianists[0] != lead and "bass" not in taken else None
    if preferences.lineup in ("solo", "named"):
        if own_chords and "chords" not in taken:
            return [Player(lead, "chords")]
        return [Player(left_hand, "bass")] if left_hand else []
    if preferences.lineup != "band":
        return []
    no_bass = any(check.name == "bass" and not check.present for check in controls.instruments)
    vacancies: dict[Role, InstrumentEntry | None] = {
        "chords": lead
        if own_chords and not _is_ever_ruled_out(lead, controls)
        else pool.pick((*preferences.chords, *_USUAL["chords"])),
        "bass": None if no_bass else pool.pick((*preferences.bass, *_USUAL["bass"])),
    }
    if left_hand and not (preferences.groove.drummed or no_bass):
        vacancies["bass"] = left_hand
    if vacancies["bass"] == vacancies["chords"] == lead:
        vacancies["bass"] = None  # One player has two hands, and the left takes the roots.
    backing = [Player(entry, role) for role, entry in vacancies.items() if entry and role not in taken]
    return backing + _layer_players(preferences, pool, players)


def _is_ever_ruled_out(instrument: InstrumentEntry, controls: Controls) -> bool:
    bans = (check.name for check, _ in cued(controls.timeline, Instrument) if not check.present)
    return any(instruments.covers(name, instrument.name) for name in bans)


def _layer_players(preferences: Preferences, pool: _InstrumentPool, named: list[Player]) -> list[Player]:
    """The style's extra players, unless the request names a whole band or has given that instrument a part."""
    if len(pool.pitched) >= _NAMED_FOR_A_WHOLE_BAND:
        return []
    seated = [player.instrument for player in named if player.role in ("line", "timpani")]
    return [
        Player(pool.sounding_as(entry, layer.program), "colour", layer)
        for layer in preferences.layers
        if (entry := pool.pick(layer.instruments)) and entry not in seated
    ]
