"""Checks on a part that somebody is to play: its player, its pitch on the page, its marks and its difficulty."""

from collections.abc import Callable, Mapping
from typing import Any

from mira.core.checks.playing import Dynamics, FiveFingers, Grade, Marking, Pickup, Reach, Solo, Transposition
from mira.core.verdict import Verdict
from mira.core.wording import and_more, count
from mira.score import difficulty
from mira.score.model import Note, Score, Voice
from mira.score.parts import label, plays
from mira.score.staves import players
from mira.score.timeline import sounds
from mira.score.transposition import as_written

_FINGERS = 5


def judge_solo(score: Score, check: Solo) -> Verdict:
    heard = [staves for staves in players(score) if any(map(sounds, staves))]
    if len(heard) != 1 or score.backing:
        names = ", ".join(label(voice) for voice in (*(staves[0] for staves in heard), *score.backing))
        return Verdict.measured(False, f"{count(len(heard) + len(score.backing), 'player')}: {names or 'no notes'}")
    answers = {plays(voice, check.instrument) for voice in heard[0]}
    if False in answers:
        return Verdict.measured(False, f"the only player is not {check.instrument}")
    if None in answers:
        return Verdict.unchecked(f"the score cannot show whether its only player is {check.instrument}")
    return Verdict.measured(True, f"{check.instrument} alone, on {'a grand' if len(heard[0]) > 1 else 'one'} staff")


def judge_transposition(score: Score, check: Transposition) -> Verdict:
    answers = [(voice, plays(voice, check.instrument)) for voice in score.voices]
    voices = [voice for voice, answer in answers if answer] or [voice for voice, answer in answers if answer is None]
    if not voices:
        return Verdict.measured(False, f"no voice is {check.instrument}")
    if wrong := [voice for voice in voices if voice.transposition != check.semitones]:
        return Verdict.measured(False, str(check.model_copy(update={"semitones": wrong[0].transposition})))
    written, sounding = as_written(voices[0]).bars[0].key, voices[0].bars[0].key
    return Verdict.measured(True, f"written in {written}, and sounds in {sounding}" if sounding else str(check))


def judge_pickup(score: Score, check: Pickup) -> Verdict:
    opening = score.melody.bars[0]
    if not score.pickup or opening.meter is None:
        return Verdict.measured(False, "the first bar is full")
    if not any(note.pitches for voice in score.voices for bar in voice.bars[:1] for note in bar.notes):
        return Verdict.measured(False, "the short first bar has only rests")
    beats = float(score.pickup / opening.meter.beat)
    wanted = ((check.beats, beats), (check.quarters, float(score.pickup)))
    is_right = all(abs(asked - found) < 0.01 for asked, found in wanted if asked)
    return Verdict.measured(is_right, f"a pickup of {beats:.3g} {'beats' if beats > 1 else 'beat'}")


def judge_dynamics(score: Score, check: Dynamics) -> Verdict:
    marks = list(dict.fromkeys(note.dynamic for note in _notes(score.melody) if note.dynamic))
    is_met = set(marks) == set(check.marks) if check.marks else len(marks) > 1
    return Verdict.measured(
        is_met, f"the melody is marked {', '.join(marks)}" if marks else "the melody has no dynamics"
    )


def judge_marking(score: Score, check: Marking) -> Verdict:
    """A wanted mark has to be in the melody's player's part, and an unwanted one in nobody's."""
    notes = [note for voice in (players(score)[0] if check.present else score.voices) for note in _notes(voice)]
    names = [name for note in notes for name in (*note.articulations, *["slur"] * (note.slur == "stop"))]
    found = len(names) if check.name == "articulation" else names.count(check.name)
    noun = "slur" if check.name == "slur" else f"{check.name} mark"
    return Verdict.measured(bool(found) == check.present, count(found, noun))


def judge_grade(score: Score, check: Grade) -> Verdict:
    if not (found := difficulty.demands(score)):
        return Verdict.unchecked("only pitched parts are graded, and the melody has no pitches")
    levels = "by grade: " + ", ".join(f"{aspect} {demand.level}" for aspect, demand in found.items())
    fault = difficulty.fault(found, check)
    return Verdict.measured(fault is None, f"{fault}; {levels}" if fault else levels)


def judge_five_fingers(score: Score, _: FiveFingers) -> Verdict:
    positions = []
    for heard in filter(None, (sounds(as_written(voice)) for voice in players(score)[0])):
        low, high = (pick((sound.pitch for sound in heard), key=lambda pitch: pitch.midi) for pick in (min, max))
        if not difficulty.under_five_fingers(heard):
            return Verdict.measured(False, f"one hand goes from {low} to {high}")
        positions.append(f"{low} to {high}")
    return Verdict.measured(bool(positions), ", and ".join(positions) or "the melody has no notes")


def judge_reach(score: Score, check: Reach) -> Verdict:
    """Only a grand staff shows which hand plays what."""
    hands = [voice for staves in players(score) if len(staves) > 1 for voice in staves] or [score.melody]
    chords = [
        (max(keys) - min(keys), len(keys), number)
        for voice in hands
        for number, bar in enumerate(voice.bars, 1)
        for note in bar.notes
        if (keys := {pitch.midi for pitch in note.pitches})
    ]
    if wide := [chord for chord in chords if chord[0] > check.semitones or chord[1] > _FINGERS]:
        span, size, bar = wide[0]
        return Verdict.measured(False, f"a chord of {size} notes in bar {bar} spans {span} semitones{and_more(wide)}")
    return Verdict.measured(True, f"the widest stretch is {count(max(chords, default=(0,))[0], 'semitone')}")


def _notes(voice: Voice) -> list[Note]:
    return [note for bar in voice.bars for note in bar.notes]


JUDGES: Mapping[str, Callable[[Score, Any], Verdict]] = {
    "solo": judge_solo,
    "transposition": judge_transposition,
    "pickup": judge_pickup,
    "dynamics": judge_dynamics,
    "marking": judge_marking,
    "grade": judge_grade,
    "five-finger": judge_five_fingers,
    "reach": judge_reach,
}
