"""What the scanners of amounts share: bounds such as "at most", exactness, and amounts of only a part."""

import re

from mira.planning.parser.findings import (
    CLOSES,
    followed,
    pattern,
    preceded,
)

AT_MOST = (
    r"(?:at most|up to|under|below|within|max(?:imum|\.)?(?: (?:length|duration))?(?: of|:)?"
    r"|(?:less|shorter|fewer) than"
    r"|(?:no|not|never|nothing)(?: be)? (?:(?:more|longer|faster|louder) than|over|above)"
    r"|(?:not|never|don't)(?: to)? exceed(?:ing)?|slower than|<=?|≤)"
)
_AT_LEAST = (
    r"(?:at least|above|min(?:imum)?(?: (?:length|duration))?(?: of|:)?|(?:more|longer|faster) than"
    r"|(?:no|not)(?: be)? (?:(?:less|shorter|slower|fewer) than|under|below)|>=?|≥)"
)
BOUND = rf"(?:(?P<most>{AT_MOST}) ?|(?P<least>{_AT_LEAST}) ?)?"
BOUND_AFTER = (
    r"(?:(?P<or_less> (?:or (?:less|shorter|under|fewer|slower)|max(?:imum)?|at (?:the )?most|tops)\b(?! ?[\w:]))"
    r"|(?P<or_more> (?:or (?:more|longer|faster)|minimum|at least)\b(?! ?[\w:]))|(?: or so\b|-?ish\b))?"
)
PLUS_MINUS = r" ?\(?(?:±|\+/?-|plus or minus|give or take) ?"

TIME_UNIT = r"(?:hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s)(?![a-z'])"
_EXACTLY = r"(?:exactly|precisely)"
A_PART = (
    r"\b(?:every|each|per|first|final|(?:the|its) last|opening|closing|after|before|until|till|by|into|next|another"
    r"|extra|(?:repeat|hold|held|sustain|vamp)\w* for) (?:the )?|\x04,? for "
    r"|\b(?:fad\w+|build\w*|swell\w*)(?:[- ](?:in|out|up))? (?:over|of|for|in) "
)
AN_EFFECT = (
    r"(?:reverb|delay|decay|tail|fade|pause|silence|gap|rest|attack|release|crossfade|count|pickup|build"
    r"|instrumental (?:intro|outro|break))"
)

BARS = r"(?:bars?|measures?)\b"


def is_exact(match: re.Match[str]) -> bool:
    return (
        bool(pattern(_EXACTLY).search(match[0]))
        or preceded(match, rf"\b{_EXACTLY} (?:at )?|\b(?:exact|precise) ")
        or followed(match, rf",? \(?(?:{_EXACTLY}|exact|sharp|on the dot){CLOSES}")
    )


def is_bounded(match: re.Match[str]) -> bool:
    return any(match[group] for group in ("most", "least", "or_less", "or_more"))


def interval(name: str, low: float, high: float) -> dict[str, float]:
    return {name: low} if low == high else {name: (low + high) / 2, "tolerance": abs(high - low) / 2}
