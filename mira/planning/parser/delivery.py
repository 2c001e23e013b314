"""Scanners for wishes about the files: their format, stems, and shorter versions."""

import re
from collections.abc import Iterator

from mira.planning.parser.durations import AMOUNT_OF_TIME, seconds
from mira.planning.parser.findings import GOES_ON, Finding, all_of, followed, pattern, preceded
from mira.planning.parser.numbers import NUMBER, START

_RATE = r"(?:22\.05|32|44[.,]1|48|88[.,]2|96|176[.,]4|192) ?k(?:hz)?|(?:22,?050|44,?100|(?:32|48|96|192),?000) ?hz"
_BITS = r"(?:16|24|32)[- ]?bits?"
_OPUS = r"opus(?= file| format)|(?:(?<=\bas )|(?<=\band )|(?<=hz )|(?<=\.))opus(?! (?:no\b|\d))"
_CONTAINER = rf"\.?(?:wav|flac|aiff?|mp3|ogg|{_OPUS}|m4a)s?"
_FORMAT = (
    rf"{START}(?:(?:(?:deliver|export|render|save|bounce|output)(?:e?d)?(?: it)? )?(?:as|in|at|to) (?:an? )?"
    r"|(?:(?:file|output|audio) )?(?:format|sample rate|bit depth) ?[:=] ?)?"
    rf"(?:(?:(?P<rate>{_RATE})|(?P<bits>{_BITS})|(?P<container>{_CONTAINER}))\b"
    rf"(?:(?:,? (?:at |in |as )?| ?/ ?)(?=(?:{_RATE}|{_BITS})\b|(?(container)(?!)|{_CONTAINER}\b)))?){{1,3}}"
    r"(?P<noun>(?: (?:audio|files?|format|output|sample rate|depth)\b){1,2})?"
)
_SOUNDS_LIKE = r"\b(?:(?:sound(?:s|ing)?|feel(?:s|ing)?) like|reminiscent of|(?:bit-?)?crushed)(?: \w+){0,3} "
_STEMS = (
    r"\b(?:(?:export|deliver|provide|give me|send) )?(?:the )?(?:(?:separated?|individual|isolated) )?"
    r"(?:stems(?! (?:from|up|down)\b)|stem (?:files|exports?)|multi-?tracks)(?: (?:too|as well|separately))?\b"
)
_AMOUNT = rf"(?:{AMOUNT_OF_TIME}|:\d\d|{NUMBER})"
_NEXT = r"-?(?:,? (?:and|&) (?:an? )?|, | ?/ ?)"
_AMOUNTS = rf"(?:{_AMOUNT}{_NEXT}){{0,5}}(?:{AMOUNT_OF_TIME}|:\d\d)"
_VERSION = r"(?:cut[- ]?down|cut|edit|version)"
_CUTS = (
    rf"{START}(?:(?P<before>{_AMOUNTS}) {_VERSION}|{_VERSION}(?=s))(?P<several>s)?"
    rf"(?(before)|(?: (?:of|at|to)|:) (?P<after>{_AMOUNTS}))\b"
)
_AS_WELL = r"\b(?:with|plus|also|and|including)(?: (?:make|give me|deliver|export|need))? (?:an? )?|\+ ?(?:an? )?"


def formats(text: str) -> Iterator[Finding]:
    for match in pattern(_FORMAT).finditer(text):
        if _is_a_format(match):
            fields = {
                "rate_hz": match["rate"] and _hertz(match["rate"]),
                "bits": match["bits"] and int(match["bits"][:2]),
                "container": match["container"] and _container(match["container"]),
            }
            yield Finding(*match.span(), "format", fields)


def _is_a_format(match: re.Match[str]) -> bool:
    """Alone, "16-bit" is a game console's sound, "48k" a computer and "mp3 artifacts" an effect."""
    if preceded(match, _SOUNDS_LIKE):
        return False
    if sum(bool(match[part]) for part in ("rate", "bits", "container", "noun")) > 1 or ":" in match[0]:
        return True
    if match["bits"]:
        return match["bits"].startswith("24") and followed(match, GOES_ON)
    return followed(match, GOES_ON) and not match[0].lower().endswith("k")


def _hertz(rate: str) -> int:
    digits = re.sub(r"[^\d.,]", "", rate)
    return round(1000 * float(digits.replace(",", "."))) if "k" in rate.lower() else int(digits.replace(",", ""))


def _container(name: str) -> str:
    name = name.lower().lstrip(".")
    return "opus" if name.startswith("opus") else "aiff" if name.startswith("aif") else name.removesuffix("s")


def stems(text: str) -> Iterator[Finding]:
    for match in pattern(_STEMS).finditer(text):
        if followed(match, GOES_ON + r"| of (?:the|each|every|all)\b") and not preceded(match, r"\b(?:note|flower) "):
            yield Finding(*match.span(), "stems")


def cuts(text: str) -> Iterator[Finding]:
    """Versions beside the piece. "A 15 second cut-down" with nothing beside it is the piece, and gives its length."""
    for match in all_of(_CUTS, text, needs=_VERSION):
        if not (match["several"] or preceded(match, _AS_WELL)):
            continue
        if followed(match, r" of (?!(?:the|it|this)\b)"):  # "2 second cuts of noise" are in the piece.
            yield Finding(*match.span())
            continue
        group = "before" if match["before"] else "after"
        amounts = list(pattern(_AMOUNT).finditer(text, *match.span(group)))
        # Each amount claims the words up to the next one.
        edges = [match.start(), *(amount.start() for amount in amounts[1:]), match.end()]
        for amount, start, end in zip(amounts, edges, edges[1:], strict=False):
            yield Finding(start, end, "cut", {"seconds": seconds(amount[0].lstrip(":"), unit_of=amounts[-1][0])})


SCANNERS = (formats, stems, cuts)
