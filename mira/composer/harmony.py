"""Chords, and a progression for each phrase."""

from dataclasses import dataclass
from fractions import Fraction
from random import Random

from mira.composer.beat_groups import groups, middle
from mira.composer.form import Phrase
from mira.composer.outline import Outline
from mira.core.pitch import Pitch, Tonality

# Scale degrees of the bars that lead to a cadence. None is a diminished chord in its mode.
_OPENINGS = {
    "major common": ("114", "141", "141", "151", "151", "164", "162", "142"),
    "major pop": ("156", "164", "146", "134", "141", "162"),
    "major jazz": ("162", "142", "136", "126"),
    "minor common": ("141", "151", "164", "114", "173"),
    "minor pop": ("163", "176", "146", "164", "137"),
    "minor jazz": ("141", "147", "164", "146"),
    "dorian": ("171", "141", "134", "174"),
    "phrygian": ("121", "171", "132", "141"),
    "lydian": ("121", "125", "162", "151"),
    "mixolydian": ("171", "174", "141", "154"),
    "locrian": ("121", "171", "161", "132"),
}
_CONTRASTS = {
    "major": ("416", "451", "641", "634", "251", "442"),
    "minor": ("673", "473", "374", "634", "441"),
    "dorian": ("371", "471", "734", "341"),
    "phrygian": ("421", "632", "721", "431"),
    "lydian": ("521", "621", "325", "251"),
    "mixolydian": ("471", "741", "641", "541"),
    "locrian": ("621", "721", "421"),
}
# The chords that may prepare a cadence, and the one that leads home.
_CADENCES = {
    "major": ("42", "5"),
    "minor": ("46", "5"),
    "dorian": ("43", "7"),
    "phrygian": ("43", "2"),
    "lydian": ("56", "2"),
    "mixolydian": ("45", "7"),
    "locrian": ("76", "2"),
}
_PASSING_CHORDS = 0.6
_BLUES = ("1411", "4411", "5411")
_QUALITIES = {
    (4, 7): "",
    (3, 7): "m",
    (3, 6): "dim",
    (4, 7, 10): "7",
    (4, 7, 11): "maj7",
    (3, 7, 10): "m7",
    (3, 6, 10): "m7b5",
}


@dataclass(frozen=True, slots=True)
class Chord:
    tones: tuple[int, ...]
    """Pitch classes: root, third, fifth and perhaps seventh."""
    scale: tuple[int, ...]
    """The key's scale, bent to agree with the chord."""

    def root(self, key: Tonality) -> Pitch:
        """A borrowed chord's root is a lowered degree, as in the flat sixth, and never a raised one."""
        if self.tones[0] in key.scale:
            return key.spell(60 + self.tones[0])
        above = key.spell(61 + self.tones[0])
        return Pitch(above.letter, above.alter - 1) if above.alter >= 0 else key.spell(60 + self.tones[0])

    def symbol(self, key: Tonality) -> str:
        return self.root(key).name + _QUALITIES[tuple((tone - self.tones[0]) % 12 for tone in self.tones[1:])]


@dataclass(frozen=True, slots=True)
class Change:
    """A chord, and where in its bar it enters."""

    place: Fraction
    chord: Chord


Progression = tuple[tuple[Change, ...], ...]


def chord_at(bar: tuple[Change, ...], place: Fraction) -> Chord:
    return bar[-1].chord if place >= bar[-1].place else bar[0].chord


def progression(outline: Outline, phrase: Phrase, model: Progression | None, rng: Random) -> Progression:
    """One or two chords for each bar. An answer keeps the chords under the bars that it quotes."""
    half = middle(outline.meter)
    bars = [
        tuple(
            Change(place, _chord(outline, int(degree)))
            for place, degree in zip((Fraction(0), half), degrees if half else degrees[-1], strict=False)
            if place is not None
        )
        for degrees in _degrees(outline, phrase, rng)
    ]
    if model and not phrase.chorus:
        quoted = quoted_bars(phrase)
        bars[:quoted] = model[:quoted]
    if phrase.cadence == "final":
        last = bars[-1][-1]
        bars[-1] = (*bars[-1][:-1], Change(last.place, _last_chord(outline)))
    return tuple(bars)


def quoted_bars(phrase: Phrase) -> int:
    """How many bars a phrase takes from its model before it turns to its own cadence."""
    return max(0, min(phrase.bars - 2, phrase.model.bars - 1)) if phrase.model else 0


def leading_chord(key: Tonality) -> tuple[int, ...]:
    """The notes of the scale's triad that leads back to the tonic."""
    root = int(_CADENCES[key.mode][1]) - 1
    return tuple(key.scale[(root + step) % 7] for step in (0, 2, 4))


def _degrees(outline: Outline, phrase: Phrase, rng: Random) -> list[str]:
    mode, idiom = outline.key.mode, outline.groove.harmony
    preparations, dominant = _CADENCES[mode]
    if outline.simplicity > 0.6:
        # The tonic chord alone makes a key plain, but a mode also needs its own colour.
        return [rng.choice(("1", "1" if mode in ("major", "minor") else dominant + "1")) for _ in range(phrase.bars)]
    if phrase.chorus:
        return list(_BLUES[phrase.place])
    if mode == "minor" and idiom == "pop":
        dominant = rng.choice("577")
    home = (phrase.letter in "AD" and phrase.place % 4 == 0) or outline.simplicity > 0.3
    openings = _OPENINGS.get(mode) or _OPENINGS.get(f"{mode} {idiom}") or _OPENINGS[f"{mode} common"]
    opening = rng.choice(openings if home or outline.bars <= 4 else _CONTRASTS[mode])
    preparation = "2" if (mode, idiom) == ("major", "jazz") else rng.choice(preparations)
    if phrase.cadence == "open" or (phrase.cadence == "final" and outline.turns_around):
        cadence = [dominant] if phrase.bars > 1 else [opening[0] + dominant]
    else:
        cadence = [preparation + dominant if phrase.bars > 2 else "1" + dominant, "1"][-phrase.bars :]
    bars = [opening[bar % len(opening)] for bar in range(phrase.bars - len(cadence))]
    if len(bars) > 1 and cadence == [bars[-1]]:
        bars[-1] = preparation  # A half cadence has to arrive on its chord.
    bars += cadence
    if idiom == "common" and len(groups(outline.meter)) > 1 and not outline.simplicity:
        # Dances and songs of this kind often move on halfway through a bar, by way of the tonic or the dominant.
        for bar in range(phrase.bars - len(cadence)):
            passing = dominant if bars[bar + 1][0] == "1" else "1"
            if passing != bars[bar] and rng.random() < _PASSING_CHORDS:
                bars[bar] += passing
    return bars


def _chord(outline: Outline, degree: int) -> Chord:
    scale, mode, root = list(outline.key.scale), outline.key.mode, degree - 1
    if mode == "minor" and degree == 5 and outline.groove.harmony != "blues":
        scale[6] = (scale[6] + 1) % 12
    seventh = outline.groove.sevenths and outline.simplicity <= 0.3
    if seventh and outline.groove.harmony == "blues" and mode in ("major", "mixolydian") and degree in (1, 4, 5):
        scale[6] = scale[6] if degree == 5 else (scale[0] + 10) % 12
        scale[(root + 6) % 7] = (scale[root] + 10) % 12
    return Chord(tuple(scale[(root + step) % 7] for step in (0, 2, 4, 6)[: 3 + seventh]), tuple(scale))


def _last_chord(outline: Outline) -> Chord:
    """The most final chord that holds the last note, borrowed from another key if need be."""
    last, key = outline.last % 12, outline.key
    degrees = (int(_CADENCES[key.mode][1]), 1) if outline.turns_around else (1, 5, 4, 6, 2, 7, 3)
    tonic = _chord(outline, 1)
    if outline.simplicity > 0.6 or (last in tonic.tones[:3] and not outline.turns_around):
        return tonic if outline.groove.harmony == "blues" else Chord(tonic.tones[:3], tonic.scale)
    for degree in degrees:
        if last in (chord := _chord(outline, degree)).tones[:3] and (degree == 1 or _is_stable(chord)):
            return chord
    triads = [(root % 12, (root + 4) % 12, (root + 7) % 12) for root in (last - 4, last, last - 7)]
    tones = max(triads, key=lambda triad: sum(tone in key.scale for tone in triad))
    clashing = {(tone + side) % 12 for tone in tones if tone not in key.scale for side in (-1, 1)}
    return Chord(tones, tuple(sorted({*tones, *(set(key.scale) - clashing)})))


def _is_stable(chord: Chord) -> bool:
    return (chord.tones[2] - chord.tones[0]) % 12 == 7
