"""Scanners for what a teacher or a player asks of the page: grades, transposing instruments, pickups and marks."""

import re
from collections.abc import Iterator

from mira.lexicon import instruments, styles
from mira.planning.parser import tonal
from mira.planning.parser.findings import CLOSES, GOES_ON, OPENS, VALUE, Finding, followed, pattern, preceded
from mira.planning.parser.numbers import NUMBER, TO, number

TEACHING = r"\b(?:sight[- ]?read\w*|(?:my|an?) (?:\w+ )?(?:student|pupil)s?\b(?! film)|five[- ]finger pos)"
FOR_PLAYERS = (
    rf"{TEACHING}|\b(?:grade \d|[ée]tude|sheet music|lead sheet|score and parts"
    r"|easy to (?:play|read)|pdfs?)\b"
)
"""Words that show that somebody is to play the piece from the page."""
CONCERT_PITCH = r"\b(?:concert|sounding)(?: (?:pitch|key)\b|(?= (?:in )?(?-i:[A-G])[#b]?\b|\)|$|[,.]))"

# These scanners run before all others, so a value that is already covered is one of theirs.
_NOTATED = rf"{FOR_PLAYERS}|{VALUE}|\b(?:bars?|measures?|slurs?|notation|marked|markings?)\b"
_PITCH_NAME = r"(?P<letter>[A-G])(?P<flat>b|[- ]?flat)?"
_PITCH_BEFORE = rf"(?<![\w#'])(?<!\bin )(?<!\bof ){_PITCH_NAME}[- ]\Z"
_PITCH_AFTER = (
    rf" (?:in |\((?:in )?){_PITCH_NAME}(?![\w#'])"
    r"(?![- ]?(?:sharp|flat|maj|min|harmonic|pentatonic|blues|\w+ian\b))\)?"
)
_WORK = r"(?:[- ](?:sight[- ]?reading|level|standard|piece|test|exercise|study)s?\b)*"
_GRADE = (
    rf"\b(?:(?:at |for )?(?:abrsm|trinity|rcm|ameb) )?"
    rf"(?<!\w-)grade[- :]{{0,2}}(?P<level>{NUMBER})(?!{TO}\d|/| or \d){_WORK}"
)
_LEVELS = {"very easy": 1, "easy": 2, "beginner": 1, "elementary": 2, "intermediate": 4, "advanced": 7}
_HARDEST_EASY = 2
_LEVEL = (
    rf"\b(?:for (?:an? )?(?:(?:complete|absolute|total|young) )?(?=beginner))?(?P<word>{'|'.join(_LEVELS)})'?s?'?"
    r"(?P<sure> to (?:play|read|sight[- ]?read)|(?:[- ](?:level|sight[- ]?reading))+)?\b"
)
_PLAYED = r" (?:(?:solo )?(?:piece|study|exercise|[ée]tude|duet|arrangement)s?|solo)\b"
_NOTE_VALUES = {
    r"sixteenth|16th|semiquaver": 0.25,
    r"eighth|8th|quaver": 0.5,
    r"quarter|crotchet": 1,
    r"half|minim": 2,
}
_VALUE = "|".join(_NOTE_VALUES)
_SIZE = rf"(?:(?:{NUMBER}|an?|single)[- ])?(?:(?:half[- ](?:an? )?)?beats?|(?:{_VALUE})s?(?:[- ]notes?)?)"
_PICKUP = (
    r"\b(?:(?:start|begin|open)\w* (?:with|on) (?:an? )?)?"
    rf"(?:(?P<before>{_SIZE}) )?(?P<word>pick-?ups?|anacrus[ie]s|up-?beats?)(?: (?:bar|measure|note)s?)?"
    rf"(?: of (?P<after>{_SIZE}))?\b"
)
_REFUSED = r"\b(?:no|not|never|without|avoid\w*|don't|nor)\b[^,.;]{0,30}"
_MARK = r"(?:p{1,3}|f{1,3}|m[pf]|pianissimo|piano(?= (?:and|to) forte)|mezzo[- ](?:piano|forte)|forte|fortissimo)\b"
_MARKS = rf"(?-i:{_MARK}(?:(?:,? (?:and|to|&) |, ?|/){_MARK}){{0,7}})"
_DYNAMICS = (
    rf"\b(?:(?P<before>{_MARKS}) )?(?:dynamics|dynamic mark(?:ing)?s)(?:(?::| from| of)? \(?(?P<after>{_MARKS})\)?)?"
    rf"|\bmarked (?P<marked>{_MARKS})"
)
_IN_LETTERS = {"pianissimo": "pp", "piano": "p", "forte": "f", "fortissimo": "ff"}
_MARKINGS = {
    "slur": r"slur(?:s|red(?: notes| pairs)?)|phrase marks|legato",
    "staccato": r"staccat[oi]s?",
    "tenuto": r"tenut[oi]s?",
    "accent": r"accents|accent(?= mark)",
    "fermata": r"fermatas?",
    "articulation": r"articulations?",
}
_FIVE_FINGERS = r"\b(?:five|5)[- ]finger(?:ed)?(?: (?:hand )?(?:position|pattern|range)s?)?\b"
_STRETCHES = {"fifth": 7, "sixth": 9, "seventh": 11, "octave": 12, "ninth": 14, "tenth": 16}
_REACH = (
    r"\b(?:(?P<small>small hands?)|playable (?:hand )?(?:spans?|stretches|chords)"
    r"|(?:no (?:hand )?(?:stretch(?:es)?|spans?|chords?) (?:(?:wider|bigger|larger|more) than|over|beyond)"
    rf"|(?:hand spans?|stretch(?:es)?) (?:of )?(?:at most|up to|within)) an? (?P<interval>{'|'.join(_STRETCHES)}))\b"
)
_SHEETS = (
    r"\b(?:(?:export|deliver|print)(?:ed)? )?(?:(?:the )?(?:sheet music|(?:full )?score(?: and parts)?|parts) )?"
    r"(?:(?:as|in|to) (?:an? )?)?(?:printable )?pdfs?(?: (?:files?|format|score|parts|sheet music))?\b"
    r"|\b(?:sheet music|score and parts|(?:printable|printed) (?:score|parts))\b"
)


def transpositions(text: str) -> Iterator[Finding]:
    """The key that an instrument is built in. Only that is claimed, and the name is left to be an instrument."""
    wants_a_key = _wants_a_key(text)
    for mention in instruments.find(text):
        built_in = dict(mention.entry.pitched_in)
        if built_in.keys() <= {"C"}:
            continue
        before = pattern(_PITCH_BEFORE).search(text, max(0, mention.start - 8), mention.start)
        after = pattern(_PITCH_AFTER).match(text, mention.end)
        for match in filter(None, (before, after)):
            name = match["letter"].upper() + ("b" if match["flat"] else "")
            # In "ska with trumpet in D" the piece is likelier to be in D than the trumpet.
            may_be_the_key = wants_a_key and match is after and name != next(iter(built_in))
            if may_be_the_key:
                continue
            if name in built_in and (name != "A" or _is_the_note_a(match, is_before=match is before)):
                fields = {"instrument": mention.entry.name, "semitones": built_in[name]}
                start, end = (match.start(), match.end() - 1) if match is before else (match.start() + 1, match.end())
                yield Finding(start, end, "transposition", fields, label=f"{mention.entry.name} in {name}")
                break


def _wants_a_key(text: str) -> bool:
    """Whether the request is for listeners of a genre, and has only one thing that could be its key."""
    has_genre = any(style.kind == "genre" for style in styles.wanted(text))
    return has_genre and not pattern(FOR_PLAYERS).search(text) and len(list(tonal.keys(text))) == 1


def _is_the_note_a(match: re.Match[str], *, is_before: bool) -> bool:
    if is_before:
        return match["letter"] == "A" and preceded(match, r"(?-i:\b(?:for|solo|an|the)) ")
    return followed(match, GOES_ON) or match[0].endswith(")")


def grades(text: str) -> Iterator[Finding]:
    for match in pattern(_GRADE).finditer(text):
        if (level := number(match["level"])) in range(1, 9):
            yield Finding(*match.span(), "grade", {"level": level})
    for match in pattern(_LEVEL).finditer(text):
        if _is_a_level(match):
            level = _LEVELS[match["word"].lower()]
            fields = {"level": level, "or_easier": level <= _HARDEST_EASY}
            yield Finding(*match.span(), "grade", fields, weak=True, label=f"{match['word'].lower()} (Grade {level})")


def _is_a_level(match: re.Match[str]) -> bool:
    """Some of these words speak of the sound, as in "easy listening" and "an easy groove"."""
    if match["sure"]:
        return True
    if match[0].lower().startswith("for"):
        return followed(match, GOES_ON) or _before_an_instrument(match)
    is_notated = bool(pattern(_NOTATED).search(match.string))
    if _before_an_instrument(match):
        return (
            is_notated
            or match["word"].lower() == "beginner"
            or followed(match, rf" [\w ]{{1,20}}?{_PLAYED}| piano{GOES_ON}")
        )
    stands_alone = preceded(match, rf"{OPENS}|\b(?:keep|make) it ") and followed(match, CLOSES)
    return followed(match, _PLAYED) or (
        is_notated and (stands_alone or followed(match, r" (?:\w+ )?(?:tune|melody|for)\b"))
    )


def _before_an_instrument(match: re.Match[str]) -> bool:
    return any(mention.start == 1 for mention in instruments.find(match.string[match.end() : match.end() + 32]))


def pickups(text: str) -> Iterator[Finding]:
    for match in pattern(_PICKUP).finditer(text):
        size = match["before"] or match["after"]
        if preceded(match, _REFUSED) or not followed(match, GOES_ON):
            continue
        if match["word"].lower().startswith("up"):
            is_meant = size or preceded(match, r"\b(?:with|on) (?:an|the) ")
        else:
            is_meant = not preceded(match, r"\b(?:neck|bridge|coil|guitar|piezo|humbucker|old|my|tempo|energy) ")
        if is_meant:
            yield Finding(*match.span(), "pickup", _size(size.lower()) if size else {})


def _size(words: str) -> dict[str, float]:
    counted = pattern(NUMBER).match(words)
    times = number(counted[0]) if counted and not words.startswith("th", counted.end()) else 1
    if "beat" in words:
        return {"beats": times / 2 if "half" in words else times}
    return {"quarters": times * next(value for name, value in _NOTE_VALUES.items() if pattern(name).search(words))}


def dynamics(text: str) -> Iterator[Finding]:
    """Without marks, "wide dynamics" is about the sound, and only a plain "with dynamics" about the page."""
    for match in pattern(_DYNAMICS).finditer(text):
        named = match["before"] or match["after"] or match["marked"] or ""
        is_plain = preceded(match, rf"{OPENS}|\b(?:with|and|add|include|some) ") and followed(match, GOES_ON)
        if named or "mark" in match[0].lower() or (is_plain and pattern(_NOTATED).search(text)):
            words = re.findall(r"mezzo.\w+|\b(?!and\b|to\b)\w+", named)
            marks = [f"m{word[6]}" if word.startswith("mezzo") else _IN_LETTERS.get(word, word) for word in words]
            yield Finding(*match.span(), "dynamics", {"marks": list(dict.fromkeys(marks))})


def markings(text: str) -> Iterator[Finding]:
    """Only where the request speaks of the page, since "staccato strings" asks for a sound."""
    if not pattern(_NOTATED).search(text):
        return
    for name, words in _MARKINGS.items():
        for match in pattern(
            rf"\b(?P<no>(?:no|without) )?(?:some |an? )?(?:{words})(?: (?:note|mark(?:ing)?)s?)?\b"
        ).finditer(text):
            if preceded(match, rf"{OPENS}|\b(?:with|and|add|include|use) ") and followed(match, GOES_ON):
                yield Finding(*match.span(), "marking", {"name": name, "present": not match["no"]})


def hands(text: str) -> Iterator[Finding]:
    for match in pattern(_FIVE_FINGERS).finditer(text):
        if not followed(match, r" (?:death|discount)"):
            yield Finding(*match.span(), "five-finger")
    for match in pattern(_REACH).finditer(text):
        if followed(match, GOES_ON):
            interval = match["interval"] or ("sixth" if match["small"] else "octave")
            yield Finding(*match.span(), "reach", {"semitones": _STRETCHES[interval.lower()]})


def sheets(text: str) -> Iterator[Finding]:
    yield from (Finding(*match.span(), "pdf") for match in pattern(_SHEETS).finditer(text))
    yield from (Finding(*match.span(), "qualifier", {"of": "key"}) for match in pattern(CONCERT_PITCH).finditer(text))


SCANNERS = (transpositions, pickups, grades, dynamics, markings, hands, sheets)
