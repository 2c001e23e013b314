"""What given chords and words settle before a note is written, and the arranging of a tune that has words."""

from collections.abc import Sequence
from fractions import Fraction
from random import Random

from mira.composer.arrange import arrange
from mira.composer.band import Band
from mira.composer.measures import Measure
from mira.composer.outline import Outline
from mira.composer.preferences import Preferences
from mira.composer.timeline.sections import intro_bars
from mira.composer.word_setting import bars_for, fitted_to_words, sung
from mira.core.checks import MAX_BARS, Key, Length
from mira.core.checks.material import Chords
from mira.core.controls import Controls
from mira.core.pitch import Tonality
from mira.score.model import TimeSignature, Voice
from mira.score.signatures import key_of

_USUAL_BARS = 16
_EIGHTH = Fraction(1, 2)


def with_what_follows(preferences: Preferences, controls: Controls) -> Controls:
    """The controls with the key that the chords are in, and the length that the words or chords need, if left open."""
    settled: dict[str, object] = {}
    if controls.chords and not (controls.key and controls.key.tonic):
        settled["key"] = key_for(controls.chords, controls.key) or controls.key
    if not (controls.tune or controls.length or controls.structure or controls.duration or controls.timeline):
        meter = TimeSignature.parse(controls.meter.signature if controls.meter else preferences.meter)
        bars = bars_for(controls.underlay.text, meter) if controls.underlay else 0
        if controls.rhythm and min(controls.rhythm.lengths) > _EIGHTH:
            bars *= 2
        if controls.chords:
            one_round = len(controls.chords.layouts(Tonality())[0])
            bars = one_round * -(-(bars or _USUAL_BARS) // one_round)
        if bars:
            settled["length"] = Length(bars=min(bars, MAX_BARS))
    return controls.model_copy(update=settled)


def key_for(chords: Chords, asked: Key | None) -> Key | None:
    """The key that holds most of the chords' notes, and of those one whose tonic chord opens or closes them."""
    if all(name[0] not in "ABCDEFG" for name in chords.names):
        return asked or (Key(mode=chords.mode) if chords.mode else None)
    played = [chord for bar in chords.layouts(Tonality())[0] for chord in bar]

    def fit(key: Tonality) -> tuple[float, ...]:
        scale = {*key.scale, (key.scale[0] - 1) % 12} if key.mode == "minor" else set(key.scale)
        at_home = [chord.tones[:2] == key.scale[:3:2] for chord in played]
        foreign = sum(tone not in scale for chord in played for tone in chord.tones)
        return -foreign + 1.5 * any(at_home), at_home[0] + at_home[-1], key.mode == "major", -abs(key.sharps)

    modes = [asked.mode] if asked else ["major", "minor"]
    best = max((key_of(sharps, mode) for mode in modes for sharps in range(-6, 7)), key=fit)
    return Key.checked(tonic=best.tonic, mode=best.mode)


def arrange_with_words(
    outline: Outline, measures: Sequence[Measure], band: Band, rng: Random, controls: Controls
) -> tuple[Voice, ...]:
    """`arrange`, with any lyrics set under the tune."""
    if not (controls.underlay and band.players):
        return arrange(outline, measures, band, rng)
    intro = intro_bars(controls, len(measures))
    fitted, words = fitted_to_words(outline, measures, controls.underlay.text, first_bar=intro)
    lead, *others = arrange(outline, fitted, band, rng)
    return (sung(lead, words), *others)
