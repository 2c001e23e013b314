"""Checks for the phrases that give a time: "drums enter at bar 5", "90 BPM until 0:15", "builds to a climax at 0:20".

A phrase is read only if every word of it is understood. Anything else stays a wish.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from math import inf

from mira.core.checks import MAX_BARS, MAX_SECONDS, Check, Duration, Energy, Hit, Instrument
from mira.core.checks.timeline import Alone, Hits, Sections
from mira.core.span import Span
from mira.lexicon.instruments import covers
from mira.planning.parser.findings import OPENS, TIME, Finding, cover, pattern, preceded
from mira.planning.parser.negation import NEGATION
from mira.planning.parser.phrase import Phrase
from mira.planning.parser.readings import read_phrase
from mira.planning.parser.scanning import Scan
from mira.planning.parser.times import ARRIVAL, BUILDS, ENTERS, LEAVES, RETURNS, Time
from mira.planning.parser.wishes import ADJECTIVE

_NAMED = r"(?:(?:an?|the|any) )?\x02+"
_MOVES = rf"(?:(?P<enters>{ENTERS})|(?P<leaves>{LEAVES})|(?P<returns>{RETURNS}))"
_STATEMENT = (
    r" ?(?:(?:and|but|then|with|have|let) ){0,2}(?P<opening>\x04+[,:]? (?:- )?)?(?P<brings>add |bring in )?"
    rf"(?:(?P<negation>{NEGATION}) )?"
    rf"(?:(?:(?:an?|the) )?(?P<described>(?:(?:solo|only|just|(?!\w+ly |any |muted ){ADJECTIVE}) ){{1,2}})?"
    rf"{_NAMED}(?P<more>(?: (?:and|n?or|&) {_NAMED})+|(?:, {_NAMED})+,? n?or {_NAMED})?(?P<role> solo| melody)?"
    rf"(?: (?:should|must))?(?: (?:{_MOVES}|plays?))?(?P<alone> alone| only| on its own| by itself)?"
    r"|(?:(?:at|in) )?\x01+)(?(opening)|(?:,? \(?)\x04+)[ )]*"
)
_GOES_ON = rf" ?(?:(?:and|but|then|it|they) ){{0,3}}{_MOVES} \x04+ ?"
_NEXT_STATEMENT = r"(?<=\x04)(?:,| (?=(?:and|but|then) ))(?=[^\x04]{1,80}\x04)"
_RESUMES = r"\b(?:(?:return\w*|back|again|re-?enter\w*|resum\w+|rejoin\w*|briefly|except|unless)\b|for \x01)"
_SLOWLY = r"(?:slow(?:ly)?|gradual(?:ly)?|stead(?:y|ily)|long)"
_BUILD = (
    rf"(?P<subject>(?:(?!{NEGATION})[^\x01\x02\x04])*?)(?:\b(?:an?|it|that|and|then) )*"
    rf"(?:{_SLOWLY} )?\b{BUILDS}(?: {_SLOWLY})?"
    rf"(?: \x04+)?(?P<arrives> (?:to|towards?|into) (?:(?:an?|the|its) )?(?:big |huge )?{ARRIVAL} \x04+)? ?"
)
_ONE_VALUE = r" ?(?P<then>(?:and )?then )?(?:(?:start|begin)\w* )?(?:(?:at|in) )?\x01+ ?"
_WHOLE = Span()
_MOST_TIMES = 100
"""Every span is held against every other. With more times than any timeline has, all stay wishes."""


@dataclass(frozen=True, slots=True)
class TimedCheck:
    phrase: Phrase
    check: Check
    span: Span
    """A check on the whole piece, such as a hit, has the span that leaves nothing out."""
    inferred: bool = False
    """The words imply it, as "drums enter at 0:30" does that there are none before."""
    says_all: bool = False
    """With the other checks from its phrase, it says all that the phrase does, so that needs no wish."""

    @property
    def start(self) -> float:
        return self.span.edges[0]

    @property
    def end(self) -> float:
        return self.span.edges[1] or inf

    def between(self, start: float, end: float) -> "TimedCheck":
        return replace(self, span=Span.between(start, None if end == inf else end, in_bars=self.span.in_bars))


def timed_checks(scan: Scan, phrases: Sequence[Phrase]) -> list[TimedCheck]:
    """The checks on spans that a request gives, without those that another of its phrases puts in doubt."""
    scan = _with_sections_as_times(scan)
    if len(scan.times) > _MOST_TIMES:
        return []
    found: list[TimedCheck] = []
    unread: list[Phrase] = []
    for before, phrase in zip([None, *phrases], phrases if scan.times else (), strict=False):
        # "Without vocals or heavy drums until 0:30" may well be one ban.
        doubtful = before and before.has(scan.shape, NEGATION) and phrase.joint in ("or", "nor", "/", "and", "&", ":")
        statements = list(_statements(scan, phrase)) if phrase.partial else []
        own: list[TimedCheck] = []
        for statement in statements:
            # "And drop out at 0:20" goes on about the players that were last named.
            earlier = own if len(statements) > 1 or phrase.joint != "," else found
            checks = [] if doubtful else list(_read(scan, statement, phrase, earlier))
            own += checks
            if not checks:
                unread.append(statement)
        is_all_read = not any(statement in unread[-len(statements) :] for statement in statements)
        found += [replace(timed, says_all=timed.says_all and is_all_read) for timed in own]
    found = _with_rests_joined(found)
    dropped = {timed for timed in found if _is_interrupted(timed, found) or _is_in_doubt(timed, scan, unread)}
    sure, doubted = [timed for timed in found if timed not in dropped], {timed.phrase for timed in dropped}
    sure = [_outside_bans(replace(each, says_all=each.says_all and each.phrase not in doubted), sure) for each in sure]
    return [*sure, *_around_changes(scan, phrases, sure), *_on_a_hit(scan, phrases), *_total(scan, phrases)]


def _with_sections_as_times(scan: Scan) -> Scan:
    """Where the request gives the bars of a section that is played once, "in the chorus" says which bars."""
    stated = next((_check(scan, finding) for finding in scan.findings if finding.kind == "sections"), None)
    if not isinstance(stated, Sections):
        return scan
    may_go_round = any(each.kind in ("length", "duration") and not each.weak for each in scan.findings)
    names, times, first = [section.name for section in stated.order], [], 1
    for section in takewhile(lambda section: section.bars, stated.order):
        last = first + (section.bars or 0) - 1
        if names.count(section.name) == 1 and (section.name == "intro" or not may_go_round):
            for match in pattern(rf"\b(?:in|on|at|for|during) the {section.name}\b").finditer(scan.shape):
                moves = preceded(match, rf"(?:{ENTERS}|{LEAVES}|{RETURNS}) ") and "for" not in match[0]
                times.append(Time(*match.span(), Span(first_bar=first, last_bar=None if moves else last), moves))
        first = last + 1
    shape = cover(scan.shape, [(time.start, time.end) for time in times], TIME)
    return replace(scan, shape=shape, times=tuple(sorted([*scan.times, *times], key=lambda time: time.start)))


def _statements(scan: Scan, phrase: Phrase) -> Iterator[Phrase]:
    """Cut "piano until 0:15 and drums from 0:15" in two."""
    start = phrase.start
    for joint in pattern(_NEXT_STATEMENT).finditer(scan.shape, phrase.start, phrase.end):
        yield Phrase(start, joint.start())
        start = joint.end()
    yield Phrase(start, phrase.end)


def _read(scan: Scan, statement: Phrase, phrase: Phrase, earlier: Sequence[TimedCheck]) -> Iterator[TimedCheck]:
    times = [time for time in scan.times if statement.start <= time.start < statement.end]
    spans = [time.span for time in times if time.span]
    if not spans or len(spans) < len(times):
        return
    if words := pattern(_GOES_ON).fullmatch(scan.shape, statement.start, statement.end):
        last = (timed.check for timed in earlier if timed.phrase == earlier[-1].phrase)
        for name in dict.fromkeys(check.name for check in last if isinstance(check, Instrument)):
            yield from _move(phrase, Instrument(name=name), spans[0], leaves=bool(words["leaves"]), is_all=True)
    elif words := pattern(_BUILD).fullmatch(scan.shape, statement.start, statement.end):
        yield from _build(phrase, times, arrives=bool(words["arrives"]), is_all=not words["subject"].strip())
    else:
        yield from _statement(scan, statement, phrase, times[0], spans[0])


def _statement(scan: Scan, statement: Phrase, phrase: Phrase, time: Time, span: Span) -> Iterator[TimedCheck]:
    words = pattern(_STATEMENT).fullmatch(scan.shape, statement.start, statement.end)
    if words is None:
        return
    moves, (start, end) = words["enters"] or words["brings"] or words["leaves"] or words["returns"], span.edges
    if (moves and words["negation"]) or (time.is_instant and not moves):
        return
    if moves and (not start or (end and not words["opening"] and span.first_bar != (span.last_bar or 0))):
        return
    findings = [
        f for f in scan.findings if f.kind not in (None, "qualifier") and words.start() <= f.start < words.end()
    ]
    # There may be light drums before "heavy drums enter", and in "piano and drums entering" the piano may be there.
    is_all = not (words["described"] or words["role"] or (words["more"] and moves and moves.endswith("ing")))
    is_alone = words["alone"] or (words["described"] or "").lower() in ("solo ", "only ", "just ")
    # "Drums cut out" would be a ban by itself.
    subject = replace(statement, end=words.start("leaves")) if words["leaves"] else statement
    is_whole_phrase = (statement.start, statement.end) == (phrase.start, phrase.end) and len(findings) == 1
    for finding in read_phrase(scan, subject, findings).accepted:
        check = _check(scan, finding)
        if not check.can_be_timed or finding.says_more:
            continue
        if not isinstance(check, Instrument):
            yield TimedCheck(phrase, check, span, says_all=is_whole_phrase)
        elif moves:
            yield from _move(phrase, check, span, leaves=bool(words["leaves"]), is_all=is_all and not words["alone"])
        elif is_alone and check.present and len(findings) == 1 and check.name != "vocals":
            yield TimedCheck(phrase, Alone(name=check.name), span, says_all=is_whole_phrase)
        else:
            # A flute that is heard in a span need not fill it, and "no drums until 0:30" also wants them from then.
            is_weaker = check.present or statement.has(scan.plain, r"\b(?:until|till)\b")
            yield TimedCheck(phrase, check, span, says_all=is_whole_phrase and not is_weaker)


def _check(scan: Scan, finding: Finding) -> Check:
    return finding.check(scan.shown[finding.start : finding.end])


def _move(phrase: Phrase, player: Instrument, span: Span, *, leaves: bool, is_all: bool) -> Iterator[TimedCheck]:
    """An entry or an exit. In bars, the player must be heard in the very bar, and then nothing is left to wish."""
    (start, end), in_bars = span.edges, span.in_bars
    if not start:
        return
    before = Span.between(0, start, in_bars=in_bars)
    after = Span.between(start, None, in_bars=True) if in_bars and end == start + 1 else span
    played, silent = (before, after) if leaves else (after, before)
    if in_bars:
        played = Span.between(start - leaves, start - leaves + 1, in_bars=True)
    yield TimedCheck(phrase, player, played, inferred=leaves)
    if is_all:
        ban = player.model_copy(update={"present": False})
        yield TimedCheck(phrase, ban, silent, inferred=True, says_all=in_bars or end is not None)


def _build(phrase: Phrase, times: Sequence[Time], *, arrives: bool, is_all: bool) -> Iterator[TimedCheck]:
    """As in "builds until 0:20", "a crescendo from bar 5 to 8", "builds from 0:10 to a drop at 0:20"."""
    first, last = times[0].span or _WHOLE, times[-1].span or _WHOLE
    start, end = first.edges
    if arrives:
        start, end = start if len(times) > 1 else 0, last.edges[0]
    if first.in_bars != last.in_bars or times[-1].is_instant != arrives or not start < (end or inf):
        return
    span = Span.between(start, end, in_bars=first.in_bars)
    lands = arrives and 0 < (last.first_bar or span.end_s or 0) <= (MAX_BARS if last.first_bar else MAX_SECONDS)
    yield TimedCheck(phrase, Energy(direction="builds"), span, says_all=is_all and (bool(lands) or not arrives))
    if lands:
        yield TimedCheck(phrase, Hits(bars=(last.first_bar,)) if last.first_bar else Hit(at_s=last.start_s), _WHOLE)


def _around_changes(scan: Scan, phrases: Sequence[Phrase], timed: Sequence[TimedCheck]) -> Iterator[TimedCheck]:
    """A value with no time of its own holds until the first change, or with "then" from the end of the last."""
    for phrase in phrases if timed else ():
        words = pattern(_ONE_VALUE).fullmatch(scan.shape, phrase.start, phrase.end)
        values = [f for f in scan.findings if words and phrase.start <= f.start < phrase.end]
        if not words or len(values) != 1 or phrase.carried_negation or values[0].kind not in ("key", "tempo"):
            continue
        alike = [each for each in timed if each.check.kind == values[0].kind]
        earlier = [each for each in alike if each.phrase.start < phrase.start]
        if words["then"] and earlier == alike and alike and alike[-1].end < inf:
            span = alike[-1].between(alike[-1].end, inf).span
        elif not words["then"] and alike and (first := min(alike, key=lambda each: each.start)).start:
            span = first.between(0, first.start).span
        else:
            continue
        yield TimedCheck(phrase, _check(scan, values[0]), span, says_all=not values[0].says_more)


def _on_a_hit(scan: Scan, phrases: Sequence[Phrase]) -> Iterator[TimedCheck]:
    """The words "a cymbal hit at 0:31" ask for a hit, and for a cymbal just then."""
    for player, finding in pairwise(scan.findings):
        if (player.kind, finding.kind, player.end + 1) != ("instrument", "hit", finding.start):
            continue
        hit = Hit.model_validate(_check(scan, finding))
        for phrase in (each for each in phrases if each.start <= player.start < each.end):
            if pattern(r" ?(?:(?:with|and|an?|the|one|big) )*\x02+ \x01+ ?").fullmatch(
                scan.shape, phrase.start, phrase.end
            ):
                around = Span(start_s=max(0, hit.at_s - 0.5), end_s=hit.at_s + 1)
                yield TimedCheck(phrase, hit, _WHOLE, says_all=not phrase.carried_negation)
                yield TimedCheck(phrase, _check(scan, player), around)


def _total(scan: Scan, phrases: Sequence[Phrase]) -> Iterator[TimedCheck]:
    """Lines that follow one another from 0:00 give the length, unless the request does or more comes after them."""
    starts_line = pattern(rf"{OPENS}\Z")
    lines = [time for time in scan.times if starts_line.search(scan.shape, max(0, time.start - 3), time.start)]
    spans = [time.span for time in lines if time.span and time.span.end_s]
    if len(spans) < 2 or spans[0].start_s or any(each.kind in ("duration", "length") for each in scan.findings):
        return
    follow_on = all(abs(after.start_s - (before.end_s or 0)) <= 1 for before, after in pairwise(spans))
    goes_on = pattern(r"\b(?:then|after\w*|later|rest of)\b|\x04").search(scan.shape, lines[-1].end)
    if follow_on and lines[-1].span is spans[-1] and not goes_on and (spans[-1].end_s or 0) <= MAX_SECONDS:
        yield TimedCheck(phrases[-1], Duration(seconds=spans[-1].end_s or 0), _WHOLE)


def _with_rests_joined(found: Sequence[TimedCheck]) -> list[TimedCheck]:
    """Drums that stop at 0:20 and enter at 0:40 rest between the two, and neither to the end nor from the start."""
    bans = [each for each in found if each.inferred and isinstance(each.check, Instrument) and not each.check.present]

    def joined(ban: TimedCheck) -> TimedCheck:
        alike = [other for other in bans if (other.check, other.span.in_bars) == (ban.check, ban.span.in_bars)]
        exits = [other.start for other in alike if other.end == inf and other.start < ban.end]
        entries = [other.end for other in alike if not other.start and other.end > ban.start]
        return ban.between(ban.start or max(exits, default=0), min(entries, default=inf) if ban.start else ban.end)

    return [joined(each) if each in bans and (not each.start or each.end == inf) else each for each in found]


def _is_interrupted(timed: TimedCheck, found: Sequence[TimedCheck]) -> bool:
    """Whether another phrase ends it early, as "drums from 0:40" does the silence of "drums stop at 0:20"."""
    # An inferred span is sure only at its end: drums that stop at 0:20 were there just before.
    return any(
        other.span.in_bars != timed.span.in_bars
        or (timed.start < other.end <= timed.end if other.inferred else timed.start <= other.start < timed.end)
        for other in found
        if _opposes(other.check, timed.check)
    )


def _outside_bans(timed: TimedCheck, found: Sequence[TimedCheck]) -> TimedCheck:
    """Drums that enter at 0:10 and stop at 0:20 are to be heard between the two, and not up to the end."""
    start, end = timed.start, timed.end
    for ban in found:
        if isinstance(ban.check, Instrument) and _opposes(timed.check, ban.check):
            if start < ban.start < end:
                end = ban.start
            elif ban.start <= start < ban.end < end:
                start = ban.end
    return timed.between(start, end)


def _is_in_doubt(timed: TimedCheck, scan: Scan, unread: Sequence[Phrase]) -> bool:
    """Whether words with no span may make an exception: "and returns later", or a violin before "strings enter"."""
    check, is_open = timed.check, timed.end == inf
    if (not is_open and not timed.inferred) or isinstance(check, Hit | Hits | Energy):
        return False
    if isinstance(check, Instrument) and check.present:
        return is_open and any(phrase.has(scan.shape, rf"\b{LEAVES}\b") for phrase in unread)
    goes_on = any(timed.phrase.start < phrase.start < timed.phrase.end for phrase in unread)
    if is_open and (goes_on or pattern(_RESUMES).search(scan.shape)):
        return True
    if timed.inferred and not timed.start and timed.phrase.has(scan.shape, rf"\A[^\x04]*\b{RETURNS}"):
        return True  # What returns has played before.
    alike = [finding for finding in scan.findings if finding.kind == check.kind]
    if isinstance(check, Instrument):
        alike = [finding for finding in alike if covers(check.name, str(finding.fields["name"]))]
        if any(finding.fields["name"] != check.name for finding in alike):
            return True
    starts = [finding.start for finding in alike]
    return any(bisect_left(starts, phrase.start) < bisect_left(starts, phrase.end) for phrase in unread)


def _opposes(other: Check, check: Check) -> bool:
    if isinstance(other, Instrument | Alone) and isinstance(check, Instrument):
        return getattr(other, "present", True) and not check.present and covers(check.name, other.name)
    return other.subject == check.subject and other != check
