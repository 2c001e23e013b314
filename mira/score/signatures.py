"""Keys for files that store no signature, a default one, or one without a mode."""

from collections.abc import Iterable
from dataclasses import replace

from mira.core.pitch import Pitch, Tonality
from mira.score.key_analysis import analyse_key, is_in_key, pitch_class_weights
from mira.score.model import Bar, Note, Score
from mira.score.timeline import played_bars

_FIFTHS = "FCGDAEB"
_PLAIN_MODES = ("major", "minor")
_CHURCH_MODES = ("dorian", "mixolydian", "phrygian", "lydian")


def key_of(sharps: int, mode: str) -> Tonality:
    """The key of this mode that has this signature. Flats count below zero."""
    alter, place = divmod(sharps - Tonality("F", mode).sharps, 7)
    return Tonality(Pitch(_FIFTHS[place], alter).name, mode)


def inferred_key(score: Score, sharps: int | None) -> Tonality | None:
    """The key of the bars under the opening signature, which has so many `sharps`, or None if it is not to be trusted.

    The last bass note is the tonic where the signature or the notes allow it. Otherwise the analysis decides.
    """
    opening = score.melody.bars[0].key
    voices = (replace(voice, bars=tuple(bar for bar in voice.bars if bar.key == opening)) for voice in score.voices)
    score = replace(score, voices=tuple(voice for voice in voices if not voice.percussion))
    if (analysed := analyse_key(score)) is None:
        return None
    routes = [list(played_bars(voice, score.order)) for voice in score.voices]
    first, final = _bass(routes, 0), _bass(routes, -1)
    signatures = sorted(range(-5, 7), key=abs) if sharps is None else [sharps]
    on_final = [
        key for mode in _PLAIN_MODES + _CHURCH_MODES for key in _keys(signatures, mode) if key.scale[0] == final
    ]
    weights = pitch_class_weights(score)
    for key in on_final:
        if key.mode in _CHURCH_MODES and _sounds_modal(key, weights, first, analysed) and is_in_key(score, key):
            return key
    for key in on_final:
        if key.mode in _PLAIN_MODES and (sharps is not None or is_in_key(score, key)):
            return key
    # Baroque music is often signed with one flat or sharp too few.
    if sharps is None or (analysed.scale[0] == final and abs(analysed.sharps - sharps) == 1):
        return analysed
    return key_of(sharps, "minor" if analysed.scale == key_of(sharps, "minor").scale else "major")


def with_opening_key(score: Score, key: Tonality | None) -> Score:
    """The score with an inferred key in place of the one that it opens in."""
    opening = score.melody.bars[0].key

    def rekeyed(bar: Bar) -> Bar:
        return replace(bar, key=key) if bar.key == opening else bar

    voices = tuple(replace(voice, bars=tuple(map(rekeyed, voice.bars))) for voice in score.voices)
    return replace(score, voices=voices, key_is_inferred=True) if key else score


def _keys(signatures: Iterable[int], mode: str) -> list[Tonality]:
    return [key_of(sharps, mode) for sharps in signatures]


def _bass(routes: list[list[Bar]], end: int) -> int | None:
    """The lowest pitch class among the voices' first notes (`end` 0) or last notes (-1), in the outermost bar."""
    outermost: dict[int, list[Note]] = {}
    for bars in routes:
        for place, bar in enumerate(bars):
            if notes := [note for note in bar.notes if note.pitches]:
                outermost.setdefault(place, []).append(notes[end])
    notes = outermost[sorted(outermost)[end]] if outermost else []
    return min(pitch.midi for note in notes for pitch in note.pitches) % 12 if notes else None


def _sounds_modal(key: Tonality, weights: list[float], first: int | None, analysed: Tonality) -> bool:
    """The mode holds more of the music than major or minor would, and its final is no mere half close."""

    def held(degrees: Iterable[int]) -> float:
        return sum(weights[degree] for degree in set(degrees))

    tonic = key.scale[0]
    major, minor = (Tonality(key.tonic, mode).scale for mode in _PLAIN_MODES)
    if held(key.scale) <= max(held(major), held((*minor, major[6]))):
        return False
    parent = key_of(key.sharps, "major").scale
    return analysed.scale[0] == tonic or (first == tonic and held(key.scale[:5:2]) > held(parent[:5:2]))
