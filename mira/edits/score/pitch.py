"""Another key, mode or octave."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction

from mira.core.checks import Key
from mira.core.chords import ChordSymbol
from mira.core.pitch import LETTERS, Pitch, Tonality
from mira.core.wording import count
from mira.score import parts
from mira.score.key_analysis import analyse_key
from mira.score.model import Bar, Note, Score, Voice
from mira.score.repair.transposing import transposed
from mira.score.signatures import key_of

_TRIADS: dict[tuple[int, ...], str] = {(4, 7): "", (3, 7): "m", (3, 6): "dim"}
_SEVENTHS: dict[tuple[int, ...], str] = {(4, 7, 11): "maj7", (4, 7, 10): "7", (3, 7, 10): "m7", (3, 6, 10): "m7b5"}
_MOST_ACCIDENTALS = 7


def in_key(score: Score, key: Key | None, *, semitones: int | None = None) -> Score:
    """The same degrees in another key. It goes there by the nearer way, unless `semitones` says how far."""
    source = _key_of(score)
    if source is None:
        return score
    tonic, mode = (key.tonic or source.tonic, key.mode) if key else (source.tonic, source.mode)
    target = Tonality(tonic, mode)
    if abs(target.sharps) > _MOST_ACCIDENTALS:
        target = key_of((target.sharps + 6) % 12 - 6, mode)
    moved = _in_mode(score, source, mode) if mode != source.mode else score
    if target.tonic != source.tonic:
        moved = transposed(moved, Tonality(source.tonic, mode), target)
    if semitones:
        moved = in_octave(moved, None, round((semitones - _rise(score, moved)) / 12))
    return replace(moved, title=moved.title.replace(_in_words(source), _in_words(target)))


def in_octave(score: Score, part: str | None, octaves: int) -> Score:
    """A part, or else every pitched voice, so many octaves higher."""
    return parts.with_part(score, part, lambda voice: octaves_up(voice, octaves))


def octaves_up(voice: Voice, octaves: int) -> Voice:
    if voice.percussion or not octaves:
        return voice

    def moved(note: Note) -> Note:
        return _repitched(note, lambda pitch: Pitch(pitch.letter, pitch.alter, pitch.octave + octaves))

    bars = tuple(replace(bar, notes=tuple(map(moved, bar.notes))) for bar in voice.bars)
    return replace(voice, bars=bars, clef=None)


def describe_move(before: Score, after: Score) -> str:
    source, target, rise = _key_of(before), _key_of(after), round(_rise(before, after))
    if source and target and source.tonic == target.tonic and source.mode != target.mode and abs(rise) < 2:
        return f"changed {source} to {target}"
    return f"moved it {'up' if rise > 0 else 'down'} {count(abs(rise), 'semitone')}, to {target}"


def _key_of(score: Score) -> Tonality | None:
    return score.melody.bars[0].key or analyse_key(score)


def _rise(before: Score, after: Score) -> float:
    return (parts.mean_pitch(after, None) or 0) - (parts.mean_pitch(before, None) or 0)


def _in_words(key: Tonality) -> str:
    return f"{key.tonic[0]}{key.tonic[1:].replace('b', '-flat').replace('#', '-sharp')} {key.mode}"


def _repitched(note: Note, move: Callable[[Pitch], Pitch]) -> Note:
    return replace(note, pitches=tuple(dict.fromkeys(map(move, note.pitches))), tied=tuple(map(move, note.tied)))


def _in_mode(score: Score, source: Tonality, mode: str) -> Score:
    """Notes of the scale follow the new signature, and accidentals stay. A minor key keeps its major dominant."""
    dominants = list(_dominants(score.melody, source)) if mode == "minor" else []

    def changed(voice: Voice) -> Iterator[Bar]:
        held: dict[Pitch, Pitch] = {}
        for index, bar in enumerate(voice.bars):
            old, notes, onset = bar.key or source, [], Fraction(0)
            new = Tonality(old.tonic, mode if old.mode == source.mode else old.mode)
            for note in bar.notes:
                raised = index < len(dominants) and any(start <= onset < end for start, end in dominants[index])
                # The sixth rises with the seventh, as in the melodic minor scale.
                signature = new.signature | (
                    {name: old.signature[name] for name in _letters(old)[5:]} if raised else {}
                )
                moves = {each: held.get(each) or _respelled(each, old, signature) for each in note.pitches + note.tied}
                held, onset = {pitch: moves[pitch] for pitch in note.tied}, onset + note.quarters
                symbol = note.symbol and _symbol(note.symbol, old, signature)
                notes.append(replace(_repitched(note, moves.__getitem__), symbol=symbol))
            yield replace(bar, key=new, notes=tuple(notes))

    voices = (
        replace(voice, bars=tuple(replace(bar, key=bar.key and Tonality(bar.key.tonic, mode)) for bar in voice.bars))
        if voice.percussion
        else replace(voice, bars=tuple(changed(voice)))
        for voice in score.voices
    )
    return replace(score, voices=tuple(voices))


def _dominants(melody: Voice, source: Tonality) -> Iterator[list[tuple[Fraction, Fraction]]]:
    """For each bar, the stretches under a major chord on the fifth degree."""
    holds = False
    for bar in melody.bars:
        key, onset, stretches = bar.key or source, Fraction(0), []
        for note in bar.notes:
            if note.symbol:
                chord = ChordSymbol.parse(note.symbol, key)
                holds = chord is not None and chord.tones[:2] == (key.scale[4], (key.scale[4] + 4) % 12)
            if holds:
                stretches.append((onset, onset + note.quarters))
            onset += note.quarters
        yield stretches


def _letters(key: Tonality | Pitch) -> str:
    """The seven letters from the tonic, or from a chord's root."""
    start = LETTERS.index(key.letter if isinstance(key, Pitch) else key.tonic[0])
    return LETTERS[start:] + LETTERS[:start]


def _respelled(pitch: Pitch, old: Tonality, signature: dict[str, int]) -> Pitch:
    in_scale = pitch.alter == old.signature[pitch.letter]
    return Pitch(pitch.letter, signature[pitch.letter], pitch.octave) if in_scale else pitch


def _symbol(text: str, old: Tonality, signature: dict[str, int]) -> str | None:
    """The name of the chord that a chord's notes have become. None if that has no plain name."""
    chord = ChordSymbol.parse(text, old)
    if chord is None:
        return None
    tones = [
        _respelled(Pitch(letter, (tone - Pitch(letter).pitch_class + 6) % 12 - 6), old, signature)
        for letter, tone in zip(_letters(chord.root)[::2], chord.tones, strict=False)
    ]
    steps = tuple((tone.midi - tones[0].midi) % 12 for tone in tones[1:])
    if tuple(tone.pitch_class for tone in tones) == chord.tones and not chord.bass:
        return text
    quality = _SEVENTHS.get(steps[:3], _TRIADS.get(steps[:2]))
    bass = chord.bass and _respelled(chord.bass, old, signature)
    return None if quality is None else str(ChordSymbol(tones[0], quality, bass))
