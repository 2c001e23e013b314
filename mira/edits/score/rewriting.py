"""Other notes for the tune in some bars. Its rhythm, words and chords stay, and so does every other voice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from random import Random

from mira.composer.harmonising import harmonise
from mira.composer.harmony import Chord
from mira.composer.timeline.bars import placed
from mira.core.pitch import Pitch, Tonality
from mira.score import parts
from mira.score.model import Note, Score, TimeSignature
from mira.score.repair.helpers import with_melody, with_notes

# What a note costs, against 1 for a leap of a third.
_AS_BEFORE = 4.0
_CLASH = 6.0
"""For a note outside the chord, on a beat."""
_REPEATED = 2.0
_CHANCE = 1.5
_STRAYING = 0.2
"""For each semitone from the old note, so that the tune keeps its arch."""


@dataclass(frozen=True)
class _Tone:
    """One sound of the tune, which ties may spread over several notes."""

    notes: tuple[int, ...]
    """Their places in the voice."""
    pitch: Pitch
    chord: Chord
    key: Tonality
    on_a_beat: bool
    is_named: bool


def rewritten(score: Score, bars: tuple[int, int], seed: int) -> Score:
    """The smoothest other line within the tune's own range. The piece keeps its last note, if any other can change."""
    tones = list(_tones(score, parts.bar_indices(score, bars)))
    if sum(tone.is_named for tone in tones) > 1:
        tones[-1] = replace(tones[-1], is_named=False)
    notes = [note for bar in score.melody.bars for note in bar.notes]
    # Asked a second time, it starts from other notes, and so does not go back to the first ones.
    rng = Random(f"{seed} {parts.tune_pitches(score, bars)}")
    for tone, midi in zip(tones, _smoothest(tones, rng), strict=True):
        for place in tone.notes if midi != tone.pitch.midi else ():
            notes[place] = _with_top(notes[place], tone.key.spell(midi), tied=place != tone.notes[-1])
    return with_melody(score, with_notes(score.melody.bars, notes))


def _tones(score: Score, within: range) -> Iterator[_Tone]:
    melody, opening = score.melody.bars, score.melody.bars[min(within.start, len(score.melody.bars) - 1)]
    voices = [voice.bars for voice in score.voices if not voice.percussion and len(voice.bars) == len(melody)]
    meter, key = opening.meter or TimeSignature(), opening.key or Tonality()
    chords = harmonise(voices, meter, key) if voices else []
    written = [(index, *each) for index, bar in enumerate(melody) if voices for each in placed(bar)]
    starts = [0]
    for place, (*_, note) in enumerate(written):
        starts.append(starts[-1] if note.pitches and _top(note) in note.tied else place + 1)
    for _, group in groupby(range(len(written)), starts.__getitem__):
        places = tuple(place for place in group if written[place][2].pitches)
        if places:
            index, onset, note = written[places[0]]
            chord = [change.chord for change in chords[index] if change.place <= onset][-1]
            on_a_beat = onset % meter.beat == 0 or note.quarters >= meter.beat
            yield _Tone(places, _top(note), chord, melody[index].key or key, on_a_beat, index in within)


def _smoothest(tones: Sequence[_Tone], rng: Random) -> list[int]:
    """A Viterbi search, in which a tone that is not named has only its own pitch to choose."""
    own = [tone.pitch.midi for tone in tones]
    totals: dict[int, float] = dict.fromkeys(own[:1], 0)
    origins = []
    for tone in tones:
        costs = {tone.pitch.midi: 0.0}
        if tone.is_named:
            choices = (midi for midi in range(min(own), max(own) + 1) if midi % 12 in tone.chord.scale)
            costs = {midi: _cost(tone, midi) + _CHANCE * rng.random() for midi in (*choices, tone.pitch.midi)}
        ways = {midi: min((total + _leap(midi - last), last) for last, total in totals.items()) for midi in costs}
        origins.append({midi: last for midi, (_, last) in ways.items()})
        totals = {midi: total + costs[midi] for midi, (total, _) in ways.items()}
    line = sorted(totals, key=totals.__getitem__)[:1]
    for origin in reversed(origins[1:]):
        line.append(origin[line[-1]])
    return line[::-1]


def _cost(tone: _Tone, midi: int) -> float:
    if midi == tone.pitch.midi:
        return _AS_BEFORE
    clashes = tone.on_a_beat and midi % 12 not in tone.chord.tones
    return _STRAYING * abs(midi - tone.pitch.midi) + (_CLASH if clashes else 0)


def _leap(semitones: int) -> float:
    return max(0, abs(semitones) - 2) / 2 if semitones else _REPEATED


def _top(note: Note) -> Pitch:
    return max(note.pitches, key=lambda pitch: pitch.midi)


def _with_top(note: Note, top: Pitch, *, tied: bool) -> Note:
    under = tuple(pitch for pitch in note.pitches if pitch != _top(note) and pitch.midi < top.midi)
    held = tuple(pitch for pitch in note.tied if pitch in under)
    return replace(note, pitches=(*under, top), tied=(*held, top) if tied else held)
