"""Notes that ask for an earlier version."""

from typing import Literal, NamedTuple

from mira.planning.parser.findings import pattern
from mira.planning.parser.wishes import has_content

_VERSION = r"(?:one|version|take|tune|piece|attempt)"
_BACK_TO = (
    r"(?:(?:go(?:ing)? |take it |change it |switch )?back to|(?:revert|return) to|restore|bring back|give me"
    r"|i (?:prefer|preferred|liked|like|want))"
)
_WORDINGS = {
    "first": rf"{_BACK_TO} (?:the|your|my) (?:(?:very )?first {_VERSION}|(?:first|original|start"
    rf"|beginning)(?: {_VERSION})?)"
    rf"|the (?:first|original)(?: {_VERSION})? was (?:better|best)|(?:undo|revert) (?:everything|it all"
    rf"|all(?: of)? (?:that|(?:the|my) \w+))",
    "last": rf"{_BACK_TO} (?:(?:the|your|my) (?:(?:last|previous|earlier|old) {_VERSION}|{_VERSION} before)"
    rf"|(?:how|the way) it was(?: before)?|it before)"
    r"|(?:undo|revert|reverse|cancel|scrap|scratch|forget)(?: (?:that|this|it|(?:that|the|my)(?: last"
    r"| previous)? (?:change|note|edit|step)))"
    r"|undo|revert|go back|never ?mind|take that back|(?:put|change) it back(?: (?:how|as|the way) it was)?"
    rf"|(?:it was|the (?:last|previous|old) {_VERSION} was) better(?: before)?",
}
_OPENING = (
    r"(?:(?:no|nope|oops|hmm+|ok(?:ay)?|actually|sorry|please|just|now|let's|(?:can|could) (?:you|we))\b[ ,.!]*)*"
)
_CLOSING = (
    r"(?: (?:please|again|better|more|back))*(?:[ ,.;:!?]*\Z|[,.;:!?]+ *(?:(?:and|but|then) )*| (?:(?:and|but|then) )+)"
)


class GoingBack(NamedTuple):
    to: Literal["first", "last"]
    """The version before any note, or the one before the last."""
    rest: str
    """What the note goes on to ask of that version."""


def going_back(note: str) -> GoingBack | None:
    text = " ".join(note.replace("’", "'").split())
    for to in ("first", "last"):
        if match := pattern(rf"{_OPENING}(?:{_WORDINGS[to]}){_CLOSING}").match(text):
            rest = text[match.end() :]
            # "No, go back. It was better before" says one thing twice.
            again = going_back(rest) if rest else None
            rest = again.rest if again else rest
            return GoingBack(again.to if again and again.to == "first" else to, rest if has_content(rest) else "")
    return None
