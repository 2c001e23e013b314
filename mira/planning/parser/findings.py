"""What a scanner reports, and the small tools that scanners share."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from pydantic import TypeAdapter, ValidationError

from mira.core.checks import Check
from mira.core.errors import InputError, explain

# Stand-ins for stretches of a request. Each covers its stretch character for character, so that offsets hold, and none
# can be typed, since control characters are dropped first.
VALUE, INSTRUMENT, NAME, TIME = "\x01", "\x02", "\x03", "\x04"

IS = r"(?: ?[:=] ?| - | (?:of|is|at|(?:must|should|to) be|be|set to) | )"
"""What stands between a label such as "tempo" and its value."""
ALLOWED = r"(?:allowed|allowable|permitted|permissible|acceptable)"
OPENS = r"(?:^|[\n,;:.!?(\[|—/\x01]| -|^-|\n-) ?"
CLOSES = r" ?(?:$|[\n,;:!?()\[\]|—\x01]|\.(?!\d)|[-/] )"
GOES_ON = (
    rf"(?:{CLOSES}| (?:[\d@~♩]|(?:and|at|with|without|for|in|on|or|but|no|using|that|which|about|around|please|ending"
    r"|featuring|throughout|only|tempo|over|played|lasting|then|if|so|to)\b))"
)
"""The phrase ends here or moves on, so the word before is not an adjective of the word after."""
PIECE = (
    r"(?:piece|track|song|tune|melody|music|composition|loop|clip|jingle|cue|theme|beat|bed|sting(?:er)?|bumper"
    r"|instrumental|soundtrack|score|ringtone|study|etude|exercise|sketch|snippet|version|number)"
)
BACKING = r"(?:(?:backing|jam|practice) track|backing|accompaniment|karaoke(?: track| version)?|play-?along)s?"
BEAT = r"(?:beat|loop|bed)s?"
"""These two are made for someone else to play or sing over."""

_REACH = 48


@dataclass(frozen=True, slots=True)
class Finding:
    """A stretch of the request that states a value.

    With no `kind` it is a value that no check can hold, such as "at least 16 bars": it is kept whole, as a wish.
    """

    start: int
    end: int
    kind: str | None = None
    fields: Mapping[str, object] = field(default_factory=dict)
    weak: bool = False
    """It gives way to any firmer value of its kind, as "clarinet in Bb" does to "in G minor"."""
    says_more: bool = False
    """Its words hold more than the check does, so they stay in a wish as well."""
    names_backing: bool = False
    """Beside a singer it means the accompaniment, as "instrumental" does."""
    label: str | None = None
    """The item's text, where the check's own would mislead."""

    def check(self, words: str) -> Check:
        """Only a value that is meant for the piece is held to the limits, so this is a step of its own."""
        try:
            return _checks().validate_python({"kind": self.kind, **self.fields})
        except ValidationError as error:
            reason = explain(error).replace(f"{self.kind}.", "").replace(": Input ", " ")
            raise InputError(f"The request asks for {words!r}, but {reason}. Change that value.") from error


@cache
def _checks() -> TypeAdapter[Check]:
    return TypeAdapter(Check)


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Compiled on first use, and blind to case outside `(?-i:...)`. Words are English, so case is ASCII's."""
    return re.compile(source, re.IGNORECASE | re.ASCII)


def all_of(source: str, text: str, *, needs: str) -> list[re.Match[str]]:
    """The matches of a pattern that is slow to compile. Each holds `needs`, so most texts are spared the wait."""
    return list(pattern(source).finditer(text)) if pattern(needs).search(text) else []


def preceded(match: re.Match[str], source: str) -> bool:
    """Whether `source` ends where the match begins. It looks back a few words only, which keeps reading linear."""
    return bool(pattern(rf"(?:{source})\Z").search(match.string, max(0, match.start() - _REACH), match.start()))


def followed(match: re.Match[str], source: str) -> bool:
    """Whether `source` begins where the match ends."""
    return bool(pattern(source).match(match.string, match.end()))


def cover(text: str, spans: list[tuple[int, int]], sign: str) -> str:
    """`text` with every character of the spans replaced by `sign`."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = sign * (end - start)
    return "".join(characters)
