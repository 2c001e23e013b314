import os
import subprocess
import sys
from fractions import Fraction
from itertools import pairwise
from statistics import fmean

import pytest

from mira.composer.grooves import GROOVES
from mira.composer.piece import compose
from mira.core.checks import (
    Duration,
    Final,
    Instrument,
    Key,
    Leap,
    Length,
    Loop,
    Meter,
    Range,
    Rhythm,
    Structure,
    Tempo,
)
from mira.core.controls import Controls
from mira.core.errors import GenerationFailed
from mira.lexicon import instruments, styles
from mira.score import abc
from mira.score.timeline import sounds
from tests.composer.judge import failures
from tests.composer.mixes import PROMPTS, faults

TIGHT = {
    "seven at once": [
        Key(tonic="Bb", mode="minor"),
        Meter(signature="5/4"),
        Range(low="Bb3", high="F4"),
        Final(note="Db"),
        Rhythm(quarters=[0.5, 1]),
        Leap(semitones=2),
        Structure(form="AABA"),
    ],
    "one pitch": [Leap(semitones=0), Structure(form="ABAC", unit_bars=2), Key(tonic="E", mode="dorian")],
    "semitones": [Leap(semitones=1), Structure(form="ABAB"), Key(tonic="G")],
    "final outside the key": [Key(tonic="C"), Final(note="F#"), Leap(semitones=2)],
    "dotted halves choose a meter": [Rhythm(quarters=[3])],
    "halves tied over 3/4": [Rhythm(quarters=[2]), Meter(signature="3/4")],
    "triplets": [Rhythm(quarters=[0.333, 0.667]), Length(bars=8)],
    "quintuplets": [Rhythm(quarters=[0.2, 0.36, 1]), Length(bars=4)],
    "breves": [Meter(signature="6/1"), Length(bars=3)],
    "one bar": [Length(bars=1), Key(tonic="F#", mode="phrygian")],
    "one note a unit": [Structure(form="ABCDE", unit_bars=1), Rhythm(quarters=[4]), Leap(semitones=2)],
    "any minor key": [Key(mode="minor"), Final(note="Eb")],
    "below every lead": [Range(low="C1", high="G1"), Instrument(name="flute")],
    "bars and seconds": [Length(bars=16), Duration(seconds=21, tolerance=0.1)],
    "bars, tempo and seconds": [Length(bars=12), Tempo(bpm=60), Duration(seconds=60)],
    "the most bars": [Length(bars=1024), Meter(signature="1/4"), Leap(semitones=2)],
}


def piece(prompt, *checks, seed=0):
    return compose(prompt, Controls.of(checks), seed)


def tune(score):
    return [sound.pitch.midi for sound in sounds(score.melody)]


def seconds(score):
    return sum(float(bar.quarters) * 60 / bar.tempo.quarters_per_minute for bar in score.melody.bars)


@pytest.mark.parametrize("seed", range(40))
def test_random_satisfiable_mixes_are_met(seed):
    assert faults(seed + 2000) == []


def test_a_left_hand_that_is_rewritten_for_its_note_lengths_keeps_the_key():
    assert faults(66) == []


@pytest.mark.parametrize("name", TIGHT)
def test_tight_mixes_are_met(name):
    controls = Controls.of(TIGHT[name])
    assert failures(abc.read(abc.write(compose("a tune", controls, 0))), controls) == []


@pytest.mark.parametrize(
    ("checks", "reason"),
    [
        ([Range(low="C4", high="E4"), Final(note="A")], "ends on A"),
        ([Range(low="C5", high="C4")], "lower note first"),
        ([Length(bars=12), Structure(form="AABA")], "12 bars long"),
        ([Length(bars=1), Meter(signature="3/4"), Rhythm(quarters=[2])], "only half notes"),
        ([Length(bars=4), Meter(signature="4/4"), Tempo(bpm=120), Duration(seconds=60)], "60 seconds"),
        ([Structure(form="AB", unit_bars=1), Rhythm(quarters=[4]), Leap(semitones=0)], "AB form"),
        ([Instrument(name="violin"), Instrument(name="strings", present=False)], "no strings"),
    ],
)
def test_impossible_controls_are_named(checks, reason):
    with pytest.raises(GenerationFailed, match=reason):
        piece("a tune", *checks)


def test_the_same_inputs_give_the_same_text_in_any_process():
    script = (
        "from mira.composer.piece import compose; from mira.core.controls import Controls;"
        "from mira.score import abc; print(abc.write(compose('funk', Controls(), 3)), end='')"
    )
    env = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True, check=True)
    assert printed.stdout == abc.write(piece("funk", seed=3))


def test_seeds_give_different_tunes_even_in_a_tight_frame():
    assert len({tuple(tune(piece("a tune", *TIGHT["seven at once"], seed=seed))) for seed in range(10)}) == 10


def test_every_groove_of_the_lexicon_is_known():
    assert set(styles.Groove.__args__) == {name for name, groove in GROOVES.items() if not groove.styles}


@pytest.mark.parametrize("prompt", PROMPTS)
def test_a_free_piece_has_a_usual_length_full_bars_and_playable_parts(prompt):
    score = piece(prompt)
    assert 12 <= len(score.melody.bars) - bool(score.pickup) <= 32
    assert 25 <= seconds(score) <= 75
    for voice in score.voices:
        lengths = [bar.quarters for bar in voice.bars]
        assert lengths == [bar.quarters for bar in score.melody.bars]
        assert set(lengths[1:-1] if score.pickup else lengths) == {voice.bars[0].meter.quarters}
        if not voice.percussion:
            entry = instruments.lookup(voice.name.rstrip(" 12"))
            assert all(entry.low <= sound.pitch.midi <= entry.high for sound in sounds(voice))


def test_melodies_are_singable_and_follow_their_chords():
    sizes, on_chord, stepwise_closes = [], [], []
    for seed in range(12):
        score = piece("a march", Length(bars=16), Meter(signature="4/4"), seed=seed)
        pitches, bars = tune(score), score.melody.bars
        sizes += [abs(after - before) for before, after in pairwise(pitches)]
        stepwise_closes.append(sizes[-1] in (1, 2))
        assert pitches[-1] % 12 == bars[0].key.scale[0]
        for bar, under in zip(bars, score.voices[1].bars, strict=True):
            chord = {pitch.pitch_class for pitch in next(note.pitches for note in under.notes if note.pitches)}
            if not bar.notes[0].pitches:
                continue
            first, *rest = (note.pitches[0].midi for note in bar.notes if note.pitches)
            leans = bar.notes[0].quarters < 1 and abs(rest[0] - first) <= 2 and rest[0] % 12 in chord
            on_chord.append(first % 12 in chord or leans)
    assert 0.5 < fmean(size in (1, 2) for size in sizes) < 0.75
    assert 0.03 < fmean(size > 4 for size in sizes) < 0.2
    assert fmean(on_chord) > 0.9
    assert fmean(stepwise_closes) >= 0.75


def test_a_long_piece_returns_contrasts_and_changes_its_dynamics():
    score = piece("pop with no intro", Length(bars=32))
    notes = [[(note.pitches, note.quarters) for note in bar.notes] for bar in score.melody.bars]
    assert notes[:4] == notes[8:12] == notes[24:28] != notes[16:20]
    assert {sound.dynamic for sound in sounds(score.melody)} == {"mp", "mf", "f"}


@pytest.mark.parametrize("wanted_s", [3, 15, 30, 47.5, 180])
def test_a_duration_is_met_closely_at_the_stated_tempo(wanted_s):
    score = piece("pop", Tempo(bpm=120), Duration(seconds=wanted_s))
    assert score.melody.bars[0].tempo.bpm == 120
    assert abs(seconds(score) - wanted_s) <= max(1, wanted_s * 0.03)


def test_a_tempo_counts_the_felt_beat():
    tempo = piece("a jig", Tempo(bpm=110)).melody.bars[0].tempo
    assert (tempo.bpm, tempo.beat) == (110, Fraction(3, 2))


def test_a_loop_leads_back_to_its_start():
    score = piece("a march", Loop(), Key(tonic="C"), Leap(semitones=2))
    assert [note.symbol for note in score.melody.bars[-1].notes if note.symbol] == ["G"]
    assert abs(tune(score)[-1] - tune(score)[0]) <= 2
