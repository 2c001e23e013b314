"""One clause of a note, boiled down to its gist.

Its bars, its parts and its size are taken out, and so are the words that only make it a sentence, so that "could you
turn the strings down a bit" leaves "turn § down".
"""

from collections.abc import Iterator

from mira.core.checks.relative import ACCOMPANIMENT, MELODY, Bars
from mira.core.errors import InputError
from mira.core.span import Span
from mira.lexicon import instruments
from mira.planning.parser.findings import pattern
from mira.planning.parser.numbers import NUMBER, number
from mira.planning.relative_changes import LITTLE, MUCH

PART_WORDS = {
    MELODY: r"melody|tune|lead(?: line)?|top line",
    ACCOMPANIMENT: r"accompaniment|backing|chords|background",
}
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_BARS = (
    rf"\b(?:(?:bars?|measures?) (?P<list>{NUMBER}(?:(?: ?[-–] ?| (?:to|through|&) )(?:bar )?{NUMBER})*)"
    rf"|(?P<end>first|opening|last|final)(?: (?P<count>{NUMBER}))? (?:bars?|measures?)"
    rf"|(?:(?P<word>{'|'.join(_ORDINALS)})|(?P<place>\d+)(?:st|nd|rd|th)) (?:bar|measure)"
    r"|(?P<half>first|second|last) half|(?P<edge>ending|(?<=the )(?:end|opening|beginning|start)))\b"
)
_TIMES = r"(?:from )?\b(\d+):([0-5]\d) ?(?:to|[-–]) ?(\d+):([0-5]\d)\b"
_EDGE_BARS = 2
"""How long "the opening" and "the ending" are."""
_AMOUNT = rf"\b(?:(?P<db>{NUMBER}) ?db|(?P<octaves>an|{NUMBER}) octaves?)\b"
_FILLERS = (
    r"(?<![\w'])(?:the|an?|some|that|that's|those|this|these|it|it's|is|are|be|being|feels?|sounds?|seems?"
    r"|please|just|only|now|also|again|then"
    r"|can|could|would|should|you|we|i|i'd|let's|want|needs?|(?<!\bdon't )like|make|maybe|try|part|parts|line"
    r"|section|in(?! place)|of|by|at"
    r"|mix|still|overall|whole|piece|thing|everything|entirely|altogether|completely|really|there|there's|has"
    r"|have)(?![\w'])"
)
_MOVE = r"(?:turn|bring|pull|push|take|move|put|shift|transpose|go|play|pitch|dial|tone)"
_BESIDE = (
    r"\A(?P<kept>[^§]*§[^§]*?) ?(?:(?P<drowns>drown(?:s|ing)|cover(?:s|ing)|overpower(?:s|ing)|swamp(?:s|ing)"
    r"|bur(?:ies|ying))(?: out| up)?|over|against|compared (?:to|with)|next to) §(?: out)?\Z"
)
"""A second part that is named only to measure the first by."""
_ALONE = r"(?:(?:leave|keep|use|i want) )?(?:just|only|nothing but) (?:the |an? )?§(?: & §)*|(?:the )?§ (?:alone|only)"
_REWRITE = (
    r"re-?write|redo|rework|change|replace|vary|(?:(?:write|give me|with) )?(?:something )?(?:different|new|else)"
    r"|another|(?:don't|do not) like|hate|wrong|(?:too )?(?:boring|dull)"
)
_GISTS = {
    "keep": r"keep|love|leave alone|don't (?:change|touch)|stays?|great|good|fine|lovely|perfect",
    "remove": r"(?:take|get|leave|cut|pull) (?:back )?(?:out|off|away)|lose|drop|remove|cut|ditch|kill|mute"
    r"|scrap|delete"
    r"|without|no|get rid|no more|to go|do without|don't(?: like| care for)?|enough",
    "add": r"(?:(?:bring|put|add|throw|get|include|with)(?: back)?|back)?(?: ?(?:too|as well|on top|to))?",
    "louder": rf"(?:{_MOVE} )?(?:up|forward)|louder|too (?:quiet|soft|faint)|boost|raise|more|(?:can't|cannot"
    rf"|barely|hardly) hear"
    r"|bring out|more prominent|stronger|buried",
    "quieter": rf"(?:{_MOVE} )?down|quieter|softer|too (?:loud|prominent|strong)|less(?: loud| prominent)?"
    rf"|reduce|soften|(?:pull|dial) back"
    r"|overpowering|not so loud",
    "higher": rf"(?:{_MOVE} )?(?:higher(?: key| pitch| register)?|up higher)|too low|(?:raise|up) (?:key|pitch)"
    rf"|(?:transpose|pitch|shift) up",
    "lower": rf"(?:{_MOVE} )?(?:lower|deeper)(?: key| pitch| register)?|too high|(?:drop|down) (?:key|pitch)"
    rf"|(?:transpose|pitch|shift) down",
    "busier": r"busier|more (?:notes|movement|going on|busy|elaborate|ornate|active|intricate|complex"
    r"|complicated)|add more notes"
    r"|too (?:plain|simple|sparse|empty|bare|static)|embellish|ornament|decorate|fill out",
    "simpler": r"simpler|simplify|sparser|plainer|thin out|(?:less|not so|not as) (?:busy|complicated|complex"
    r"|cluttered|fussy|going on)"
    r"|(?:fewer|less|too many) notes|too (?:busy|complicated|complex|fussy|cluttered|crowded|dense|much going on)",
}


class Clause:
    def __init__(self, text: str) -> None:
        self.text = " ".join(text.split())
        text = self.text.lower().strip("?")
        self.bars = pattern(_BARS).search(text)
        self.times = pattern(_TIMES).search(text)
        self.amount = pattern(_AMOUNT).search(text)
        self.size = (
            0
            if pattern(rf"\b(?:{LITTLE})\b").search(text)
            else 2
            if pattern(rf"(?<!too )\b(?:{MUCH})\b").search(text)
            else 1
        )
        text = pattern(rf"{_BARS}|{_AMOUNT}|(?<!too )\b(?:{LITTLE}|{MUCH})\b").sub(" ", text)
        named = [(each.start, each.end, each.entry.name) for each in instruments.find(text)]
        for part, words in PART_WORDS.items():
            found = (match.span() for match in pattern(rf"\b(?:{words})\b").finditer(text))
            named += [
                (*span, part) for span in found if not any(start < span[1] and span[0] < end for start, end, _ in named)
            ]
        for start, end, _ in sorted(named, reverse=True):
            text = f"{text[:start]}§{text[end:]}"
        self.parts = [name for *_, name in sorted(named)]
        self.is_alone = bool(pattern(_ALONE).fullmatch(" ".join(text.split())))
        """It wants its parts and no others."""
        self.gist = " ".join(pattern(_FILLERS).sub(" ", text).split())
        if beside := pattern(_BESIDE).match(self.gist):
            self.parts, self.gist = self.parts[:1], beside["kept"] + (" too loud" if beside["drowns"] else "")

    @property
    def action(self) -> str | None:
        """What it wants of all its parts."""
        words = " ".join(self.gist.replace("§", " ").replace("&", " ").split())
        if self.gist.count("§") > 1 + self.gist.count("&"):
            return None
        request = " ".join(pattern(rf"{_TIMES}|\b(?:music|bit|passage)\b").sub(" ", words).split())
        if (self.bars or self.times) and set(self.parts) <= {MELODY} and pattern(_REWRITE).fullmatch(request):
            return "rewrite"
        return next((name for name, gist in _GISTS.items() if pattern(gist).fullmatch(words)), None)

    def span(self) -> Span:
        """The stretch between its `times`."""
        assert self.times
        start_s, end_s = (60 * int(self.times[group]) + int(self.times[group + 1]) for group in (1, 3))
        if end_s <= start_s:
            raise InputError(f'The note speaks of "{self.times[0]}", which ends before it starts.')
        return Span(start_s=start_s, end_s=end_s)

    def bar_ranges(self, total: int) -> list[Bars]:
        """The passages that it names in a piece of `total` bars.

        Raises:
            InputError: the piece has no such bar.
        """
        ranges: list[Bars] = []
        for first, last in sorted(self._ranges(total)):
            if ranges and first <= ranges[-1][1] + 1:
                ranges[-1] = ranges[-1][0], max(ranges[-1][1], last)
            else:
                ranges.append((first, last))
        if self.bars and not all(1 <= first <= last <= total for first, last in ranges):
            raise InputError(f'The note speaks of "{self.bars[0]}", and the piece has bars 1 to {total}.')
        return ranges

    def _ranges(self, total: int) -> Iterator[Bars]:
        if (match := self.bars) is None:
            return
        if side := match["end"] or match["half"] or match["edge"]:
            size = (total + 1) // 2 if match["half"] else _EDGE_BARS if match["edge"] else number(match["count"] or "1")
            size = min(total, round(size))
            yield (1, size) if side in ("first", "opening", "beginning", "start") else (total - size + 1, total)
        elif match["word"]:
            yield (place := _ORDINALS.index(match["word"]) + 1), place
        else:
            for stretch in (match["list"] or match["place"]).split("&"):
                ends = [
                    round(number(each[0])) for each in pattern(NUMBER).finditer(pattern(r"(?<=\d)-").sub(" ", stretch))
                ]
                yield min(ends), max(ends)
