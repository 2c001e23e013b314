"""Styles differ in what is written, and pieces differ from each other."""

from fractions import Fraction
from itertools import pairwise
from statistics import fmean

import pytest

from mira.composer.grooves import GROOVES, GROOVES_BY_STYLE
from mira.composer.patterns import Pattern, strokes
from mira.composer.piece import compose
from mira.composer.preferences import Preferences
from mira.core.checks import Instrument, Key, Leap, Length, Loop, Meter, Rhythm, Tempo
from mira.core.controls import Controls
from mira.lexicon import instruments, styles
from mira.score.model import TimeSignature
from mira.score.timeline import sounds
from tests.composer.judge import failures


def piece(prompt, *checks, bars=16, seed=0):
    return compose(prompt, Controls.of([*checks, *([Length(bars=bars)] if bars else [])]), seed)


def voice(score, name):
    return next(voice for voice in score.voices if voice.name == name)


def struck(voice):
    return [[pitch.midi for pitch in note.pitches] for bar in voice.bars for note in bar.notes if note.pitches]


def plays(voice, bars):
    return any(note.pitches for bar in voice.bars[bars] for note in bar.notes)


def test_the_data_names_only_what_the_lexicon_knows():
    assert set(GROOVES_BY_STYLE) <= {style.name for style in styles.entries()}
    assert all(
        instruments.lookup(name) for each in GROOVES.values() for layer in each.layers for name in layer.instruments
    )


@pytest.mark.parametrize("name", GROOVES)
def test_every_groove_fills_its_bars_in_an_odd_meter_and_keeps_its_key(name):
    style = next(style for style in styles.entries() if Preferences.read(style.words[0]).groove is GROOVES[name])
    controls = Controls.of([Meter(signature=("7/8", "3/4", "12/8")[len(name) % 3]), Key(tonic="F"), Length(bars=4)])
    assert failures(compose(style.words[0], controls, 0), controls) == []


def test_a_pattern_finds_its_own_way_into_other_meters():
    backbeat = Pattern.parse("x...x...|..x...x.")
    assert backbeat.bar(3) == Pattern("..x...x.", "..x.x.", "...x-.")
    assert [stroke.place for stroke in strokes(backbeat.bar(1), TimeSignature(6, 8), 90)] == [Fraction(3, 2)]
    with pytest.raises(ValueError, match="8 or 16 steps"):
        Pattern.parse("x..")


def test_metal_is_a_loud_low_riff_of_power_chords_that_the_bass_doubles():
    score = piece("metal")
    guitar, bass = voice(score, "Distorted guitar"), voice(score, "Bass guitar")
    assert {tuple(pitch - chord[0] for pitch in chord) for chord in struck(guitar)} <= {(0,), (0, 12), (0, 7, 12)}
    assert max(chord[0] for chord in struck(guitar)) < 53
    assert next(iter(sounds(guitar))).dynamic == "f"
    heard = [{(sound.onset, sound.pitch.pitch_class) for sound in sounds(each)} for each in (bass, guitar)]
    assert heard[0] <= heard[1]


def test_techno_repeats_a_figure_over_one_chord_while_parts_come_and_go():
    score = piece("techno", bars=32)
    assert len({note.symbol for bar in score.melody.bars for note in bar.notes} - {None}) == 1
    figures = [tuple((note.pitches, note.quarters) for note in bar.notes) for bar in score.melody.bars[8:16]]
    assert len(set(figures)) <= 4
    phrases = [slice(start, start + 4) for start in range(0, 32, 4)]
    assert not plays(score.melody, phrases[0])
    assert [plays(voice(score, "Drums"), bars) for bars in phrases[4:7]] == [True, False, True]


@pytest.mark.parametrize(("prompt", "checks"), [("techno", [Loop()]), ("techno with no intro", [])])
def test_nobody_waits_in_a_loop_or_where_there_is_to_be_no_intro(prompt, checks):
    assert all(plays(each, slice(0, 2)) for each in piece(prompt, *checks).voices)


def test_a_band_with_no_drums_does_not_open_in_silence():
    for seed in range(6):
        score = piece("techno", Instrument(name="drums", present=False), bars=24, seed=seed)
        assert any(plays(each, slice(0, 1)) for each in score.voices)


def test_horror_holds_clusters_over_a_bowed_drone():
    score = piece("horror")
    assert all(1 in {high - low for low, high in pairwise(chord)} for chord in struck(voice(score, "Strings")))
    assert voice(score, "Double bass").program == 43
    assert max(sound.quarters for sound in sounds(voice(score, "Double bass"))) >= 8


def test_a_jazz_bass_walks_into_each_bar_under_comping_that_varies():
    score = piece("jazz")
    bars = [[note.pitches[0].midi for note in bar.notes] for bar in voice(score, "Double bass").bars[8:15]]
    assert {len(bar) for bar in bars} == {4}
    assert fmean(abs(following[0] - bar[-1]) == 1 for bar, following in pairwise(bars)) > 0.8
    assert len({tuple(note.quarters for note in bar.notes) for bar in voice(score, "Piano").bars[8:12]}) > 2


def test_an_orchestra_doubles_its_tune_and_its_bass():
    score = piece("orchestral")
    lines = {each.name: [(sound.onset, sound.pitch.pitch_class) for sound in sounds(each)] for each in score.voices}
    assert lines["Flute"] == lines["Violin"]
    assert [onset for onset, _ in lines["Cello"]] == [onset for onset, _ in lines["Double bass"]]
    assert [plays(voice(score, "French horn"), bars) for bars in (slice(0, 8), slice(8, 16))] == [False, True]


def test_lo_fi_swings_its_sixteenths_and_hip_hop_does_not():
    def places(prompt):
        return {sound.onset % 1 for sound in sounds(voice(piece(prompt), "Drums"))}

    assert Fraction(5, 6) in places("lo-fi") - places("hip hop")
    assert Fraction(3, 4) not in places("lo-fi")


def test_a_second_voice_answers_only_where_the_tune_waits():
    for seed in range(3):
        score = piece("jazz", seed=seed)
        answer, tune = ({sound.onset for sound in sounds(each)} for each in (voice(score, "Trumpet"), score.melody))
        assert len(answer) >= 3
        assert not answer & tune


@pytest.mark.parametrize("words", ["bed", "for a voice-over", "under narration", "to sit behind the dialogue"])
def test_a_bed_has_a_soft_lead_of_few_notes(words):
    bed, song = (piece(prompt, Tempo(bpm=120)).melody for prompt in (f"corporate {words}", "corporate"))
    assert len(list(sounds(bed))) <= 32 < len(list(sounds(song)))  # One a second.
    assert bed.volume < song.volume
    assert "f" not in {sound.dynamic for sound in sounds(bed)}


@pytest.mark.parametrize("prompt", ["pop for going to bed", "pop for a bedroom", "pop with no voice-over"])
def test_other_beds_are_left_alone(prompt):
    assert Preferences.read(prompt).groove is GROOVES["pop"]


@pytest.mark.parametrize(("prompt", "checks"), [("funk", [Rhythm(quarters=[0.5, 1])]), ("funk with no rests", [])])
def test_rests_can_be_ruled_out(prompt, checks):
    assert all(note.pitches for bar in piece(prompt, *checks).melody.bars for note in bar.notes)


def test_some_dances_open_with_a_pickup_unless_it_is_ruled_out():
    def pickups(prompt, *checks):
        return {piece(f"{prompt}, melody only", *checks, bars=0, seed=seed).pickup for seed in range(6)}

    assert pickups("a jig") == {0, Fraction(1, 2)}
    assert pickups("a jig with no pickup") == pickups("a jig", Meter(signature="6/8", pickup=False)) == {0}


def test_upbeats_keep_to_a_limit_on_leaps():
    controls = Controls.of([Leap(semitones=2)])
    for seed in range(6):
        assert failures(compose("a waltz, melody only", controls, seed), controls) == []
