"""Which wishes an edit can give, and the checks that show a piece to have been kept through one."""

from collections.abc import Sequence

from mira.core.backend import BackendInfo
from mira.core.checks import Check, Duration, Hit, Instrument, Key, Loop, Shift, Tempo, Tune
from mira.core.checks.delivery import DeliveryCheck
from mira.core.checks.material import Arrangement
from mira.core.checks.relative import (
    EDITED_ON_A_SCORE,
    MELODY_RULES,
    Density,
    Handover,
    Players,
    Register,
    Relative,
)
from mira.core.editor import MAX_LENGTHENING, MAX_SEMITONES, MAX_SPEED_CHANGE
from mira.core.pitch import Pitch
from mira.core.rubric import Item, Rubric
from mira.lexicon.tracks import track_of
from mira.planning.notes.heard import Heard
from mira.planning.timed import timed_checks_in
from mira.score import parts
from mira.score.lengths import bars_lasting
from mira.score.model import Score
from mira.score.tunes import melody_of, tune_of

SAME_TUNE, SAME_PLAYERS = "same-tune", "same-players"
"""The ids of the items that guard a piece."""

_LINE_UPS = {"arrangement", "solo"}
"""The kinds of check that name all the players."""


def carried_over(rubric: Rubric) -> Rubric:
    """A check against one take lasts for one note. What it changed stays, since the next edit goes on from there."""
    return Rubric(items=tuple(item for item in rubric.items if not is_against_a_take(item)))


def is_against_a_take(item: Item) -> bool:
    return item.id == SAME_TUNE or isinstance(item.check, Relative)


def can_edit(item: Item, heard: Heard, backend: BackendInfo) -> bool:
    check = item.check
    if isinstance(check, DeliveryCheck) or (heard.score and isinstance(check, Tune)):
        return True
    if heard.score:
        if check is not None and check == heard.source.now.meter:
            return True
        unplayable = isinstance(check, Loop) and check.intro
        return item.whole_check is not None and item.whole_check.kind in EDITED_ON_A_SCORE and not unplayable
    if item.span or timed_checks_in(item):
        return "repaint" in backend.operations
    now = heard.source.now
    match check:
        case Tempo():
            return now.tempo is not None and 1 / MAX_SPEED_CHANGE <= check.bpm / now.tempo.bpm <= MAX_SPEED_CHANGE
        case Duration() if now.duration and "extend" not in backend.operations:
            return check.seconds <= MAX_LENGTHENING * now.duration.seconds
        case Shift():
            return abs(check.semitones) <= MAX_SEMITONES
        case Key() if check.tonic and now.key and now.key.tonic and check.mode == now.key.mode:
            rise = Pitch.parse(check.tonic).pitch_class - Pitch.parse(now.key.tonic).pitch_class
            return abs((rise + 6) % 12 - 6) <= MAX_SEMITONES
        case Instrument():
            return check.present and "add" in backend.operations and track_of(check.name) is not None
    return check is not None and check.kind in ("duration", "loudness", "loop", "hit", "sound")


def fixed_checks(heard: Heard, new: Sequence[Item]) -> list[Check]:
    """What stays as it is in a kept score, whether or not anyone has asked for it."""
    named, now = {item.whole_check.kind for item in new if item.whole_check}, heard.source.now
    return [check for check in (now.tempo, now.meter) if heard.score and check and check.kind not in named]


def outdated(rubric: Rubric, new: Sequence[Item], heard: Heard) -> list[Item]:
    """The earlier items that no longer fit the piece once it is changed as `new` asks."""
    kinds, gone, end_s = set[str](), set[str](), None
    for check in (item.whole_check for item in new if item.whole_check):
        match check:
            case Key() if heard.score:
                kinds |= {"range", "final", "chords", "key_change"}
            case Register() if heard.score and 0 in parts.places_of(heard.score, check.part):
                kinds |= {"range"}
            case Density() if heard.score and 0 in parts.places_of(heard.score, check.part):
                kinds |= {*MELODY_RULES, "tune"}
            case Instrument() if heard.score and check.present != bool(parts.places_of(heard.score, check.name)):
                kinds |= _LINE_UPS
            case Handover() if heard.score:
                kinds |= _LINE_UPS
                places = parts.places_of(heard.score, check.part)
                names = [parts.instrument_of(voice) or "" for voice in heard.score.voices]
                gone |= {names[place] for place in places} - {name for at, name in enumerate(names) if at not in places}
            case Duration():
                end_s = check.seconds
        if check.kind in ("length", "duration") and heard.score:
            kinds |= {"sections", "tune"}

    def is_outdated(item: Item) -> bool:
        start_s = item.check.at_s if isinstance(item.check, Hit) else item.span.start_s if item.span else 0
        if isinstance(item.check, Tune) and not item.check.whole:
            return False  # A theme is still to be heard in the piece.
        if isinstance(item.check, Instrument) and item.check.present:
            return item.check.name in gone or (end_s is not None and start_s >= end_s)
        return (item.check is not None and item.check.kind in kinds) or (end_s is not None and start_s >= end_s)

    return [item for item in rubric.items if is_outdated(item)]


def guards(score: Score, rubric: Rubric, new: Sequence[Item], *, edited: bool, asked: bool) -> list[Item]:
    """The tune and the players, as far as the note leaves them alone. They count as stated if it `asked` for that."""
    items = []
    free = _free_bars(score, rubric, new) if edited else set()
    if melody_of(score) and len(free) < score.bar_count - bool(score.pickup):
        tune = tune_of(score, whole=edited, except_bars=free)
        given = rubric.asked().tune
        if not given or (edited and not given.whole):
            text = "the same tune" if len(free) > 2 or not edited else str(tune)
            items.append(
                Item(id=SAME_TUNE, text=text, source="stated" if asked else "implied", type="harmony", check=tune)
            )
    if edited:
        players = Players(labels=_staying(score, rubric, new))
        items.append(Item(id=SAME_PLAYERS, text=str(players), source="implied", type=players.item_type, check=players))
    return items


def _free_bars(score: Score, rubric: Rubric, new: Sequence[Item]) -> set[int]:
    """The bars of the tune that the note asks to have changed or cut."""
    total, free = score.bar_count - bool(score.pickup), set[int]()
    checks = [item.whole_check for item in new if item.whole_check]
    for check in checks:
        if isinstance(check, Density) and 0 in parts.places_of(score, check.part):
            first, last = check.bars or (1, total)
            free |= set(range(first, last + 1))
        elif check.kind in MELODY_RULES:
            free |= set(range(1, total + 1))
    wanted = rubric.asked("stated")
    if {"tempo", "length", "duration"} & {check.kind for check in checks}:
        length = wanted.length or (wanted.duration and bars_lasting(score, wanted.duration, wanted.tempo))
        if length and length.bars < total:
            free |= set(range(length.bars, total + 1))
    return free


def _staying(score: Score, rubric: Rubric, new: Sequence[Item]) -> tuple[str, ...]:
    bans = [check.name for check in rubric.asked("stated").instruments if not check.present]
    if any(isinstance(item.check, Arrangement) for item in new):
        return ()
    swaps = [item.check.part for item in new if isinstance(item.check, Handover)]
    leaving = {place for part in swaps for place in parts.places_of(score, part)}
    voices = (
        voice
        for place, voice in enumerate(score.voices)
        if place not in leaving and not any(parts.plays(voice, name) for name in bans)
        if any(note.pitches for bar in voice.bars for note in bar.notes)
    )
    return tuple(dict.fromkeys(map(parts.label, voices)))
