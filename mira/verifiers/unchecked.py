"""Why no verifier could judge an item."""

import re
from collections.abc import Collection

from mira.core.checks import Check
from mira.core.rubric import Item

_FILE = re.compile(
    r"\b(?:wav|mp3|flac|aiff?|ogg|m4a|aac|musicxml|pdf|midi (?:file|export)|stems|multitracks?|\d+ ?kbps"
    r"|(?:22\.05|44\.1|48|88\.2|96|192) ?k(?:hz)?|(?:44,?100|48,?000|96,?000) ?hz|(?:24|32)[- ]?bit"
    r"|sample rate|bit ?(?:rate|depth)|file (?:format|size|name)|loop points?|metadata)\b",
    re.IGNORECASE,
)
_SYMBOL = r"[A-G][#b♯♭]?(?:maj|min|dim|aug|sus|add|m|M)?\d{0,2}(?:[#b]\d{1,2})?(?:/[A-G][#b]?)?"
_NUMERAL = r"[b♭]?(?:VII|VI|V|IV|III|II|I|vii|vi|v|iv|iii|ii|i)7?"
_CHORDS = re.compile(
    rf"(?<!\w)(?:(?:{_SYMBOL}[-–|, ]+){{2,}}{_SYMBOL}|(?:{_NUMERAL}[-–|, ]+){{2,}}{_NUMERAL}"
    rf"|{_SYMBOL}(?: major| minor)? chords?|[A-G][#b]?(?:maj|min|dim|sus|m)\d{{1,2}})(?!\w)"
)
_MOMENT = re.compile(r"\b\d{1,2}:\d\d\b|\b(?:at|from|after|by|until) (?:bar \d+|[\d.]+ ?s(?:ec(?:ond)?s?)?\b)", re.I)
_AMOUNT = r"(?:(?:[\d.]+|an?|one|two|three|four|five|ten|fifteen|twenty|thirty) ?(?:s|sec(?:ond)?s?|min(?:ute)?s?))"
_TIME = rf"(?:\d+:\d\d(?:\.\d+)?|{_AMOUNT})"
_STRETCH = re.compile(
    r"\b(?:(?:in|for|during|at|from|after|until) )?(?:bars? \d+(?: ?(?:-|–|to) ?(?:(?:bar )?\d+|the end))?"
    r"|the first \w+ bars)\b|"
    rf"\b(?:(?:in|for|during|over|after|until) )?(?:the )?(?:first|last|final|opening) (?:{_AMOUNT}|minute)\b"
    rf"|\b(?:(?:at|from|after|by|until|till|before|between|up to) (?:[\d.]+ ?(?:-|–|to|and) ?)?|(?=\d+:)){_TIME}"
    rf"(?: ?(?:-|–|to|until|and) ?(?:{_TIME}|the end)| on(?:wards?)?(?! \w))?\b",
    re.IGNORECASE,
)


def without_times(text: str) -> str:
    """A wish without the words that say when, which are not true of a crop."""
    return " ".join(_STRETCH.sub("", text).split()).strip(",:;-–() ") or text


def is_about_the_file(item: Item) -> bool:
    """Whether a wish is about how the music is stored, which no one could tell by listening."""
    return item.check is None and _FILE.search(item.text) is not None


def why_unchecked(item: Item, kinds: Collection[str]) -> str:
    """The reason for an item that no verifier in use covers, in a take with files of these kinds."""
    if item.check:
        return _why_unmeasured(item.check, recorded="audio" in kinds, written="abc" in kinds or "audio" not in kinds)
    if is_about_the_file(item):
        return "this is about the file and not the music, and mira does not check it"
    if _CHORDS.search(item.text):
        return "mira does not check chords"
    if _MOMENT.search(item.text):
        return 'mira checks stretches of time, as in "no drums until 0:30", but not what happens at a given moment'
    return "needs a listener" if "audio" in kinds else "needs a listener, and a recording for it to hear"


def _why_unmeasured(check: Check, *, recorded: bool, written: bool) -> str:
    if check.read_from == "score" and not written:
        return "this is measured in a score, and there is only a recording"
    if check.read_from == "recording" and not recorded:
        return "this is judged in a recording, and there is only a score"
    if check.kind == "lyrics":
        return "needs the lyrics listener: add --listener lyrics"
    if check.kind == "instrument" and not written:
        return f"needs a listener that knows the sound of {check.name}"
    return f"none of the verifiers in use measures {check.kind}"
