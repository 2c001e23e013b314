"""Cutting a request into phrases, and working out which are negated and which speak of only a part of the piece."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from mira.lexicon import styles
from mira.planning.reading.findings import INSTRUMENT, VALUE, cover, pattern
from mira.planning.reading.scanning import Scan
from mira.planning.reading.wishes import has_content

NEGATOR = (
    r"(?:(?:(?:do|does|must|should|shall|can|will) ?not|(?:do|does|must|should|ca|wo)n'?t|never)"
    r"(?: (?:want|need|like|use|add|include|have|contain|feature|put|be|to|hear|make|it))*"
    r"|no(?! one\b| matter\b)(?: need for| use of)?|not|without|w/o|avoid(?:s|ing)?|exclud(?:e|es|ing)|omit(?:ting)?|skip|sans"
    r"|minus|zero|neither|nothing|none of|leave out|remove|(?:lose|ditch|hold)(?= the \x02)|free (?:of|from)|instead of|in place of"
    r"|rather than|(?:stay away|away) from|steer clear of|i hate|negative prompt)"
)
_NOT_NEGATING = r"(?! (?:only|just|but|except|other than|forget|without|skip|omit|leave out)\b)"
NEGATION = rf"(?<![\w'-])(?<!not )(?<!n't )(?<!never )(?>{NEGATOR}(?![\w'/])){_NOT_NEGATING}"

_SECTION = (
    r"(?:intro|introduction|outro|verses?|chorus(?:es)?(?! (?:effect|pedal))|bridge|breakdown|coda|interlude|refrain|climax"
    r"|finale|middle eight|(?:first|second|last|other) (?:half|part)|(?:section|part) (?:\d|one|two|(?-i:[A-D]))"
    r"|(?-i:[A-D])[- ](?:section|part)|(?:middle|each|every|first|second|last|one) (?:section|phrase)"
    r"|\x01 (?:section|drop|break|build-?up|solo|ending|fill)s?)"
)
_A_TIME = (
    r"(?:(?:at|in|near|for|towards?|by|from|during) the (?:very )?(?:start|beginning|end|ending|opening|middle|drop|peak)(?! of)"
    r"|(?:at|from) (?:bar|measure) \d+|(?:bars|measures) \d+ ?(?:-|to) ?\d+|at \d+:\d\d|at first|initially|halfway|midway|until|till"
    r"|(?:first|last|final|after|before) \x01+|later(?: on)?|afterwards|eventually"
    r"|enter(?:s|ing)?(?! (?:a|the)\b)|(?:com(?:e|es|ing)|kick(?:s|ing)?|join(?:s|ing)?) in|joins?|drop(?:s|ping)? out)"
)
_PART = rf"(?<![\w-])(?:pre-)?(?:{_SECTION}|{_A_TIME})(?![\w-])"
_CHANGE = (
    r"(?:(?:start|begin|open)(?:s|ing|ning)?(?: off| out)?(?= (?:with|in|at|slow|quiet|soft|without|\x01))"
    r"|(?:end|finish|clos|conclud)(?:e|s|es|ing)?(?= (?:with|in|at)\b)|then|followed by|modulat(?:e|es|ing|ion)"
    r"|(?:speed|slow|ramp)(?:s|ing)? (?:up|down|to)|accelerat\w+|accelerando|ritardando|key change|tempo change"
    r"|(?:switch|shift|chang|mov|transition|build|ris|go|drop|increas|slow)(?:e|s|es|ing)?(?: up| back)? (?:to|into|from|between)"
    r"|alternat(?:e|es|ing)|occasional(?:ly)?(?= \x01| bars?))"
)
_WHOLE_PIECE_INTRO = (
    r"\b(?:podcast|youtube|channel|video|show|stream|vlog|radio|tv|news|game|series|logo) (?P<after>intro|outro)\b"
    r"|\b(?P<before>intro|outro)(?= (?:music|theme|jingle|song|track|tune|sting|for)\b)"
    r"|\A[^,.;:\n]{0,40}?(?<!the )(?P<only>intro|outro)(?= in \x01| at \x01)|(?P<form>verse[-/ ]chorus)"
)

_SENTENCE_END = (
    r"[\n;!?|]+|(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bfeat)(?<!\bSt)(?<!\bMr)(?<!\bDr)\.+(?!\w)|\.(?=(?-i:[A-Z][a-z]))"
)
_CLAUSE_END = r"(?<!\d),|,(?!\d)|[—()\[\]{}•]|:(?!\d)|:(?<!\d:)| -+ | / "
_JOINT = (
    r" (?:and|&|\+|plus|but|with|featuring|using|including|that|which|while|whose|over|accompanied by|backed by|except|other than"
    rf"|for|on|played (?:by|on)|n?or)(?= )|/(?=\x02)| (?=(?:just|only) \x02|{NEGATION}|{_CHANGE}\b)"
)
_TELLING = r"\b(?:about|depict\w*|evok\w+|between|tell\w*|describ\w+|theme of|themes of|feeling of|story|like|lyrics)\b"
_LEANS_ON_NEXT = (
    r"\b(?:ideal|perfect|suitable|good|great|fit|designed|intended|tailored|made|meant|ready|used?|written|looking|need"
    r"|paired|layered|fused|blended|combined|mixed|filled|infused|saturated|imbued|soaring|feeling|sense)\Z"
)
_NAMES_INSTRUMENT = r" ?(?:(?:an?|the|any|solo|two) )?\x02"
_BARE = r" ?(?:(?:an?|the|any) )?\x02+(?: (?:please|at all|either))? ?"
_CONTEXT_CHARACTERS = 120


@dataclass(frozen=True, slots=True)
class Phrase:
    """A stretch of the request that says one thing."""

    start: int
    end: int
    joint: str = ""
    """The word or sign that ties it to the phrase before."""
    carried_negation: bool = False
    """A negation in an earlier phrase reaches this one, as it does "bass" in "no drums or bass"."""
    partial: bool = False
    """It speaks of one section or of a change, and not of the whole piece."""


def phrases(scan: Scan) -> list[Phrase]:
    shape = _grammar(scan)
    return [phrase for sentence in _cut(shape, 0, len(shape), _SENTENCE_END) for phrase in _sentence(shape, sentence)]


def _grammar(scan: Scan) -> str:
    """The scan's shape, less the words that only look like grammar: "rock and roll", "podcast intro"."""
    shape = scan.shape
    fixed = [
        (mention.start, mention.end)
        for mention in styles.find(shape)
        if " and " in shape[mention.start : mention.end].lower()
    ]
    fixed += [
        match.span()
        for match in pattern(r"\b(?:drum (?:and|&) bass|call and response|back and forth)\b").finditer(shape)
    ]
    fixed += [match.span(match.lastgroup or 0) for match in pattern(_WHOLE_PIECE_INTRO).finditer(shape)]
    return cover(shape, fixed, "x")


def _cut(shape: str, start: int, end: int, source: str) -> Iterator[Phrase]:
    joint = ""
    for match in pattern(source).finditer(shape, start, end):
        if shape[start : match.start()].strip():
            yield Phrase(start, match.start(), joint)
        start, joint = match.end(), match[0].strip()
    if shape[start:end].strip():
        yield Phrase(start, end, joint)


def _sentence(shape: str, sentence: Phrase) -> list[Phrase]:
    found: list[Phrase] = []
    under_heading = False
    for clause in _clauses(shape, sentence):
        if _is_heading(shape, clause):
            under_heading = _is_partial(shape, clause) or _has(
                shape, clause, r"\b(?:peak|drop|build|ending|transition)\b"
            )
        aside = clause.joint in ("(", "[") and bool(found) and found[-1].partial
        if under_heading or aside:
            found.append(replace(clause, partial=True))
        else:
            found += _clause(shape, clause)
    return _carry_negations(shape, found)


def _clauses(shape: str, sentence: Phrase) -> list[Phrase]:
    """A yes or no stays with its label, as in "drums: none"."""
    clauses: list[Phrase] = []
    for clause in _cut(shape, sentence.start, sentence.end, _CLAUSE_END):
        answer = pattern(r" ?(?:no|none|off|false|yes|true|on|optional) ?").fullmatch(shape, clause.start, clause.end)
        if clauses and answer and clause.joint in (":", "-", "("):
            clauses[-1] = replace(clauses[-1], end=clause.end)
        else:
            clauses.append(clause)
    return clauses


def _is_heading(shape: str, clause: Phrase) -> bool:
    """Whether the clause sets the subject of those after it: "Chorus:", "In the intro," or "intro, 8 bars:"."""
    if clause.joint in ("(", "[") or clause.end - clause.start > 40:
        return False
    if pattern(r" ?(?:in|during|for) the [\w -]+").fullmatch(shape, clause.start, clause.end):
        return clause.joint == "" and _is_partial(shape, clause)
    colon = pattern(r":| - |(?: ?\([^()\n]{0,40}\)|,[ \x01]{1,30}):").match(shape, clause.end)
    return bool(colon) and not _has(shape, clause, r"\A ?\x01+\Z")


def _clause(shape: str, clause: Phrase) -> list[Phrase]:
    """Once a clause turns to a section or a change, the rest of it belongs to that."""
    found: list[Phrase] = []
    start, joint = clause.start, clause.joint
    for match in pattern(_JOINT).finditer(shape, clause.start, clause.end):
        word = match[0].strip().lower()
        left = shape[max(start, match.start() - _CONTEXT_CHARACTERS) : match.start()]
        right = shape[match.end() : min(clause.end, match.end() + _CONTEXT_CHARACTERS)]
        if _divides(left, word, right):
            found.append(Phrase(start, match.start(), joint))
            # A wish reads better with its "for": "for a night drive".
            start, joint = match.start() if word == "for" else match.end(), word
    found.append(Phrase(start, clause.end, joint))
    first = next((place for place, phrase in enumerate(found) if _is_partial(shape, phrase)), None)
    if first is None:
        return found
    # "Drums and bass enter later" and "no drums or bass in the intro" say it of both.
    while (
        first
        and found[first].joint in ("and", "or", "nor", "")
        and _shares_predicate(shape, found[first - 1], found[first])
    ):
        first -= 1
    return [*found[:first], replace(found[first], end=clause.end, partial=True)]


def _shares_predicate(shape: str, before: Phrase, after: Phrase) -> bool:
    if _has(shape, after, r"\A ?(?:then|followed by)\b"):
        return _has(shape, before, r"[\x01\x02]") and _has(shape, after, r"[\x01\x02]")
    listed = shape[before.end - 1] == INSTRUMENT and _has(shape, after, r"\A ?(?:the )?\x02")
    return listed or (after.joint == "" and _has(shape, before, rf"\A{_BARE}\Z"))


def _divides(left: str, word: str, right: str) -> bool:
    """Whether `word` stands between two things that can be judged apart."""
    negated = bool(pattern(NEGATION).search(left))
    if not has_content(left) and not negated:
        return False
    if word in ("or", "nor", "/"):
        ends_bare = pattern(rf"(?:\A|{NEGATION}){_BARE}\Z").search(left)
        # In "no heavy drums or bass" the adjective may cover both, so the two stay together.
        return bool(negated and (ends_bare or (INSTRUMENT not in left and pattern(_BARE).fullmatch(right))))
    if word == "":
        return not pattern(
            rf"(?:{NEGATOR}|\b(?:is|are|be|absolutely|strictly|almost|gradually|slowly|little or|to))\Z"
        ).search(left)
    if pattern(_LEANS_ON_NEXT).search(left):
        return False
    if word == "on" or word.startswith("played"):
        return bool(pattern(_NAMES_INSTRUMENT).match(right)) and not negated
    return _joins_two_things(left, word, right)


def _joins_two_things(left: str, word: str, right: str) -> bool:
    if pattern(rf" ?(?:{NEGATION}|(?:an? |the )?[\x01\x02])").match(right) and not pattern(r"\bbetween\b").search(left):
        return True
    if pattern(_TELLING).search(left):
        return word in ("with", "featuring", "but") and bool(re.search(r"[\x01\x02]", right))
    if word in ("and", "&", "but"):
        # One adjective is waiting for its noun, as in "warm and smooth texture".
        return left[-1] in (VALUE, INSTRUMENT) or sum(has_content(part) for part in left.split()) > 1
    return True


def _carry_negations(shape: str, found: list[Phrase]) -> list[Phrase]:
    """Take each negation along the list that follows it."""
    carried = list(found)
    place = 0
    while place < len(found):
        reach = _reach(shape, found, place) if _has(shape, found[place], NEGATION) else place
        for listed in range(place + 1, reach + 1):
            carried[listed] = replace(found[listed], carried_negation=True)
        place = reach + 1
    return carried


def _reach(shape: str, found: list[Phrase], place: int) -> int:
    """The last phrase that the negation in `found[place]` covers.

    A comma alone ends it, since "no drums, piano" asks for piano. A list that closes with "or" is covered whole.
    """
    opening = found[place]
    heading = _has(shape, opening, rf"\A ?{NEGATOR}(?: \w+)? ?\Z") and shape[opening.end : opening.end + 1] == ":"
    sweeping = _has(shape, opening, r"\b(?:without|avoid|exclud|omit|leave out|don'?t|do not)")
    reach = place
    for later in range(place + 1, len(found)):
        phrase = found[later]
        if _has(shape, phrase, rf"{NEGATION}|\x01|\A ?(?:but|just|only|with|for)\b") or phrase.partial:
            break
        if phrase.joint not in (",", "and", "&", "or", "nor", "/") and not (heading and later == place + 1):
            break
        bare = _has(shape, phrase, rf"\A(?: ?and)?{_BARE}\Z")
        closes_with_or = phrase.joint in ("or", "nor", "/") or _has(
            shape, phrase, rf"\A ?n?or\b|\A(?:{_BARE}| ?[\w-]+ )n?or(?:{_BARE}| [\w-]+ ?)\Z"
        )
        closes_with_and = (
            bare and (phrase.joint != "," or _has(shape, phrase, r"\A ?and\b")) and (sweeping or later == place + 1)
        )
        if heading or closes_with_or or closes_with_and:
            reach = later
        elif len(shape[phrase.start : phrase.end].split()) > 2:
            break
    return reach


def _is_partial(shape: str, phrase: Phrase) -> bool:
    return _has(shape, phrase, rf"{_PART}|(?<![\w-]){_CHANGE}\b")


def _has(shape: str, phrase: Phrase, source: str) -> bool:
    return bool(pattern(source).search(shape[phrase.start : phrase.end]))
