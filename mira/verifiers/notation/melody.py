"""Checks of the melody's notes: range, final, rhythm and leap (MusicRLVR, appendix C.1)."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from mira.core.checks import Final, Leap, Range, Rhythm
from mira.core.pitch import Pitch
from mira.core.verdict import Verdict
from mira.core.wording import and_more, count
from mira.score.hands import other_hands, sounds_pitched
from mira.score.model import Score, Voice
from mira.score.timeline import Sound, closing_bar, sounds

_NOTE_VALUES = {
    Fraction(1, 8): "a thirty-second note",
    Fraction(1, 4): "a sixteenth note",
    Fraction(1, 3): "a triplet eighth note",
    Fraction(1, 2): "an eighth note",
    Fraction(2, 3): "a triplet quarter note",
    Fraction(3, 4): "a dotted eighth note",
    Fraction(1): "a quarter note",
    Fraction(3, 2): "a dotted quarter note",
    Fraction(2): "a half note",
    Fraction(3): "a dotted half note",
    Fraction(4): "a whole note",
}


@dataclass
class Melody:
    score: Score

    @property
    def voice(self) -> Voice:
        return self.score.melody

    @cached_property
    def scope(self) -> str:
        """For the end of a pass's evidence, where other voices have gone unjudged."""
        return ", in the melody alone" if any(map(sounds_pitched, self.score.voices[1:])) else ""

    @cached_property
    def sounds(self) -> list[Sound]:
        """Every pitch, with ties joined."""
        return sounds(self.voice)

    @cached_property
    def line(self) -> list[Sound]:
        """The tune that one hears: of pitches struck together, the highest."""
        if not any(len(note.pitches) > 1 for bar in self.voice.bars for note in bar.notes):
            return self.sounds
        tops: dict[tuple[int, int], Sound] = {}
        for sound in self.sounds:
            top = tops.setdefault((sound.bar, sound.place), sound)
            if top is not sound and sound.pitch.midi > top.pitch.midi:
                tops[sound.bar, sound.place] = sound
        return list(tops.values())


def judge_range(melody: Melody, check: Range) -> Verdict:
    low, high = Pitch.parse(check.low).midi, Pitch.parse(check.high).midi
    keys = [sound.pitch.midi for sound in melody.sounds]
    if outside := [sound for sound, key in zip(melody.sounds, keys, strict=True) if not low <= key <= high]:
        side = f"below {check.low}" if outside[0].pitch.midi < low else f"above {check.high}"
        return Verdict.measured(False, f"{_name(outside[0])} is {side}{and_more(outside)}")
    lowest, highest = melody.sounds[keys.index(min(keys))], melody.sounds[keys.index(max(keys))]
    return Verdict.measured(True, f"from {_name(lowest)} to {_name(highest)}{melody.scope}")


def judge_final(melody: Melody, check: Final) -> Verdict:
    score = melody.score
    if score.jumps and not score.order:
        return Verdict.unchecked("a da capo or dal segno leaves the ending open")
    closing = closing_bar(melody.voice, score.order) or 0
    last = next(sound for sound in reversed(melody.line) if sound.bar <= closing + 1)
    if last.pitch.pitch_class == Pitch.parse(check.note).pitch_class:
        return Verdict.measured(True, f"ends on {_name(last)}")
    return Verdict.measured(False, f"ends on {_name(last)}, not on {check.note}")


def judge_rhythm(melody: Melody, check: Rhythm) -> Verdict:
    """In a keyboard solo the lengths hold for both hands, though the other hand may rest."""
    hands = [sounds(melody.score.voices[place]) for place in other_hands(melody.score)]
    for heard in (melody.sounds, *hands):
        if wrong := _of_wrong_length(heard, check):
            value = _NOTE_VALUES.get(wrong[0].quarters, f"{wrong[0].quarters} quarter notes long")
            where = "" if heard is melody.sounds else ", under the melody,"
            return Verdict.measured(False, f"{_name(wrong[0])}{where} is {value}{and_more(wrong)}")
    notes = count(len(melody.line) + sum(len({sound.onset for sound in heard}) for heard in hands), "note")
    scope = ", in both hands" if hands else melody.scope
    if check.banned:
        return Verdict.measured(True, f"{notes}, none of a banned length{scope}")
    if rests := [number for number, bar in enumerate(melody.voice.bars, 1) for note in bar.notes if not note.pitches]:
        return Verdict.measured(False, f"bar {rests[0]} has a rest{and_more(rests)}")
    rule = f"{scope}, and no rests in the melody" if hands else f", and no rests{scope}"
    return Verdict.measured(True, f"{notes}, each of an allowed length{rule}")


def _of_wrong_length(heard: list[Sound], check: Rhythm) -> list[Sound]:
    # Pairs of integers hash far faster than fractions.
    lengths = tuple(filter(check.allows, {sound.quarters for sound in heard})) if check.banned else check.lengths
    allowed = {length.as_integer_ratio() for length in lengths}
    return [sound for sound in heard if sound.quarters.as_integer_ratio() not in allowed]


def judge_leap(melody: Melody, check: Leap) -> Verdict:
    line = melody.line
    leaps = [abs(after - before) for before, after in pairwise([sound.pitch.midi for sound in line])]
    if not leaps:
        return Verdict.measured(True, f"{_name(line[0])} is the only note")
    widest = leaps.index(max(leaps))
    evidence = f"{line[widest].pitch} to {_name(line[widest + 1])}"
    if too_wide := [leap for leap in leaps if leap > check.semitones]:
        return Verdict.measured(False, f"{evidence} leaps {count(leaps[widest], 'semitone')}{and_more(too_wide)}")
    return Verdict.measured(True, f"the widest leap, {evidence}, is {count(leaps[widest], 'semitone')}{melody.scope}")


def _name(sound: Sound) -> str:
    return f"{sound.pitch} in bar {sound.bar}"
