"""Genres, moods and scenes, and the music that each one suggests."""

import re
from functools import cache
from typing import Literal

from pydantic import Field

from mira.core.checks import ItemType
from mira.core.record import Record
from mira.lexicon import instruments
from mira.lexicon.phrases import Mention, Phrasebook, load

# fmt: off
Groove = Literal[
    "ambient", "ballad", "classical", "folk", "waltz", "march", "pop", "rock", "dance",
    "hiphop", "jazz", "blues", "funk", "latin", "reggae", "epic", "chiptune", "reel", "hymn", "tango",
]
# fmt: on

_NEGATOR = (
    r"\b(?:no|not|non|never|nothing|neither|nor|without|avoid\w*|exclud\w+|less|instead of|rather than|\w+n['’]t)"
)
_FILLER = (
    r"(?:a|an|the|any|anything|too|very|so|overly|at|all|of|that|be|being|it|make|want|use|add|sound|sounding|feel"
    r"|like|more|much|really|big|heavy|typical|cheesy|get|getting|go|turn|to|into)"
)
_NEGATION = re.compile(rf"{_NEGATOR}[\s:-]+(?:(?:[\w-]+,? ){{1,5}}or )?(?:{_FILLER}\s+)*$", re.IGNORECASE)
_ALTERNATIVE = re.compile(rf"(?:\s\w+)?,?\s*(?:\bor\b|/)\s*(?:{_FILLER}\s+)*", re.IGNORECASE)
_LIST_GOES_ON = re.compile(r"(?:,\s*[\w-]+(?: [\w-]+)?){0,6},?\s+or\b", re.IGNORECASE)
_FREE_OF = re.compile(r"-free\b", re.IGNORECASE)
_NEGATION_REACH = 80

_PACED = re.compile(
    r"(?:tempo|pace|paced|speed|beat|bpm|rhythm|groove|pulse|feel|music|piece|track|song|tune|melody|theme|cue|loop|jam"
    r"|dance|instrumental|composition|soundtrack|score|anthem|version|one|air|movement)s?\b",
    re.IGNORECASE,
)
"""What a tempo word may lead to and still speak of the whole piece."""
_LINK = re.compile(r"(?:please|and|but|yet|or|in|at|with|without|for|about|no|\d+)\b", re.IGNORECASE)
_A_CHANGE = re.compile(r"(?:build|burn|evolv|fad|swell|ris|grow|unfold|attack|decay|down|up\b)", re.IGNORECASE)
_HOW_IT_IS_PLAYED = re.compile(
    r"(?:\A|[^\w\s]|\n|\b(?:play|perform|s[iu]ng|mov|go|tak|it|and|very)\w*) *\Z", re.IGNORECASE
)
_NEXT_WORD = re.compile(r"[ -]([^\W_][\w']*)")
_WORDS_TO_THE_NOUN = 3
_IN_A_NAME = re.compile(r"(?<=[a-z] )The (?:[A-Z]\w+ )*\Z")


class Trait(Record):
    """Something a listener would hear, worded as a rubric item."""

    text: str
    type: ItemType


class Style(Record):
    """What a word suggests. A field is None where the word says nothing about it."""

    name: str
    kind: Literal["genre", "scene", "mood"]
    words: tuple[str, ...]
    """The phrases that call for it."""
    tempo: tuple[int, int] | None = None
    """Slowest and fastest, in felt beats a minute: dotted quarters in 6/8, halves in 2/2."""
    mode: str | None = None
    meter: str | None = None
    energy: float | None = Field(default=None, ge=0, le=1)
    groove: Groove | None = None
    swing: bool = False
    lead: tuple[str, ...] = ()
    chords: tuple[str, ...] = ()
    bass: tuple[str, ...] = ()
    """Instrument names for each role, the most typical first."""
    traits: tuple[Trait, ...] = ()
    defining: tuple[Literal["meter", "mode", "tempo"], ...] = ()
    """The fields that are part of the word's meaning. The rest are only customary."""


@cache
def entries() -> tuple[Style, ...]:
    """Every style."""
    return tuple(Style(name=name, **row) for name, row in load("styles.toml")["styles"].items())


def find(text: str) -> list[Mention[Style]]:
    """The styles that a text names, wanted or not."""
    found = _phrasebook().find(text)
    starts = {mention.start for mention in found if mention.entry.kind != "mood"}
    return [
        mention
        for mention in found
        if not _is_in_a_name(text, mention)
        and ("tempo" not in mention.entry.defining or _paces_the_piece(text, mention, starts))
    ]


def _is_in_a_name(text: str, mention: Mention[Style]) -> bool:
    """Whether a scene or a mood is a chance word of a name, as in "a cover of The Battle of Evermore"."""
    capital = text[mention.start].isupper() and mention.entry.kind != "genre"
    return capital and bool(_IN_A_NAME.search(text, max(0, mention.start - 40), mention.start))


def _paces_the_piece(text: str, mention: Mention[Style], styles_at: set[int]) -> bool:
    """Whether a tempo word is said of the music, as in "fast Irish reel", and not in "fast arpeggios"."""
    said = text[mention.start : mention.end].lower()
    if said.endswith("ly") and not _HOW_IT_IS_PLAYED.search(text, max(0, mention.start - 16), mention.start):
        return False
    if not re.search(r"(?:slow|slowly|fast|quick|brisk|rapid)\Z", said):  # "Allegro" can mean nothing else.
        return True
    end = mention.end
    for _ in range(_WORDS_TO_THE_NOUN):
        if (word := _NEXT_WORD.match(text, end)) is None or _LINK.match(word[1]):
            # The phrase ends here, so its last word has to be one that describes.
            return end == mention.end or bool(_phrasebook().find(text[mention.end : end]))
        if _A_CHANGE.match(word[1]):
            return False
        if (
            _PACED.match(word[1])
            or word.start(1) in styles_at
            or (end == mention.end and _plays_alone(text, word.start(1)))
        ):
            return True
        end = word.end()
    return False


def _plays_alone(text: str, start: int) -> bool:
    """Whether an instrument stands here for the piece, as in "slow piano", and not for a part, as in "fast hi-hats"."""
    first = next(iter(instruments.find(text[start : start + 32])), None)
    return first is not None and first.start == 0 and first.entry.role not in ("percussion", "bass")


def wanted(text: str) -> list[Style]:
    """The styles that a text asks for, most telling first, so take each field from the first style that has it.

    Tempo words lead, since a slow jig is slow. Then come the genres that fix a meter, other genres, scenes and moods.
    """
    asked: dict[str, Style] = {}
    negated, end = False, 0
    for mention in find(text):
        gap = text[max(end, mention.start - _NEGATION_REACH) : mention.start]
        negated = bool(_NEGATION.search(gap)) or (negated and _continues(gap, text, mention.end))
        if not negated and not _FREE_OF.match(text, mention.end):
            asked.setdefault(mention.entry.name, mention.entry)
        end = mention.end
    return sorted(asked.values(), key=_rank)


def _continues(gap: str, text: str, end: int) -> bool:
    """Whether a negation carries over `gap`: it does in "no jazz, funk or soul", and not in "not sad, playful"."""
    if gap.strip() == ",":
        return bool(_LIST_GOES_ON.match(text, end, end + _NEGATION_REACH))
    return gap in (" ", "-") or bool(_ALTERNATIVE.fullmatch(gap))


def _rank(style: Style) -> tuple[bool, bool, int]:
    return "tempo" not in style.defining, "meter" not in style.defining, ("genre", "scene", "mood").index(style.kind)


@cache
def _phrasebook() -> Phrasebook[Style]:
    names = [(phrase, style) for style in entries() for phrase in style.words]
    return Phrasebook([*names, *((phrase, None) for phrase in load("styles.toml")["false_friends"])])
