"""Running the scanners over a request, so that no two claim the same words."""

from dataclasses import dataclass

from mira.lexicon import instruments
from mira.planning.parser import chords, delivery, edits, melodic, playing, sections, tonal
from mira.planning.parser.bars import lengths, meters
from mira.planning.parser.durations import durations
from mira.planning.parser.findings import INSTRUMENT, NAME, TIME, VALUE, Finding, cover, followed, pattern, preceded
from mira.planning.parser.loops import loops
from mira.planning.parser.loudness import loudnesses
from mira.planning.parser.normalising import plain
from mira.planning.parser.tempos import tempos
from mira.planning.parser.times import Time, times

# Order settles doubt: "thirty-second notes" is a rhythm before it can be a duration, and "A-B-A" a form before chords.
_BEFORE_CHORDS = (
    *playing.SCANNERS,
    *sections.SCANNERS,
    *melodic.SCANNERS,
    *tonal.NOTE_SCANNERS,
    *chords.SCANNERS,
    *edits.SCANNERS,
    *delivery.SCANNERS,
)
_AFTER_CHORDS = (loudnesses, tempos, meters, lengths, durations, *tonal.KEY_SCANNERS, loops)

# Words that only spell out what a check of that kind means.
_QUALIFIERS = {
    "meter": r"(?:make )?(?:every|each|all) (?:bar|measure)s? (?:\w+ ){1,7}"
    r"(?:duration|length|beats|full|complete|correctly)|fill (?:every|each) (?:bar|measure)",
    "length": r"(?:no|without(?: an?| any)?) (?:pick-?up|anacrusis|upbeat(?= bar| measure|\.))"
    r"(?: (?:bar|measure|note)s?)?"
    r"|no more,? (?:and )?no (?:less|fewer)|(?:start|begin)\w* on the downbeat",
    "range": r"inclusive(?:ly)?|both (?:ends )?included",
    "final": r"(?:in )?(?:any|either|whichever) octave",
    "rhythm": r"(?:no|without|or|nor|leav\w+ out) (?:dotted (?:notes|values|rhythms)"
    r"|other (?:durations|(?:note )?(?:values|lengths))|rests|dots)"
    r"|nothing else",
    "leap": r"(?:melodic )?motion (?:must|should) be (?:smooth|conjunct)|(?:melodic )?motion (?:smooth|conjunct)(?=:)"
    r"|between (?:consecutive|adjacent|successive) notes",
    "structure": r"(?:label+ed )?(?:units|sections|phrases) with (?:the same letter|different letters) "
    r"(?:must|should|are)"
    r"(?: be)?(?: note[- ]for[- ]note)? (?:identical|the same|different|differ|distinct)",
}
_NO_VOICE = r"\binstrumental\b(?:[- ]only\b)?"
_PARTLY = r"\b(?:mostly|mainly|largely|primarily|partly|semi|half|natural|rich|lush|long|extended|most part an?)[- ]"
_PASSAGE = (
    r" (?:focus|section|break|passage|interlude|solo|intro|opening|ending|outro|bridge|part|performance"
    r"|layer|texture|element|colou?r|accompaniment|backing(?! track)|hook|in\b(?= \w+ing))"
)
# Where a request speaks of notation or part-writing, a counted voice is a line of notes.
_PART_WRITING = r"\b(?:abc|notation|(?:mono|poly)phon\w+|counterpoint|contrapuntal|fugue|invention|canon|staff|stave)\b"
_COUNTED = r"\b(?:single|one|two|three|four|five|[1-5]|second|upper|lower|top|each)[- ]\Z"
_WITHOUT = {r"drum-?less": "drums", r"(?:vocal|voice)-?less": "vocals", r"bass-?less": "bass"}


@dataclass(frozen=True, slots=True)
class Scan:
    """One request in three forms of the same length, and the values in it."""

    shown: str
    """For quoting in items."""
    plain: str
    """In plain signs, with names covered."""
    shape: str
    """With values, times and instruments covered too, which leaves the grammar around them."""
    findings: tuple[Finding, ...]
    """In reading order, never overlapping."""
    times: tuple[Time, ...]


def scan(shown: str) -> Scan:
    text = shape = plain(shown)
    findings: list[Finding] = []
    for scanner in _BEFORE_CHORDS:
        shape = _record(shape, list(scanner(shape)), findings, VALUE)
    shape = cover(shape, chords.chord_lists(shape), NAME)
    found_times = tuple(times(shape))
    shape = cover(shape, [(time.start, time.end) for time in found_times], TIME)
    for scanner in _AFTER_CHORDS:
        shape = _record(shape, list(scanner(shape)), findings, VALUE)
    shape = _record(shape, _qualifiers(shape, findings), findings, VALUE)
    shape = _record(shape, _absences(shape), findings, VALUE)
    shape = _record(shape, _instruments(shape), findings, INSTRUMENT)
    return Scan(shown, text, shape, tuple(sorted(findings, key=lambda finding: finding.start)), found_times)


def _record(shape: str, found: list[Finding], findings: list[Finding], sign: str) -> str:
    """Add to `findings` those of `found` whose words are still free, and cover them."""
    characters = list(shape)
    for finding in found:
        if sign not in characters[finding.start : finding.end]:
            characters[finding.start : finding.end] = sign * (finding.end - finding.start)
            findings.append(finding)
    return "".join(characters)


def _qualifiers(shape: str, findings: list[Finding]) -> list[Finding]:
    kinds = {finding.kind for finding in findings}
    return [
        Finding(*match.span(), "qualifier", {"of": kind})
        for kind, source in _QUALIFIERS.items()
        if kind in kinds
        for match in pattern(rf"\b(?:{source})\b").finditer(shape)
    ]


def _absences(shape: str) -> list[Finding]:
    """Single words that rule an instrument out."""
    found = [
        Finding(*match.span(), "instrument", {"name": "vocals", "present": False}, weak=True, names_backing=True)
        for match in pattern(_NO_VOICE).finditer(shape)
        if not preceded(match, _PARTLY) and not followed(match, _PASSAGE)
    ]
    for source, name in _WITHOUT.items():
        matches = pattern(rf"\b{source}\b").finditer(shape)
        found += [Finding(*match.span(), "instrument", {"name": name, "present": False}) for match in matches]
    return found


def _instruments(shape: str) -> list[Finding]:
    """Neighbours that name one thing, as in "Rhodes piano", are one finding under the narrower name."""
    found: list[Finding] = []
    part_writing = pattern(_PART_WRITING).search(shape)
    for mention in instruments.find(shape):
        start, name = mention.start, mention.entry.name
        counted = pattern(_COUNTED).search(shape, max(0, start - 8), start)
        if part_writing and counted and shape[start : mention.end].lower() in ("voice", "voices"):
            continue
        if found and shape[found[-1].end : start] in (" ", "-"):
            other = str(found[-1].fields["name"])
            if instruments.covers(name, other) or instruments.covers(other, name):
                start, name = found.pop().start, other if instruments.covers(name, other) else name
        # "Zither" and "808" say more than the nearest name that can be checked.
        words = shape[start : mention.end]
        own, usual = (text.lower().replace("-", " ").rstrip("s") for text in (words, name))
        same = name == "vocals" or usual in own or own in usual
        found.append(Finding(start, mention.end, "instrument", {"name": name}, label=None if same else f"with {words}"))
    return found
