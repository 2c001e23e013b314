"""Saying what a repair changed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest

from mira.score import abc
from mira.score.model import Bar, Note, Score
from mira.score.repair.helpers import sound_of

_TALLY = re.compile(r"^% Repair changed (\d+) of ([1-9]\d*) notes", re.MULTILINE)


@dataclass(frozen=True)
class Repair:
    score: Score
    changes: tuple[str, ...]
    """Edits of the whole score, and then a line for each bar of `score` in which notes changed."""
    notes: int
    """How many notes `score` has. A chord counts as one, and a rest as none."""
    notes_changed: int
    """How many of those are new, or have another pitch or length. Transposed and copied notes are among them."""
    notes_removed: int

    @property
    def summary(self) -> str:
        removed = f" and removed {self.notes_removed}" if self.notes_removed else ""
        return f"changed {self.notes_changed} of {self.notes} notes{removed}"

    def to_abc(self, text: str | None = None) -> str:
        """The repaired tune, or `text` if that is it already, with what was changed in comments at its foot."""
        comments = (" ".join(line.split()) for line in (f"Repair {self.summary}.", *self.changes))
        return (text or abc.write(self.score)) + "".join(f"% {comment}\n" for comment in comments)


def share_changed(text: str) -> float | None:
    """The share of a tune's notes that a repair changed, if its ABC comes from `Repair.to_abc`."""
    tallies = _TALLY.findall(text)
    return int(tallies[-1][0]) / int(tallies[-1][1]) if tallies else None


def compare(
    original: Score, moved: Score, repaired: Score, sources: Sequence[tuple[int, bool]], edits: Sequence[str]
) -> Repair:
    """Notes are counted against `original`, and listed against `moved`, which is that after any transposition.

    `sources` has, for each repaired bar, the index of the bar that it was made from and whether it is an added copy.
    """
    lines = list(edits)
    kept = in_place = 0
    for number, voice in enumerate(repaired.voices):
        of_voice = f" of {voice.name or f'voice {number + 1}'}" if number else ""
        for place, (bar, (source, is_copy)) in enumerate(zip(voice.bars, sources, strict=False), 1):
            pairs = aligned(_notes_at(moved.voices[number].bars, source), bar.notes)
            if said := [_describe_change(old, new) for old, new in pairs if not _same(old, new)]:
                lines.append(f"bar {place}{of_voice}: {'; '.join(said)}")
            for old, new in () if is_copy else aligned(_notes_at(original.voices[number].bars, source), bar.notes):
                if old and new and old.pitches and new.pitches:
                    kept, in_place = kept + _same(old, new), in_place + 1
    notes = _count(repaired)
    return Repair(repaired, tuple(lines), notes, notes - kept, _count(original) - in_place)


def edit_count(before: Sequence[Note], after: Sequence[Note]) -> int:
    """How many notes are changed, added or removed between two versions of a bar."""
    return sum(not _same(old, new) for old, new in aligned(before, after))


def aligned(before: Sequence[Note], after: Sequence[Note]) -> Iterator[tuple[Note | None, Note | None]]:
    """Each old note with the new one in its place. None stands for one that is added or removed."""
    if len(before) == len(after):
        yield from zip(before, after, strict=True)
        return
    matcher = SequenceMatcher(None, list(map(sound_of, before)), list(map(sound_of, after)))
    for _, start, stop, new_start, new_stop in matcher.get_opcodes():
        yield from zip_longest(before[start:stop], after[new_start:new_stop])


def _notes_at(bars: Sequence[Bar], index: int) -> Sequence[Note]:
    return bars[index].notes if index < len(bars) else ()


def _count(score: Score) -> int:
    return sum(bool(note.pitches) for voice in score.voices for bar in voice.bars for note in bar.notes)


def _same(old: Note | None, new: Note | None) -> bool:
    return old is not None and new is not None and sound_of(old) == sound_of(new)


def _describe_change(old: Note | None, new: Note | None) -> str:
    if old and new:
        if old.quarters != new.quarters:
            return f"{_name(old)} {_length(old)} to {_name(new)} {_length(new)}"
        return f"{_name(old)} to {_name(new)}" if _name(old) != _name(new) else f"changed the tie on {_name(old)}"
    note = old or new
    assert note is not None
    return f"{'removed' if old else 'added'} {_name(note)} {_length(note)}"


def _name(note: Note) -> str:
    return "+".join(map(str, note.pitches)) or "rest"


def _length(note: Note) -> str:
    """As a share of a whole note, so "(1/8)" is an eighth."""
    return f"({note.quarters / 4})"
