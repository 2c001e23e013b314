"""The scanner for a piece that is to loop."""

import re
from collections.abc import Iterator

from mira.lexicon import instruments
from mira.planning.parser.findings import (
    GOES_ON,
    OPENS,
    PIECE,
    Finding,
    followed,
    pattern,
    preceded,
)

_SMOOTHLY = r"(?:seamless|perfect|clean|smooth|endless|infinite|continuous|gapless)"
_FIGURE = r"(?:riff|lick|motif|figure|pattern|phrase|hook|ostinato|arpeggio|sample|progression|chord|line)s?"
_LOOP = (
    rf"\b(?:(?:{_SMOOTHLY}(?:ly)?[- ]){{1,2}}loop(?:s|ed|ing|able)?|loop-?able|loop[- ](?:friendly|ready)"
    rf"|(?:loop(?:s|ed|ing)?|repeat(?:s|ing)?) (?:{_SMOOTHLY}ly|forever|without (?:a |any )?(?:gap|seam|click|break)s?)"
    r"|loop(?:ing)? ?[:=] ?(?:yes|true|on)|(?:on|in) a loop|on loop"
    r"|(?:(?:that|which|must|should|can|will|to|it)(?: be)? )loop(?:s|ed)?"
    rf"(?: well| {_SMOOTHLY}ly| without (?:a |any )?(?:gap|seam|click|break)s?| back(?: to the (?:start|beginning))?)?"
    r"|(?P<bare>loop(?:s|ing|ed)?))\b"
)


def loops(text: str) -> Iterator[Finding]:
    for match in pattern(_LOOP).finditer(text):
        if _names_the_piece(match) if match["bare"] else not _is_said_of_a_part(match):
            yield Finding(*match.span(), "loop")


def _is_said_of_a_part(match: re.Match[str]) -> bool:
    """Whether something within the piece goes round, as in "funk with a riff that loops"."""
    clause = re.split(r"[,.;:\n]", match.string[max(0, match.start() - 80) : match.start()])[-1]
    subject = pattern(r"(?: (?:that|which|should|must|is|plays|playing))* \Z").sub("", clause)
    is_a_part = pattern(rf"\b{_FIGURE}\Z").search(subject) or any(
        mention.end == len(subject) for mention in instruments.find(subject)
    )
    is_a_verb = pattern(r"(?:that|which|must|should|can|will|to|on|in|loop\w*|repeat\w*) ").match(match[0])
    if not (is_a_part and is_a_verb):
        return False
    # "A piano riff that loops seamlessly" is the whole piece.
    return not pattern(_SMOOTHLY).search(match[0]) or bool(pattern(r"\b(?:with|over|featuring)\b").search(subject))


def _names_the_piece(match: re.Match[str]) -> bool:
    """Whether "loop" is what is asked for, as in "a menu loop", and not an ingredient, as in "over a piano loop"."""
    if followed(match, r"[- ](?:pedal|station|based)| ?[:=]") or preceded(match, r"\b(?:tape|feedback|time|non)[- ]"):
        return False
    if preceded(match, OPENS) and followed(match, GOES_ON):
        return True
    if match["bare"].lower() == "looping" and followed(match, rf" (?:[\w-]+ ){{0,2}}{PIECE}"):
        return True
    opening = match.start() < 80 and not pattern(r"[,.;\n]|\b(?:with|over|featuring|and|on|of|about)\b").search(
        match.string, 0, match.start()
    )
    return match["bare"].lower() != "loops" and (opening or preceded(match, r"\x01 |\b(?:as a|background|menu|game) "))
