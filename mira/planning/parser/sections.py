"""Scanners for the shape of a piece: its sections, its ending, and whether it is a sting."""

import re
from collections.abc import Iterator, Mapping, Sequence

from mira.core.checks import MAX_BARS
from mira.core.checks.timeline import LONGEST_STING_S
from mira.planning.parser import changes
from mira.planning.parser.bars import lengths
from mira.planning.parser.durations import durations
from mira.planning.parser.findings import GOES_ON, OPENS, Finding, cover, followed, pattern, preceded
from mira.planning.parser.loops import loops
from mira.planning.parser.numbers import NUMBER, START, number

_NAME = r"intro(?:duction)?|verse|pre-?chorus|chorus|bridge|outro|(?:seamless )?loop(?: seamlessly)?"
_BARS = r"[- ]?(?:bar|measure)s?"
_SECTION = (
    rf"{START}(?:an? )?(?:(?P<before>{NUMBER}){_BARS} (?:of )?)?(?P<name>{_NAME})\b(?: [12](?!\d|{_BARS}))?"
    rf"(?(before)|(?:(?:(?P<bracket> ?\()|:? (?:of )?)(?P<after>{NUMBER}){_BARS}\b(?! (?:{_NAME}))(?(bracket)\)))?)"
)
_THEN = (
    r",? (?:and then|then|and|followed by|plus|before|(?:(?:that )?(?:leads|leading|goes) )?into) (?:the )?"
    r"| ?(?:[,;+/>→\n]|->?) ?"
)
_WITH = r",? (?:with|after|preceded by) "
_INTRODUCED = rf"{OPENS}(?:and )?|\b(?:with|plus|has|structure|form)(?: an?)? |\ban? "
_FORM = r" (?:song )?(?:structure|form|format)\b"

_BUTTON = (
    r"(?:(?:hard|clean|tight) )?(?:button(?:ed)?|stinger) (?:ending|end|finish)"
    r"|(?:end|finish)(?:s|es|ing)? (?:on|with) a (?:(?:hard|clean|tight) )?(?:button|stinger)(?: ending)?"
)
_REAL = r"(?:real|proper|natural|definite|definitive|resolved) (?:ending|finish)|ends? properly"
_LONGEST_STING_BARS = 4


def sections(text: str) -> Iterator[Finding]:
    """A list of sections, or an intro or outro with a number of bars. One that may not be the whole is not read."""
    named = list(pattern(_SECTION).finditer(text))
    lists = [chain for chain in _chains(text, named) if _is_a_list(chain)]
    listed = [match for chain in lists for match in chain]
    if not listed or len(listed) > 30 or (len(lists) > 1 and not all(map(_bars, listed))):
        return
    if any(bars is not None and bars not in range(1, MAX_BARS // len(listed) + 1) for bars in map(_bars, listed)):
        return
    order: list[dict[str, object]] = [{"name": _name(match), "bars": _bars(match)} for match in listed]
    names = [str(section["name"]) for section in order]
    if "outro" in names[:-1] or ("intro" in names[1:] and names != ["loop", "intro"]):
        return  # These are tags, in no order.
    rest = cover(text, [(chain[0].start(), chain[-1].end()) for chain in lists], " ")
    more: list[tuple[str, Mapping[str, object]]] = []
    if "loop" in names or (names == ["intro"] and any(loops(rest))):
        if {*names} - {"loop"} != {"intro"} or len(names) > 2 or not any(map(_bars, listed)):
            return
        order = order[:: 1 if names[0] == "intro" else -1] if "loop" in names else [order[0], {"name": "loop"}]
        more.append(("loop", {"intro": True}))
    elif {*names} <= {"intro", "outro"}:
        order.insert(names.count("intro"), {"name": "main"})
    elif len(names) < 2 or {_name(match) for match in named} - {*names, "loop"}:
        return
    sizes = [bars for section in order if isinstance(bars := section.get("bars"), float | int)]
    if len(sizes) == len(order) and not any(durations(rest)):
        more.append(("length", {"bars": sum(sizes)}))
    for chain in lists:
        form = pattern(_FORM).match(text, chain[-1].end())
        start, end = chain[0].start(), (form or chain[-1]).end()
        # What else the list says is found in its last letters, since no two findings share any.
        yield Finding(start, end - len(more), "sections", {"order": order})
        for place, (kind, fields) in enumerate(more, end - len(more)):
            yield Finding(place, place + 1, kind, fields, weak=kind == "length")


def _chains(text: str, named: Sequence[re.Match[str]]) -> list[list[re.Match[str]]]:
    chains: list[list[re.Match[str]]] = []
    for match in named:
        joint = f"{_THEN}|{_WITH}" if chains and _name(chains[-1][-1]) == "loop" else _THEN
        if _name(match) not in ("intro", "loop"):  # "Verse chorus outro" is a list, and "intro loop" is not.
            joint += "| "
        if chains and pattern(joint).fullmatch(text, chains[-1][-1].end(), match.start()):
            chains[-1].append(match)
        else:
            chains.append([match])
    return chains


def _is_a_list(chain: Sequence[re.Match[str]]) -> bool:
    """As against "guitar in the verse and chorus", "a 4-bar intro on piano", or a piece that is an "8-bar intro"."""
    first, last = chain[0], chain[-1]
    if not followed(last, rf"(?!:| (?:with|without|on|of|featuring|using|that|which|only)\b){GOES_ON}|{_FORM}"):
        return False
    if len(chain) == 1:
        return bool(_bars(first)) and _name(first) != "loop" and preceded(first, r"(?:[,;.\n]|\bwith|\band|\bplus) ?")
    if _name(first) == "loop" and _bars(last):
        return True
    if not any(map(_bars, chain)) and (_name(first), _name(last), len(chain)) == ("intro", "outro", 2):
        return preceded(first, _INTRODUCED) and not followed(last, " for ")  # A show's are two pieces.
    return preceded(first, _INTRODUCED) or all(map(_bars, chain)) or followed(last, _FORM)


def _name(match: re.Match[str]) -> str:
    name = match["name"].lower()
    return next((each for each in ("intro", "loop", "pre-chorus") if each[:3] in name), name)


def _bars(match: re.Match[str]) -> float | None:
    return number(words) if (words := match["before"] or match["after"]) else None


def endings(text: str) -> Iterator[Finding]:
    for match in pattern(rf"\b(?:an? )?(?:(?P<button>{_BUTTON})|{_REAL})\b").finditer(text):
        if followed(match, GOES_ON):
            yield Finding(*match.span(), "ending", {"style": "button" if match["button"] else "real"})


def stings(text: str) -> Iterator[Finding]:
    """Where the sting is the piece, and not a sound in it, a singer, or longer by the request's own account."""
    match = pattern(r"\A(?:(?! with | of | by | and | the )[^,;\n]){0,60}?\b((?-i:sting)|stinger)\b").match(text)
    if match is None or not followed(match, GOES_ON):
        return
    sizes = [(each.fields.get("seconds"), LONGEST_STING_S) for each in durations(text)]
    sizes += [(each.fields.get("bars"), _LONGEST_STING_BARS) for each in lengths(text)]
    if all(isinstance(size, float | int) and size <= most for size, most in sizes):
        yield Finding(*match.span(1), "sting", says_more=True)


SCANNERS = (*changes.SCANNERS, sections, endings, stings)
