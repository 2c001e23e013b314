"""Deciding which of the values in a request hold for the whole piece."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from mira.lexicon import instruments
from mira.music.pitch import Tonality
from mira.planning.reading.findings import INSTRUMENT, Finding, pattern
from mira.planning.reading.phrases import NEGATION, Phrase
from mira.planning.reading.scanning import Scan

_REFUSED_AFTER = (
    r"[- ]free\b| ?(?:[:=]|-) ?(?:no|none|off|false)\b"
    r"| (?:(?:is|are) )?(?:not (?:allowed|needed|wanted|required|permitted)|forbidden|banned|prohibited|excluded)\b"
    r"| (?:should|must) (?:not be (?:used|included|present)|be (?:avoided|left out|absent))\b"
)
_AROUND_A_BAN = (
    r"\b(?:an?|the|any|and|n?or|of|all|at|kind|sort|type|whatsoever|please|absolutely|strictly|definitely|really|i|we|it"
    r"|there|should|must|be|is|are|allowed|needed|permitted|included|used|use|using|with|but|also|either|instruments?|sounds?"
    r"|parts?|track|music|piece|song|in|this|throughout|anywhere|has|have|that|thanks|too)\b|[^\w\x03]"
)
_OPTIONAL = (
    r"\b(?:optional(?:ly)?|maybe|perhaps|possibly|either|could (?:have|use|add|include)|may (?:have|use|include))\b"
)
_COMPARING = r"\b(?:about (?:an?|the|my)|(?<!i )(?<!d )like|mimick?\w*|imitat\w+|resembl\w+|reminiscent of|room for|space for) (?:[\w'-]+ ){0,2}\Z"
_NOT_PLAYED = r"[- ](?:style|shop|store|teacher|lessons?|students?|bar|app|over)\b"
_NOT_SUNG = r"[- ](?:chops?|samples?|stabs?|hits?|pads?|synths?|textures?)\b"
_LITTLE = r"(?:(?:in|at|an?|the|of|key|on|it|use|be|for|with|\w+ing) )*"
_REACH = 60


@dataclass(frozen=True, slots=True)
class Reading:
    """A phrase, and those of its findings that become checks."""

    phrase: Phrase
    accepted: tuple[Finding, ...]
    negative: bool


def readings(scan: Scan, phrases: list[Phrase]) -> list[Reading]:
    found = list(_with_findings(scan, phrases))
    read = [_read(scan, phrase, findings) for phrase, findings in found]
    read = _without_choices(scan, read)
    in_parts = {
        str(f.fields["name"]) for phrase, findings in found if phrase.partial for f in _wanted(scan, phrase, findings)
    }
    whole = _Whole.of([finding for reading in read for finding in reading.accepted], in_parts)
    return [
        replace(reading, accepted=tuple(settled for f in reading.accepted if (settled := whole.settle(f))))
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
    if _negation_start(scan, phrase) is not None:
        return []
    return [finding for finding in findings if scan.shape[finding.start] == INSTRUMENT]


def _negation_start(scan: Scan, phrase: Phrase) -> int | None:
    if phrase.carried_negation:
        return phrase.start
    negation = pattern(NEGATION).search(scan.shape, phrase.start, phrase.end)
    return negation.start() if negation else None


def _read(scan: Scan, phrase: Phrase, findings: list[Finding]) -> Reading:
    words = scan.shape[phrase.start : phrase.end]
    negation = _negation_start(scan, phrase)
    negative = negation is not None or bool(pattern(_REFUSED_AFTER).search(words))
    if phrase.partial:
        # The last note is the last note, whatever comes before it.
        ending = not pattern(r"\b(?:verse|chorus|section|phrase|part|half|intro|bridge)").search(words)
        return Reading(phrase, tuple(f for f in findings if f.kind == "final" and ending and not negative), negative)
    if pattern(_OPTIONAL).search(words) and negation is None:
        findings = [finding for finding in findings if scan.shape[finding.start] != INSTRUMENT]
    plain_ban = negation is not None and _bans_outright(scan.shape[negation : phrase.end])
    accepted = []
    for finding in findings:
        before = scan.shape[max(phrase.start, finding.start - _REACH) : finding.start]
        after = scan.shape[finding.end : min(phrase.end, finding.end + _REACH)]
        negated = negation is not None and negation <= finding.start
        if scan.shape[finding.start] != INSTRUMENT:
            accepted += [finding] * _holds(finding, before, after)
        elif (negated and plain_ban) or (not negated and _is_refused(before, after)):
            # "No lyrics" leaves room for wordless singing.
            weak = scan.plain[finding.start : finding.end].lower() in ("lyrics", "rapping", "rapper", "spoken word")
            accepted.append(replace(finding, fields={**finding.fields, "present": False}, weak=weak))
        elif not negated and _is_played(finding, before, after):
            accepted.append(finding)
    return Reading(phrase, tuple(accepted), negative)


def _bans_outright(negated: str) -> bool:
    """Whether nothing narrows the ban, as "heavy" does in "no heavy drums" and "synth" in "no synth strings"."""
    rest = pattern(NEGATION).sub("", negated)
    return not pattern(_AROUND_A_BAN).sub("", rest) and rest.isascii() and not pattern(r"\x02[ -]\x02").search(rest)


def _is_refused(before: str, after: str) -> bool:
    if pattern(r"\bnon-?\Z").search(before):
        return not pattern(r" instruments?").match(after)
    refusal = pattern(_REFUSED_AFTER).match(after)
    return refusal is not None and ("free" in refusal[0].lower() or _bans_outright(before))


def _is_played(finding: Finding, before: str, after: str) -> bool:
    sampled = instruments.covers("vocals", str(finding.fields["name"])) and pattern(_NOT_SUNG).match(after)
    return not (
        sampled
        or pattern(rf"{_NOT_PLAYED}|{_REFUSED_AFTER}| (?:[\w-]+ )?or (?!some|similar)").match(after)
        or pattern(rf"{_COMPARING}|\bnon-?\Z|\x02(?: [\w-]+)?,? or (?:[\w-]+ ){{0,3}}\Z|\bor (?:an? )?\Z").search(
            before
        )
    )


def _holds(finding: Finding, before: str, after: str) -> bool:
    """Whether a value is asked for, and neither ruled out nor one of several to choose from."""
    if finding.kind == "rider":
        return True
    ruled_out = pattern(rf"{NEGATION}[- ]{_LITTLE}\Z|\bnon-\Z").search(before) or pattern(_REFUSED_AFTER).match(after)
    choice = pattern(rf"(?:\x01|\b(?-i:[A-G][#b]?)|\A) ?or {_LITTLE}\Z|\x01/\Z").search(before) or pattern(
        rf" or {_LITTLE}(?:\x01|(?-i:[A-G])\b|minor|major)|/\x01"
    ).match(after)
    return not ruled_out and not choice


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
class _Whole:
    """What the request says as a whole, for the values that cannot be settled inside their own phrase."""

    kinds: frozenset[str | None]
    firm_kinds: frozenset[str | None]
    keys: tuple[Tonality, ...]
    bars: int | None
    played: frozenset[str]
    played_in_parts: frozenset[str]

    @classmethod
    def of(cls, findings: list[Finding], played_in_parts: set[str]) -> "_Whole":
        keys = (f.fields for f in sorted(findings, key=lambda finding: finding.weak) if "tonic" in f.fields)
        bars = (f.fields["bars"] for f in findings if f.kind == "length")
        played = (f.fields for f in findings if f.kind == "instrument" and "present" not in f.fields)
        return cls(
            kinds=frozenset(finding.kind for finding in findings),
            firm_kinds=frozenset(finding.kind for finding in findings if not finding.weak),
            keys=tuple(dict.fromkeys(Tonality(str(key["tonic"]), str(key["mode"])) for key in keys)),
            bars=next((int(count) for count in bars if isinstance(count, int | float)), None),
            played=frozenset(str(fields["name"]) for fields in played),
            played_in_parts=frozenset(played_in_parts),
        )

    def settle(self, finding: Finding) -> Finding | None:
        """The finding in its final form, or None where it is only a wish."""
        fields = finding.fields
        if finding.kind == "rider":
            return finding if fields["of"] in self.kinds else None
        if finding.kind == "instrument":
            return None if "present" in fields and self._lifts(finding) else finding
        if finding.weak and finding.kind in self.firm_kinds:
            return None
        if finding.kind == "key" and "tonic" not in fields:
            tonic = next((key.tonic for key in self.keys if key.mode == fields["mode"]), None)
            return replace(finding, fields={**fields, "tonic": tonic})
        if isinstance(degree := fields.get("degree"), int):
            return replace(finding, fields={"note": self._note(degree)}) if self.keys else None
        if finding.kind == "structure" and "unit_bars" not in fields and self.bars:
            unit, left_over = divmod(self.bars, len(str(fields["form"])))
            return finding if left_over or unit > 64 else replace(finding, fields={**fields, "unit_bars": unit})
        return finding

    def _lifts(self, ban: Finding) -> bool:
        """Whether the ban is for part of the piece only, as in "no drums, then drums enter"."""
        played = self.played_in_parts | self.played if ban.weak else self.played_in_parts
        return any(instruments.covers(str(ban.fields["name"]), name) for name in played)

    def _note(self, degree: int) -> str:
        key = self.keys[0]
        return key.spell(60 + key.scale[degree - 1]).name
