"""Instruments by the names people give them, and what each one is in General MIDI."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import cache, lru_cache
from itertools import pairwise
from typing import Literal

from mira.core.record import Record
from mira.lexicon.phrases import Mention, Phrasebook, load

KEYBOARD_PROGRAMS = frozenset({*range(9), *range(16, 21), 46})

_COMPARISON = re.compile(r"[-‐‑](?:like|esque|ish)\b", re.IGNORECASE)
_KICK_AS_A_VERB = re.compile(
    r"kicks? (?:(?:it|things|\w+ \w+) (?:off|up)|off|in|into|back|ass|butt|out of|to it|start\w*)\b", re.IGNORECASE
)
_SUBJECT = re.compile(r"\b(?:it|that|which) \Z", re.IGNORECASE)
_VERB_AND_OBJECT = re.compile(r"\w+s (?:the|an?|you|your|into|together|with|on|along|between|through)\b", re.IGNORECASE)
_HORN_OF_A_BAND = re.compile(r"horn[- ](?:stab|hit|riff|line|lick|punch|blast|chart|arrangement|sample)", re.IGNORECASE)
# "|" stands for the other instrument.
_AN_INSTRUMENT_SINGS = re.compile(
    r"singing (?:(?:lead|solo|high|low|\w+ic) )?\||\|(?: is| \w+ly)? singing|\|['’]s? (?:\w+ )?voice"
    r"|voices? of (?:an? |the )?\||sung by (?:an? |the )?\|",
    re.IGNORECASE,
)


class InstrumentEntry(Record):
    """An instrument or a family of them. Programs count from 0."""

    name: str
    aliases: tuple[str, ...] = ()
    families: tuple[str, ...] = ()
    """Every broader name that includes this one."""
    program: int | None = None
    """The program to play it on. None for unpitched percussion, and for vocals, which General MIDI lacks."""
    programs: frozenset[int] = frozenset()
    """The programs that are this instrument."""
    stand_in: bool = False
    """Whether `program` or `drum_keys` only approximate it."""
    drum_keys: tuple[int, ...] = ()
    """Its keys on the percussion channel, the most typical first."""
    low: int = 48
    high: int = 84
    """The comfortable range, as sounding MIDI notes."""
    role: Literal["lead", "chords", "bass", "percussion"] = "lead"
    polyphonic: bool = False
    """Whether it can play chords."""
    pitched_in: tuple[tuple[str, int], ...] = ()
    """The keys that it is built in, the usual one first, each with the semitones that its part is written higher."""

    @property
    def transposition(self) -> int:
        return self.pitched_in[0][1] if self.pitched_in else 0

    @property
    def is_keyboard(self) -> bool:
        """Whether its player has two hands on a grand staff, as a harpist has too."""
        return self.program in KEYBOARD_PROGRAMS and not self.stand_in


@cache
def entries() -> tuple[InstrumentEntry, ...]:
    """Every instrument. A family's programs include those of its members."""
    rows = load("instruments.toml")["instruments"]
    programs = {name: set(row.get("programs", ())) for name, row in rows.items()}
    for name, row in rows.items():
        row["pitched_in"] = tuple(row.get("pitched_in", {}).items())
        if "program" in row and not row.get("stand_in"):
            programs[name].add(row["program"])
        for family in row.get("families", ()):
            # Synthetic "aahs" pass for a choir, but they are not singing.
            if family != "vocals":
                programs[family] |= programs[name]
    return tuple(InstrumentEntry(**row | {"name": name, "programs": programs[name]}) for name, row in rows.items())


@lru_cache(maxsize=1024)
def lookup(name: str) -> InstrumentEntry | None:
    """The instrument with this name or alias."""
    return _phrasebook().lookup(name)


def find(text: str) -> list[Mention[InstrumentEntry]]:
    """The instruments that a text names, wanted or not. "Brass-like" names none, and "singing violin" only one."""
    found = [
        replace(mention, entry=lookup("brass") or mention.entry)
        if _HORN_OF_A_BAND.match(text, mention.start)
        else mention
        for mention in _phrasebook().find(text)
        if not _COMPARISON.match(text, mention.end) and not _is_a_verb(text, mention.start)
    ]
    figures = {voice.start for pair in pairwise(found) if (voice := _figurative_voice(text, *pair))}
    return [mention for mention in found if mention.start not in figures]


def _is_a_verb(text: str, start: int) -> bool:
    """As in "kicks off with" and "a tune that snaps into a groove"."""
    has_subject = _SUBJECT.search(text, max(0, start - len("which ")), start)
    return bool(_KICK_AS_A_VERB.match(text, start) or (has_subject and _VERB_AND_OBJECT.match(text, start)))


def _figurative_voice(
    text: str, first: Mention[InstrumentEntry], second: Mention[InstrumentEntry]
) -> Mention[InstrumentEntry] | None:
    """The one of two neighbours that only says how the other plays, as in "the cello's voice"."""
    first_sings, second_sings = (covers("vocals", mention.entry.name) for mention in (first, second))
    if first_sings == second_sings:
        return None
    if first_sings:
        return first if _AN_INSTRUMENT_SINGS.fullmatch(f"{text[first.start : second.start]}|") else None
    return second if _AN_INSTRUMENT_SINGS.fullmatch(f"|{text[first.end : second.end]}") else None


def covers(general: str, specific: str) -> bool:
    """Whether having `specific` means having `general`. Every name covers itself."""
    broad, narrow = lookup(general), lookup(specific)
    if broad is None or narrow is None:
        return general.casefold() == specific.casefold()
    return broad.name == narrow.name or broad.name in narrow.families


def plays(
    name: str, *, program: int | None, percussion: bool, drum_keys: Collection[int] = (), voice_name: str = ""
) -> bool | None:
    """Whether one voice of a score is this instrument, or None where General MIDI cannot tell.

    The program decides, since it is what will be heard. A voice without one goes by its name.
    """
    entry = lookup(name)
    if entry is None:
        return True if program is None and covers(name, voice_name) else None
    if percussion:
        return _is_struck(entry, drum_keys)
    if program is None:
        return _is_named(entry, voice_name)
    if program in entry.programs:
        return True
    # A stand-in for the instrument, or for one of its family, may or may not be meant as the real thing.
    kin = (other for other in entries() if other is entry or entry.name in other.families)
    doubtful = any(
        other.program == program and (other is entry or not other.stand_in or _is_named(other, voice_name))
        for other in kin
    )
    return None if doubtful else False


def _is_struck(entry: InstrumentEntry, drum_keys: Collection[int]) -> bool | None:
    if entry.name == "drums":
        return True
    if entry.drum_keys and not drum_keys:
        return None
    if set(entry.drum_keys).isdisjoint(drum_keys):
        return False
    return None if entry.stand_in else True


def _is_named(entry: InstrumentEntry, voice_name: str) -> bool | None:
    named = [mention.entry.name for mention in find(voice_name)]
    if any(covers(entry.name, other) for other in named):
        return True
    if named:
        return None if any(covers(other, entry.name) for other in named) else False
    return False if entry.role == "percussion" else None


@cache
def _phrasebook() -> Phrasebook[InstrumentEntry]:
    names = [(phrase, entry) for entry in entries() for phrase in (entry.name, *entry.aliases)]
    return Phrasebook([*names, *((phrase, None) for phrase in load("instruments.toml")["false_friends"])])
