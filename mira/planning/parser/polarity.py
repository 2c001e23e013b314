"""Whether an instrument that a request names is wanted, banned, or neither.

A check that is read backwards passes the wrong take. So a ban needs words that leave no other reading, and a mention
counts as wanted only if nothing around it casts doubt. Everything between the two stays a wish.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from mira.lexicon import instruments
from mira.planning.parser.findings import BACKING, BEAT, INSTRUMENT, Finding, pattern
from mira.planning.parser.negation import (
    AVERSION,
    CONTRADICTED,
    EXCEPT,
    LINKING,
    NEGATION,
    REFUSED_AFTER,
    REMOVED,
    negation_start,
)
from mira.planning.parser.phrase import Phrase
from mira.planning.parser.scanning import Scan

_REACH = 60
_FEW_WORDS = r"(?:[\w'-]+ ){0,2}"
_MORE_LISTED = r"(?:, \x02+){0,4}(?:,? (?:and|&|or) (?:the )?\x02+){1,4}"

_AROUND_A_BAN = (
    r"\b(?:an?|the|any|and|n?or|of|all|at|kind|sort|type|whatsoever|please|pls|plz|thx|here|ever|absolutely"
    r"|strictly|definitely|really|i|we|it|anything|completely|entirely|altogether"
    r"|there|should|must|be|is|are|allowed|needed|permitted|included|used|use|using|including|keep|leave|turn|take|with"
    r"|but|also|either|instruments?|sounds?"
    r"|parts?|tracks?|music|piece|songs?|clip|recording|in|this|throughout|anywhere|has|have|that|thanks|too|background|mix)\b"
    r"|[^\w\x03]"
)
_HEDGED = r"\b(?:almost|virtually|nearly|little (?:or|to)) no\b"
_EXCEPTION = rf",? \(?{EXCEPT}\b"
_OR_THE_OPPOSITE = r" or (?:not|no|with|without|\x01)(?!\w)"
_AFTER_THE_OPPOSITE = r"(?:\bwith|[\x01\x02]) or (?:no|with|without) \Z"
_OPTIONAL = (
    r"\b(?:optional(?:ly)?|maybe|perhaps|possibly|if (?:possible|you (?:like|want|can))|either|whether"
    r"|could (?:have|use|add|include)|may (?:have|use|include))\b"
)
_TOLERATED = (
    r"(?: (?:and|&|or) \x02+){0,4} (?:(?:is|are|would be) )?(?:also |both |totally )?"
    r"(?:fine|ok|okay|alright|all right|acceptable|allowed|permitted|welcome)\b(?! \x02|-)"
)
_DENIED = rf"(?:{NEGATION}|\bnot\b|n't\b|\b(?:more than|{AVERSION})\b)[^\x01\x02]*\Z|\b(?:non|less)[- ]?\Z"

_COMPARED = (
    r"\b(?:(?<!i )(?<!'d )(?<!\bid )(?<!ould )(?<!-)(?<!instruments )like"
    r"|mimick?\w*|imitat\w+|resembl\w+|reminiscent of|as if) "
    rf"{_FEW_WORDS}\Z"
)
_TOPIC = r"(?<!how )(?<!what )\babout (?![\x01\x04\d])(?:(?!\b(?:with|on|by|featuring|using)\b).)*\Z"
_A_SINGER_AS_TOPIC = rf"\babout (?:an?|the|my) {_FEW_WORDS}\Z"
_UNWELCOME = (
    rf"\b(?:{AVERSION}|less|fewer|too (?:much|many)|enough|hardly|barely|scarcely|unwanted|stop"
    r"|(?:remov|replac|substitut|swapp?|trad|exchang|delet|eliminat|suppress)(?:e|es|s|ing|al)?"
    rf"|(?:place|lieu) of|instead of):? {_FEW_WORDS}\Z|\b(?:non|anti|un)-?\Z"
)
_ADDED_BY_THE_USER = (
    r"\b(?:(?:room|space) for|my|our|(?:narrator|speaker|host|presenter)'s"
    r"|(?:i|we)(?:'ll| will| can| could|(?:'m|'re| am| are) going to| plan to)"
    rf" (?:add|record|play|sing|do|put|lay|bring|overdub|supply|provide)) {_FEW_WORDS}\Z"
)
_BACKING_FOR = rf"\b{BACKING} for {_FEW_WORDS}\Z"
_MINUS_SIGN = r"[\w,\x01\x02] -\Z"
_CHOICE = r"\x02(?: [\w-]+)?,? or (?:[\w-]+ ){0,3}\Z|\bor (?:an? )?\Z"
_NOT_PLAYED = (
    r"[- ](?:style|shop|store|teacher|lessons?|students?|bar|app|removal|remover|myself|ourselves)\b|-(?:over|along)\b"
    r"| (?:[\w-]+ )?or (?!some|similar)| to (?:rap|sing|play|solo|jam|freestyle|improvise) (?:over|on|along)\b"
)
# What is said of the instrument: "vocals are a distraction", "drums have to go", "piano isn't my thing".
_SPOKEN_AGAINST = (
    rf"{LINKING} (?:{REMOVED}|muted|replaced|swapped|added (?:later|afterwards)|away|gone|unwelcome|pointless"
    r"|overrated|awful|terrible|(?:annoy|distract|irritat|bother|ruin|spoil|suck)\w*|go(?= ?\Z))\b(?![- ]\x02|-)"
)
# A verb that takes "the drums" as its whole object could mean anything, unless it is one of these.
_COMMAND = r"\A ?(?:(?:please|just|and|but|now|(?:can|could) you) )*(?P<verb>[a-z]+) (?:(?:all )?the|all|those|any) \Z"
_ASKING = (
    r"add|use|include|feature|keep|want|need|love|like|have|play|bring|try|give|highlight|showcase|emphasi[sz]e|boost"
    r"|raise|double|layer|soften|cue|forget|skip|omit|\w+ing|and|but|with|plus|also|just|only|on|for|by|from|of|in|to"
    r"|over|under|all|let|then"
)

_NOT_SUNG = r"[- ](?:chops?|samples?|stabs?|hits?|pads?|synths?|textures?)\b"
_BEAT_FOR = rf"\b{BEAT} for (?:an? |the )?{_FEW_WORDS}\Z"


@dataclass(frozen=True, slots=True)
class _Context:
    """The words round a mention."""

    before: str
    after: str
    """These two stop at the ends of its phrase."""
    earlier: str
    later: str
    """These two go on into the phrases beside it."""

    @classmethod
    def of(cls, shape: str, phrase: Phrase, finding: Finding) -> "_Context":
        first, last = max(0, finding.start - _REACH), finding.end + _REACH
        return cls(
            before=shape[max(phrase.start, first) : finding.start],
            after=shape[finding.end : min(phrase.end, last)],
            earlier=shape[first : finding.start],
            later=shape[finding.end : last],
        )


def read_instruments(scan: Scan, phrase: Phrase, findings: Iterable[Finding]) -> Iterator[Finding]:
    """The instruments that a phrase wants or bans. Those that are only a wish are left out."""
    negation = negation_start(scan.shape, phrase)
    plain_ban = negation is not None and _is_plain_ban(scan.shape, phrase, negation)
    optional = phrase.has(scan.shape, _OPTIONAL)
    for finding in findings:
        context = _Context.of(scan.shape, phrase, finding)
        if _is_left_open(context) or (negation is None and pattern(_TOLERATED).match(context.later)):
            continue
        if scan.shape[finding.start] != INSTRUMENT:  # One word that bans, such as "instrumental".
            if _stands(context) and not optional:
                yield finding
        elif negation is not None and negation <= finding.start:
            if plain_ban:
                yield from _ban(scan, finding, context)
        elif _is_refused(phrase, context):
            yield from _ban(scan, finding, context)
        elif not (optional or _is_in_doubt(context) or _is_not_performed(scan, finding, context)):
            yield finding


def speaks_against(words: str) -> bool:
    """Whether the shape of a phrase objects to an instrument, if not firmly enough for a ban."""
    return bool(pattern(rf"\x02{_SPOKEN_AGAINST}").search(words))


def _is_plain_ban(shape: str, phrase: Phrase, negation: int) -> bool:
    denied = pattern(_DENIED).search(shape, max(phrase.start, negation - _REACH), negation)
    return _bans_outright(shape[negation : phrase.end]) and not denied and not phrase.has(shape, _HEDGED)


def _is_left_open(context: _Context) -> bool:
    """Whether both ways are allowed, as in "with or without vocals"."""
    return bool(pattern(_OR_THE_OPPOSITE).match(context.later) or pattern(_AFTER_THE_OPPOSITE).search(context.earlier))


def _stands(context: _Context) -> bool:
    """Whether a word that bans is neither denied, as in "not purely instrumental", nor given an exception."""
    return not (
        pattern(_DENIED).search(context.before)
        or pattern(rf"{REFUSED_AFTER}| or \x02").match(context.after)
        or pattern(_EXCEPTION).match(context.later)
        or pattern(_CHOICE).search(context.before)
    )


def _ban(scan: Scan, finding: Finding, context: _Context) -> list[Finding]:
    """ "No rapping" leaves room for singing, and "no lyrics" for wordless singing if that is asked for."""
    words = scan.plain[finding.start : finding.end].lower()
    # To drop the bass is to bring it in, and to cut it is to turn it down.
    idiom = words == "bass" and pattern(r"\b(?:drop|cut) the \Z").search(context.before)
    excepted = pattern(rf"(?:{_MORE_LISTED})?{_EXCEPTION}").match(context.later)
    if words.startswith(("rap", "spoken")) or idiom or excepted:
        return []
    return [replace(finding, fields={**finding.fields, "present": False}, weak=words == "lyrics", label=None)]


def _bans_outright(negated: str) -> bool:
    """Whether nothing narrows the ban, as "heavy" does in "no heavy drums", and no second negation undoes it."""
    rest = pattern(NEGATION).sub("", negated, count=1)
    return not pattern(_AROUND_A_BAN).sub("", rest) and rest.isascii() and not pattern(r"\x02[ -]\x02").search(rest)


def _is_refused(phrase: Phrase, context: _Context) -> bool:
    if pattern(r"\b(?:non-?|no-)\Z").search(context.before):
        return not pattern(r" instruments?").match(context.after)
    # "Drums and bass removed" is said of both, but "rock with drums and bass removed" may not be.
    listed = "" if phrase.joint == "with" else rf"(?:{_MORE_LISTED}(?![- ]free))?"
    refusal = pattern(rf"{listed}(?:{REFUSED_AFTER})").match(context.after)
    if refusal is None or pattern(_DENIED).search(context.before):
        return False
    if "free" in refusal[0].lower():
        return True
    return _bans_outright(context.before) and _bans_outright(context.after[refusal.end() :])


def _is_in_doubt(context: _Context) -> bool:
    """Whether it may be a comparison, a choice, someone else's part or something that is not liked."""
    command = pattern(_COMMAND).match(context.before)
    return bool(
        (command and not context.after.strip() and not pattern(_ASKING).fullmatch(command["verb"]))
        or pattern(rf"{_COMPARED}|{_UNWELCOME}|{_ADDED_BY_THE_USER}|{_CHOICE}").search(context.before)
        or pattern(rf"{_BACKING_FOR}|{_MINUS_SIGN}").search(context.earlier)
        or pattern(rf"{_NOT_PLAYED}|{REFUSED_AFTER}|{_SPOKEN_AGAINST}|{CONTRADICTED}").match(context.after)
        # In "guitar, bass and vocals removed" the guitar may go too.
        or pattern(rf"{_MORE_LISTED}(?![- ]free)(?:{REFUSED_AFTER})").match(context.later)
    )


def _is_not_performed(scan: Scan, finding: Finding, context: _Context) -> bool:
    """What a song is about is not in it. Vocal chops suit an instrumental, and a beat for a singer has none yet."""
    if not instruments.covers("vocals", str(finding.fields["name"])):
        return bool(pattern(_TOPIC).search(context.before))
    if scan.plain[finding.start : finding.end].lower() == "sung":
        return False
    return bool(
        pattern(_NOT_SUNG).match(scan.plain, finding.end)
        or pattern(_BEAT_FOR).search(context.earlier)
        or pattern(_A_SINGER_AS_TOPIC).search(context.before)
    )
