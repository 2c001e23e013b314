"""Scanners for the meter, and for the length in bars."""

import re
from collections.abc import Iterator

from mira.planning.parser.amounts import (
    A_PART,
    AN_EFFECT,
    BARS,
    BOUND,
    BOUND_AFTER,
    is_bounded,
)
from mira.planning.parser.findings import (
    GOES_ON,
    IS,
    Finding,
    all_of,
    followed,
    pattern,
    preceded,
)
from mira.planning.parser.numbers import ABOUT, NUMBER, START, TO, number

_TIME_WORD = r"(?:time signature|time sig|meter|metre|time)"
_COUNTS = r"(?:two|three|four|five|six|seven|nine|eleven|twelve)"
_METER = (
    rf"{START}(?P<label>{_TIME_WORD}{IS}|(?-i:M): ?)?"
    r"(?:(?P<top>\d{1,3}) ?(?P<sign>[/:-]|(?<= )) ?(?P<bottom>\d{1,3})"
    rf"|(?P<top_word>{_COUNTS})[-/ ](?P<bottom_word>two|four|eight))(?:(?=time)|(?![\w/%]|\.\d))"
    rf"(?P<unit>[- ]?{_TIME_WORD}\b(?!:))?"
)
_SEVERAL_METERS = r"\b(?:signatures|meters|metres):? (?:like |such as |\()?(?:\d+/\d+(?:,? (?:and|or)|,) )*"
_NAMED_METERS = {
    r"common[- ]time": "4/4",
    r"cut[- ](?:common[- ])?time|alla breve": "2/2",
    r"waltz[- ](?:time|meter|metre)|three[- ]quarter[- ]time": "3/4",
}
_BEATS = (
    rf"{START}({NUMBER}) (?:quarter[- ]note |crotchet )?beats (?:per|to (?:the|a)|in (?:a|each|every)|a) "
    r"(?:bar|measure)\b"
)
# The piece itself stops, as against "the drums stop after 8 bars".
_STOPS_AFTER = (
    r"(?:(?<!\w )|(?<=\bit )|(?<=\bit must )|(?<=\bit should ))"
    r"(?:stop|end|finish)(?:s|es)? after "
)
_LENGTH = (
    rf"{START}(?:(?:(?:number of |total )?(?:bars|measures)|(?:bar|measure) count) ?[:=] ?(?P<labelled>{NUMBER})"
    rf"|(?:number of {BARS}|(?:bar|measure) count){IS}{ABOUT}?(?P<counted>{NUMBER})"
    rf"|(?:(?:length|duration){IS}|{_STOPS_AFTER})?{BOUND}{ABOUT}?"
    rf"(?P<low>(?:between {NUMBER} and |{NUMBER}(?:{TO}| or | ?x ?)))??"
    rf"(?P<bars>{NUMBER})[- ]?(?:full |complete |whole )?{BARS}"
    rf"(?:[- ]long\b| in (?:length|total|all)\b| total\b)?{BOUND_AFTER})"
)


def meters(text: str) -> Iterator[Finding]:
    for match in pattern(_METER).finditer(text):
        top, bottom = (int(number(match[part] or match[f"{part}_word"])) for part in ("top", "bottom"))
        if _is_meter(match, top, bottom):
            kind = None if preceded(match, _SEVERAL_METERS) else "meter"
            yield Finding(*match.span(), kind, {"signature": f"{top}/{bottom}"})
    for source, signature in _NAMED_METERS.items():
        for match in pattern(rf"\b(?:{_TIME_WORD}{IS})?(?:{source})\b").finditer(text):
            yield Finding(*match.span(), "meter", {"signature": signature})
    for match in pattern(_BEATS).finditer(text):
        beats = int(number(match[1]))
        # Six beats may be 6/8 or 6/4.
        kind = "meter" if beats in (2, 3, 4, 5, 7) else None
        yield Finding(*match.span(), kind, {"signature": f"{beats}/4"}, weak=True)


def _is_meter(match: re.Match[str], top: int, bottom: int) -> bool:
    named = bool(match["label"] or match["unit"])
    usual = 2 <= top <= 21 and bottom in (2, 4, 8, 16)
    if match["sign"] == "/":
        fraction = followed(match, r"[- ](?:of (?:the|a)|size|inch|speed|notes?|cup|length)\b")
        return (named and (top, bottom) not in ((24, 7), (1, 2))) or (usual and not fraction)
    return usual and (
        named or (match["top_word"] is not None and preceded(match, r"\bin ") and followed(match, GOES_ON))
    )


def lengths(text: str) -> Iterator[Finding]:
    for match in all_of(_LENGTH, text, needs="bar|measure"):
        # A twelve-bar blues is a form, and goes round as often as it likes.
        part = followed(
            match,
            rf"[- ](?:blues|patterns?|phrases?|units?|sections?|each|(?:chord )?progression|(?:of )?{AN_EFFECT})",
        )
        if part or match["low"] or is_bounded(match) or preceded(match, A_PART):
            yield Finding(*match.span())
        else:
            yield Finding(
                *match.span(), "length", {"bars": number(match["labelled"] or match["counted"] or match["bars"])}
            )
