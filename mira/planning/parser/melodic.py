"""Scanners for the rules a melody keeps: note lengths, leaps and form."""

import re
from collections.abc import Iterator

from mira.planning.parser.findings import (
    ALLOWED,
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
from mira.planning.parser.numbers import NUMBER, START, number

_QUARTERS = {
    r"sixty[- ]fourth|64th|hemidemisemiquaver": 1 / 16,
    r"thirty[- ]second|32nd|1/32|demisemiquaver": 1 / 8,
    r"sixteenth|16th|1/16(?:th)?|semi-?quaver": 1 / 4,
    r"eighth|8th|1/8(?:th)?|quaver": 1 / 2,
    r"quarter|1/4|crotchet": 1,
    r"half|halve|1/2|minim": 2,
    r"whole|semibreve": 4,
    r"breve": 8,
}
_VALUE = (
    r"(?:(?P<count>\d{1,2}(?:\.\d{1,4})?)-quarter"
    rf"|(?P<kind>dotted[- ]|triplet[- ])?(?P<name>{'|'.join(_QUARTERS)}))"
    r"s?(?:[- ]notes?)?(?P<triplets>[- ]triplets?)?\b"
)
_ANY_VALUE = re.sub(r"\?P<\w+>", "?:", _VALUE)
_ONLY = (
    r"(?:(?:only|just|solely|exclusively|entirely|purely|strictly|all)(?: (?:uses?|using|in|of|with|from))?"
    r"|nothing (?:but|except|other than)|no (?:notes|note values|durations) (?:but|except|other than)"
    r"|(?:restrict|limit|confine|stick|keep)\w*(?: (?:it|yourself|the \w+|rhythms?|durations|note \w+))? to"
    r"|(?:every|each|all) (?:note|duration|note (?:value|length))s? "
    r"(?:is|are|lasts?|(?:must|should) (?:be|last))(?: either)?"
    r"|(?:allowed |permitted )?(?:rhythms?|durations|note (?:values|lengths|durations))(?: allowed)?"
    r"(?: ?[:=]| are| (?:must|should) be)(?: only)?)"
)
_RHYTHM = (
    rf"{START}(?P<only>{_ONLY} (?:an? )?)?(?P<values>{_ANY_VALUE}"
    rf"(?:-?(?:,? (?:and|or|&|plus) (?:an? )?|, ?| ?[/+] ?){_ANY_VALUE}){{0,31}})"
    r"(?: (?:rhythms?|values|durations))?"
    r"(?P<after>,? (?:only|exclusively|throughout|alone)\b(?! \w)| only\b|,? (?:and )?nothing else\b"
    rf"| (?:is|are) the only (?:note )?(?:value|length|duration|one)s?(?: {ALLOWED})?\b)?"
)
_USING = rf"(?:{OPENS}|\b(?:{PIECE}|and|that|should|must|please) )(?:us(?:e|es|ing)|made (?:up )?of|consisting of) "
_BANNING = (
    r"\b(?:(?P<floor>(?:nothing|no notes?) (?:shorter|faster|quicker|smaller) than(?: an?)?)"
    r"|no|without|avoid|(?:don't|do not|never) use)(?: any)? \Z"
)
_USUAL_QUARTERS = (0.25, 0.5, 1, 1.5, 2, 3, 4)
_SHORT_QUARTERS = (0.125, 0.25, 0.333, 0.5, 0.667, 0.75)
_NO_RESTS = r"\b(?:no|without(?: any)?|n?or|avoid) rests\b"

_INTERVALS = {
    r"semitone|half[- ](?:step|tone)": 1,
    r"(?:whole[- ])?(?:tone|step)|second|2nd": 2,
    r"third|3rd": 4,
    r"fourth|4th": 5,
    r"tritone": 6,
    r"fifth|5th": 7,
    r"sixth|6th": 9,
    r"seventh|7th": 11,
    r"octave|8ve": 12,
    r"ninth|9th": 14,
    r"tenth|10th": 16,
    r"twelfth|12th": 19,
}
_MAJOR_SCALE = (0, 2, 4, 5, 7, 9, 11, 12)
_INTERVAL = (
    rf"(?:(?:an? |the |(?P<count>{NUMBER})[- ]?)?(?:(?P<quality>perfect|major|minor|augmented|diminished)[- ])?"
    rf"(?P<interval>{'|'.join(_INTERVALS)})s?\b"
    rf"|(?:an? )?(?-i:(?P<short>[PMm][2-8]))\b|(?P<bare>\d{{1,4}})(?: ?st\b|(?={CLOSES})))"
)
_LEAP_NOUN = r"(?:leap|jump|interval|skip)(?:s|ing|ping)?"
_WIDER = r"(?:(?:larger|bigger|wider|greater|more|further|farther) than|over|above|beyond|exceed(?:s|ing)?)"
_NEIGHBOURS = r"(?:consecutive|adjacent|successive|neighbou?ring) (?:melody )?(?:notes|pitches|tones)"
_NOTE_TO_NOTE = (
    rf"(?:between (?:(?:any )?two )?(?:{_NEIGHBOURS}|(?:melody )?notes)|from (?:one )?note to (?:the next|note)"
    r"|at a time|(?:of|from) the (?:(?:previous|preceding|last) (?:one|note)|(?:one|note) before(?: it)?))"
)
_BETWEEN_NOTES = rf"(?: {_NOTE_TO_NOTE})?"
_LINK = (
    r"(?: (?:in the melody|size|of|by|that|is|are|may|must|should|can|be|stay|kept|ever|allowed|any"
    r"|differ|lie|span|cover))*"
)
_NO = r"(?:no|not|never|nothing|without|avoid|avoiding|don't|do not|cannot|(?:ca|must|should)n't)"
_LEAP = (
    rf"\b(?:{_NO}(?: (?:any|use|make|single|melodic|melody))* "
    rf"(?:{_LEAP_NOUN}|steps?|moves?){_BETWEEN_NOTES}{_LINK} {_WIDER} "
    rf"|nothing (?:wider|bigger|larger|greater) than |{_NO} (?:two )?{_NEIGHBOURS}{_LINK} {_WIDER} "
    rf"|(?P<unnamed>(?:mov(?:e|es|ing) (?:by )?)?(?:at most|up to|within|{_NO} {_WIDER}) )"
    rf"|(?:max(?:imum|\.)?|largest|biggest|widest)(?: melodic| {ALLOWED})* {_LEAP_NOUN}"
    rf"(?: size| {ALLOWED})?{_BETWEEN_NOTES}{IS}"
    rf"|(?:(?:limit|restrict|cap)(?: all)? (?:melodic )?{_LEAP_NOUN} (?:to|at) (?:at most )?)"
    rf"|(?:melodic )?(?:{_LEAP_NOUN}|{_NEIGHBOURS}|(?:distance|gap)s?(?= between))"
    rf"{_BETWEEN_NOTES}{_LINK}:? "
    rf"(?:{_NO}(?: to| go)?{_LINK} {_WIDER}|at most|up to|within|(?:limited|restricted) to|capped at|max(?:imum)?|<=|≤"
    r"|(?P<strict>(?:smaller|less|narrower) than|under|below|<)) ?"
    rf"|(?P<open>(?:melodic )?{_LEAP_NOUN}(?: of| to)? )|(?P<from>{_NO} {_LEAP_NOUN} of ))"
    rf"{_INTERVAL}(?P<or_less> (?:or (?:less|smaller|narrower)|at (?:the )?most|max(?:imum)?)\b)?"
    r"(?P<or_more> or (?:more|larger|wider|bigger|greater)\b)?"
    rf"(?: apart\b)?(?P<between> {_NOTE_TO_NOTE})?"
)
_STEPWISE = (
    r"\b(?:(?:(?:strictly|only|entirely|purely) )?(?:step-?wise|step wise|(?:mov(?:e|es|ing)|motion)(?: only)? by step)"
    r"(?: (?:melodic )?(?:motion|movement))?(?: only)?|steps only"
    r"|(?:no|without(?: any)?) (?:melodic )?(?:leaps|jumps|skips)(?: or (?:leaps|jumps|skips))?"
    rf"(?={GOES_ON}| at all))\b"
)
_MOSTLY = r"\b(?:mostly|mainly|largely|generally|predominantly|primarily|often|some|descend\w*|ascend\w*)(?: \w+)? "

_FORM_WORD = r"(?:song form|form|structure|pattern|scheme)"
_FORM = (
    rf"(?<![\w#'-])(?P<label>(?:form|structure){IS})?\"?"
    r"(?P<form>[A-Z]{2,16}|[A-H](?:-[A-H]){1,15}|[A-H](?: [A-H]){2,15})\"?"
    rf"(?![\w#'])(?P<noun>[- ]{_FORM_WORD}\b(?!:))?"
)
_UNIT_NOUN = r"(?:unit|phrase|section|part|strain|segment|block|letter)"
_UNIT = (
    rf"{START}(?:(?:{NUMBER} )?(?P<before>{NUMBER})[- ](?:bar|measure) {_UNIT_NOUN}s?\b"
    rf"|(?:(?:each|every) {_UNIT_NOUN}|(?:{NUMBER} )?{_UNIT_NOUN}s)(?: (?:of|is|are|being|lasting|lasts))?:? "
    rf"(?P<after>{NUMBER}) (?:bars|measures)(?: long| each)?\b"
    rf"|(?P<each>{NUMBER}) (?:bars|measures) (?:each|(?:per|a|for each|in each) {_UNIT_NOUN})\b)"
)


def rhythms(text: str) -> Iterator[Finding]:
    for match in pattern(_RHYTHM).finditer(text):
        # "Just half" and "only a quarter" are amounts.
        notes = pattern(r"note|s\b|quaver|crotchet|minim|breve").search(match["values"]) or ":" in match[0]
        if not notes or followed(match, r" of\b| ?=| equals") or preceded(match, r"\balla "):
            continue
        quarters = [_quarters(value) for value in pattern(_VALUE).finditer(match["values"])]
        # One value after "use" is an ingredient. Several are the whole stock.
        stock = len(quarters) > 1 and preceded(match, _USING) and followed(match, GOES_ON)
        if (match["only"] or match["after"] or stock) and not preceded(match, r"\b(?:almost|nearly) "):
            yield Finding(*match.span(), "rhythm", {"quarters": quarters})
        elif ban := _ban(match, quarters):
            yield ban
        else:
            yield Finding(*match.span())


def _ban(match: re.Match[str], banned: list[float]) -> Finding | None:
    """A ban leaves all else, and the other usual values to write with. To ban a short one bans the shorter too."""
    words = pattern(_BANNING).search(match.string, max(0, match.start() - 48), match.start())
    if (
        words is None
        or not followed(match, rf"{CLOSES}| (?:please|at all|and no|n?or rests)\b")
        or preceded(words, r"\balmost ")
    ):
        return None
    if words["floor"]:
        allowed = [value for value in _USUAL_QUARTERS if value >= min(banned)]
        shorter = sorted(value for value in {*_SHORT_QUARTERS, *_USUAL_QUARTERS} if value < min(banned))
        banned = [max((value for value in shorter if value <= 0.5), default=1 / 16), *(v for v in shorter if v > 0.5)]
    else:
        floor = max((value for value in banned if value in (1 / 16, 1 / 8, 1 / 4, 1 / 2)), default=0)
        allowed = [value for value in _USUAL_QUARTERS if value > floor and value not in banned]
    label = match.string[words.start() : match.end()]
    fields = {"quarters": allowed, "banned": () if pattern(_NO_RESTS).search(match.string) else banned}
    return Finding(words.start(), match.end(), "rhythm", fields, weak=True, label=label) if allowed else None


def _quarters(value: re.Match[str]) -> float:
    if value["count"]:
        return float(value["count"])
    quarters = next(length for source, length in _QUARTERS.items() if pattern(source).fullmatch(value["name"]))
    kind = (value["kind"] or value["triplets"] or "").lower()
    return round(quarters * 2 / 3, 3) if "triplet" in kind else quarters * (1.5 if kind else 1)


def leaps(text: str) -> Iterator[Finding]:
    for match in pattern(_LEAP).finditer(text):
        if (match["open"] and not match["or_less"]) or (match["from"] and not match["or_more"]):
            continue
        # "At most an octave" could as well be the range.
        if match["unnamed"] and not match["between"]:
            continue
        # "Smaller than a fifth" and "no leaps of a fifth or more" both rule the fifth out.
        semitones = _semitones(match) - bool(match["strict"] or match["from"])
        yield Finding(*match.span(), "leap", {"semitones": semitones})
    for match in pattern(_STEPWISE).finditer(text):
        if not preceded(match, _MOSTLY) and not followed(match, r" bass"):
            yield Finding(*match.span(), "leap", {"semitones": 2}, weak=True)


def _semitones(match: re.Match[str]) -> float:
    """An interval with no quality is the major or perfect one, so that "a third" allows both thirds."""
    if match["bare"]:
        return int(match["bare"])
    if short := match["short"]:
        return _MAJOR_SCALE[int(short[1]) - 1] - (short[0] == "m")
    size = next(size for source, size in _INTERVALS.items() if pattern(source).fullmatch(match["interval"]))
    diminished = -1 if size % 12 in (0, 5, 7) else -2
    change = {"minor": -1, "augmented": 1, "diminished": diminished}.get((match["quality"] or "").lower(), 0)
    return (size + change) * (number(match["count"]) if match["count"] else 1)


def structures(text: str) -> Iterator[Finding]:
    """A form whose unit is not stated is reported without one, to be fitted to the length."""
    forms = [match for match in pattern(_FORM).finditer(text) if _is_form(match)]
    unit = pattern(_UNIT).search(text) if forms else None
    size = {"unit_bars": number(unit["before"] or unit["after"] or unit["each"])} if unit else {}
    for match in forms:
        fields = {"form": re.sub("[- ]", "", match["form"]).upper(), **size}
        yield Finding(*match.span(), "structure", fields)
        if unit and match is forms[0]:
            yield Finding(*unit.span(), "structure", fields)


def _is_form(match: re.Match[str]) -> bool:
    """A form brings in its letters in order from A. Unannounced, it also repeats one, and is not a word or a band."""
    form = re.sub("[- ]", "", match["form"]).upper()
    if match["form"].isupper() and match["noun"] == " form" and followed(match, r" in \d+-bar units"):
        return True
    letters = "".join(dict.fromkeys(form))
    if (
        not "ABCDEFGH".startswith(letters)
        or followed(match, r" rhym")
        or preceded(match, r"rhym\w+(?: scheme| pattern)?(?::| at| is| of)? ")
    ):
        return False
    if match["label"] or match["noun"]:
        return True
    return 1 < len(letters) < len(form) and form != "ABBA" and (match["form"].isupper() or len(form) > 3)


SCANNERS = (leaps, rhythms, structures)
