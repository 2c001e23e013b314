"""Items that hold for a span, and the wishes that they were read from."""

import re
from collections.abc import Sequence

from mira.core.checks import Check, Instrument
from mira.core.errors import InputError
from mira.core.rubric import Item
from mira.core.span import Span
from mira.planning.contradictions import contradictions
from mira.planning.parser import read_request

TimedKey = tuple[Check | None, Span | None]


def phrase_for(item: Item) -> str:
    """An item's words for a prompt, with its span unless they give a time themselves."""
    if item.span is None or re.search(r"\d:\d\d|\bbars? \d", item.text) or timed_checks_in(item):
        return item.text
    return f"{item.text} {item.span.when}"


def without_repeats(items: Sequence[Item]) -> list[Item]:
    """Leave out "no drums from 0:00 to 0:30" beside "drums enter at 0:30", which says it already."""
    if not any(item.span for item in items):
        return list(items)
    said = {timed for item in items if not item.check for timed in timed_checks_in(item)}
    return [item for item in items if (item.check, item.span) not in said]


def overruled_in_time(earlier: Sequence[Item], new: Sequence[Item]) -> list[Item]:
    """The earlier items that clash with a new one where either has a span. A wish and its checks go together."""
    gone = [item for item in earlier if any(_clash(item, other) for other in new)]
    lost: set[TimedKey] = {(item.check, item.span) for item in gone if item.span}
    wishes = [item for item in earlier if lost and not item.check and timed_checks_in(item) & lost]
    lost |= {timed for wish in wishes for timed in timed_checks_in(wish)}
    return [item for item in earlier if item in gone or item in wishes or (item.check, item.span) in lost]


def _clash(one: Item, other: Item) -> bool:
    if not (one.check and other.check and (one.span or other.span)):
        return False
    # Drums that are asked for with no time may rest in any span.
    if any(isinstance(item.whole_check, Instrument) and item.whole_check.present for item in (one, other)):
        return False
    return _overlap(one.span or Span(), other.span or Span()) and bool(contradictions([one.check, other.check]))


def _overlap(*spans: Span) -> bool:
    """Seconds and bars cannot be compared, except where they run from the start or to the end."""
    starts, ends = zip(*(span.edges for span in spans), strict=True)
    if len({span.in_bars for span in spans if span != Span()}) > 1:
        return not any(starts) or not any(ends)
    return all(end is None or end > max(starts) for end in ends)


def timed_checks_in(wish: Item) -> set[TimedKey]:
    """Each check on a span that an item's words give."""
    try:
        return {(item.check, item.span) for item in read_request(wish.text) if item.span}
    except InputError:  # A rubric file may hold any words.
        return set()
