"""Scanners for a change of key or of tempo: "modulates to D at bar 9", "90 BPM, then 120 BPM"."""

import re
from collections.abc import Callable, Iterator, Mapping

from mira.planning.parser import tonal
from mira.planning.parser.edits import INTERVAL, MOMENT, moment_s, semitones_in
from mira.planning.parser.findings import GOES_ON, NAME, Finding, all_of, cover, followed, preceded
from mira.planning.parser.negation import NEGATION
from mira.planning.parser.numbers import NUMBER, START, number
from mira.planning.parser.tempos import tempos

Fields = Mapping[str, object]

_KEY = r"(?-i:[A-G])(?:#|b|[- ](?:sharp|flat))?(?: ?(?:major|minor|maj|min|dorian|lydian|mixolydian|(?-i:m)))?(?![\w#])"
_ARROW = r" ?(?:→|-+>|=>) ?"
_THEN = r"(?:,? (?:and )?then|,| and|,? before)? "
_OPENS_IN = r"(?:(?:start|begin|open)(?:s|ing|ning)? )?"
_MOVES = r"(?:mov|chang|switch|shift|go|jump)(?:e|s|es|ing)?"
_WHEN = (
    rf"(?: (?:at|in|on|from) (?:(?:bar|measure) (?P<bar>{NUMBER})|{MOMENT})"
    r"|(?P<roughly> (?:(?:in|for|at|on|before|into|near|towards?) the (?:last |final )?(?:chorus|end)|half-?way)))?"
)
_MODULATES = r"(?:an? )?(?:key change|change of key|modulat(?:e|es|ing|ion)|chang(?:e|es|ing) key)\b"
_KEY_CHANGE = (
    rf"{START}(?:(?:then )?{_MODULATES}:?(?: from (?P<from>{_KEY}))?"
    rf"(?: (?P<way>up|down))?(?: (?:by )?{INTERVAL}\b(?: (?P<after>up|down))?)?"
    rf"(?: (?:to|into) (?P<target>{_KEY}))?"
    rf"|{_OPENS_IN}(?:key: ?|in |(?=\S+ m[ai]))(?P<start>{_KEY})"
    rf"(?:{_ARROW}|{_THEN}"
    rf"(?:(?:{_MOVES}|{_MODULATES})(?: up| down)? (?:to|into) |end(?:s|ing)? in |(?<=then )(?:in )?))"
    rf"(?P<to>{_KEY})){_WHEN}"
)
_SPEEDS = (
    r"(?:(?P<gradually>(?:speed|pick|ramp)(?:s|ing)? up|slow(?:s|ing)?(?: down)?|accelerat(?:e|es|ing))"
    rf"|(?:an? )?tempo (?:change|shift)s?|chang(?:e|es|ing) tempo|{_MOVES})"
)
_BPM = r"\d{2,3}(?:\.\d+)?"
_TEMPO_CHANGE = (
    rf"{START}(?:{_OPENS_IN}(?:at )?(?P<start>{_BPM}) ?bpm(?:{_ARROW}|{_THEN})|(?:then )?)"
    rf"(?:{_SPEEDS}(?: from (?P<from>{_BPM})(?: ?bpm)?)? to "
    r"|(?(start)(?:(?<=then )|(?<=[>→] )|(?<=[>→]))(?:at )?|(?!)))"
    rf"(?P<to>{_BPM})(?: ?bpm\b|(?(start)(?!\w| ?(?:sec|bar|min))|(?!))){_WHEN}"
)
_NOT_THE_PIECE = rf"{NEGATION}(?: [\w-]+){{0,2}} |\b(?:to|then|and|or) \d+(?: ?bpm)?,? |(?:→|>) ?"
_MORE_FOLLOWS = rf"{_ARROW}|,? (?:(?:and )?(?:then|back)|or)\b| (?:at|in|on|for|from|until) (?:the|bar|about|\d+:)"


def key_changes(text: str) -> Iterator[Finding]:
    if (match := _only(all_of(_KEY_CHANGE, text, needs=r"key|modulat|then|to |end|[>→]"))) and _is_of_the_key(match):
        start, to = match["start"] or match["from"], match["to"] or match["target"]
        fields: dict[str, object] = {"to": to and _key(to)}
        steps = semitones_in(match) if match["unit"] else 0
        if steps % 1 == 0 and 0 < steps < 12:
            fields["semitones"] = -steps if "down" in (match["way"], match["after"]) else steps
        vague = bool((match["way"] or steps) and not (to or "semitones" in fields))
        yield from _findings(match, "key_change", fields, start and _key(start), tonal.keys, says_more=vague)


def _is_of_the_key(match: re.Match[str]) -> bool:
    """A filter and a voice modulate too."""
    names_one = match["to"] or match["target"] or match["unit"] or "key" in match[0].lower()
    return bool(names_one) or preceded(match, r"\b(?:key|that|it|which) ")


def tempo_changes(text: str) -> Iterator[Finding]:
    if match := _only(all_of(_TEMPO_CHANGE, text, needs=r"\d\d")):
        start = match["start"] or match["from"]
        fields, opening = {"to": {"bpm": float(match["to"])}}, start and {"bpm": float(start)}
        gradual = bool(match["gradually"]) and not (match["bar"] or moment_s(match))
        yield from _findings(match, "tempo_change", fields, opening, tempos, says_more=gradual)


def _only(matches: list[re.Match[str]]) -> re.Match[str] | None:
    """Several changes stay wishes, and so does one with more to it than was read."""
    if len(matches) != 1 or preceded(match := matches[0], _NOT_THE_PIECE):
        return None
    return match if followed(match, GOES_ON) and not followed(match, _MORE_FOLLOWS) else None


def _findings(
    match: re.Match[str],
    kind: str,
    fields: Fields,
    start: Fields | str | None,
    scanner: Callable[[str], Iterator[Finding]],
    *,
    says_more: bool,
) -> Iterator[Finding]:
    """A value that the request gives elsewhere is the one before the change, and does not hold throughout."""
    stated = [each for each in scanner(cover(match.string, [match.span()], NAME)) if each.kind and not each.weak]
    if len(stated) > 1 or (stated and start and stated[0].fields != start):
        return
    when = {"bar": match["bar"] and number(match["bar"]), "at_s": moment_s(match) or None}
    fields = {**fields, **when, "start": stated[0].fields if stated else start}
    yield Finding(*match.span(), kind, fields, says_more=says_more or bool(match["roughly"]))
    yield from (Finding(each.start, each.end, kind, fields) for each in stated)


def _key(words: str) -> Fields:
    return next(tonal.keys(f"key: {words}")).fields


SCANNERS = (key_changes, tempo_changes)
