"""The scanner for tempo."""

import re
from collections.abc import Iterator

from mira.lexicon import styles
from mira.planning.parser.amounts import (
    BARS,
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
    IS,
    Finding,
    followed,
    pattern,
    preceded,
)
from mira.planning.parser.numbers import ABOUT, NUMBER, START, TO, number

_OPEN_TEMPO_RATIO = 1.4

_BPM = (
    r"(?:bpm|b\.p\.m|beats?[- ](?:per|a)[- ]min(?:ute)?|beats?/min(?:ute)?"
    r"|to the (?:dotted )?(?:quarter|crotchet)(?: note)?)"
)
_HALF_TIME = r"(?:half|double)[- ]?time(?: feel)?"
_TEMPO_MARK = (
    r"(?:(?:[♩♪]|\U0001d15f|\U0001d158\U0001d165)\ufe0f?\.?|(?:dotted[- ])?(?:quarter|crotchet|half|minim)(?:[- ]note)?"
    r"|q|m\.?m\.?|Q: ?\d/\d) ?(?:=|equals) ?"
)
_TEMPO = (
    rf"{START}(?P<label>(?:tempo(?: range| marking)?(?: \(bpm\))?|bpm|metronome(?: mark(?:ing)?)?){IS}|{_TEMPO_MARK})?"
    rf"{BOUND}(?P<at>at |@ ?)?{ABOUT}?(?P<between>between )?(?P<minus>(?:(?<=at )|(?<=: )|(?<==))-)?(?P<low>{NUMBER})"
    rf"(?:(?: ?{_BPM})?(?:{TO}|(?(between) and |(?!)))(?P<high>{NUMBER})(?! ?(?:/|-?bars?\b|sec))"
    rf"| or (?P<other>{NUMBER})(?= ?{_BPM}))?"
    rf"(?:{PLUS_MINUS}(?P<slack>{NUMBER}))?(?P<plus>\+)?(?:-?ish)?"
    rf"(?P<unit> tempo(?={CLOSES})(?!:)|[- ]?{_BPM}\b(?! ?[:=] ?\d))?"
    rf"(?:{PLUS_MINUS}(?P<slack_after>{NUMBER})(?P<percent> ?%)?(?: ?bpm)?\)?)?{BOUND_AFTER}(?(unit)(?: tempo\b)?)"
)


def tempos(text: str) -> Iterator[Finding]:
    for match in pattern(rf"{START}(\d{{2,3}}) ?/ ?(\d{{2,3}}) ?{_BPM}\b").finditer(text):
        slower, faster = sorted(map(int, match.groups()))
        if faster == 2 * slower:  # One tempo, and its half or double.
            yield Finding(*match.span(), "tempo", {"bpm": int(match[1])}, says_more=True)
    matches = [match for match in pattern(_TEMPO).finditer(text) if _is_tempo(match)]
    bounds = [match for match in matches if is_bounded(match) or match["plus"]]
    allowed = _tempo_range(bounds)
    felt = [match for match in matches if _is_only_felt(match)]
    for match in matches:
        if match in felt and len(felt) < len(matches):
            yield Finding(*match.span())
            continue
        if match["other"] or is_bounded(match) or match["plus"]:
            yield Finding(*match.span(), "tempo" if allowed and not match["other"] else None, allowed, weak=True)
            continue
        low = number(match["low"]) * (-1 if match["minus"] else 1)
        fields = interval("bpm", low, number(match["high"]) if match["high"] else low)
        if slack := match["slack"] or match["slack_after"]:
            fields["tolerance"] = number(slack) * (low / 100 if match["percent"] else 1)
        elif not match["high"] and is_exact(match):
            fields["tolerance"] = 0
        yield Finding(*match.span(), "tempo", fields)


def _is_only_felt(match: re.Match[str]) -> bool:
    """Whether this is how another tempo is to feel, as in "144 BPM (72 BPM feel)"."""
    if preceded(match, rf"(?:\b(?:feel(?:s|ing)?|felt)|[(,] ?{_HALF_TIME})(?: (?:like|as|at|of|is))?:? "):
        return True
    in_brackets = preceded(match, r"\( ?(?:or )?")
    return followed(match, rf" (?:{_HALF_TIME} )?feel\b") or (
        in_brackets and followed(match, rf" (?:in )?{_HALF_TIME}")
    )


def _tempo_range(bounds: list[re.Match[str]]) -> dict[str, float]:
    """What "no faster than 70 BPM" and its like allow together. An end that is left open is set generously."""
    floors, ceilings = [], []
    for match in bounds:
        if match["most"] or match["or_less"]:
            ceilings.append(number(match["high"] or match["low"]))
        else:
            floors.append(number(match["low"]))
    if not bounds:
        return {}
    low = max(floors) if floors else round(min(ceilings) / _OPEN_TEMPO_RATIO)
    high = min(ceilings) if ceilings else round(low * _OPEN_TEMPO_RATIO)
    return interval("bpm", low, high) if 10 <= low <= high <= 500 else {}


def _is_tempo(match: re.Match[str]) -> bool:
    if match["unit"]:
        return True
    if (
        match["label"]
        and not preceded(match, r"\b(?:mid|up|down)[- ]")
        and not re.fullmatch(r"(?:19|20)\d\d", match["low"])
    ):
        return not followed(match, rf"[/%\w]|:\d|[- ](?:{TIME_UNIT}|{BARS}|bit\b)")
    if not match["at"] and not match["high"] and _follows_a_genre(match):
        return followed(match, rf"(?!:\d){CLOSES}| (?:in\b|(?-i:[A-G][#b]?m?)(?!\w))")
    # "A jig at 110" gives a tempo, and "retiring at 65" an age.
    if not match["at"] or preceded(match, r"\b(?!swing)\w+(?:ing|ed) "):
        return False
    return 50 <= number(match["low"]) <= 220 and followed(match, rf"(?!:\d){CLOSES}| (?:in|with)\b")


def _follows_a_genre(match: re.Match[str]) -> bool:
    """Producers leave out the unit: "dnb 174", "trap beat 140". Below 100 the number may be a year."""
    if not match[0].isdecimal() or not 102 <= int(match[0]) <= 200:
        return False
    before = match.string[max(0, match.start() - 32) : match.start()].rstrip().removesuffix(" beat")
    return any(mention.entry.kind == "genre" and mention.end == len(before) for mention in styles.find(before))
