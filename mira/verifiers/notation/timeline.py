"""The course of a piece in its score: who plays alone, its changes, its hits, its level and its ending."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from statistics import fmean
from typing import Any

from mira.core.checks import Energy, Hit, Instrument, Key, Tempo
from mira.core.checks.timeline import LONGEST_STING_S, Alone, Ending, Hits, KeyChange, Sting, TempoChange
from mira.core.pitch import Tonality
from mira.core.verdict import Verdict
from mira.core.wording import clock
from mira.score.clock import Clock, quarter_s
from mira.score.key_analysis import analyse_key, why_not_in_key
from mira.score.model import Score
from mira.score.timeline import played_bars, playing_seconds
from mira.verifiers.notation.instruments import judge_instrument
from mira.verifiers.notation.sections import judge_sections
from mira.verifiers.notation.strokes import Stroke, strokes

_HIT_PRECISION_S = 0.04
_LONGEST_BUTTON_BEATS = 1.5
_AT_ONCE_S = 0.25
_ON_TIME_S = 0.5
_UNTIMED = "the score cannot be timed, as it has no metronome mark or has a da capo"


def judge_alone(score: Score, check: Alone) -> Verdict:
    wanted = Instrument(name=check.name)
    if not (found := judge_instrument(score, wanted)).passed:
        return found
    for place, voice in enumerate(score.voices, 1):
        if any(note.pitches for bar in voice.bars for note in bar.notes):
            own, name = judge_instrument(Score((voice,)), wanted), voice.name or f"voice {place}"
            if own.passed is None:
                return Verdict.unchecked(f"the score cannot show whether {name} is {check.name}")
            if not own.passed:
                return Verdict.measured(False, f"{name} plays too", credit=0.5)
    return Verdict.measured(True, f"nothing but {check.name} plays")


def judge_key_change(score: Score, check: KeyChange) -> Verdict:
    """The signature must change, and the notes on each side must bear theirs out."""
    passages = list(_keys(score))
    if len(passages) < 2:
        return Verdict.measured(False, "one key is written throughout")
    first, *later = passages
    fitting = (each for each in later if _is_asked(first.key, each.key, check) and _is_on_time(score, each.bar, check))
    second = next(fitting, None)
    found = f"{first.key}, then {(second or later[0]).key} from bar {(second or later[0]).bar}"
    if second is None or not _is_key(first.key, check.start):
        return Verdict.measured(False, f"{found}, not {check}")
    for passage in (first, second):
        if doubt := why_not_in_key(passage.score, passage.key):
            return Verdict.measured(False, f"{found}, but from bar {passage.bar} {doubt}")
    return Verdict.measured(True, f"{found}, and the notes agree")


def judge_tempo_change(score: Score, check: TempoChange) -> Verdict:
    time = Clock.of(score)
    numbered = enumerate(time.bars, 1 - time.first)
    marks = [(bpm, next(bars)[0]) for bpm, bars in groupby(numbered, lambda pair: pair[1].felt_bpm) if bpm]
    if not marks:
        return Verdict.unchecked("the score has no metronome mark")
    (first_bpm, _), *later = marks
    if not later:
        return Verdict.measured(False, f"{first_bpm:.4g} BPM throughout")
    fitting = [(bpm, bar) for bpm, bar in later if _is_tempo(bpm, check.to) and _is_on_time(score, bar, check)]
    bpm, bar = (fitting or later)[0]
    evidence = f"{first_bpm:.4g} BPM, then {bpm:.4g} from bar {bar}, at {clock(time.lines_s[time.first + bar - 1])}"
    return Verdict.measured(bool(fitting) and _is_tempo(first_bpm, check.start), evidence)


def judge_hit(score: Score, check: Hit) -> Verdict:
    return judge_hits(score, Hits(times_s=(check.at_s,)))


def judge_hits(score: Score, check: Hits) -> Verdict:
    """A hit is an accent that most of the parts strike together, and nothing in the piece is louder."""
    if check.times_s and playing_seconds(score) is None:
        return Verdict.unchecked(_UNTIMED)
    time, moments = Clock.of(score), _moments(score)
    if max(check.bars, default=0) > time.bar_count:
        return Verdict.measured(False, f"the score ends with bar {time.bar_count}")
    loudest = max((stroke.level for together in moments.values() for stroke in together), default=0)
    playing = defaultdict(set)
    for stroke in (stroke for together in moments.values() for stroke in together):
        playing[stroke.bar].add(stroke.voice)
    hits = [
        at_s
        for at_s, together in moments.items()
        if 2 * sum(stroke.accent and stroke.level == loudest for stroke in together) >= len(playing[together[0].bar])
    ]
    if not hits:
        return Verdict.measured(False, "the parts strike no accent together at the piece's loudest")
    asked = [*check.times_s, *(time.lines_s[time.first + bar - 1] for bar in check.bars)]
    nearest = [(min(hits, key=lambda each: abs(each - asked_s)), asked_s) for asked_s in asked]
    at_s, asked_s = max(nearest, key=lambda pair: abs(pair[0] - pair[1]))
    miss_s = at_s - asked_s
    evidence = f"an accent at {clock(at_s)} is {abs(miss_s) * 1000:.0f} ms {'late' if miss_s > 0 else 'early'}"
    if len(asked) > 1:
        evidence += f", and none of the {len(asked)} is further off"
    return Verdict.measured(abs(miss_s) <= _HIT_PRECISION_S, evidence)


def judge_energy(score: Score, check: Energy) -> Verdict:
    """By the dynamics of the first, middle and last third. Without any, only a recording can tell."""
    if not any(note.dynamic for voice in score.voices for bar in voice.bars for note in bar.notes):
        return Verdict.unchecked("the score has no dynamics")
    seconds, thirds = Clock.of(score).seconds, defaultdict(list)
    for stroke in strokes(score):
        thirds[min(2, int(3 * stroke.start_s / seconds))].append(stroke.level)
    if len(thirds) < 3:
        return Verdict.measured(False, "a third of it has no notes")
    first, middle, last = (fmean(thirds[third]) * (1 if check.direction == "builds" else -1) for third in range(3))
    rise = fmean(thirds[2]) - fmean(thirds[0])
    evidence = f"the last third is {abs(rise):.1f} dynamic steps {'louder' if rise > 0 else 'softer'} than the first"
    return Verdict.measured(last - first >= 1.5 and first <= middle <= last, evidence)


def judge_ending(score: Score, check: Ending) -> Verdict:
    if not (moments := _moments(score)):
        return Verdict.measured(False, "the score has no notes")
    time, last = Clock.of(score), moments[max(moments)]
    at_s = last[0].start_s
    bar = time.bars[time.place(at_s)[0]]
    beat_s = quarter_s(bar) * float(bar.meter.beat if bar.meter else 1)
    held = [stroke for together in moments.values() for stroke in together if stroke.end_s > at_s + 1e-3]
    beats = (max(stroke.end_s for stroke in held) - at_s) / beat_s
    key = bar.key or analyse_key(score)
    keys = [midi for stroke in held if not stroke.percussion for midi in stroke.keys]
    if key and keys and not _is_home(keys, key):
        return Verdict.measured(False, f"the last chord is not that of {key}")
    if check.style == "real":
        is_final = beats >= 1 - 1e-3 or time.place(at_s)[1] < 1e-3
        return Verdict.measured(is_final, f"it {'comes to rest' if is_final else 'breaks off'} on the home chord")
    together = {stroke.voice for stroke in last}
    playing = {stroke.voice for stroke in strokes(score) if stroke.end_s > time.lines_s[time.place(at_s)[0]] + 1e-3}
    if playing - together:
        return Verdict.measured(False, "the parts do not strike the last chord together", credit=0.5)
    if beats > _LONGEST_BUTTON_BEATS:
        return Verdict.measured(False, f"the last chord is held for {beats:.3g} beats", credit=0.5)
    return Verdict.measured(True, f"all strike one short home chord at {clock(at_s)}")


def judge_sting(score: Score, check: Sting) -> Verdict:
    if (seconds := playing_seconds(score)) is None:
        return Verdict.unchecked(_UNTIMED)
    if seconds > LONGEST_STING_S:
        return Verdict.measured(False, f"it plays for {seconds:.0f} s, and a sting for at most {LONGEST_STING_S}")
    if not (ending := judge_ending(score, Ending())).passed:
        return ending
    if (start_s := min(_moments(score))) > _AT_ONCE_S:
        return Verdict.measured(False, f"its first note comes only after {start_s:.1f} s")
    return Verdict.measured(True, "it starts at once, and soon lands on the home chord")


@dataclass(frozen=True, slots=True)
class _Passage:
    bar: int
    key: Tonality
    score: Score


def _keys(score: Score) -> Iterator[_Passage]:
    """The stretches under each key signature, as they are played."""
    voices = [replace(voice, bars=tuple(played_bars(voice, score.order))) for voice in score.voices]
    bars = next((voice.bars for voice in voices if not voice.percussion), ())
    for key, group in groupby(range(len(bars)), key=lambda index: bars[index].key):
        start, *rest = group
        parts = tuple(replace(voice, bars=voice.bars[start : start + len(rest) + 1]) for voice in voices)
        if key:
            yield _Passage(max(1, start + (not score.pickup)), key, Score(parts))


def _is_key(key: Tonality, check: Key | None) -> bool:
    return check is None or key.scale == Tonality(check.tonic or key.tonic, check.mode).scale


def _is_asked(before: Tonality, after: Tonality, check: KeyChange) -> bool:
    is_far_enough = not check.semitones or (after.scale[0] - before.scale[0] - check.semitones) % 12 == 0
    return after.scale != before.scale and is_far_enough and _is_key(after, check.to)


def _is_home(keys: Sequence[int], key: Tonality) -> bool:
    """Whether a chord has the tonic in it, and notes of its triad at the top and the bottom."""
    outer = {min(keys) % 12, max(keys) % 12}
    return outer <= set(key.scale[:5:2]) and any(midi % 12 == key.scale[0] for midi in keys)


def _is_on_time(score: Score, bar: int, check: KeyChange | TempoChange) -> bool:
    if check.at_s is None:
        return check.bar in (None, bar)
    time = Clock.of(score)
    return playing_seconds(score) is not None and abs(time.lines_s[time.first + bar - 1] - check.at_s) <= _ON_TIME_S


def _is_tempo(bpm: float, check: Tempo | None) -> bool:
    return check is None or abs(bpm - check.bpm) <= check.slack + 1e-9


def _moments(score: Score) -> dict[float, list[Stroke]]:
    """What is struck together, by its time."""
    moments = defaultdict(list)
    for stroke in strokes(score):
        moments[round(stroke.start_s + 1e-7, 4)].append(stroke)
    return moments


JUDGES: Mapping[str, Callable[[Score, Any], Verdict]] = {
    "sections": judge_sections,
    "alone": judge_alone,
    "key_change": judge_key_change,
    "tempo_change": judge_tempo_change,
    "hit": judge_hit,
    "hits": judge_hits,
    "energy": judge_energy,
    "ending": judge_ending,
    "sting": judge_sting,
}
