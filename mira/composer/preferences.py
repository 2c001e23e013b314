"""What a prompt suggests. Nothing here is binding: a control always comes first."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeVar

from mira.composer.exclusions import Exclusions
from mira.composer.grooves import GROOVES, GROOVES_BY_STYLE, Groove, Layer
from mira.lexicon import instruments, styles

Value = TypeVar("Value")
Lineup = Literal["band", "named", "solo", "melody", "percussion"]

_UNLESS_NEGATED = r"(?<!not )(?<!no )(?<!n't )\b"
_MELODY = re.compile(
    _UNLESS_NEGATED + r"(?:unaccompanied|monophonic|(?:melody|tune)[ -](?:only|alone)|(?:only|just) (?:an? |the )?"
    r"(?:melody|tune)|single[ -](?:line|voice|melod\w+)|one (?:voice|line|part) only"
    r"|(?:melody|tune) (?:for|in) one (?:voice|part)"
    r"|(?:no|without(?: any)?) (?:accompaniment|backing|chords|harmony))\b(?! (?:vocal|voice|sing))"
)
_PERCUSSION = re.compile(
    _UNLESS_NEGATED + r"(?:(?:percussion|drums?)[ -](?:only|alone)|(?:only|just|solo) (?:percussion|drums))\b"
)
_CHAMBER = re.compile(
    r"\b(?:duet|duo|trio|quartet|quintet|nothing else|no other instruments?"
    r"|for (?:two|three|four|[234]) (?!bars|min|sec|h))\b"
)
_PLAYERS = {
    word: count
    for count, words in enumerate(("two|2|pair of|duet|duo", "three|3|trio", "four|4|quartet"), start=2)
    for word in words.split("|")
}
_COUNTED = re.compile(r"(?<![\w/])(?<!grade )(?<!year )(two|three|four|[234]|pair of) $")
_GROUP = re.compile(r"\b(?:duet|duo|trio|quartet)\b")
_ENSEMBLES = {
    "string trio": ("violin", "viola", "cello"),
    "string quartet": ("violin", "violin", "viola", "cello"),
    "string quintet": ("violin", "violin", "viola", "viola", "cello"),
    "brass quartet": ("trumpet", "trumpet", "french horn", "trombone"),
    "brass quintet": ("trumpet", "trumpet", "french horn", "trombone", "tuba"),
    "wind quartet": ("flute", "oboe", "clarinet", "bassoon"),
    "wind quintet": ("flute", "oboe", "clarinet", "french horn", "bassoon"),
    "saxophone quartet": ("soprano saxophone", "alto saxophone", "tenor saxophone", "baritone saxophone"),
}
_KINDS_OF_PIECE = ("ballad", "blues", "bossa nova", "calypso", "exercise", "hymn", "lullaby", "nocturne", "tango")
_BACKED = re.compile(r"\b(?:band|orchestra\w*|ensemble|backing|backed|accompanied|accompaniment|over|section)\b")
_UNDER_SPEECH = re.compile(
    r"(?<!no )(?<!without )(?<!without a )\b(?:voice[ -]?overs?|narrat(?:ion|or)|underscore"
    r"|(?<!to )(?<!in )(?<!for )(?<!before )(?<!of )(?<!the )(?<!my )(?<!river )(?<!sea )bed"
    r"|(?:under(?:neath)?|behind|beneath|room for) (?:\w+ ){0,2}"
    r"(?:speech|dialog(?:ue)?|talking|interview|commentary))\b"
)
_UNBROKEN = re.compile(r"\b(?:no|without(?: any)?) (?:rests|pauses|gaps|syncopation)\b")
_STEADY = re.compile(
    r"\b(?:(?:no|without)(?: an?| any)? (?:intro\w*|pick-?ups?|upbeats?|anacrusis)|straight in|throughout"
    r"|from the (?:very )?(?:start|first)|on (?:the downbeat|the first beat|beat (?:one|1)))\b"
)
_BEFORE_LEAD = re.compile(r"\b(?:for|on|solo)\s+(?:an?\s+|the\s+)?$")


@dataclass(frozen=True, slots=True, kw_only=True)
class Preferences:
    name: str
    """What to call the piece: "jig", or "sad piece"."""
    groove: Groove
    tempo: tuple[int, int]
    mode: str
    meter: str
    energy: float
    swing: bool
    lineup: Lineup
    """Who plays: a full band, only the instruments named, one player, one bare line, or percussion alone."""
    featured: str | None
    """The instrument that the piece is said to be for."""
    player_counts: Mapping[str, int]
    """How many play an instrument, where that is more than one."""
    ensemble: tuple[str, ...]
    """The players of a standard group, such as a string quartet, from the top down."""
    exclusions: Exclusions
    lead: tuple[str, ...]
    chords: tuple[str, ...]
    bass: tuple[str, ...]
    unbroken: bool = False
    """The tune is to have no rests."""
    steady: bool = False
    """Everyone is to play from the first downbeat."""

    @property
    def layers(self) -> tuple[Layer, ...]:
        """The groove's extra players. One that names no instrument takes the style's second choice for the lead."""
        busy = (*self.lead[:1], *self.chords[:1], *self.bass[:1])
        spare = tuple(name for name in self.lead if name not in busy)
        return tuple(replace(layer, instruments=layer.instruments or spare) for layer in self.groove.layers)

    @classmethod
    def read(cls, prompt: str) -> Self:
        text = " ".join(prompt.lower().split())
        found = styles.wanted(text)
        energy = _first((style.energy for style in found), 0.45)
        groove = _first(map(_groove, found), GROOVES["pop" if energy > 0.55 else "classical"])
        # The planner adds what a style implies, such as "a line over broken chords". That adds no more players.
        for trait in (trait for style in found for trait in style.traits):
            text = text.replace(trait.text.lower(), "")
        ensemble = next((players for name, players in _ENSEMBLES.items() if name in text), ())
        lineup = _lineup(text, in_a_band=any(style.kind == "genre" for style in found) and groove.drummed)
        if ensemble and lineup == "band" and not _BACKED.search(text):
            lineup = "named"
        if lineup == "percussion" and not groove.drummed:
            groove = GROOVES["latin"]
        featured = (
            mention.entry.name
            for mention in instruments.find(text)
            if _BEFORE_LEAD.search(text, max(0, mention.start - 10), mention.start)
            and not (mention.entry.role != "lead" and text.startswith((" and ", " & "), mention.end))
        )
        exclusions = Exclusions.read(text)
        modes = [*(style.mode for style in found), "major", "minor"]
        meters = [*(style.meter for style in found), "4/4", "3/4", "6/8", "5/4"]
        return cls(
            name=next((_name(style) for style in found if style.groove), "piece"),
            groove=groove.under_speech() if _UNDER_SPEECH.search(text) else groove,
            tempo=_tempo(found),
            mode=_first((mode for mode in modes if mode not in exclusions.modes), "dorian"),
            meter=_first((meter for meter in meters if meter not in exclusions.meters), "7/8"),
            energy=energy,
            swing=groove.swings == "eighths" and any(style.swing for style in found),
            lineup=lineup,
            featured=next(featured, None),
            player_counts=_player_counts(text),
            ensemble=ensemble if lineup == "named" else (),
            exclusions=exclusions,
            lead=tuple(name for style in found for name in style.lead),
            chords=tuple(name for style in found for name in style.chords),
            bass=tuple(name for style in found for name in style.bass),
            unbroken=bool(_UNBROKEN.search(text)),
            steady=bool(_STEADY.search(text)),
        )


def _first(values: Iterable[Value | None], default: Value) -> Value:
    return next((value for value in values if value is not None), default)


def _groove(style: styles.Style) -> Groove | None:
    return GROOVES_BY_STYLE.get(style.name) or GROOVES.get(style.groove or "")


def _name(style: styles.Style) -> str:
    stands_alone = (style.meter and style.kind == "genre") or style.name in _KINDS_OF_PIECE
    return style.name if stands_alone else f"{style.name} piece"


def _tempo(found: Sequence[styles.Style]) -> tuple[int, int]:
    """A dance has a top speed: a fast reel is not 150 half notes a minute."""
    slowest, fastest = _first((style.tempo for style in found), (88, 116))
    low, high = _first((style.tempo for style in found if style.meter and style.kind == "genre"), (slowest, fastest))
    return ((low + high) // 2, high) if fastest > high else (slowest, fastest)


def _player_counts(text: str) -> dict[str, int]:
    """A "flute trio" is three flutes, but a "piano trio" has one piano, and a "flute and harp duet" one of each."""
    mentions = [mention for mention in instruments.find(text) if mention.entry.program is not None]
    alone = len({mention.entry.name for mention in mentions}) == 1
    group = _GROUP.search(text)
    player_counts = {}
    for mention in mentions:
        count = _COUNTED.search(text, max(0, mention.start - 12), mention.start)
        if count and text[mention.end - 1] == "s":
            player_counts[mention.entry.name] = _PLAYERS[count[1]]
        elif alone and group and (_PLAYERS[group[0]] == 2 or not mention.entry.polyphonic):
            player_counts.setdefault(mention.entry.name, _PLAYERS[group[0]])
    return player_counts


def _lineup(text: str, *, in_a_band: bool) -> Lineup:
    if _PERCUSSION.search(text):
        return "percussion"
    mentions = [mention for mention in instruments.find(text) if mention.entry.program is not None]
    named = len({mention.entry.name for mention in mentions})
    # Where several instruments are named, a bare line is a passage and not the whole piece.
    if named < 3 and _MELODY.search(text):
        return "melody"
    if named == 1 and not _BACKED.search(text):
        for mention in mentions:
            before, after = text[: mention.start], text[mention.end :]
            a_break = in_a_band or before.endswith(("with ", "with a ", "with an ", "no "))
            if before.endswith(("solo ", "only ", "just ")) or after.startswith((" only", " alone")):
                return "solo"
            if after.startswith(" solo") and not a_break:
                return "solo"
    return "named" if named and _CHAMBER.search(text) and not _BACKED.search(text) else "band"
