"""The scanner for times within the piece: "at 0:30", "from bar 5". None of them is its length."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from mira.core.span import Span
from mira.lexicon import instruments
from mira.planning.parser.durations import AMOUNT_OF_TIME, CLOCK, seconds
from mira.planning.parser.findings import CLOSES, OPENS, PIECE, all_of, followed, pattern, preceded
from mira.planning.parser.negation import NEGATION
from mira.planning.parser.numbers import ABOUT, NUMBER, START, TO, number

ENTERS = r"(?:enter(?:s|ing)?|(?:com(?:e|es|ing)|kick(?:s|ing)?) in|join(?:s|ing)?(?: in)?|start(?:s|ing)?|begins?)"
RETURNS = r"(?:return(?:s|ing)?|re-?enter(?:s|ing)?|com(?:e|es|ing) back(?: in)?)"
BUILDS = r"(?:build(?:s|ing)?(?:[- ]?up)?|crescendos?|swell(?:s|ing)?)"
ARRIVAL = r"(?:climax|peak|drop|hit|finale|impact)"
LEAVES = r"(?:(?:drop(?:s|ping)?|cut(?:s|ting)?) out|stop(?:s|ping)?|exit(?:s|ing)?|leav(?:e|es|ing))"

_TIME = (
    rf"{START}(?:(?P<word>at|from|between|after|before|until|till|up until|to|towards?"
    rf"|(?:(?:in|for|during|throughout|over|within) )?(?:the )?first|(?:in|for|during) the opening) (?:the )?|(?=\d))"
    rf"(?:{ABOUT}?(?P<low>{AMOUNT_OF_TIME}|{NUMBER}|start|beginning)(?:{TO}| (?:and|until|till) ))?"
    rf"{ABOUT}?(?P<high>{AMOUNT_OF_TIME}|(?<=first )minute\b)(?: mark\b)?"
    r"(?: (?:onwards?\b|on\b(?! \w)|(?:to|until|till) the end\b))?"
)
_BAR = r"(?:bars?|measures?)"
_BAR_NUMBER = rf"(?:[1-9]\d{{0,3}}(?![\d:/]|\.\d)|(?=[a-y]){NUMBER})"
_IN_BARS = (
    rf"{START}(?:(?:(?P<word>at|on|in|for|during|from|between|after|before|until|till|up until|to|towards?) )?"
    rf"{_BAR} (?P<low>\d{{1,4}}(?=:)|{_BAR_NUMBER})"
    rf"(?:(?:{TO}| until |(?<=\d) and )(?:{_BAR} )?(?P<high>\d{{1,4}}(?=:)|{_BAR_NUMBER}))?"
    r"(?: (?:onwards?\b|on\b(?! \w)|(?:to|until|till) the end\b))?"
    rf"|(?:(?P<after>after)|(?:(?:in|for|during|throughout|over) )?the (?:first|opening)|(?P<lasting>for))"
    rf" (?P<count>{_BAR_NUMBER})[- ]{_BAR}\b)"
)
_RANGE = rf"({CLOCK}){TO}({CLOCK})"
_OF_THE_LENGTH = rf"(?:{OPENS}|\b(?:{PIECE}|length|duration|long|last\w*|rang\w+|run\w*|(?:any|some)where|be|it):? )"
_LEADING_UP = ("to", "toward", "towards")
_APPROXIMATE = r"\b(?:about|around|roughly|approx|circa|near)|[~≈]"


@dataclass(frozen=True, slots=True)
class Time:
    """Words that say when something happens."""

    start: int
    end: int
    span: Span | None
    """None where the time is not exact. "At 0:30" and "after 0:30" run from then to the end."""
    is_instant: bool
    """It is "at" a time, which is a span only with a verb such as "enters"."""


def times(text: str) -> list[Time]:
    return sorted(_times(text), key=lambda time: time.start)


def _times(text: str) -> Iterator[Time]:
    for match in pattern(_TIME).finditer(text):
        word = (match["word"] or "").lower()
        if _is_within_the_piece(match, word):
            # A line's brackets are part of its time, and do not set it apart from what it says.
            bracket = int(not word and preceded(match, r"(?:\A|\n|\. )[\[(]") and followed(match, r"[\])]"))
            yield Time(match.start() - bracket, match.end() + bracket, _span(match, word), is_instant=word == "at")
    for match in all_of(_IN_BARS, text, needs=_BAR):
        word = (match["word"] or "").lower()
        if _is_a_place_in_bars(match, word):
            yield Time(*match.span(), _bars(match, word), is_instant=word in ("at", "on"))


def _is_a_place_in_bars(match: re.Match[str], word: str) -> bool:
    if match["after"]:  # In "it stops after 8 bars" the piece does.
        return preceded(match, rf"\w (?<!\bit )(?<!must )(?<!should )(?:{ENTERS}|{LEAVES}|{RETURNS}) ")
    if match["lasting"]:  # Only in "piano alone for 8 bars, then drums" are they not the whole.
        return preceded(match, r"\b(?:alone|only) ") and followed(match, r",? (?:and )?(?:then|before)\b")
    if word in _LEADING_UP:
        return preceded(match, rf"\b{BUILDS}(?: \w+ly)? ")
    return bool(word or match["count"]) or (preceded(match, OPENS) and followed(match, ":"))


def _bars(match: re.Match[str], word: str) -> Span | None:
    """A range takes in its last bar, and "until bar 5" stops short of it."""
    low, high = (int(number(words)) if words else None for words in (match["low"] or match["count"], match["high"]))
    if not low or (high is not None and (high < low or (" and " in match[0] and word != "between" and high > low + 1))):
        return None
    if match["after"] or word == "after":
        return Span(first_bar=(high or low) + 1)
    if match["count"]:
        return Span(first_bar=1, last_bar=low)
    if word in ("before", "until", "till", "up until", *_LEADING_UP):
        return Span(first_bar=1, last_bar=low - 1) if low > 1 and not high else None
    return Span(first_bar=low, last_bar=high or (None if word in ("at", "on", "from") else low))


def _is_a_line(match: re.Match[str]) -> bool:
    """Whether a range opens a line of a timeline: it starts the piece, or joins on to another."""
    if not (match["low"] and followed(match, r"[\])]?(?: -)? \S")):
        return False
    others = [edges for edges in pattern(_RANGE).findall(match.string) if edges != (match["low"], match["high"])]
    return not seconds(match["low"]) or any(match["low"] == end or match["high"] == start for start, end in others)


def _is_within_the_piece(match: re.Match[str], word: str) -> bool:
    """As against the piece's length, a time of day or a decade."""
    high = match["high"].lower()
    if followed(match, r" ?[ap]\.?m\b|[- ]long\b| in (?:length|total)") or re.fullmatch(r"(?:[5-9]|\d\d\d)0s", high):
        return False
    on_the_clock = bool(pattern(CLOCK).match(high))
    if not word:  # A line of a timeline: "0:00-0:10: piano".
        return on_the_clock and preceded(match, OPENS) and (followed(match, ":") or _is_a_line(match))
    if word == "at":
        return on_the_clock or preceded(match, rf"\b(?:{ENTERS}|{LEAVES}|{RETURNS}|{ARRIVAL}) ")
    if word in _LEADING_UP:
        return not match["low"] and preceded(match, rf"\b{BUILDS}(?: \w+ly)? ")
    if word not in ("from", "between") or not match["low"]:
        return word != "between"
    if preceded(match, rf"(?:{NEGATION}(?: [\w-]+){{1,3}}|\b(?:{ENTERS}|{BUILDS}|bpm)) "):
        return True
    if preceded(match, _OF_THE_LENGTH):
        # "From 0:10 to 0:20, flute" cannot be told from a length, but "from 0:00" and "from 0:10 to 0:20: flute" can.
        return on_the_clock and (match["low"] == "0:00" or not followed(match, rf"(?!:){CLOSES}"))
    if on_the_clock:
        return word == "from" or _follows_an_instrument(match)
    return word == "from" and seconds(high) < 60 and _follows_an_instrument(match)


def _follows_an_instrument(match: re.Match[str]) -> bool:
    before = pattern(r"(?: (?:solo|plays?|only))? \Z").sub("", match.string[max(0, match.start() - 40) : match.start()])
    return any(mention.end == len(before) for mention in instruments.find(before))


def _span(match: re.Match[str], word: str) -> Span | None:
    time = 60 if match["high"].lower() == "minute" else seconds(match["high"])
    if pattern(_APPROXIMATE).search(match[0]) or (match["low"] and word not in ("from", "between", "")):
        return None
    if match["low"]:
        start = seconds(match["low"], unit_of=match["high"])
    elif word in ("at", "from", "after"):
        return Span(start_s=time)
    else:
        start = 0
    return Span(start_s=start, end_s=time) if (word or match["low"]) and start < time else None
