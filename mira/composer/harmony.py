"""Chords, and a progression for each phrase."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import cycle, islice, pairwise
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
    "major blues": ("141", "114", "144"),
    "minor common": ("141", "151", "164", "114", "173"),
    "minor pop": ("163", "176", "146", "164", "137"),
    "minor jazz": ("141", "147", "164", "146"),
    "minor blues": ("141", "114", "144"),
    "dorian": ("171", "141", "134", "174"),
    "phrygian": ("121", "171", "132", "141"),
    "lydian": ("121", "125", "162", "151"),
    "mixolydian": ("171", "174", "141", "154"),
    "locrian": ("121", "171", "161", "132"),
}
_CONTRASTS = {
    "major": ("416", "451", "641", "634", "251", "442"),
    "minor": ("673", "473", "374", "634", "441"),
    "major blues": ("441", "454"),
    "minor blues": ("441", "454"),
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
_PREPARATIONS = {"major jazz": "2", "major blues": "4", "minor blues": "4"}
_PASSING_CHORDS = 0.6
_APPLIED_DOMINANTS = 0.6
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
    bass: int | None = None
    """The pitch class below it, if that is not the root."""
    stated: bool = False
    """The user named it, so it must be heard whole."""

    @property
    def lowest(self) -> int:
        return self.tones[0] if self.bass is None else self.bass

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
    return next((change.chord for change in reversed(bar) if change.place <= place), bar[0].chord)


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
    if outline.groove.harmony == "jazz" and not (outline.simplicity or _vamps(outline)):
        bars = _with_applied_dominants(outline, bars, rng)
    if model and not phrase.chorus:
        quoted = min(len(model), phrase.bars) if _vamps(outline) else quoted_bars(phrase)
        bars[:quoted] = model[:quoted]
    if phrase.cadence == "final" and not (outline.turns_around and _vamps(outline)):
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


def _vamps(outline: Outline) -> tuple[str, ...]:
    """The groove's loops of chords for the mode. A style that has loops stays on the tonic where it has none."""
    vamps, mode = outline.groove.vamps, outline.key.mode
    if not vamps or outline.simplicity > 0.3:
        return ()
    return vamps.get(mode, () if mode in ("major", "minor") else ("11" + _CADENCES[mode][1] + "1",))


def _with_applied_dominants(outline: Outline, bars: list[tuple[Change, ...]], rng: Random) -> list[tuple[Change, ...]]:
    """A minor chord that falls a fifth to another may become that chord's dominant."""
    for number, (bar, following) in enumerate(pairwise(list(bars))):
        (root, third, *others), goal = bar[-1].chord.tones, following[0].chord
        falls = (goal.tones[0] - root) % 12 == 5 and root != outline.key.scale[0] and _is_minor(goal)
        if falls and _is_minor(bar[-1].chord) and rng.random() < _APPLIED_DOMINANTS:
            raised = (third + 1) % 12
            scale = tuple(raised if tone == third else tone for tone in bar[-1].chord.scale)
            bars[number] = (*bar[:-1], Change(bar[-1].place, Chord((root, raised, *others), scale)))
    return bars


def _degrees(outline: Outline, phrase: Phrase, rng: Random) -> list[str]:
    mode, idiom = outline.key.mode, outline.groove.harmony
    preparations, dominant = _CADENCES[mode]
    if outline.simplicity > 0.6:
        # The tonic chord alone makes a key plain, but a mode also needs its own colour.
        return [rng.choice(("1", "1" if mode in ("major", "minor") else dominant + "1")) for _ in range(phrase.bars)]
    if phrase.chorus:
        return list(_BLUES[phrase.place])
    home = (phrase.letter in "AD" and phrase.place % 4 == 0) or outline.simplicity > 0.3
    if vamps := _vamps(outline):
        start = 0 if home else 2  # A contrasting phrase sets out from the middle of its loop.
        return list(islice(cycle(rng.choice(vamps)), start, start + phrase.bars))
    if mode == "minor" and idiom == "pop":
        dominant = rng.choice("577")
    openings = _OPENINGS.get(mode) or _OPENINGS.get(f"{mode} {idiom}") or _OPENINGS[f"{mode} common"]
    contrasts = _CONTRASTS.get(f"{mode} {idiom}") or _CONTRASTS[mode]
    opening = rng.choice(openings if home or outline.bars <= 4 else contrasts)
    preparation = rng.choice(_PREPARATIONS.get(f"{mode} {idiom}", preparations))
    if phrase.cadence == "open" or (phrase.cadence == "final" and outline.turns_around):
        cadence = [dominant] if phrase.bars > 1 else [opening[0] + dominant]
        if phrase.bars > 2 and phrase.cadence == "open" and not outline.simplicity:
            # A question may also stop after a move within its last bar, on the fourth, or deceptively on the sixth.
            tonal = [["4"], [dominant, "6"]] if mode in ("major", "minor") and idiom == "pop" else []
            cadence = rng.choice([cadence, cadence, [preparation + dominant], *tonal])
    elif phrase.bars > 2:
        plagal = ["4"] if mode in ("major", "minor") and idiom == "pop" and not outline.simplicity else []
        cadence = [rng.choice([preparation + dominant] * 2 + ["1" + dominant, dominant, *plagal]), "1"]
    else:
        cadence = ["1" + dominant, "1"][-phrase.bars :]
    bars = [opening[bar % len(opening)] for bar in range(phrase.bars - len(cadence))]
    if len(bars) > 1 and cadence[0] == bars[-1]:
        # A cadence has to arrive on its chord.
        bars[-1] = preparation if preparation != bars[-1] else "1"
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


def _is_minor(chord: Chord) -> bool:
    return (chord.tones[1] - chord.tones[0]) % 12 == 3 and _is_stable(chord)


def _is_stable(chord: Chord) -> bool:
    return (chord.tones[2] - chord.tones[0]) % 12 == 7
