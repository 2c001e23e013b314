"""Transposition, which changes every note and keeps the tune."""

import re
from dataclasses import dataclass, replace
from functools import partial

from mira.core.checks import Key, Range
from mira.core.pitch import LETTERS, Pitch, Tonality
from mira.core.wording import count
from mira.score.key_analysis import analyse_key, is_in_key
from mira.score.model import Bar, Note, Score
from mira.score.repair.helpers import with_each_bar, with_melody
from mira.score.signatures import key_of

_CHORD_ROOT = re.compile(r"(?:^\(?|/)([A-G][#b]?)")


def into_key(score: Score, check: Key | None, edits: list[str]) -> Score:
    """Where only the key signature is wrong, that is changed. Otherwise each degree moves to the new key's."""
    opening = score.melody.bars[0].key
    source = opening or analyse_key(score)
    if check is None or source is None:
        return score
    target = Tonality(check.tonic, check.mode) if check.tonic else _printable(Tonality(source.tonic, check.mode))
    if opening and opening.scale == target.scale:
        return score
    analysed = analyse_key(score) if target.mode in ("major", "minor") else target
    if analysed and analysed.scale == target.scale and is_in_key(score, target):
        edits.append(f"set the key signature to {target}")
        return with_each_bar(score, lambda bar: replace(bar, key=target) if bar.key == opening else bar)
    edits.append(f"transposed from {source} to {target}")
    if source.mode != target.mode and any(n.symbol for voice in score.voices for b in voice.bars for n in b.notes):
        edits.append("took out the chord symbols, which the new mode would belie")
    return transposed(score, source, target)


def transposed(score: Score, source: Tonality, target: Tonality) -> Score:
    """Every pitched voice from one key to the other, by the nearer way."""
    move = partial(transposed_bar, source=source, target=target)
    voices = (each if each.percussion else replace(each, bars=tuple(map(move, each.bars))) for each in score.voices)
    return replace(score, voices=tuple(voices))


def into_range(score: Score, check: Range | None, edits: list[str]) -> Score:
    """A melody that lies mostly outside the range is moved whole, by octaves."""
    if check is None:
        return score
    span = range(Pitch.parse(check.low).midi, Pitch.parse(check.high).midi + 1)
    keys = [pitch.midi for bar in score.melody.bars for note in bar.notes for pitch in note.pitches]
    inside = {octaves: sum(key + 12 * octaves in span for key in keys) for octaves in sorted(range(-8, 9), key=abs)}
    octaves = max(inside, key=inside.__getitem__)
    if 2 * inside[0] >= len(keys) or 2 * inside[octaves] <= len(keys):
        return score
    edits.append(f"moved the melody {'up' if octaves > 0 else 'down'} {count(abs(octaves), 'octave')}")

    def shifted(pitches: tuple[Pitch, ...]) -> tuple[Pitch, ...]:
        return tuple(Pitch(pitch.letter, pitch.alter, pitch.octave + octaves) for pitch in pitches)

    def moved(note: Note) -> Note:
        return replace(note, pitches=shifted(note.pitches), tied=shifted(note.tied))

    return with_melody(score, (replace(bar, notes=tuple(map(moved, bar.notes))) for bar in score.melody.bars))


def transposed_bar(bar: Bar, source: Tonality, target: Tonality) -> Bar:
    """Each degree of `source` moved to that of `target`, by the nearer way."""
    return _Transposition(source, target, _steps(source, target)).bar(bar)


def _printable(key: Tonality) -> Tonality:
    """The same sounds under a signature of at most seven sharps or flats."""
    return key if abs(key.sharps) <= 7 else key_of((key.sharps + 6) % 12 - 6, key.mode)


def _steps(source: Tonality, target: Tonality) -> int:
    """The letters from one tonic to the other, by the nearer way."""
    return (LETTERS.index(target.tonic[0]) - LETTERS.index(source.tonic[0]) + 3) % 7 - 3


@dataclass(frozen=True)
class _Transposition:
    """From one key to another. An accidental stays as far from its key signature as it was."""

    source: Tonality
    target: Tonality
    steps: int

    def bar(self, bar: Bar) -> Bar:
        if bar.key and bar.key != self.source:
            key = Tonality(self._pitch(Pitch.parse(bar.key.tonic)).name, bar.key.mode)
            return _Transposition(bar.key, _printable(key), self.steps + _steps(key, _printable(key))).bar(bar)
        return replace(bar, key=self.target, notes=tuple(map(self._note, bar.notes)))

    def _note(self, note: Note) -> Note:
        symbol = _CHORD_ROOT.sub(self._root, note.symbol) if note.symbol else None
        return replace(
            note,
            pitches=tuple(map(self._pitch, note.pitches)),
            tied=tuple(map(self._pitch, note.tied)),
            symbol=symbol if self.source.mode == self.target.mode else None,
        )

    def _root(self, match: re.Match[str]) -> str:
        return match[0].removesuffix(match[1]) + self._pitch(Pitch.parse(match[1])).name

    def _pitch(self, pitch: Pitch) -> Pitch:
        octaves, place = divmod(LETTERS.index(pitch.letter) + self.steps, 7)
        alter = self.target.signature[LETTERS[place]] + pitch.alter - self.source.signature[pitch.letter]
        return Pitch(LETTERS[place], alter, pitch.octave + octaves)
