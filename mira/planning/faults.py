"""Checks for wishes that rule out a fault of the sound: "no fade out", "a real ending"."""

from collections.abc import Sequence

from mira.core.checks import Sound
from mira.core.rubric import Item, items_for
from mira.planning.parser.findings import pattern

_REMOVE = (
    r"(?:remove|trim|cut(?: out| off)?|strip|delete|close|fix|get rid of|take out|no|without|avoid)"
    r"(?: the| any| all| an?)*"
)
_SILENCE = r"(?:silences?|dead air)"
_START, _END = r"(?:start|beginning|front)", r"(?:end|back)"
_ENDING = (
    r"(?:(?:give it|add|make|with|it needs) )?(?:an? )?(?:real|proper|natural|clean|definite) (?:ending|end|finish)"
)
FAULTS = {
    rf"{_ENDING}|(?:give it|add) an ending|(?:make it )?ends?(?: it)? (?:properly|cleanly)": ("abrupt end", "fade-out"),
    rf"{_REMOVE} (?:abrupt|sudden) (?:ending|end|stop)|fix the ending": ("abrupt end",),
    rf"(?:{_REMOVE}|don't|doesn't|(?:do |does )?not|never) fad(?:es?|ing)(?:[- ]?outs?)?(?: at the end| ending)?": (
        "fade-out",
    ),
    rf"{_REMOVE} (?:gaps?|drop-?outs?|{_SILENCE} in the middle)": ("dropouts",),
    rf"{_REMOVE} (?:(?:leading and trailing )?{_SILENCE}|{_SILENCE} (?:at|from) (?:both ends|the {_START} and (?:the )?"
    rf"{_END}))(?! (?:at|from))": ("silent start", "silent tail"),
    rf"{_REMOVE} (?:leading {_SILENCE}|{_SILENCE} (?:at|from) the {_START})": ("silent start",),
    rf"{_REMOVE} (?:trailing {_SILENCE}|{_SILENCE} (?:at|from) the {_END})": ("silent tail",),
    rf"{_REMOVE} clipping": ("clipping",),
}
"""By the words of a whole wish, the faults that it rules out."""


def with_fault_checks(stated: Sequence[Item]) -> list[Item]:
    """The same items, with each wish that only rules out faults replaced by their checks."""
    return list(dict.fromkeys(each for item in stated for each in _checked(item) or [item]))


def _checked(item: Item) -> list[Item]:
    words = "" if item.check else item.text.replace("’", "'")
    faults = next((named for source, named in FAULTS.items() if pattern(source).fullmatch(words)), ())
    checks = [Sound.checked(fault=fault) for fault in faults]
    return items_for(checks)
