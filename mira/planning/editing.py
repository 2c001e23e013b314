"""Plans for editing the user's own recording or score. Only what is stated counts, and nothing is implied."""

import re
from dataclasses import replace
from math import inf

from mira.core.backend import BackendInfo
from mira.core.checks import Check, Duration, Key, Shift, Sound, Tempo
from mira.core.pitch import Pitch
from mira.core.planner import Brief, Plan
from mira.core.rubric import MAX_REQUEST_CHARACTERS, Item, Rubric, items_for
from mira.core.take import Draft
from mira.planning.arranging import arranging_items, states_chords, without_arranging
from mira.planning.craft import craft_items
from mira.planning.faults import FAULTS
from mira.planning.fitting import plan_for
from mira.planning.notes.overruling import overruled_by
from mira.planning.parser.findings import pattern
from mira.planning.parser.numbers import NUMBER
from mira.planning.parser.translating import in_english
from mira.planning.parser.wishes import has_content
from mira.planning.prompts import first_prompt
from mira.planning.pulse import with_pulse
from mira.planning.relative_changes import TEMPO_RATIOS, relative_changes
from mira.planning.rubrics import ignored_checks, read_wishes, refuse_contradictions
from mira.planning.source import Source

_RECORDED_TEMPO_RATIOS = (1.04, 1.08, 1.12)
"""For "a bit faster", "faster" and "much faster", all within what a recording can be stretched by."""
_TEMPO_TOLERANCE = 0.01
_NEAREST_KEY_SEMITONES = 5
"""A score goes to a new key by the shorter way, so only up to here does the key tell the direction."""
_TONICS = ("C", "Db", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B")
_MINOR_TONICS = {"Db": "C#", "Ab": "G#"}

_OPENS = r"(?:\A|(?<=[,;.!\n])|(?<=\band )|(?<=\bbut )|(?=with(?:out)? )) *(?:(?:please|can you|could you|just) )*"
_CLOSES = r"(?= *(?:\Z|[,;.!?\n]|(?:and|but|with|without|please)\b))"
_IT = r"(?: (?:it|this|the (?:song|track|piece|tune|file|length|tempo|key|loudness|level)))?"
_BRING_TO = (
    r"(?:cut|trim|shorten|extend|lengthen|stretch|fit|edit|speed|slow|bring|take|turn|change|set|raise|lower"
    rf"|(?P<key>transposed?))(?: up| down)?{_IT}(?: up| down| out)? (?:to|into) (?:the key of )?"
)
_AMOUNT = rf"{NUMBER}[ -]?(?:%|percent|bpm|s|sec(?:ond)?s?|min(?:ute)?s?|bars?)"
_REWORDINGS = {
    rf"(?:cut|trim|take|remove|lose|shave)(?: off| out)? ({_AMOUNT})(?: off| out)?{_CLOSES}": r" \1 shorter",
    rf"add (?:another )?({_AMOUNT})(?: more)?{_CLOSES}": r" \1 longer",
    rf"(?:make |give )?(?:it |this |me )?an? ({_AMOUNT}) (?:version|edit|cut)\b": r" \1",
    rf"(?:make it )?an? seamless ({_AMOUNT}) loop\b": r" \1, seamless loop",
}
_SAME_TEMPO = (
    r"(?:(?:keep|at|with)(?: the)? |(?=same))(?:same |original )?(?:tempo|speed)|don't change the (?:tempo|speed)"
)
_UNREAD = (
    rf"{_AMOUNT} (?:faster|slower|longer|shorter)|keep(?:ing)? the \w+(?: \w+)?"
    rf"|(?:cut|trim|remove|delete|drop)\b[^,;.]* (?:first|last|from|between|at) [^,;]*\d[^,;]*?"
)
"""Wishes that the parser would take for a length or a tempo, or would strip of their verb."""
_NOTE = r"(?-i:[A-G][#b]?)"
_FROM_KEY_TO_KEY = rf"(?:transpose{_IT} )?from ({_NOTE})( major| minor|m|) (?:(up|down) )?to ({_NOTE})\2{_CLOSES}"


def plan_edit(brief: Brief, source: Source, backend: BackendInfo) -> Plan:
    stated = brief.rubric.items if brief.rubric else read_edit(brief.request, source, "request")
    items = [against(source, item) for item in stated]
    refuse_contradictions([item for item in items if item.source == "stated"])
    craft = [] if brief.rubric or source.is_score else craft_items(items)
    return _plan(Rubric.checked(items=[*items, *craft]), brief, backend).warning(*ignored_checks(brief))


def amend_edit(brief: Brief, plan: Plan, note: str, source: Source, backend: BackendInfo) -> Plan:
    """`source` is the take that the note speaks of."""
    new = [against(source, item) for item in read_edit(note, source, "note")]
    refuse_contradictions(new)
    amendment = overruled_by(plan.rubric, new, note, note)
    return _plan(amendment.rubric, brief, backend).warning(*amendment.warnings)


def _plan(rubric: Rubric, brief: Brief, backend: BackendInfo) -> Plan:
    """The piece exists already, so the backend's limits on a whole take do not bind it."""
    unbound = backend.model_copy(update={"max_seconds": None, "needs_lyrics": False, "sings": True})
    wishes = ", ".join(item.text for item in rubric.items if item.source == "stated")
    draft = Draft(prompt=first_prompt(wishes, rubric, unbound, ()), action="your file")
    plan = plan_for(rubric, draft, brief.lyrics, unbound, replace(brief.preset, adjusts_controls=False))
    return plan.model_copy(update={"out_of_reach": (), "warnings": ()})


def read_edit(text: str, source: Source, what: str) -> list[Item]:
    if len(text) > MAX_REQUEST_CHARACTERS:
        return read_wishes(text, what)  # It words the refusal.
    rest, faults = in_english(text).text.replace("’", "'"), list[str]()
    rest, arranges = without_arranging(rest) if source.score else (rest, False)
    for words, named in FAULTS.items():
        rest, found = _take_out(words, rest)
        faults += named if found else ()
    rest = pattern(_OPENS + _FROM_KEY_TO_KEY).sub(_as_shift, rest)
    rest = pattern(_OPENS + _BRING_TO).sub(lambda match: " in " if match["key"] else " ", rest)
    for words, plainer in _REWORDINGS.items():
        rest = pattern(_OPENS + words).sub(plainer, rest)
    moved, rest = relative_changes(rest, source.now, TEMPO_RATIOS if source.is_score else _RECORDED_TEMPO_RATIOS)
    if source.now.tempo:
        rest, kept = _take_out(_SAME_TEMPO, rest)
        moved += items_for([source.now.tempo] if kept else [])
    rest, unread = _take_out(_UNREAD, rest)
    items = read_wishes(rest, what) if has_content(rest) or not (moved or faults or unread or arranges) else []
    items += [Item(text=words) for words in unread]
    if source.score and (arranges or states_chords(items)):
        items += arranging_items(in_english(text).text, items, source.score)
    # In "slower, 80 BPM" the number says how much.
    given = {item.whole_check.kind for item in items if item.whole_check}
    items += [item for item in moved if item.check and item.check.kind not in given]
    return with_pulse(rest, items) + items_for([Sound.checked(fault=fault) for fault in dict.fromkeys(faults)])


def _take_out(words: str, text: str) -> tuple[str, list[str]]:
    """The text without the clauses that are these words, and those clauses."""
    clause = pattern(rf"{_OPENS}(?:make it )?({words}){_CLOSES}")
    return clause.sub(",", text), [match[1] for match in clause.finditer(text)]


def _as_shift(keys: re.Match[str]) -> str:
    up = (_pitch_class(keys[4]) - _pitch_class(keys[1])) % 12
    rises = keys[3].lower() == "up" if keys[3] else up <= 6
    return f" up {up} semitones" if rises else f" down {12 - up} semitones"


def against(source: Source, item: Item) -> Item:
    """A generator is allowed some slack, but a file that is only near the asked value has yet to be edited."""
    check: Check
    match item.whole_check:
        case Shift() as shift if source.is_score:
            key = _shifted(source.now.key, shift.semitones)
            return items_for([key])[0].model_copy(update={"id": item.id}) if key else item
        case Shift() as shift:
            check = shift.model_copy(update={"source_profile": source.pitch_profile})
        case Tempo(tolerance=None) as tempo:
            check = tempo.model_copy(update={"tolerance": _tolerance(tempo, source.now.tempo)})
        case Duration(tolerance=None) as duration if not source.is_score:
            check = duration.model_copy(update={"tolerance": 0})
        case _:
            return item
    return item.model_copy(update={"check": check})


def _tolerance(asked: Tempo, now: Tempo | None) -> float:
    """Enough room for whole bars to fit a length, but never so much that the file would pass unchanged."""
    change = abs(asked.bpm - now.bpm) if now else 0
    return round(min(asked.bpm * _TEMPO_TOLERANCE, change / 2 or inf), 2)


def _shifted(key: Key | None, semitones: float) -> Key | None:
    if not (key and key.tonic) or semitones % 1 or abs(semitones) > _NEAREST_KEY_SEMITONES:
        return None
    tonic = _TONICS[(_pitch_class(key.tonic) + int(semitones)) % 12]
    return Key(tonic=tonic if key.mode == "major" else _MINOR_TONICS.get(tonic, tonic), mode=key.mode)


def _pitch_class(note: str) -> int:
    return Pitch.parse(f"{note}4").midi % 12
