"""Notes that speak relative to the take: "a bit faster", "twice as long", "louder", "make it minor"."""

import re
from collections.abc import Iterator, Sequence
from typing import get_args

from mira.core.checks import MAX_BARS, MAX_SECONDS, Check, Key, Mode
from mira.core.controls import Controls
from mira.core.rubric import Item, items_for
from mira.planning.parser.findings import pattern
from mira.planning.parser.numbers import NUMBER, number

LITTLE = r"(?:just )?(?:a (?:little |tiny |wee )?bit|a (?:little|touch|tad|notch|hair|shade)|slightly|somewhat)"
MUCH = r"much|a lot|way|far"
SECONDS = r"(?:\d|\b)(?:s|sec(?:ond)?s?|min(?:ute)?s?)\b(?<!'s)|\d:\d\d"
CLAUSE_END = r"([,;!?\n]|\.(?!\d)|\b(?:and|but)\b)"
_LEAD_IN = (
    r"(?:(?:please|now|just|can you|could you|make|play|take|go|be|try|it|it's|this|that|is|should|needs to"
    r"|then|also|maybe|only|still|can|could|let's|i want|i'd like|that's|feels|sounds|everything|the whole thing"
    r"|(?:switch|change)(?: it)? to|the (?:tempo|piece|track|tune|song)) )*"
)
_COMPARED = (
    rf"(?:(?P<little>{LITTLE})|(?P<much>{MUCH})|even"
    rf"|(?P<count>{NUMBER})[ -]?"
    r"(?P<unit>%|percent|bpm|s|sec(?:ond)?s?|min(?:ute)?s?|bars?|measures?|db|lu)(?![a-z]))? ?"
    rf"(?P<word>[a-z ]+?)(?: (?:(?P<little_after>{LITTLE})|(?P<much_after>a lot)))?"
)
_AMOUNT_LAST = rf"\A([a-z ]+?) (?:by )?({NUMBER}[ -]?(?:%|[a-z]+))\Z"
_MORE = rf"\A(?:add |give it )?({NUMBER}) (?:more|extra) (bars?|measures?|sec(?:ond)?s?|min(?:ute)?s?)\Z"
_MULTIPLIED = (
    rf"(?:(?P<name>twice|double|half|halve)|(?P<count>{NUMBER}) ?(?:times|x))(?: as| the)?[ -]"
    r"(?P<word>fast|slow|long|speed|tempo|length|duration)"
)
_NEW_MODE = rf"(?:in )?(?:an? (?=\w+ (?:key|mode)))?(?P<mode>{'|'.join(get_args(Mode))})(?: key| mode)?"
_IT = r"(?: (?:it|this|things|everything|the whole thing))?"
_TURN, _PACE, _VOLUME = r"(?:turn|bring|push)", r"(?:the )?(?:tempo|pace|speed)", r"(?:the )?(?:volume|level)"
_DIRECTIONS = {
    rf"(?:faster|quicker)(?: {_PACE})?|speed{_IT} up|too slow|drags|(?:pick up|raise|increase|up) {_PACE}"
    rf"|(?:{_TURN} )?{_PACE} up": ("tempo", 1),
    rf"slower(?: {_PACE})?|slow{_IT} down|slow it|too (?:fast|quick)|(?:too )?rushed|not so fast"
    rf"|(?:lower|reduce|decrease|drop|ease off) {_PACE}|(?:{_TURN} )?{_PACE} down": ("tempo", -1),
    r"longer|(?:lengthen|extend)(?: it)?|too short": ("length", 1),
    r"shorter|shorten(?: it)?|too long": ("length", -1),
    rf"louder|turn{_IT} up|too (?:quiet|soft)|(?:raise|increase|turn up) {_VOLUME}"
    rf"|(?:{_TURN} )?{_VOLUME} up": ("loudness", 1),
    rf"quieter|softer|turn{_IT} down|too loud|not so loud|(?:lower|reduce|turn down) {_VOLUME}"
    rf"|(?:{_TURN} )?{_VOLUME} down": ("loudness", -1),
}
# For "a bit", for the bare word and for "much". The least is twice a check's own slack, so the old take cannot pass.
TEMPO_RATIOS = (1.1, 1.2, 1.4)
_LENGTH_RATIOS = (1.25, 1.5, 2.0)
_FINE_CHANGE = 0.09
"""A smaller change of tempo would lose too much if it were rounded to a whole BPM."""
_STEPS_LU = (2.0, 3.0, 6.0)


def relative_changes(note: str, now: Controls, tempo_ratios: Sequence[float] = TEMPO_RATIOS) -> tuple[list[Item], str]:
    """The checks that a note moves, and the rest of its words. "Louder drums" is not about the whole piece."""
    pieces = pattern(CLAUSE_END).split(note)
    items = []
    for place, piece in enumerate(pieces):
        clause = pattern(rf"\A{_LEAD_IN}|(?: (?:please|overall|instead|now|again|still))+\Z").sub(
            "", " ".join(piece.lower().split())
        )
        clause = pattern(_MORE).sub(r"\1 \2 longer", clause)
        if checks := _changed(pattern(_AMOUNT_LAST).sub(r"\2 \1", clause), now, tempo_ratios):
            items += items_for(checks)
            pieces[place] = ""
    return items, "".join(pieces)


def _changed(clause: str, now: Controls, tempo_ratios: Sequence[float]) -> list[Check]:
    if match := pattern(_NEW_MODE).fullmatch(clause):
        return [Key.checked(tonic=now.key.tonic if now.key else None, mode=match["mode"])]
    if match := pattern(_MULTIPLIED).fullmatch(clause):
        ratio = number(match["count"]) if match["count"] else 0.5 if match["name"].startswith("hal") else 2
        subject = "length" if match["word"] in ("long", "length", "duration") else "tempo"
        return _scaled(subject, 1 / ratio if match["word"] == "slow" and ratio > 1 else ratio, now)
    if match := pattern(_COMPARED).fullmatch(clause):
        for words, (subject, sign) in _DIRECTIONS.items():
            if pattern(words).fullmatch(match["word"]):
                return _stepped(match, subject, sign, now, tempo_ratios if subject == "tempo" else _LENGTH_RATIOS)
    return []


def _stepped(match: re.Match[str], subject: str, sign: int, now: Controls, ratios: Sequence[float]) -> list[Check]:
    size = 0 if match["little"] or match["little_after"] else 2 if match["much"] or match["much_after"] else 1
    unit = match["unit"]
    if subject == "loudness":
        step = number(match["count"]) if unit in ("db", "lu") else _STEPS_LU[size]
        level = now.loudness
        return [level.model_copy(update={"lufs": _within(round(level.lufs + sign * step, 1), -70, 0)})] if level else []
    if not unit:
        return _scaled(subject, ratios[size] ** sign, now)
    whole = _present_amount(unit, now)
    return _scaled(subject, 1 + sign * number(match["count"]) / whole, now) if whole else []


def _present_amount(unit: str, now: Controls) -> float | None:
    """How many of `unit` there are now."""
    if unit in ("%", "percent"):
        return 100
    if unit == "bpm":
        return now.tempo.bpm if now.tempo else None
    if unit.startswith(("bar", "measure")):
        counted = now.length or now.structure
        return counted.bars if counted else None
    return now.duration.seconds / (60 if unit.startswith("min") else 1) if now.duration else None


def _scaled(subject: str, ratio: float, now: Controls) -> list[Check]:
    if subject == "length":
        return list(_lengthened(ratio, now))
    if now.tempo is None:
        return []
    is_fine = now.tempo.bpm % 1 or abs(ratio - 1) < _FINE_CHANGE
    # A span keeps its width, unless it would then still hold the old centre.
    bpm = _within(round(now.tempo.bpm * ratio, 1 if is_fine else 0), 10, 500)
    tolerance = now.tempo.tolerance and min(now.tempo.tolerance, abs(bpm - now.tempo.bpm) // 2)
    return [now.tempo.model_copy(update={"bpm": bpm, "tolerance": tolerance or None})]


def _lengthened(ratio: float, now: Controls) -> Iterator[Check]:
    """Bars are whole, so they settle the ratio that the seconds follow."""
    if form := now.structure:
        unit_bars = _count(form.unit_bars, ratio, 64)
        ratio = unit_bars / form.unit_bars
        yield form.model_copy(update={"unit_bars": unit_bars})
    if length := now.length:
        bars = _count(length.bars, ratio, MAX_BARS)
        ratio = bars / length.bars
        yield length.model_copy(update={"bars": bars})
    if duration := now.duration:
        seconds = _within(round(duration.seconds * ratio, 1), 1, MAX_SECONDS)
        tolerance = duration.tolerance and round(duration.tolerance * seconds / duration.seconds, 1)
        yield duration.model_copy(update={"seconds": seconds, "tolerance": tolerance})


def _count(bars: int, ratio: float, most: int) -> int:
    """A count that is not exact goes to an even one, and always moves."""
    exact = round(bars * ratio, 6)
    count = int(exact) if exact == int(exact) else 2 * round(exact / 2)
    if (count - bars) * (ratio - 1) <= 0:
        count = bars + (ratio > 1) - (ratio < 1)
    return int(_within(count, 1, most))


def _within(value: float, least: float, most: float) -> float:
    return min(max(value, least), most)
