"""Scanners for what an editor gives: hits at some times, a shift of pitch, and a loop with an intro."""

import re
from collections.abc import Iterator
from itertools import pairwise

from mira.core.checks import MAX_BARS, MAX_SECONDS
from mira.lexicon import instruments
from mira.planning.parser.durations import AMOUNT_OF_TIME, CLOCK, seconds
from mira.planning.parser.findings import CLOSES, GOES_ON, OPENS, Finding, all_of, followed, pattern, preceded
from mira.planning.parser.numbers import NUMBER, START, number

_CLAUSE_OPENS = rf"{OPENS}|\x01 |\b(?:and|with|but|please|so|so that|where|want|need) "

_BEAT_DROP = r"(?:beat|bass) drops?"
_ARRIVAL = (
    r"(?:hit(?: point)?|accent|stab|sync point|drop|climax(?:es)?|peaks?|impact|(?:it )?(?:hits|drops|peaks)"
    rf"|{_BEAT_DROP})"
)
_LANDS = r"(?:land|hit|fall|come|arrive|happen|drop|be|is|kick)(?:s|ing)?(?: in)?"
MOMENT = rf"(?:(?P<clock>{CLOCK})(?P<fraction>\.\d+)?|second (?P<second>{NUMBER})|(?P<amount>{AMOUNT_OF_TIME}))"
_HIT = (
    r"\b(?:(?:put|place|move|land|make|have|time|sync|align) )?(?:(?:an?|the|its|one) )?"
    rf"(?:(?:big|biggest|main|huge|strong|strongest) )?{_ARRIVAL}(?: (?:should|must|to|has to|needs to|that))?"
    rf"(?: {_LANDS})?(?: (?:exactly|right|precisely))?(?: (?:at|on|to) | ?@ ?|: )(?:(?:exactly|precisely|the) )?"
    rf"{MOMENT}(?: (?:mark|in|exactly|sharp)\b(?={CLOSES}))?"
)
_STRIKE = r"(?:(?:an?|another) )?(?:(?:big|huge|strong) )?(?:hit(?: point)?|accent|stab|sync point|impact)s?"
_PLAIN_NUMBER = r"\d{1,4}(?:\.\d+)?(?![\d:/])"
_PLACE = rf"(?:(?:bar|measure)s? \d{{1,4}}(?![\d:/])|{CLOCK}(?:\.\d+)?|{AMOUNT_OF_TIME}|{_PLAIN_NUMBER})"
_NEXT_PLACE = rf"(?:[,;.]|,? and) (?:(?:(?:{_STRIKE}|another|one|again) )?(?:at|on) )?"
_HITS = rf"\b{_STRIKE} (?:at|on) (?P<places>{_PLACE}(?:{_NEXT_PLACE}{_PLACE}){{0,60}})"

_SEMITONES = {
    r"semi-?tones?|half[- ]?(?:steps?|tones?)|st": 1,
    r"(?:(?:whole|full)[- ]?)?(?:steps?|tones?)|major second": 2,
    r"minor third": 3,
    r"major third": 4,
    r"(?:perfect )?fourth": 5,
    r"(?:perfect )?fifth": 7,
    r"octaves?": 12,
    r"cents": 0.01,
}
INTERVAL = (
    rf"(?P<count>half an?|an? half(?= a)|an?|{NUMBER})[- ]?(?P<unit>{'|'.join(_SEMITONES)})(?P<half> and a half)?"
)
_SHIFT = (
    rf"{START}(?:(?P<verb>transposed?|pitch(?:ed)?(?:[- ]shift(?:ed)?)?|shift(?:ed)?|raise|lower|drop|take|move|bring"
    r"|make|put)(?: (?:it|this|everything|the (?:key|pitch|song|track|piece|tune)))? )?(?:(?P<before>up|down) )?"
    rf"(?:by )?(?P<sign>[+-])?{INTERVAL}(?: (?P<after>up|down|higher|lower))?\b"
)
_UPWARDS, _DOWNWARDS = {"up", "higher", "raise", "+"}, {"down", "lower", "drop", "-"}

_INTRO = r"(?:(?:an?|the|its own) )?(?:(?:short|separate) )?intro(?:duction)?"
_LOOP = r"(?:(?:an?|the|it) )?(?:seamless(?:ly)? )?(?:loop(?:s|ing|able)?)(?: (?:seamlessly|section|part|body))?"
_INTRO_AND_LOOP = (
    rf"\b(?:{_INTRO}(?:,? (?:and then|then|and|followed by|plus|(?:(?:that )?(?:leads|leading|goes) )?into) | ?\+ ?)"
    rf"{_LOOP}|{_LOOP},? (?:with|after|plus|preceded by) {_INTRO})\b"
)


def listed_hits(text: str) -> Iterator[Finding]:
    """As in "hits at 0:10 and 0:31", "stabs at 4, 9 and 12 seconds" or "a hit on bar 9"."""
    for match in all_of(_HITS, text, needs=_STRIKE):
        if not preceded(match, _CLAUSE_OPENS):
            continue
        times_s: set[float] = set()
        bars: set[int] = set()
        places = _places(text, *match.span("places"))
        for place in places:
            if pattern(r"bar|measure").match(place[0]) or (bars and place[0].isdigit()):
                bars.add(int(place[0].split()[-1]))
            else:
                is_bare = pattern(_PLAIN_NUMBER).fullmatch(place[0])
                moment = pattern(MOMENT).fullmatch(place[0])
                times_s.add(float(place[0]) if is_bare else moment_s(moment) if moment else 0)
        has_unit = bars or not pattern(_PLAIN_NUMBER).fullmatch(places[-1][0])
        fits = all(0 < each <= MAX_SECONDS for each in times_s) and all(0 < each <= MAX_BARS for each in bars)
        if (bars or len(times_s) > 1) and has_unit and fits and followed(places[-1], GOES_ON):
            yield Finding(match.start(), places[-1].end(), "hits", {"times_s": sorted(times_s), "bars": sorted(bars)})


def _places(text: str, start: int, end: int) -> list[re.Match[str]]:
    """A list is over after its last "and" or "at". What follows a bare comma may be a length, unless all are clocks."""
    places = list(pattern(_PLACE).finditer(text, start, end))
    if all(pattern(CLOCK).match(place[0]) for place in places) and len(places) > 2:
        return places
    joints = [text[before.end() : after.start()] for before, after in pairwise(places)]
    return places[: max((count for count, joint in enumerate(joints, 2) if joint.strip(",;. ")), default=1)]


def hits(text: str) -> Iterator[Finding]:
    """Only one arrival can be the strongest, so several climaxes or drops stay wishes."""
    matches = all_of(_HIT, text, needs=_ARRIVAL)
    if len(matches) != 1 or followed(match := matches[0], r",? (?:and |or |to )?\d+:"):
        return
    if (_stands_alone(match) or _is_on_an_instrument(match)) and (at_s := moment_s(match)):
        yield Finding(*match.span(), "hit", {"at_s": at_s})


def _is_on_an_instrument(match: re.Match[str]) -> bool:
    """As in "a cymbal hit at 0:31". In "the piano drops at 0:31" it is the piano that does something."""
    before = match.string[max(0, match.start() - 40) : match.start()]
    opens = pattern(rf"(?:{_CLAUSE_OPENS})(?:(?:an?|the|one|big) )*\Z")
    named = any(
        each.end == len(before) - 1 and opens.search(before, 0, each.start) for each in instruments.find(before)
    )
    return named and bool(pattern(r"(?:hit|accent|stab) ").match(match[0])) and followed(match, GOES_ON)


def moment_s(match: re.Match[str]) -> float:
    """The time that `MOMENT` matched, or 0."""
    words = match["clock"] or match["second"] or match["amount"]
    return seconds(words) + float(match["fraction"] or 0) if words else 0


def shifts(text: str) -> Iterator[Finding]:
    """Several in a row describe a melody."""
    matches = [match for match in pattern(_SHIFT).finditer(text) if _direction(match) and _stands_alone(match)]
    if len(matches) == 1 and not followed(match := matches[0], r" in (?!pitch)") and semitones_in(match):
        yield Finding(*match.span(), "shift", {"semitones": round(_direction(match) * semitones_in(match), 2)})


def semitones_in(match: re.Match[str]) -> float:
    """The size of what `INTERVAL` matched."""
    words = match["count"].lower()
    count = 0.5 if "half" in words else 1 if words in ("a", "an") else number(words)
    size = next(size for unit, size in _SEMITONES.items() if pattern(unit).fullmatch(match["unit"]))
    return (count + (0.5 if match["half"] else 0)) * size


def loops_with_intros(text: str) -> Iterator[Finding]:
    for match in pattern(_INTRO_AND_LOOP).finditer(text):
        if followed(match, GOES_ON):
            yield Finding(*match.span(), "loop", {"intro": True})


def _stands_alone(match: re.Match[str]) -> bool:
    return preceded(match, _CLAUSE_OPENS) and followed(match, GOES_ON)


def _direction(match: re.Match[str]) -> int:
    words = {(match[group] or "").lower() for group in ("verb", "before", "sign", "after")}
    return bool(words & _UPWARDS) - bool(words & _DOWNWARDS)


SCANNERS = (listed_hits, hits, shifts, loops_with_intros)
