"""Small edits of a score that several steps share."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from mira.core.controls import Controls
from mira.score.model import Bar, Note, Score
from mira.score.upbeats import Barring


def barring_of(score: Score, controls: Controls) -> Barring:
    """The score keeps its upbeats unless a check rules them out."""
    counting = (controls.meter, controls.length, controls.structure)
    return Barring.of_score(score, pickup=all(check.pickup for check in counting if check))


def with_melody(score: Score, bars: Iterable[Bar]) -> Score:
    return replace(score, voices=(replace(score.melody, bars=tuple(bars)), *score.voices[1:]))


def with_each_bar(score: Score, edit: Callable[[Bar], Bar]) -> Score:
    return replace(score, voices=tuple(replace(voice, bars=tuple(map(edit, voice.bars))) for voice in score.voices))


def with_notes(bars: Iterable[Bar], notes: Iterable[Note]) -> list[Bar]:
    """The same bars, with each note replaced by the next of `notes`."""
    remaining = iter(notes)
    return [replace(bar, notes=tuple(next(remaining) for _ in bar.notes)) for bar in bars]


def without_loose_ties(bars: Sequence[Bar]) -> list[Bar]:
    """A tie to another pitch sounds like none, but would take hold if an edit made the two alike."""
    notes = [note for bar in bars for note in bar.notes]
    following = [{pitch.midi for pitch in note.pitches} for note in notes[1:]] + [set()]
    return with_notes(
        bars,
        (
            replace(note, tied=tuple(pitch for pitch in note.tied if pitch.midi in keys)) if note.tied else note
            for note, keys in zip(notes, following, strict=False)
        ),
    )


def sound_of(note: Note) -> tuple[object, ...]:
    """What makes two notes the same. Spelling, dynamics and chord symbols do not count."""
    return (
        frozenset(pitch.midi for pitch in note.pitches),
        note.quarters,
        frozenset(pitch.midi for pitch in note.tied),
    )
