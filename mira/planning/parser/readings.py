"""Deciding which of the values in a request hold for the whole piece."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from mira.core.pitch import Tonality
from mira.lexicon import instruments
from mira.planning.parser.findings import INSTRUMENT, Finding, pattern
from mira.planning.parser.negation import NEGATION, REFUSED_AFTER, negation_start
from mira.planning.parser.phrase import Phrase
from mira.planning.parser.polarity import read_instruments, speaks_against
from mira.planning.parser.scanning import Scan

_NO_PICKUP = r"pick-?up|anacrusis|upbeat|downbeat"
_FILLER = r"(?:(?:in|at|an?|the|of|key|on|it|use|be|for|with|\w+ing) )*"
_REACH = 60
_TIMED = frozenset({"length", "tempo", "duration"})


@dataclass(frozen=True, slots=True)
class Reading:
    """A phrase, and those of its findings that become checks."""

    phrase: Phrase
    accepted: tuple[Finding, ...]
    negative: bool


def readings(scan: Scan, phrases: list[Phrase], *, has_lyrics: bool = False) -> list[Reading]:
    found = list(_with_findings(scan, phrases))
    read = [read_phrase(scan, phrase, findings) for phrase, findings in found]
    for place, (phrase, findings) in enumerate(found[1:]):
        if pattern(r" ?(?:and )?(?:then|followed by)\b").match(scan.shape, phrase.start):
            read[place] = _without_superseded(read[place], findings)
    read = _without_choices(scan, read)
    in_parts = {
        str(f.fields["name"]) for phrase, findings in found if phrase.partial for f in _wanted(scan, phrase, findings)
    }
    accepted = [finding for reading in read for finding in reading.accepted]
    whole = _WholeRequest.of(accepted, in_parts, scan.plain, has_lyrics=has_lyrics)
    return [
        replace(reading, accepted=tuple(settled for f in reading.accepted if (settled := whole.resolve(f))))
        for reading in read
    ]


def _with_findings(scan: Scan, phrases: list[Phrase]) -> Iterator[tuple[Phrase, list[Finding]]]:
    waiting = list(reversed(scan.findings))
    for phrase in phrases:
        findings = []
        while waiting and waiting[-1].start < phrase.end:
            findings.append(waiting.pop())
        yield phrase, [finding for finding in findings if finding.kind]


def _wanted(scan: Scan, phrase: Phrase, findings: list[Finding]) -> list[Finding]:
    """The instruments that a phrase brings in."""
    if negation_start(scan.shape, phrase) is not None:
        return []
    return [finding for finding in findings if scan.shape[finding.start] == INSTRUMENT]


def read_phrase(scan: Scan, phrase: Phrase, findings: list[Finding]) -> Reading:
    words = scan.shape[phrase.start : phrase.end]
    negation = negation_start(scan.shape, phrase)
    negative = (
        negation is not None
        or speaks_against(words)
        or bool(pattern(rf"[\x01\x02](?:{REFUSED_AFTER})|\w-free\b|\bnon?-\x02").search(words))
    )
    if phrase.foreign:
        return Reading(phrase, tuple(f for f in findings if f.kind in ("tempo", "meter", "loudness")), negative=False)
    if phrase.partial:
        # A section's description is not a negative wish for having a "no" somewhere in it.
        negative = bool(pattern(rf"(?:\A|: ?|,)(?: ?\w+ly)? ?{NEGATION}").search(",".join(words.split(",")[:2])))
        # The last note is the last note, whatever comes before it.
        ending = not pattern(r"\b(?:verse|chorus|section|phrase|part|half|intro|bridge)").search(words)
        finals = [f for f in findings if f.kind == "final" and ending and negation is None]
        # Whoever plays or sings in one part is in the piece.
        players = read_instruments(scan, phrase, (f for f in findings if f.kind == "instrument"))
        heard = [f for f in players if "present" not in f.fields]
        return Reading(phrase, tuple(sorted([*finals, *heard], key=lambda finding: finding.start)), negative)
    accepted = list(read_instruments(scan, phrase, (f for f in findings if f.kind == "instrument")))
    for finding in findings:
        before = scan.shape[max(phrase.start, finding.start - _REACH) : finding.start]
        after = scan.shape[finding.end : min(phrase.end, finding.end + _REACH)]
        if finding.kind != "instrument" and _holds(finding, before, after):
            accepted.append(finding)
    return Reading(phrase, tuple(sorted(accepted, key=lambda finding: finding.start)), negative)


def _holds(finding: Finding, before: str, after: str) -> bool:
    """Whether a value is asked for, and neither ruled out nor one of several to choose from."""
    if finding.kind == "qualifier":
        return True
    ruled_out = pattern(rf"{NEGATION}[- ]{_FILLER}\Z|\bnon-\Z").search(before) or pattern(REFUSED_AFTER).match(after)
    choice = pattern(rf"(?:\x01|\b(?-i:[A-G][#b]?)|\A) ?or {_FILLER}\Z|\x01/\Z").search(before) or pattern(
        rf" or {_FILLER}(?:\x01|(?-i:[A-G])\b|minor|major)|/\x01"
    ).match(after)
    return not ruled_out and not choice


def _without_superseded(reading: Reading, later: list[Finding]) -> Reading:
    """In "90 BPM, then 120 BPM" the first value lasts no longer than the second."""
    kinds = {finding.kind for finding in later} - {"instrument"}
    return replace(reading, accepted=tuple(finding for finding in reading.accepted if finding.kind not in kinds))


def _without_choices(scan: Scan, read: list[Reading]) -> list[Reading]:
    """Join "flute, oboe or clarinet" into one wish, so that the flute is no more required than the others."""
    joined: list[Reading] = []
    for reading in read:
        phrase = reading.phrase
        choice = pattern(r" ?(?:\x02+ )?or (?:an? )?\x02").match(scan.shape, phrase.start, phrase.end)
        while choice and not reading.negative and phrase.joint == "," and joined and _is_listed(scan, joined[-1]):
            earlier = joined.pop().phrase
            phrase = replace(earlier, end=phrase.end)
        joined.append(replace(reading, phrase=phrase))
    return joined


def _is_listed(scan: Scan, reading: Reading) -> bool:
    alone = pattern(r" ?(?:for )?(?:an? )?\x02+").fullmatch(scan.shape, reading.phrase.start, reading.phrase.end)
    return bool(alone) and not reading.negative


@dataclass(frozen=True, slots=True)
class _WholeRequest:
    """What the request says as a whole, for the values that cannot be settled inside their own phrase."""

    kinds: frozenset[str | None]
    firm_kinds: frozenset[str | None]
    keys: tuple[Tonality, ...]
    bars: int | None
    bans_pickup: bool
    has_choir: bool
    has_singer: bool
    played_in_parts: frozenset[str]

    @classmethod
    def of(cls, findings: list[Finding], played_in_parts: set[str], text: str, *, has_lyrics: bool) -> "_WholeRequest":
        keys = (f.fields for f in sorted(findings, key=lambda finding: finding.weak) if "tonic" in f.fields)
        bars = (f.fields["bars"] for f in findings if f.kind == "length")
        played = {f.fields["name"] for f in findings if f.kind == "instrument" and "present" not in f.fields}
        spelled_out = " ".join(text[f.start : f.end] for f in findings if f.kind == "qualifier")
        return cls(
            bans_pickup=bool(pattern(_NO_PICKUP).search(spelled_out)),
            kinds=frozenset(finding.kind for finding in findings),
            firm_kinds=frozenset(finding.kind for finding in findings if not finding.weak),
            keys=tuple(dict.fromkeys(Tonality(str(key["tonic"]), str(key["mode"])) for key in keys)),
            bars=next((int(count) for count in bars if isinstance(count, int | float)), None),
            has_choir="choir" in played,
            has_singer=has_lyrics or "vocals" in played,
            played_in_parts=frozenset(played_in_parts),
        )

    def resolve(self, finding: Finding) -> Finding | None:
        """The finding in its final form, or None where it is only a wish."""
        fields = finding.fields
        if finding.kind == "qualifier":
            return finding if fields["of"] in self.kinds else None
        if finding.kind == "instrument":
            if finding.names_backing and self.has_singer:  # As a wish, "instrumental" would be held against the singer.
                return replace(finding, kind="qualifier")
            return None if "present" in fields and self._has_exception(finding) else finding
        if finding.weak and finding.kind in self.firm_kinds:
            return None
        # Bars, tempo and duration fix each other, so the made-up end of a bound must not cause a contradiction.
        if finding.weak and finding.kind in _TIMED and self.kinds >= _TIMED and finding.kind != "length":
            return None
        if finding.kind == "length" and self.bans_pickup:
            return replace(finding, fields={**fields, "pickup": False})
        if finding.kind == "key" and "tonic" not in fields:
            tonic = next((key.tonic for key in self.keys if key.mode == fields["mode"]), None)
            return replace(finding, fields={**fields, "tonic": tonic})
        if isinstance(degree := fields.get("degree"), int):
            return replace(finding, fields={"note": self._note(degree)}) if self.keys else None
        if finding.kind == "structure" and "unit_bars" not in fields and self.bars:
            unit, left_over = divmod(self.bars, len(str(fields["form"])))
            return finding if left_over or unit > 64 else replace(finding, fields={**fields, "unit_bars": unit})
        return finding

    def _has_exception(self, ban: Finding) -> bool:
        """Whether the request makes an exception: "no drums. Drums enter later", "instrumental, with a choir"."""
        if ban.weak and (self.has_singer or self.has_choir):
            return True
        return any(instruments.covers(str(ban.fields["name"]), name) for name in self.played_in_parts)

    def _note(self, degree: int) -> str:
        key = self.keys[0]
        return key.spell(60 + key.scale[degree - 1]).name
