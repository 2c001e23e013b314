"""Reading a request to arrange a score, such as "harmonise for string quartet"."""

from collections.abc import Sequence

from mira.composer.ensembles import arrangement_for
from mira.core.checks import Instrument
from mira.core.checks.material import Chords
from mira.core.errors import GenerationFailed, InputError
from mira.core.rubric import Item, items_for
from mira.planning.parser.findings import pattern, preceded
from mira.score.model import Score
from mira.score.tunes import melody_of, tune_of

_IT = r"(?: (?:it|this|(?:the|this|my) (?:tune|melody|song|piece|score)))?"
_ARRANGE = (
    rf"\b(?:(?:re-?)?(?:harmoni[sz]e|arrange|orchestrate|accompany){_IT}|(?:score|set){_IT}(?= for )"
    r"|(?:make |write )?(?:an? )?(?:arrangement|harmoni[sz]ation)"
    r"|(?:add|write|give it)(?: an?| some| the)? (?:chords|harmony|harmonies|accompaniment|backing)"
    r"|(?:add|write|give it)(?: an?)?(?=(?: \w+){1,2} accompaniment))\b"
)
_GROUP = (
    r"\b(?:for |as )?(?:an? )?(?:(?:string|brass|(?:wood)?wind|saxophone) (?:trio|quartet|quintet)|accompaniment)\b"
)
_OWN = r"(?:the |its )?(?:tune|melody|notes|words|lyrics|pickup)"
_KEPT = rf"\b(?:and |but )?keep(?:ing)? {_OWN}(?:,? (?:and )?{_OWN})*"


def without_arranging(text: str) -> tuple[str, bool]:
    """The text without the words that an arrangement's checks say in full, and whether it asks for one."""
    if all(preceded(match, r"(?:n't|not|never) ") for match in pattern(_ARRANGE).finditer(text)):
        return text, False
    return pattern(f"{_ARRANGE}|{_GROUP}|{_KEPT}").sub(" ", text), True


def arranging_items(text: str, others: Sequence[Item], score: Score) -> list[Item]:
    """The arrangement, and the promise that the tune stays. `others` are the items that the rest of `text` gives.

    Raises:
        InputError: the score has no melody, or the players rule each other out.
    """
    if melody_of(score) is None:
        raise InputError("The score has no melody to harmonise.")
    named = [item.whole_check for item in others if isinstance(item.whole_check, Instrument)]
    try:
        checks = (arrangement_for(text, named), tune_of(score, whole=True))
    except GenerationFailed as error:
        raise InputError(str(error)) from error
    return items_for(checks)


def states_chords(items: Sequence[Item]) -> bool:
    return any(isinstance(item.whole_check, Chords) for item in items)
