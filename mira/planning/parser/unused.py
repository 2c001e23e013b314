"""The words of a request that end up in no item."""

from collections.abc import Sequence

from mira.core.rubric import Item
from mira.planning.parser.findings import cover
from mira.planning.parser.negation import without_refusals
from mira.planning.parser.readings import Reading
from mira.planning.parser.scanning import Scan
from mira.planning.parser.wishes import content_words, is_only_asking, trim_signs


def unused_in(scan: Scan, reading: Reading, items: Sequence[Item]) -> list[str]:
    """What a phrase says and its `items` do not: all of it where there are none, as with "like this"."""
    start, end = reading.phrase.start, reading.phrase.end
    words = scan.shown[start:end]
    if not items and not reading.accepted:
        return [] if is_only_asking(words) else [trim_signs(words)]
    if any(item.span for item in items):  # A phrase gets a span only if every word of it is understood.
        return []
    checked = [(finding.start - start, finding.end - start) for finding in reading.accepted]
    rest = cover(scan.plain[start:end], checked, " ")
    if reading.negative:
        rest = without_refusals(rest, scan.shape[start:end])
    rest = "".join(" " if kept == " " else sign for sign, kept in zip(words, rest, strict=True))
    said = " ".join(item.text for item in items).lower()
    return [word for word in content_words(rest) if word not in said]
