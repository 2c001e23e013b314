"""Changes of key and tempo."""

from dataclasses import replace
from itertools import groupby

from mira.composer.timeline.bars import closed, opened, until
from mira.composer.timeline.chart import Slot, chart, has_changes
from mira.core.checks import Key
from mira.core.checks.timeline import KeyChange
from mira.core.controls import Controls
from mira.core.cue import first_cued
from mira.core.pitch import Tonality
from mira.score.key_analysis import is_in_key
from mira.score.model import Bar, Score, TimeSignature, Voice
from mira.score.transposition import Interval

_USUAL_LIFT = 2


def with_changes(score: Score, controls: Controls) -> Score:
    """For a score in one key, meter and tempo."""
    first = 1 if score.pickup else 0
    opening = score.melody.bars[first]
    if not (has_changes(controls) and opening.meter and opening.tempo and opening.key):
        return score
    slots = chart(opening.meter, score.bar_count - first, opening.tempo, controls)
    voices = []
    for voice in score.voices:
        bars = opened(voice)
        bars[first:] = [_changed(voice, bar, slot, opening.key) for bar, slot in zip(bars[first:], slots, strict=True)]
        voices.append(closed(voice, bars))
    return replace(score, voices=tuple(voices))


def keeps_its_keys(score: Score, controls: Controls) -> bool:
    """Whether the notes under each key signature bear it out, if any key or change of key is asked for."""
    if not (controls.key or any(isinstance(cue.check, Key | KeyChange) for cue in controls.timeline)):
        return True
    change = first_cued(controls.timeline, KeyChange)
    if (
        change
        and change.to
        and change.to.tonic
        and not change.start
        and score.melody.bars[0].key == _key(change, Tonality())
    ):
        return False  # The key that was chosen to open in is the one to change to.
    for key, group in groupby(range(score.bar_count), key=lambda index: score.melody.bars[index].key):
        indices = list(group)
        voices = tuple(replace(voice, bars=voice.bars[indices[0] : indices[-1] + 1]) for voice in score.voices)
        if key and not is_in_key(Score(voices), key):
            return False
    return True


def _changed(voice: Voice, bar: Bar, slot: Slot, home: Tonality) -> Bar:
    from mira.score.repair.transposing import transposed_bar

    if bar.meter and slot.quarters < bar.quarters:
        meter = TimeSignature(int(slot.quarters * bar.meter.unit / 4), bar.meter.unit)
        bar = replace(bar, notes=tuple(until(bar, slot.quarters, drum=voice.percussion)), meter=meter)
    if slot.key and (key := _key(slot.key, home)) != home:
        bar = replace(bar, key=key) if voice.percussion else transposed_bar(bar, home, key)
    return replace(bar, tempo=slot.tempo)


def _key(asked: Key | KeyChange, home: Tonality) -> Tonality:
    if isinstance(asked, Key):
        return Tonality(asked.tonic or home.tonic, asked.mode)
    if asked.to:
        return _key(asked.to, home)
    return Interval.of(asked.semitones or _USUAL_LIFT, home).key(home)
