"""The scanner for loudness."""

from collections.abc import Iterator

from mira.planning.parser.amounts import BOUND
from mira.planning.parser.findings import (
    IS,
    Finding,
    all_of,
)
from mira.planning.parser.numbers import ABOUT, NUMBER, START, number

_LUFS = r"(?:db ?)?(?:lufs|lkfs)\b"
_MINUS = r"(?:- ?|minus |negative )"
_LOUDNESS = (
    rf"{START}(?:(?:master(?:ed)?|normali[sz]ed?)(?: it)? (?:to|at) |(?:(?:target|integrated) )?loudness{IS})?"
    rf"{BOUND}{ABOUT}?(?:(?P<span>{_MINUS}{NUMBER} (?:to|and) )?(?P<minus>{_MINUS}|\+)?(?P<level>{NUMBER})[- ]?{_LUFS}"
    rf"|{_LUFS} ?[:=]? ?{_MINUS}(?P<labelled>{NUMBER}))(?: integrated)?"
)


def loudnesses(text: str) -> Iterator[Finding]:
    for match in all_of(_LOUDNESS, text, needs=_LUFS):
        # Loudness is never above zero, so people leave the minus out.
        level = number(match["level"] or match["labelled"]) * (1 if match["minus"] == "+" else -1)
        exact = not (match["span"] or match["most"] or match["least"])
        yield Finding(*match.span(), "loudness" if exact else None, {"lufs": level or 0})
