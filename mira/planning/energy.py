"""Checks for wishes that the level of the whole piece builds or falls."""

import re
from collections.abc import Mapping, Sequence

from mira.core.checks import Energy
from mira.core.rubric import Item
from mira.planning.parser.negation import asks_for

_SLOWLY = r"(?:slow(?:ly)?|gradual(?:ly)?|steady|steadily|progressively|constantly|ever)"
_LEVEL = r"(?:energy|intensity|volume|loudness|dynamics)"
_DIRECTIONS: Mapping[Energy, str] = {
    Energy(direction="builds"): rf"{_SLOWLY}[- ](?:build|intensif|swell|crescendo)\w*"
    rf"|(?:build|intensif|swell)\w* (?:up )?(?:{_SLOWLY}|throughout|over time)"
    r"|(?:build|ris|grow|swell)\w* (?:up )?(?:to|towards?|into) (?:[\w-]+ ){0,3}(?:climax|finale|peak|crescendo|finish)"
    rf"|(?:build|ris|grow|increas|mount)\w* (?:in )?{_LEVEL}|{_LEVEL} (?:that )?(?:build|ris|grow|increas)\w*"
    r"|(?:get|grow|becom)\w* (?:\w+ )?louder|(?:quiet|soft) to loud|long crescendo|\A(?:that |it )?builds(?: up)?\Z",
    Energy(direction="falls"): rf"wind(?:s|ing)[- ]down|{_SLOWLY}[- ](?:calm(?:s|ing) down|subsid\w*|diminuendo)"
    rf"|(?:fall|decreas|diminish|declin|wan)(?:e?s|ing) (?:in )?{_LEVEL}|{_LEVEL} (?:that )?(?:fall|decreas|wan)\w*"
    r"|(?:get|grow|becom)\w* (?:\w+ )?(?:quieter|softer)|loud to (?:quiet|soft)|long (?:diminuendo|decrescendo)",
}
_NOT_THE_WHOLE_LEVEL = re.compile(
    r"\b(?:bridge|verse|chorus|intro|outro|breakdown|drop|section|middle|coda|solo|half|then|before|after|again"
    r"|tempo|speed|pitch|complexity|(?:at|near|towards?|in) the (?:very )?(?:end|start|beginning|last|first)"
    r"|\d:\d\d|(?:bar|measure) \d+|(?:at|by|to|until) [\d.]+ ?s(?:ec|econd)?|(?:for|while|when) winding|you)(?:e?s)?\b",
    re.IGNORECASE,
)


def with_energy_checks(stated: Sequence[Item]) -> list[Item]:
    """The same items, with a check on those that plainly ask the whole piece to build, or to fall.

    A piece that is to do both has an arc, which only a listener can judge.
    """
    asked = [[check for check, words in _DIRECTIONS.items() if asks_for(item, words)] for item in stated]
    if len({check for checks in asked for check in checks}) != 1:
        return list(stated)
    return [
        item.model_copy(update={"check": checks[0]})
        if checks and item.check is None and item.source == "stated" and not _NOT_THE_WHOLE_LEVEL.search(item.text)
        else item
        for item, checks in zip(stated, asked, strict=True)
    ]
