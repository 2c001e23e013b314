"""A rubric that the user has edited is the truth: its implied items and the prompt follow what it states."""

from collections.abc import Sequence
from functools import cache

from mira.core.errors import InputError
from mira.core.planner import Brief
from mira.core.rubric import Item, Rubric
from mira.lexicon import styles
from mira.planning.contradictions import contradictions
from mira.planning.implied import implied_items
from mira.planning.parser import read_request
from mira.planning.parser.lyrics import split_lyrics
from mira.planning.parser.translating import in_english
from mira.planning.timed import phrase_for, without_repeats


def following_rubric(brief: Brief) -> tuple[Brief, list[str]]:
    """The brief with its own rubric brought in line with itself, and what the user should know of that.

    Its request stays unless the rubric has dropped or goes against some of it. Then it is made of the stated wishes.
    """
    if brief.rubric is None:
        return brief, []
    given = [_reworded(item) for item in brief.rubric.items]
    told = [
        f'The check of "{old.text}" asks for "{new.text}", and the check counts.'
        for old, new in zip(brief.rubric.items, given, strict=True)
        if old != new
    ]
    stated = [item for item in given if item.source == "stated"]
    request = in_english(split_lyrics(brief.request)[0]).text
    requested = _read(request)
    is_saved = any(item.source != "stated" for item in given)
    has = {(item.check, item.span) for item in stated} | {item.text.casefold() for item in stated}
    missing = [
        item
        for item in requested
        if item.text.casefold() not in has and not (item.check and (item.check, item.span) in has)
    ]
    # A rubric that was written by hand may only add to the request. One that mira saved had it all at first.
    unsaid = [] if is_saved else [item for item in missing if not _goes_against(item, stated)]
    stands = unsaid == missing
    wishes = [phrase_for(item) for item in without_repeats([*stated, *unsaid]) if item.check is None]

    now = implied_items(", ".join([request, *wishes] if stands else [item.text for item in stated]), stated)
    checks = Rubric(items=tuple(stated)).checks()
    gone = [
        item
        for item in given
        if item.source == "implied"
        if (_is_from_a_style(item) and item.text not in {each.text for each in now})
        or (item.whole_check and contradictions([*checks, item.whole_check]) and not contradictions(checks))
    ]
    # What the request implied and the file lacks was taken out on purpose. A rubric written by hand gains nothing.
    known = {item.text for item in (*given, *implied_items(request, requested))}
    new = [item for item in now if brief.tools and is_saved and item.text not in known]
    numbered = Rubric.checked(items=[*given, *new]).items
    if gone:
        names = ", ".join(f'"{item.text}"' for item in gone)
        told.append(f"The rubric's stated items overrule these implied ones: {names}.")
    changes = {"rubric": Rubric(items=tuple(item for item in numbered if item not in gone))}
    return brief.model_copy(update=changes if stands else changes | {"request": ", ".join(wishes)}), told


def _goes_against(item: Item, stated: Sequence[Item]) -> bool:
    """Whether a wish of the request clashes with a check, or names another genre, scene or mood than the rubric."""
    checks = Rubric(items=tuple(stated)).checks()
    if item.whole_check:
        return bool(contradictions([*checks, item.whole_check]))
    named = [style for each in stated for style in styles.wanted(each.text)]
    return any(style not in named and style.kind in {each.kind for each in named} for style in styles.wanted(item.text))


def _read(text: str) -> list[Item]:
    try:
        return read_request(text) if text.strip() else []
    except InputError:  # A rubric file may hold any words.
        return []


def _reworded(item: Item) -> Item:
    """Words that go against their own check would take the old value into the prompt."""
    if item.source != "stated" or item.whole_check is None or item.text == str(item.check):
        return item
    said = [each.whole_check for each in _read(item.text) if each.whole_check]
    alike = any(check.kind == item.whole_check.kind for check in said)
    clashes = alike and contradictions([*said, item.whole_check]) and not contradictions(said)
    return item.model_copy(update={"text": str(item.check)}) if clashes else item


def _is_from_a_style(item: Item) -> bool:
    """Other implied items come from a reference, a model or the user, and nothing here can tell that they are stale."""
    names, traits = _lexicon()
    return item.text in traits or (item.check is not None and item.text.rstrip(")").rpartition("(")[2] in names)


@cache
def _lexicon() -> tuple[set[str], set[str]]:
    every = styles.entries()
    return {style.name for style in every}, {trait.text for style in every for trait in style.traits}
