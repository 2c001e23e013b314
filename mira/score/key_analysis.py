"""Which key a score's notes are in, whatever its key signature says."""

from collections.abc import Collection
from math import hypot
from operator import mul, sub

from mira.core.pitch import Pitch, Tonality
from mira.score.model import Score

# How long each degree sounds in the Essen folk songs (Aarden 2003). These are music21's default profiles.
# fmt: off
_AARDEN_ESSEN = {
    "major": (17.7661, 0.145624, 14.9265, 0.160186, 19.8049, 11.3587,
              0.291248, 22.062, 0.145624, 8.15494, 0.232998, 4.95122),
    "minor": (18.2648, 0.737619, 14.0499, 16.8599, 0.702494, 14.4362,
              0.702494, 18.6161, 4.56621, 1.93186, 7.37619, 1.75623),
}
# fmt: on
_TONICS = {
    "major": ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"),
    "minor": ("C", "C#", "D", "Eb", "E", "F", "F#", "G", "G#", "A", "Bb", "B"),
}
# In semitones above the tonic: the degree that sets a mode apart, and what the nearest plainer mode has in its place.
_MODAL_DEGREES = {"dorian": (9, 8), "phrygian": (1, 2), "lydian": (6, 5), "mixolydian": (10, 11), "locrian": (6, 7)}
_MIN_SHARE_IN_SCALE = 0.9


def _template(mode: str, tonic: int) -> tuple[float, ...]:
    """A profile turned to its tonic, centred and of length 1, so that dot products rank keys as correlations do."""
    profile = _AARDEN_ESSEN[mode]
    centred = [profile[(pitch_class - tonic) % 12] - sum(profile) / 12 for pitch_class in range(12)]
    return tuple(weight / hypot(*centred) for weight in centred)


# From B minor down, because music21 gives a tie to the higher tonic.
_TEMPLATES = [
    (Tonality(_TONICS[mode][tonic], mode), _template(mode, tonic))
    for tonic in reversed(range(12))
    for mode in ("minor", "major")
]


def analyse_key(score: Score) -> Tonality | None:
    """The major or minor key that fits best, as music21's `analyze("key")` finds it. None if nothing has a pitch."""
    return _best_key(pitch_class_weights(score))


def is_in_key(score: Score, tonality: Tonality) -> bool:
    """Whether the notes bear out a key. `why_not_in_key` gives the rules."""
    return why_not_in_key(score, tonality) is None


def why_not_in_key(score: Score, tonality: Tonality) -> str | None:
    """What in the notes speaks against a key, or None if they bear it out.

    A major or minor key is borne out if the analysis gives it or its relative. The profiles know no other mode, so
    a modal key needs three things: nine tenths of the sounding time in its scale; its characteristic degree no rarer
    than the degree that would undo it; and its tonic as the centre, shown by a melody or bass that ends there or by a
    tonic triad that sounds longer than any other triad of the scale.
    """
    weights = pitch_class_weights(score)
    analysed = _best_key(weights)
    if analysed is None:
        return "no note has a pitch"
    if tonality.mode in _MODAL_DEGREES:
        return _why_not_in_mode(score, tonality, weights)
    return None if set(analysed.scale) == set(tonality.scale) else f"the notes suggest {analysed}"


def bass_bears_out(score: Score, tonality: Tonality) -> bool:
    """Whether an accompanied piece is in a major or minor key for which the profiles give a neighbour.

    They take much of the tonic for a dominant. So the key stands if the bass opens or closes on its tonic, its scale
    holds nine tenths of the music, and each note that only it has is heard more than any that only the other has.
    """
    weights, voices = pitch_class_weights(score), [voice for voice in score.voices if not voice.percussion]
    lines = [line for voice in voices if (line := [n.pitches for bar in voice.bars for n in bar.notes if n.pitches])]
    if (analysed := _best_key(weights)) is None or len(lines) < 2 or tonality.mode in _MODAL_DEGREES:
        return False
    basses = {min(pitch.midi for line in lines for pitch in line[end]) % 12 for end in (0, -1)}
    own, other = set(tonality.scale), set(analysed.scale)
    is_told_apart = all(weights[mine] > weights[rival] for mine in own - other for rival in other - own)
    return tonality.scale[0] in basses and is_told_apart and share_in_key(weights, tonality) >= _MIN_SHARE_IN_SCALE


def share_in_key(weights: list[float], tonality: Tonality) -> float:
    """How much of the music lies in a key's scale. A minor key may raise its sixth and seventh."""
    raised = [(degree + 1) % 12 for degree in tonality.scale[5:] if tonality.mode == "minor"]
    return sum(weights[degree] for degree in (*tonality.scale, *raised)) / (sum(weights) or 1)


def key_conditions(tonality: Tonality, *, ends_on_tonic: bool) -> list[list[tuple[float, ...]]]:
    """The rules of `why_not_in_key` as matrices, for code that has to meet them.

    The key is borne out if, for any one matrix, each row has a positive dot product with `pitch_class_weights`.
    """
    scale = tonality.scale
    if tonality.mode not in _MODAL_DEGREES:
        accepted = [own for key, own in _TEMPLATES if set(key.scale) == set(scale)]
        rivals = [other for _, other in _TEMPLATES if other not in accepted]
        return [[tuple(map(sub, own, other)) for other in rivals] for own in accepted]

    def contest(gaining: Collection[int], losing: Collection[int]) -> tuple[float, ...]:
        return tuple(float((each in gaining) - (each in losing)) for each in range(12))

    colour, undoing = ((scale[0] + step) % 12 for step in _MODAL_DEGREES[tonality.mode])
    triads = [{scale[(root + step) % 7] for step in (0, 2, 4)} for root in range(7)]
    centred = [] if ends_on_tonic else [contest(triads[0], triad) for triad in triads[1:]]
    in_scale = tuple((each in scale) - _MIN_SHARE_IN_SCALE for each in range(12))
    return [[in_scale, contest({colour}, {undoing}), *centred]]


def _why_not_in_mode(score: Score, tonality: Tonality, weights: list[float]) -> str | None:
    scale = tonality.scale
    share = sum(weights[degree] for degree in scale) / sum(weights)
    if share < _MIN_SHARE_IN_SCALE:
        return f"only {share:.0%} of the music is in that scale"
    own, rival = ((scale[0] + step) % 12 for step in _MODAL_DEGREES[tonality.mode])
    if weights[rival] > weights[own]:
        return f"{tonality.spell(rival).name} is heard more than the mode's {tonality.spell(own).name}"
    triads = [sum(weights[scale[(root + step) % 7]] for step in (0, 2, 4)) for root in range(7)]
    if triads[0] == max(triads) or scale[0] in _closing_pitch_classes(score):
        return None
    return f"the notes neither centre nor end on {tonality.tonic}"


def _closing_pitch_classes(score: Score) -> set[int]:
    """The top of the melody's last note, and the lowest of all the voices' last notes."""
    closes: list[tuple[Pitch, ...]] = []
    for voice in score.voices:
        backwards = (note.pitches for bar in reversed(voice.bars) for note in reversed(bar.notes) if note.pitches)
        if not voice.percussion and (pitches := next(backwards, None)):
            closes.append(pitches)
    return {max(pitch.midi for pitch in closes[0]) % 12, min(pitch.midi for close in closes for pitch in close) % 12}


def pitch_class_weights(score: Score) -> list[float]:
    """How many quarter notes each pitch class sounds for."""
    weights = [0.0] * 12
    for voice in score.voices:
        for bar in () if voice.percussion else voice.bars:
            for note in bar.notes:
                numerator, denominator = note.quarters.as_integer_ratio()
                for pitch in note.pitches:
                    weights[pitch.midi % 12] += numerator / denominator
    return weights


def _best_key(weights: list[float]) -> Tonality | None:
    if not any(weights):
        return None
    # Rounding keeps floating-point noise from deciding a true tie.
    return max(_TEMPLATES, key=lambda entry: round(sum(map(mul, entry[1], weights)), 9))[0]
