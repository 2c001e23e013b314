"""Which wishes an edit can give, and the checks that show a piece to have been kept through one."""

from collections.abc import Sequence
from math import inf

from mira.core.backend import BackendInfo
from mira.core.checks import Check, Duration, Hit, Instrument, Key, Length, Loop, Shift, Tempo, Tune
from mira.core.checks.delivery import DeliveryCheck
from mira.core.checks.material import Arrangement
from mira.core.checks.playing import Transposition
from mira.core.checks.relative import (
    EDITED_ON_A_SCORE,
    MELODY_RULES,
    Density,
    Handover,
    Players,
    Register,
    Relative,
    Rewrite,
)
from mira.core.editor import MAX_LENGTHENING, MAX_SEMITONES, MAX_SPEED_CHANGE
from mira.core.pitch import Pitch
from mira.core.rubric import Item, Rubric
from mira.lexicon import styles
from mira.lexicon.tracks import track_of
from mira.planning.notes.heard import Heard
from mira.planning.timed import timed_checks_in
from mira.score import parts
from mira.score.lengths import bars_lasting
from mira.score.model import Score
from mira.score.tunes import melody_of, tune_of, written_out

SAME_TUNE, SAME_PLAYERS = "same-tune", "same-players"
"""The ids of the items that guard a piece."""

_LINE_UPS = {"arrangement", "solo"}
"""The kinds of check that name all the players."""


def carried_over(rubric: Rubric) -> Rubric:
    """A check against one take lasts for one note. What it changed stays, since the next edit goes on from there."""
    return Rubric(items=tuple(item for item in rubric.items if not is_against_a_take(item)))


def is_against_a_take(item: Item) -> bool:
    return item.id == SAME_TUNE or isinstance(item.check, Relative)


def can_edit(item: Item, heard: Heard) -> bool:
    """Whether a free edit can give it."""
    check = item.check
    if isinstance(check, DeliveryCheck) or (heard.score and isinstance(check, Tune)):
        return True
    if heard.score:
        if check is not None and check == heard.source.now.meter:
            return True
        if isinstance(check, Instrument) and item.span and item.span.in_bars:
            return not check.present and _can_rest(heard.score, check.name)
        unplayable = isinstance(check, Loop) and check.intro
        return item.whole_check is not None and item.whole_check.kind in EDITED_ON_A_SCORE and not unplayable
    if item.span or timed_checks_in(item):
        return False
    now = heard.source.now
    match check:
        case Tempo():
            return now.tempo is not None and 1 / MAX_SPEED_CHANGE <= check.bpm / now.tempo.bpm <= MAX_SPEED_CHANGE
        case Duration() if now.duration:
            return check.seconds <= MAX_LENGTHENING * now.duration.seconds
        case Shift():
            return abs(check.semitones) <= MAX_SEMITONES
        case Key() if check.tonic and now.key and now.key.tonic and check.mode == now.key.mode:
            rise = Pitch.parse(check.tonic).pitch_class - Pitch.parse(now.key.tonic).pitch_class
            return abs((rise + 6) % 12 - 6) <= MAX_SEMITONES
    return check is not None and check.kind in ("duration", "loudness", "loop", "hit", "sound")


def generator_edit(item: Item, heard: Heard, backend: BackendInfo) -> str | None:
    """The paid operation that gives it to a recording, if the backend has one."""
    kind = None
    if item.span or timed_checks_in(item):
        kind = "repaint" if item.span and not item.span.in_bars else None
    elif isinstance(item.check, Instrument):
        kind = "add" if item.check.present and track_of(item.check.name) else None
    elif isinstance(item.check, Duration):
        kind = "extend"
    elif item.check is None and item.type != "negative" and styles.wanted(item.text):
        kind = "cover"
    return kind if heard.is_recording and kind in backend.operations else None


def mistimed(rubric: Rubric, new: Sequence[Item]) -> list[Item]:
    """The wishes at set times, which a score is carried off when it is played at a new tempo."""
    if not any(isinstance(item.whole_check, Tempo) for item in new):
        return []
    return [item for item in rubric.items if isinstance(item.check, Hit) or (item.span and not item.span.in_bars)]


def _can_rest(score: Score, name: str) -> bool:
    """The tune goes on, one drum of a kit is no voice, and bars that are repeated cannot be silenced only once."""
    voices = [score.voices[place] for place in parts.places_of(score, name)]
    is_whole = all(not voice.percussion or name == "drums" for voice in voices)
    return is_whole and score.melody not in voices and written_out(score) is score


def fixed_checks(heard: Heard, new: Sequence[Item]) -> list[Check]:
    """What stays as it is in a kept score, whether or not anyone has asked for it."""
    named, now = {item.whole_check.kind for item in new if item.whole_check}, heard.source.now
    return [check for check in (now.tempo, now.meter) if heard.score and check and check.kind not in named]


def outdated(rubric: Rubric, new: Sequence[Item], heard: Heard) -> list[Item]:
    """The earlier items that no longer fit the piece once it is changed as `new` asks."""
    score, checks = heard.score, [item.whole_check for item in new if item.whole_check]
    kinds = {kind for check in checks if score for kind in _unsettled_by(check, score)}
    gone = {name for check in checks if score for name in _leaving_for(check, score)}
    end_s = min((check.seconds for check in checks if isinstance(check, Duration)), default=inf)

    def is_outdated(item: Item) -> bool:
        match item.check:
            case Tune(whole=False):
                return False  # A theme is still to be heard in the piece.
            case Instrument(name=name, present=True) | Transposition(instrument=name) if name in gone:
                return True
        start_s = item.check.at_s if isinstance(item.check, Hit) else item.span.start_s if item.span else 0
        return start_s >= end_s or (item.check is not None and item.check.kind in kinds)

    return [item for item in rubric.items if is_outdated(item)]


def _unsettled_by(check: Check, score: Score) -> set[str]:
    """The kinds of check that a score may stop meeting, through no fault, when it is edited for this one."""
    match check:
        case Key():
            return {"range", "final", "chords", "key_change"}
        case Register() if 0 in parts.places_of(score, check.part):
            return {"range"}
        case Density() if 0 in parts.places_of(score, check.part):
            return {*MELODY_RULES, "tune"}
        case Rewrite():
            return {"structure", "tune"}
        case Instrument() if check.present != bool(parts.places_of(score, check.name)):
            return _LINE_UPS
        case Handover():
            return _LINE_UPS
        case Length() | Duration():
            return {"sections", "tune"}
    return set()


def _leaving_for(check: Check, score: Score) -> set[str]:
    """The instruments that no voice has any more, once a score is edited for this check."""
    names = [parts.instrument_of(voice) or "" for voice in score.voices]
    match check:
        case Arrangement():
            return set(names) - set(check.players)
        case Handover(part=part) | Instrument(name=part, present=False):
            places = parts.places_of(score, part)
            return set(names) - {name for place, name in enumerate(names) if place not in places}
    return set()


def guards(score: Score, rubric: Rubric, new: Sequence[Item], *, edited: bool, asked: bool) -> list[Item]:
    """The tune and the players, as far as the note leaves them alone. They count as stated if it `asked` for that."""
    items = []
    if any(item.whole_check and item.whole_check.kind in ("length", "duration") for item in new):
        score = written_out(score)
    free = _free_bars(score, rubric, new) if edited else set()
    if melody_of(score) and len(free) < parts.numbered_bars(score):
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
    total, free = parts.numbered_bars(score), set[int]()
    checks = [item.whole_check for item in new if item.whole_check]
    for check in checks:
        if isinstance(check, Rewrite) or (isinstance(check, Density) and 0 in parts.places_of(score, check.part)):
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
