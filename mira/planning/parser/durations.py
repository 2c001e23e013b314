"""The scanner for a piece's length in time, and how amounts of time are written."""

import re
from collections.abc import Iterator

from mira.core.checks import MAX_SECONDS
from mira.planning.parser.amounts import (
    A_PART,
    AN_EFFECT,
    AT_MOST,
    BOUND,
    BOUND_AFTER,
    PLUS_MINUS,
    TIME_UNIT,
    interval,
    is_bounded,
    is_exact,
)
from mira.planning.parser.findings import (
    CLOSES,
    GOES_ON,
    IS,
    OPENS,
    PIECE,
    Finding,
    followed,
    pattern,
    preceded,
)
from mira.planning.parser.numbers import ABOUT, NUMBER, START, TO, number

_OPEN_DURATION_RATIO = 2
_UNIT_SECONDS = {"h": 3600, "m": 60, "s": 1}
_HALF = r"[- ]and[- ]a[- ]half"
CLOCK = r"\d{1,3}(?::[0-5]\d){1,2}(?!:?\d)"
_SECONDS = rf"{NUMBER}[- ]?s(?:ec(?:ond)?s?)?(?![a-z'])"
AMOUNT_OF_TIME = (
    rf"(?:{CLOCK}(?: ?min(?:ute)?s?\b)?|\d{{1,2}}'[0-5]\d(?:\"|'')?|\d{{1,3}}(?:\"|''|″)(?= long| in length)"
    rf"|half[- ](?:an?[- ])?(?:minute|hour)\b|{_SECONDS}"
    rf"|(?:{NUMBER}(?:{_HALF}| 1/2)?[- ]?|an? (?=minute|hour)){TIME_UNIT}"
    rf"(?:{_HALF}|(?:,? and |,? |-)?{_SECONDS}|(?<=\dm)[0-5]\d\b| ?(?:[0-5]\d|thirty)(?={CLOSES}| long))?)"
)
_DURATION = (
    rf"{START}(?P<label>(?:duration|length|run ?time|running time){IS}|seconds: "
    rf"|(?:lasts|lasting|(?:should|must|to|will) last) (?:for )?)?{BOUND}{ABOUT}?"
    rf"(?P<between>between )?(?:(?P<low>{AMOUNT_OF_TIME}|{NUMBER})(?:{TO}|(?(between) and |(?!))|(?P<either> or )"
    rf"|(?(least),? (?:and|but) {AT_MOST} |(?!))))?"
    rf"(?P<high>{AMOUNT_OF_TIME}|(?:(?<=duration: )|(?<=duration=)|(?<=seconds: ))\d{{1,9}}(?={CLOSES}))"
    rf"(?!{TO}\d+ ?{TIME_UNIT}|{TO}{CLOCK})"
    rf"(?:{PLUS_MINUS}(?P<slack>{NUMBER})(?: ?s(?:ec(?:ond)?s?)?\b)?\)?)?"
    rf"(?P<long>[- ]long\b| in (?:length|duration|total)\b| total\b| duration\b(?!:))?{BOUND_AFTER}"
)
_THE_SOURCE = (
    r"\b(?:(?:cut-?down|cut|edit|version|excerpt|part|clip|loop)s? (?:of|from)|down from) (?:the|my|our|this|an?) "
)


def durations(text: str) -> Iterator[Finding]:
    # Broadcasters write a thirty-second spot as ":30".
    for match in pattern(r"(?<!\S):(0[1-9]|[1-9]\d)(?![\w:/])(?! ?(?:bpm|bars|sec|min))").finditer(text):
        if not preceded(match, r"\b(?:at|by|from|until) "):
            yield Finding(*match.span(), "duration", {"seconds": int(match[1])})
    for match in pattern(_DURATION).finditer(text):
        if not _is_duration(match):
            continue
        high = seconds(match["high"])
        low = seconds(match["low"], unit_of=match["high"]) if match["low"] else high
        # "For a 3 hour drive" says what the music is for, and no take could last that long.
        occasion = high > MAX_SECONDS and not match["long"] and _describes_an_occasion(match)
        moment = not match["long"] and preceded(match, r"(?<!it )(?<!in )(?<!set )\bat (?:the )?")
        if (
            match["either"]
            or occasion
            or moment
            or preceded(match, A_PART)
            or (preceded(match, _THE_SOURCE) and not followed(match, GOES_ON))
            or followed(match, rf" (?:of )?{AN_EFFECT}")
        ):
            yield Finding(*match.span())
        elif match["low"] or not is_bounded(match):
            slack = {"tolerance": number(match["slack"])} if match["slack"] else {}
            if not slack and low == high and is_exact(match):
                slack = {"tolerance": 0}
            yield Finding(*match.span(), "duration", interval("seconds", low, high) | slack)
        elif (match["most"] or match["or_less"]) and high <= MAX_SECONDS:
            yield Finding(
                *match.span(), "duration", interval("seconds", 0, high), label=f"at most {high:g} seconds long"
            )
        elif 0 < high <= MAX_SECONDS:
            longest = min(high * _OPEN_DURATION_RATIO, MAX_SECONDS)
            yield Finding(*match.span(), "duration", interval("seconds", high, longest), weak=True)
        else:
            yield Finding(*match.span())


def _describes_an_occasion(match: re.Match[str]) -> bool:
    if preceded(match, r"\b(?:for|during|on|through) (?:an?|my|our|the) "):
        return True
    return not (preceded(match, r"\ban? ") or followed(match, rf"{GOES_ON}| of\b| (?:[\w-]+ ){{0,3}}{PIECE}"))


def _is_duration(match: re.Match[str]) -> bool:
    time = match["high"].lower()
    if match["label"] or match["long"]:
        return True
    if re.fullmatch(r"\d{4}s?", match["low"] or ""):
        return False
    if ":" in time:
        return not preceded(match, r"\b(?:at|past|since) |@ ?|(?-i:[a-z] [A-Z][a-z]+) ") and not followed(
            match, r" ?[ap]\.?m\b"
        )
    if time == "a minute":
        return followed(match, rf"{GOES_ON}| of\b") and not preceded(match, r"\b(?:wait|beats|in) ")
    if re.fullmatch(r"\d+ ?[mh]", time):
        return False
    if time.endswith(" second") and followed(match, r" (?:chance|thought|hand|violin)s?\b"):
        return False
    if re.fullmatch(r"\d+s|[5-9]0 s", time):
        return _counts_seconds(match, int(time[:-1]))
    return not followed(match, r" (?:ago|late|later|away)\b")


def _counts_seconds(match: re.Match[str], count: int) -> bool:
    """Whether "30s" is half a minute, as against a decade, an age or several drum machines."""
    if count > 300 or preceded(match, r"'|\b(?:the|their|my|his|her|early|mid|late|roaring)[- ]"):
        return False
    if count % 10 or not 20 <= count <= 90:
        return count > 0
    if match["most"] or match["or_less"] or (match["low"] and not match["low"].endswith("0s") and count <= 60):
        return True
    if followed(match, r" (?:clip|spot|ad|advert|commercial|sting|bumper|snippet|loop|of)\b"):
        return count <= 60
    if count <= 40:
        return followed(match, rf"{GOES_ON}| (?:\w+ )?(?:{PIECE}|ad|intro|outro|video)\b")
    approximate = bool(pattern(ABOUT).match(match[0]))
    return followed(match, CLOSES) and (approximate or (count == 60 and preceded(match, OPENS) and _is_last(match)))


def _is_last(match: re.Match[str]) -> bool:
    """Whether only other values follow. Among descriptions, "60s" is more likely one of them."""
    return followed(match, r"\.?\Z|, ?(?!\d{4}|\d0s)[\d\x01]")


def seconds(time: str, *, unit_of: str = "") -> float:
    """`unit_of` lends its unit to a bare number, as in "2-3 minutes"."""
    time = time.lower()
    if clock := re.match(r"\d+(?:[:']\d+)+", time):
        return sum(int(part) * 60**place for place, part in enumerate(reversed(re.split("[:']", clock[0]))))
    if time.startswith("half"):
        return 1800 if time.endswith("hour") else 30
    parts = pattern(rf"({NUMBER}|\ban?\b)(?:{_HALF}| 1/2)?[- ]?({TIME_UNIT})?(?:{_HALF})?")
    lent = parts.search(unit_of)
    default = lent[2] if lent and lent[2] else "s"
    total = 0.0
    for part in parts.finditer(time):
        count = 1 if part[1] in ("a", "an") else number(part[1])
        count += 0.5 * ("half" in part[0] or "1/2" in part[0])
        total += count * _UNIT_SECONDS[(part[2] or default)[0].lower()]
    return total
