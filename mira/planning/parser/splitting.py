"""Cutting a request into phrases, and telling which of them speak of only a part of the piece."""

import re
from collections.abc import Iterator
from dataclasses import replace

from mira.lexicon import styles
from mira.planning.parser.findings import BACKING, BEAT, INSTRUMENT, PIECE, VALUE, cover, pattern
from mira.planning.parser.foreign import is_foreign
from mira.planning.parser.negation import (
    BARE_INSTRUMENT,
    CONTRADICTED,
    DISLIKING,
    EXCEPT,
    NEGATION,
    NEGATOR,
    NO_ANSWER,
    NOT_DOING,
    REFUSED_AFTER,
    carry_negations,
)
from mira.planning.parser.phrase import Phrase
from mira.planning.parser.scanning import Scan
from mira.planning.parser.wishes import awaits_noun, has_content

_SECTION = (
    r"(?:intro|introduction|outro|verses?|chorus(?:es)?(?! (?:effect|pedal))|bridge(?! of| over)|breakdown|coda"
    r"|interlude|refrain(?! from)|climax"
    r"|finale|middle eight|(?:first|second|last|other) (?:half|part)|(?:section|part) (?:\d|one|two|(?-i:[A-D]))"
    r"|(?-i:[A-D])[- ](?:section|part)|(?:middle|each|every|first|second|last|one) (?:section|phrase)"
    r"|\x01 (?:section|drop|break|build-?up|solo|ending|fill)s?)"
)
_A_TIME = (
    r"(?:\x04+|(?:at|in|near|for|towards?|by|from|during) the (?:very )?"
    r"(?:start|beginning|end|ending|opening|middle|drop|peak)(?! of)"
    r"|(?:at|from) (?:bar|measure) \d+|(?:bars|measures) \d+ ?(?:-|to) ?\d+|at \d+:\d\d|at first|initially|halfway"
    r"|midway|until|till"
    r"|(?:first|last|final|after|before) \x01+|later(?: on)?|afterwards|eventually"
    r"|enter(?:s|ing)?(?! (?:a|the)\b)|(?:com(?:e|es|ing)|kick(?:s|ing)?|join(?:s|ing)?) in|joins?|drop(?:s|ping)? out)"
)
_PART = rf"(?<![\w-])(?:pre-)?(?:{_SECTION}|{_A_TIME})(?![\w-])"
_CHANGE = (
    r"(?:(?<!to )(?:start|begin|open|kick)(?:s|ing|ning)?(?: off| out)?"
    r"(?= (?:(?:with|in|at|without)\b|slow|quiet|soft|\x01))"
    r"|(?:end|finish|clos|conclud)(?:e|s|es|ing)?(?= (?:(?:with|in|at)\b|\x01))|then|followed by"
    r"|modulat(?:e|es|ing|ion)"
    r"|accelerat\w+|accelerando|ritardando|key change|tempo change"
    r"|(?:switch|shift|chang|mov|transition|build|ris|go|drop|increas|slow|speed|ramp)(?:e|s|es|ing)?"
    r"(?: up| down| back)? (?:to|into|from|between)"
    r"(?= (?:the key of |an? |about |around )?(?:[\x01\x02\d]|(?-i:[A-G])\b))"
    r"|alternat(?:e|es|ing)|occasional(?:ly)?(?= \x01| bars?))"
)
_WHOLE_PIECE_INTRO = (
    r"\b(?:podcast|youtube|channel|video|show|stream|vlog|radio|tv|news|game|series|logo) (?P<after>intro|outro)\b"
    r"|\b(?P<before>intro|outro)(?= (?:music|theme|jingle|song|track|tune|sting|for)\b)"
    r"|\A[^,.;:\n]{0,40}?(?<!the )(?P<only>intro|outro)(?= in \x01| at \x01)|(?P<form>verse[-/ ]chorus)"
    r"|\ba (?:catchy|big|memorable|strong|anthemic|sing-?along|powerful|huge|great) (?P<feature>chorus)"
)
_OPENS_WITH_SECTION = (
    rf"(?:(?!{NEGATION}|(?:the|its|with|and|for|in|during|at|on|each|every|first|second|last|final)\b)"
    r"[\w\x01\x02#'-]+ ){0,6}?"
    r"(?P<section>(?:pre-?)?chorus|verse|bridge|refrain(?! from)|interlude|breakdown|coda|finale|middle eight)\b"
    r"(?! ?[:(]| - | (?:is|has|should|must|needs|only)\b)"
)

_HEADING_OVER_A_LINE = rf"(?:\[(?:pre-)?{_SECTION}(?: \d)?\][ \n]|(?<![^\n])(?:pre-)?{_SECTION}(?: \d)?:\n)(?!\[)"

_SENTENCE_END = (
    r"[\n;!?|]+|(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bfeat)(?<!\bSt)(?<!\bMr)(?<!\bDr)\.+(?!\w)|\.(?=(?-i:[A-Z][a-z]))"
)
_CLAUSE_END = r"(?<!\d),|,(?!\d)|[—()\[\]{}•]|:(?!\d)|:(?<!\d:)| -+ | / "
_JOINT = (
    r" (?:and|&|\+|plus|but|with|featuring|using|including|that|which|while|whose|over|accompanied by|backed by"
    r"|except|other than"
    r"|because|since|so|as(?= (?:i|we|it|this)\b)"
    rf"|for|on|played (?:by|on)|n?or)(?= )|/(?=\x02)| (?=(?:just|only) \x02|{NEGATION}|{_CHANGE}\b)"
)
_TELLING = r"\b(?:about|depict\w*|evok\w+|between|tell\w*|describ\w+|theme of|themes of|feeling of|story|like|lyrics)\b"
_LEANS_ON_NEXT = (
    r"\b(?:ideal|perfect|suitable|good|great|fit|designed|intended|tailored|made|meant|ready|used?|written|looking|need"
    r"|paired|layered|fused|blended|combined|mixed|filled|infused|saturated|imbued|soaring|feeling|sense|except|enough"
    r"|(?:start|begin|open|kick|end|finish|clos|conclud)(?:e|s|es|ing|ning)?(?: off| out)?)\Z"
)
_LEANS_ON_NEGATION = (
    rf"(?:\b(?:{NEGATOR}|is|are|be|should|must|do|does|will|absolutely|strictly|almost|gradually|slowly|little or|to)"
    r"|\breally|[:=-])\Z"
)
_NAMES_INSTRUMENT = r" ?(?:(?:an?|the|any|solo|two) )?\x02"
_ANSWER = rf"(?:{NO_ANSWER}|yes|true|on|optional)"
# A negation that has not met its object yet: "I don't want a song", "nothing".
_OPEN_NEGATION = (
    rf"\b(?:(?:{NOT_DOING}(?: \w+)? (?:want|need|like|make|give|write)|{DISLIKING})\b(?:(?! and | but )[^\x01\x02])*"
    rf"|(?:not|no|nothing|avoid)(?: an?| any)?(?: anything| {PIECE}s?)?(?: with)?)\Z"
)
_LABEL = r"(?P<name>[\w '-]{1,24}?)(?: ?\([^()\n]{0,40}\)|,[ \x01]{1,30})?(?::(?!\d\d)| - )"
_LISTED = r" ?(?:[\w-]+ )?[\w\x02-]+ ?"
_CLOSES_A_LIST = rf"\A(?:{_LISTED})? (?:and|n?or|&) (?:[\w-]+ )?\x02"
_ONLY_A_TIME = r"\A ?(?:(?:and|but|then) )?\x04+ ?\Z"
_A_SYMBOL = r"\A ?[^\w\s\x01-\x04']+[a-z]{0,2}\d+\Z"
"""A sign and a figure, such as "+3" or "#11", mean nothing away from the list that they are in."""
_CONTEXT_CHARACTERS = 120


def phrases(scan: Scan) -> list[Phrase]:
    shape = _grammar(scan)
    found = []
    for sentence in _cut(shape, 0, len(shape), _SENTENCE_END):
        foreign = is_foreign(scan.plain[sentence.start : sentence.end])
        found += [replace(sentence, foreign=True)] if foreign else _sentence(shape, sentence)
    return found


def _grammar(scan: Scan) -> str:
    """The scan's shape, less the words that only look like grammar: "rock and roll", "podcast intro"."""
    # "[Verse]" and "Verse:" over a line say what "Verse: " before it does.
    shape = pattern(_HEADING_OVER_A_LINE).sub(lambda match: f"{match[0][:-2].replace('[', ';')}: ", scan.shape)
    fixed = [
        (mention.start, mention.end)
        for mention in styles.find(shape)
        if " and " in shape[mention.start : mention.end].lower()
    ]
    fixed += [
        match.span()
        for match in pattern(
            r"\b(?:drum (?:and|&) bass|call and response|back and forth|(?:game|voice) over)\b"
        ).finditer(shape)
    ]
    fixed += [match.span(match.lastgroup or 0) for match in pattern(_WHOLE_PIECE_INTRO).finditer(shape)]
    opening = pattern(r"[\w ]{0,20}?\ban? [\w\x01\x02 -]{0,40}?(intro|outro)\b").match(shape)
    if opening and "with" not in opening[0] and not pattern(rf"{_PART}|\b{_CHANGE}").search(shape, opening.end()):
        fixed.append(opening.span(1))
    fixed += _only_section(scan)
    # "Drums? No thanks" says what "drums: no" does.
    questions = [match.span() for match in pattern(rf"(?<=[\x01\x02])[?,](?= ?{NO_ANSWER})").finditer(shape)]
    return cover(cover(cover(shape, fixed, "x"), _missing_commas(scan), ","), questions, ":")


def _only_section(scan: Scan) -> list[tuple[int, int]]:
    """The section that is the whole piece, as in "16-bar verse in A minor": it comes first, and alone."""
    opening = pattern(_OPENS_WITH_SECTION).match(scan.shape)
    if opening is None:
        return []
    more = pattern(
        rf"{_PART}|(?<![\w-]){_CHANGE}\b|\b(?:rest|otherwise|elsewhere)\b"
        r"|, (?:[\w-]+ ){1,3}(?:song|track|piece)\b"
    )
    kinds = [
        finding.kind for finding in scan.findings if finding.kind in ("key", "meter", "tempo", "length", "duration")
    ]
    alone = not more.search(scan.shape, opening.end()) and len(kinds) == len(set(kinds))
    return [opening.span("section")] if alone else []


def _missing_commas(scan: Scan) -> list[tuple[int, int]]:
    """Where a ban ends in tags typed without commas: "no vocals chill beats". A plural cannot describe what follows."""
    tags = {mention.start for mention in styles.find(scan.shape)}
    return [
        (match.end() - 1, match.end())
        for match in pattern(rf"{NEGATION}(?: any)? \x02+ ").finditer(scan.shape)
        if pattern(r"[^s]s ").fullmatch(scan.plain, match.end() - 3, match.end())
        and (match.end() in tags or scan.shape.startswith(INSTRUMENT, match.end()))
    ]


def _cut(shape: str, start: int, end: int, source: str) -> Iterator[Phrase]:
    joint = ""
    for match in pattern(source).finditer(shape, start, end):
        if shape[start : match.start()].strip():
            yield Phrase(start, match.start(), joint)
        start, joint = match.end(), match[0].strip()
    if shape[start:end].strip():
        yield Phrase(start, end, joint)


def _sentence(shape: str, sentence: Phrase) -> list[Phrase]:
    """What follows the name of a section stays with it, since "no drums" alone would be a different wish."""
    found: list[Phrase] = []
    under_heading = False
    for clause in _clauses(shape, sentence):
        heading = _heading(shape, clause)
        aside = clause.joint in ("(", "[") and bool(found) and found[-1].partial
        if aside or (under_heading and (heading is None or clause.joint != ",")):
            found[-1] = replace(found[-1], end=clause.end)
        elif under_heading := heading is not None and _names_a_section(shape, heading):
            found.append(replace(clause, partial=True))
        else:
            found += _clause(shape, clause)
    return carry_negations(shape, _with_whole_lists(shape, found))


def _with_whole_lists(shape: str, found: list[Phrase]) -> list[Phrase]:
    """In "no drums, bass or piano in the intro" the section belongs to the whole list, and so does the negation."""
    joined: list[Phrase] = []
    first = 0
    for phrase in found:
        closes = phrase.joint in ("or", "nor") or (phrase.joint == "," and phrase.has(shape, _CLOSES_A_LIST))
        if phrase.partial and closes and joined and joined[first].has(shape, rf"{NEGATION}{_LISTED}\Z"):
            joined[first:] = [replace(joined[first], end=phrase.end, partial=True)]
        else:
            joined.append(phrase)
            if not phrase.has(shape, rf"\A{_LISTED}\Z") or phrase.has(shape, NEGATION):
                first = len(joined) - 1
    return joined


def _clauses(shape: str, sentence: Phrase) -> list[Phrase]:
    clauses: list[Phrase] = []
    for clause in _cut(shape, sentence.start, sentence.end, _CLAUSE_END):
        if clauses and _completes(shape, clauses[-1], clause):
            clauses[-1] = replace(clauses[-1], end=clause.end)
        else:
            clauses.append(clause)
    return clauses


def _completes(shape: str, before: Phrase, clause: Phrase) -> bool:
    """Whether two clauses are one: "drums: none", "mood: calm", "vocal (wordless)", "a deep, warm voice"."""
    left = shape[max(before.start, before.end - _CONTEXT_CHARACTERS) : before.end]
    if clause.has(shape, rf"\A ?{_ANSWER} ?\Z") and clause.joint in (":", "-", "("):
        return True
    if clause.joint == "," and clause.has(shape, _A_SYMBOL):
        return True
    if clause.has(shape, _ONLY_A_TIME) and (clause.joint == "(" or not pattern(r"[,:]| - ").match(shape, clause.end)):
        return True
    if clause.has(shape, rf"\A ?{EXCEPT}\b") and pattern(rf"{NEGATION}.*\x02 ?\Z").search(left):
        return True
    if clause.joint == ":":
        return bool(pattern(r"\A ?(?:[\w'-]+ ?){1,3}+\Z").match(left)) and not replace(before, end=clause.end).has(
            shape, NEGATION
        )
    if clause.joint == "(":
        remark = not clause.has(shape, rf"[\x01\x02]|{NEGATION}")
        return remark and (_is_partial(shape, clause) or not pattern(rf"{NEGATION}|\x01 ?\Z").search(left))
    fresh_start = clause.has(shape, rf"\A ?(?:{NEGATION}|\x01|(?:an?|the|and|n?or|but|with|in|at|for|then)\b)")
    return clause.joint == "," and not fresh_start and not pattern(NEGATION).search(left) and awaits_noun(left)


def _heading(shape: str, clause: Phrase) -> Phrase | None:
    """The words that set the subject of the clauses after them: "Chorus:", "In the intro," or "intro, 8 bars:"."""
    if clause.joint in ("(", "["):
        return None
    if clause.joint == "" and clause.has(shape, r"\A ?(?:in|during|for|at) the [\w -]{1,20}\Z"):
        return clause
    if clause.has(shape, _ONLY_A_TIME):
        return clause
    label = pattern(_LABEL).match(shape, clause.start)
    return replace(clause, end=label.end("name")) if label and label.end("name") <= clause.end else None


def _names_a_section(shape: str, heading: Phrase) -> bool:
    return _is_partial(shape, heading) or heading.has(shape, r"\b(?:peak|drop|build|ending|transition)\b")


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
    listed = shape[before.end - 1] == INSTRUMENT and after.has(shape, r"\A ?(?:the )?\x02")
    return listed or (after.joint == "" and before.has(shape, rf"\A{BARE_INSTRUMENT}\Z"))


def _divides(left: str, word: str, right: str) -> bool:
    """Whether `word` stands between two things that can be judged apart. It is empty before a negation or a change."""
    negated = bool(pattern(NEGATION).search(left))
    if not has_content(left) and not negated:
        return False
    if _turns_the_meaning(left, word, right):
        return False
    if word in ("or", "nor", "/"):
        ends_bare = pattern(rf"(?:\A|{NEGATION}){BARE_INSTRUMENT}\Z").search(left)
        # In "no heavy drums or bass" the adjective may cover both, so the two stay together.
        return bool(negated and (ends_bare or (INSTRUMENT not in left and pattern(BARE_INSTRUMENT).fullmatch(right))))
    if word == "":
        return not (pattern(_LEANS_ON_NEGATION).search(left) or pattern(REFUSED_AFTER).match(f" {right}"))
    if pattern(rf"{NEGATION}\Z|\b(?:any|every)thing\Z").search(left) and word not in ("and", "with", "for"):
        return False
    if word not in ("and", "but") and pattern(_LEANS_ON_NEXT).search(left):
        return False
    if word in ("because", "since", "so", "as"):
        return negated
    if word == "on" or word.startswith("played"):
        return bool(pattern(_NAMES_INSTRUMENT).match(right)) and not negated
    return _joins_two_things(left, word, right)


def _turns_the_meaning(left: str, word: str, right: str) -> bool:
    """Whether one side of `word`, read alone, could say the opposite of what the two say together."""
    if word == "":
        if pattern(rf"\x02(?:: ?{NO_ANSWER}|{CONTRADICTED})").search(f"{left} {right}", left.rfind(INSTRUMENT)):
            return INSTRUMENT in left
        # "It wouldn't work without drums", "I don't want a song with no drums", "with or without drums".
        denied = pattern(rf"\b{NOT_DOING}\b[^\x01\x02]*\Z").search(left) and not pattern(r"not? ").match(right)
        with_no = left.endswith(" with") and pattern(_OPEN_NEGATION).search(left)
        return bool(pattern(NEGATION).match(right) and (denied or with_no or left.endswith(" or")))
    if pattern(rf"{NEGATION}\Z").search(f"{left} {word}"):  # "I don't care for drums".
        return True
    if pattern(rf"{EXCEPT}\b").match(word + right):  # "No vocals except in the chorus".
        return bool(pattern(rf"{NEGATION}.*\x02\Z|\x01\Z").search(left))
    if word == "for":  # "A beat for a singer".
        return bool(pattern(rf"\b(?:{BACKING}|{BEAT})\Z").search(left)) and INSTRUMENT in right
    if word in ("and", "&"):  # "Drums and bass removed".
        return left.endswith(INSTRUMENT) and bool(
            pattern(rf" (?:the )?\x02++(?![- ]free)(?:{REFUSED_AFTER})").match(right)
        )
    if word in ("with", "featuring", "using", "that"):  # "No songs with drums", "instrumental or with vocals".
        return INSTRUMENT in right and bool(pattern(rf"{_OPEN_NEGATION}| or\Z").search(left))
    return False


def _joins_two_things(left: str, word: str, right: str) -> bool:
    if pattern(rf" ?(?:{NEGATION}|(?:an? |the )?[\x01\x02])").match(right) and not pattern(r"\bbetween\b").search(left):
        return True
    if pattern(_TELLING).search(left):
        return word in ("with", "featuring", "but") and bool(re.search(r"[\x01\x02]", right))
    if word == "over":
        return INSTRUMENT in right
    if word in ("that", "which"):
        return bool(pattern(rf"[\x01\x02]|{_PART}|{_CHANGE}").search(right))
    if word in ("and", "&", "but"):
        if awaits_noun(left):
            return False
        # One adjective is waiting for its noun, as in "warm and smooth texture".
        return left[-1] in (VALUE, INSTRUMENT) or sum(has_content(part) for part in left.split()) > 1
    return True


def _is_partial(shape: str, phrase: Phrase) -> bool:
    return phrase.has(shape, rf"{_PART}|(?<![\w-]){_CHANGE}\b")
