"""The words that negate, and how far along a list they reach."""

import re
from dataclasses import replace

from mira.core.rubric import Item
from mira.planning.parser.findings import cover, pattern
from mira.planning.parser.phrase import Phrase

AVERSION = (
    r"(?:hates?|dislikes?|detest|loathe|despise|(?:sick|tired|bored|fed up|done) (?:of|with)|allergic to|averse to)"
)
DISLIKING = rf"(?:i|we)(?:'m|'re| am| are)?(?: really| so)? {AVERSION}"
REMOVED = (
    r"(?:removed|deleted|eliminated|omitted|dropped|silenced|disabled|excluded|avoided|absent|stripped(?![- ]"
    r"(?:back|down))(?: out| away)?|(?:taken|left|cut|edited|filtered) (?:out|off|away)|(?:turned|switched) off)"
)
NOT_DOING = r"(?:(?:do|does|must|should|shall|can|will|would|could) ?not|[a-z]{2,6}n't|(?:do|does|ca|wo|is)nt|never)"
# These have other senses, as in "drop D" and "killer riff", so they negate only what follows them directly.
_REMOVING = (
    r"(?:lose|ditch|hold|drop|cut|mute|kill|scrap|axe|nix|strip|silence|delete|erase|eliminate|disable|ban|forget)"
    r"(?: out| away)?(?= (?:(?:all )?the|all|any) \x02++(?! (?:in|at|out)\b))"
)
NEGATOR = (
    rf"(?:{NOT_DOING}(?: (?:really|ever|want|need|like|enjoy|stand|care for|use|add|include|have|contain|feature|put|be"
    r"|to|hear|make|it))*"
    r"|no(?! one\b| matter\b| (?:shortage|lack)\b)(?: need for| need to (?:add|use)| use of| more(?= \x02))?|nobody"
    r"|not(?: a single| a (?:big )?fan of| keen on| into)?|lack(?:s|ing)|(?:devoid|bereft|absence) of|refrain from"
    r"|get rid of|(?:take|cut) out|(?:turn|switch) off|without|w/o|avoid(?:s|ing)?|exclud(?:e|es|ing)|omit(?:ting)?"
    rf"|skip|sans|minus|zero|neither|nothing|none of|leave out|remove|{_REMOVING}|free (?:of|from)|instead of"
    r"|in place of|rather than|(?:any|every)thing (?:but|except)|(?:stay away|away) from|steer clear of"
    rf"|{DISLIKING}|(?:negatives?|unwanted|banned|forbidden|excluded|dislikes?)(?: \w+)?(?=:)|negative prompt)"
)
_NOT_NEGATING = r"(?! (?:only|just|but|except|other than|forget|without|skip|omit|leave out)\b)"
NEGATION = rf"(?<![\w'-])(?<!not )(?<!n't )(?<!never )(?>{NEGATOR}(?![\w'/-])){_NOT_NEGATING}"

NO_ANSWER = (
    r"(?:(?:(?:hell|heck|oh|please) )?no(?:pe|ne| way)?|nah|never|off|false|0%?|n/a|i don't think so"
    r"|(?:\w+ly )?not(?: (?:really|at all|needed|wanted|this time))?)"
    r"(?:,? (?:thanks|thank you|please))?(?= ?(?:\Z|[\n,;!?)]|\.(?! ?\d)))"
)
REFUSED_AFTER = (
    rf"-free\b| free\b(?! (?:jazz|improv|form|time|tempo))| ?(?:[:=]|-) ?(?:no|none|off|false)\b"
    rf"| ?[:=?,(-]\s?{NO_ANSWER}"
    r"| (?:off|out(?: of (?:it|this))?)\Z"
    r"|(?: (?:is|are|(?:should|must|can|to) be))?(?: \w+ly)? "
    r"(?:(?:not|isn't|aren't) (?:allowed|needed|wanted|desired|required|necessary|permitted)|forbidden|banned"
    rf"|prohibited|un(?:necessary|needed|wanted|desired)|a no-(?:go|no)|{REMOVED})\b(?![- ]\x02)"
    r"| (?:should|must) not be (?:used|included|present)\b"
)
REFUSAL = (
    rf"{REFUSED_AFTER}|{NEGATION}|\b(?:free|no|non|none|off|false|allowed|needed|wanted|required|permitted"
    r"|negatives?|tags|unwanted|forbidden|banned|excluded|dislikes?|things|whatsoever|out|leave|turn|kind|sort|nor|sounds?)\b"
)
EXCEPT = r"(?:except|other than|apart from|aside from|besides|save for|unless|but (?:only )?(?:in|at|during|for) the)"
LINKING = (
    r"(?: (?:is|are|was|were|do|does|would|will|can|could|should|must|ha(?:s|ve)|needs?|gets?|to|be|been|just|only|so"
    r"|very|an?|\w+ly))*"
)
CONTRADICTED = (
    rf"{LINKING} (?:not|never|\w+n't|cannot)\b(?! (?:an? |the )?[\x01\x02]| in \x01"
    r"| (?:be |sound |get )?(?:too|so|very|over\w+|dominat\w+|only|just|stop)\b)"
)
"""What follows an instrument may deny it, as "aren't my thing" does. "Not too loud" only describes it."""
BARE_INSTRUMENT = r" ?(?:(?:an?|the|any) )?\x02+(?: (?:please|at all|either))? ?"


def asks_for(item: Item, words: str) -> bool:
    """Whether an item has the pattern `words`, and does not rule them out."""
    text = item.text.lower().replace("’", "'")
    found = re.search(rf"\b(?:{words})\b(?![- ]free)", text)
    return found is not None and item.type != "negative" and not re.search(NEGATION, text[: found.start()])


def without_refusals(text: str, shape: str) -> str:
    """`text` with spaces for the words that refuse. "Kill" does so only before an instrument, which `shape` shows."""
    return cover(text, [match.span() for match in pattern(REFUSAL).finditer(shape)], " ")


def negation_start(shape: str, phrase: Phrase) -> int | None:
    """Where the negated part of a phrase begins, if it has one."""
    if phrase.carried_negation:
        return phrase.start
    negation = pattern(NEGATION).search(shape, phrase.start, _with_colon(shape, phrase))
    return negation.start() if negation else None


def _with_colon(shape: str, phrase: Phrase) -> int:
    """The end of a phrase, after the colon that makes it a heading."""
    return phrase.end + 1 if shape.startswith(":", phrase.end) else phrase.end


def carry_negations(shape: str, found: list[Phrase]) -> list[Phrase]:
    """Take each negation along the list that follows it."""
    carried = list(found)
    place = 0
    while place < len(found):
        reach = _reach(shape, found, place) if negation_start(shape, found[place]) is not None else place
        for listed in range(place + 1, reach + 1):
            carried[listed] = replace(found[listed], carried_negation=True)
        place = reach + 1
    return carried


def _reach(shape: str, found: list[Phrase], place: int) -> int:
    """The last phrase that the negation in `found[place]` covers.

    A comma alone ends it, since "no drums, piano" asks for piano. A list that closes with "or" is covered whole.
    """
    opening = found[place]
    heading = replace(opening, end=_with_colon(shape, opening)).has(shape, rf"(?:\A ?|\bto ){NEGATOR}(?: \w+)? ?:\Z")
    sweeping = opening.has(
        shape, rf"\b(?:without|avoid|exclud|omit|leave out|remove|get rid|don'?t|do not|{DISLIKING}|{_REMOVING})"
    )
    reach = place
    for later in range(place + 1, len(found)):
        phrase = found[later]
        if phrase.has(shape, rf"{NEGATION}|\x01|\A ?(?:but|just|only|with|for)\b") or phrase.partial:
            break
        if phrase.joint not in (",", "and", "&", "or", "nor", "/") and not (heading and later == place + 1):
            break
        bare = phrase.has(shape, rf"\A(?: ?and)?{BARE_INSTRUMENT}\Z")
        closes_with_or = phrase.joint in ("or", "nor", "/") or phrase.has(
            shape, rf"\A ?n?or\b|\A(?:{BARE_INSTRUMENT}| ?[\w-]+ )n?or(?:{BARE_INSTRUMENT}| [\w-]+ ?)\Z"
        )
        closes_with_and = (
            bare and (phrase.joint != "," or phrase.has(shape, r"\A ?and\b")) and (sweeping or later == place + 1)
        )
        if heading or closes_with_or or closes_with_and:
            reach = later
        elif len(shape[phrase.start : phrase.end].split()) > 2:
            break
    return reach
