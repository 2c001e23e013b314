"""From a request to its stated items."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from mira.core.checks import Check, Instrument, ItemType
from mira.core.errors import InputError
from mira.core.rubric import MAX_ITEMS, MAX_REQUEST_CHARACTERS, Item
from mira.core.span import Span
from mira.lexicon import instruments
from mira.planning.parser.findings import INSTRUMENT, TIME, Finding, cover, pattern
from mira.planning.parser.lyrics import lyric_items, split_lyrics
from mira.planning.parser.negation import REFUSAL, without_refusals
from mira.planning.parser.normalising import tidy
from mira.planning.parser.polarity import speaks_against
from mira.planning.parser.readings import Reading, readings
from mira.planning.parser.scanning import Scan, scan
from mira.planning.parser.spans import TimedCheck, timed_checks
from mira.planning.parser.splitting import phrases
from mira.planning.parser.unused import unused_in
from mira.planning.parser.wishes import are_describing_words, has_content, trim, trim_signs, wish_type

Placed = tuple[int, Item]
"""An item, after the offset of its words."""


def read_request(text: str) -> list[Item]:
    """Everything that a request states, in its own order and each thing once.

    Values that contradict each other are all returned. Raises `InputError` for a request that is empty or too long,
    or that asks for a value outside a check's limits.
    """
    return _read(text)[0]


def unused_words(text: str) -> list[str]:
    """The words and phrases that say something, and are in none of the items that `read_request` gives."""
    return _read(text)[1]


def _read(text: str) -> tuple[list[Item], list[str]]:
    if len(text) > MAX_REQUEST_CHARACTERS:
        raise InputError(f"The request has {len(text):,} characters. Shorten it to {MAX_REQUEST_CHARACTERS:,}.")
    description, lyrics = split_lyrics(text)
    shown = tidy(description)
    if not shown and not lyrics:
        raise InputError('The request is empty. Describe the music, as in "a calm piano piece, 30 seconds".')
    request = scan(shown)
    found = phrases(request)
    timed = timed_checks(request, found)
    read: list[Item] = []
    unused: list[str] = []
    for reading in readings(request, found, has_lyrics=bool(lyrics)):
        own = list(_items(request, reading, timed))
        read += own
        unused += unused_in(request, reading, own)
    items: dict[object, Item] = {}
    for item in [*read, *lyric_items(lyrics)]:
        items.setdefault((item.check or item.text.casefold(), item.span), item)
    if len(items) > MAX_ITEMS:
        raise InputError(f"The request makes {len(items):,} separate wishes. Keep the {MAX_ITEMS} that matter most.")
    if not items:
        return [_wish(shown, negative=False)], []
    return list(items.values()), list(dict.fromkeys(unused))


def _items(request: Scan, reading: Reading, timed: Sequence[TimedCheck]) -> Iterator[Item]:
    own = sorted((each for each in timed if each.phrase == reading.phrase), key=lambda each: each.span.edges[0])
    if not any(each.says_all for each in own):
        # In "90 BPM, 120 BPM from 0:30" the first value does not hold for the whole piece.
        changing = {each.check.kind for each in timed} & {"key", "tempo", "meter"}
        if any(each.check.kind in ("instrument", "alone") for each in own):  # Its spans say more.
            changing.add("instrument")
        reading = replace(reading, accepted=tuple(f for f in reading.accepted if f.kind not in changing))
        placed = [*_wishes(request, reading), *_checks(request, reading)]
        yield from (item for _, item in sorted(placed, key=lambda pair: pair[0]))
    for each in own:
        span = None if each.span == Span() else each.span
        text = f"{each.check} {span.when}" if span else str(each.check)
        yield Item(text=text, type=_check_type(each.check), check=each.check, span=span)


def _checks(request: Scan, reading: Reading) -> Iterator[Placed]:
    for finding in reading.accepted:
        if finding.kind != "qualifier":
            check = finding.check(request.shown[finding.start : finding.end])
            yield finding.start, Item(text=finding.label or str(check), type=_check_type(check), check=check)


def _check_type(check: Check) -> ItemType:
    if isinstance(check, Instrument) and not check.present:
        return "negative"
    if isinstance(check, Instrument) and instruments.covers("vocals", check.name):
        return "vocal"
    return check.item_type


def _wishes(request: Scan, reading: Reading) -> Iterator[Placed]:
    """The stretches between a phrase's checks, where they say something more."""
    phrase = reading.phrase
    checked = [(f.start - phrase.start, f.end - phrase.start) for f in reading.accepted if not f.says_more]
    unchecked = cover(request.shape[phrase.start : phrase.end], checked, " ")
    for stretch in _stretches(request, reading):
        shape = " ".join(request.shape[start:end] for start, end in stretch)
        rest = " ".join(unchecked[start - phrase.start : end - phrase.start] for start, end in stretch)
        negative = reading.negative and (
            phrase.carried_negation or bool(pattern(REFUSAL).search(shape)) or speaks_against(shape)
        )
        words = " ".join(request.shown[start:end] for start, end in stretch)
        # "At 0:30 the drums come in" needs its first and last word.
        text = trim_signs(words) if TIME in shape else trim(words)
        if text and _says_something(shape, rest, negative=negative):
            yield stretch[0][0], _wish(f"no {text}" if phrase.carried_negation else text, negative=negative)


def _stretches(request: Scan, reading: Reading) -> list[list[tuple[int, int]]]:
    """Cut the phrase at each value, but close it up around one that is an adjective, as in "a sad 16-bar jig"."""
    phrase = reading.phrase
    stretches: list[list[tuple[int, int]]] = [[]]
    start = phrase.start
    for finding in reading.accepted:
        if _is_fully_checked(request, finding) and not (phrase.partial or phrase.foreign):
            stretches[-1].append((start, finding.start))
            before, after = request.shape[start : finding.start], request.shape[finding.end : finding.end + 24]
            if not (are_describing_words(before.split()[-1:]) and are_describing_words(after.split()[:1])):
                stretches.append([])
            start = finding.end
    stretches[-1].append((start, phrase.end))
    return stretches


def _is_fully_checked(request: Scan, finding: Finding) -> bool:
    """Whether the check says all that these words do. An instrument stays, for the adjectives around it."""
    return not finding.says_more and request.shape[finding.start] != INSTRUMENT


def _says_something(shape: str, rest: str, *, negative: bool) -> bool:
    """`rest` is what no check covers. "No melody" and "piano only" say something, though their words alone do not."""
    if negative:
        rest = without_refusals(rest, shape)
    if has_content(rest):
        return True
    if INSTRUMENT in shape:
        return not negative and bool(pattern(r"\b(?:only|just|nothing but)\b|\x02 melody").search(shape))
    return negative and bool(trim(rest))


def _wish(text: str, *, negative: bool) -> Item:
    # Tidying can lengthen a request by a little.
    return Item(text=text[:MAX_REQUEST_CHARACTERS], type="negative" if negative else wish_type(text))
