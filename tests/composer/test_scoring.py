"""The parts as a musician would read them."""

from fractions import Fraction
from itertools import accumulate, combinations, pairwise

import pytest

from mira.backends.composer import Composer
from mira.composer.piece import compose
from mira.composer.preferences import Preferences
from mira.core.controls import Controls
from mira.core.planner import Brief
from mira.lexicon import styles
from mira.planning.rules import RulesPlanner
from mira.score.timeline import sounds
from tests.composer.judge import failures


def piece(request, seed=0):
    draft = RulesPlanner().plan(Brief(request=request), Composer.info).draft
    score = compose(draft.prompt, draft.controls, seed)
    assert failures(score, Controls.of(draft.controls.checks)) == []
    return score


@pytest.mark.parametrize(
    ("request_", "staves"),
    [
        ("a string quartet", "Violin 1 treble, Violin 2 treble, Viola alto, Cello bass"),
        ("a brass quintet", "Trumpet 1 treble, Trumpet 2 treble, French horn treble, Trombone bass, Tuba bass"),
        ("a woodwind quartet", "Flute treble, Oboe treble, Clarinet treble, Bassoon bass"),
        ("a string trio, no viola", "Violin treble, Cello bass"),
        ("a cello and flute duet", "Flute treble, Cello bass"),
        ("a nocturne for solo piano", "Piano treble, Piano bass"),
        ("a violin and piano duet", "Violin treble, Piano treble, Piano bass"),
        ("flute with piano accompaniment", "Flute treble, Piano treble, Piano bass"),
        ("unaccompanied cello", "Cello bass"),
        ("a trio for guitar and flute with double bass", "Flute treble, Guitar treble-8, Double bass bass-8"),
    ],
)
def test_players_stand_in_score_order_with_their_own_clefs(request_, staves):
    assert ", ".join(f"{voice.name} {voice.clef}" for voice in piece(f"{request_}, 8 bars").voices) == staves


def sounding(voice, time):
    return [sound.pitch.midi for sound in sounds(voice) if sound.onset <= time][-1]


def test_a_quartets_lower_voices_move_without_parallel_fifths_or_octaves():
    for seed in range(6):
        voices = piece("a minuet for string quartet, 16 bars", seed).voices[1:]
        beats = [[sounding(voice, beat) for beat in range(21)] for voice in voices]
        for upper, lower in combinations(beats, 2):
            for (a, b), (c, d) in pairwise(zip(upper, lower, strict=True)):
                assert a == c or not (a - b) % 12 == (c - d) % 12 in (0, 7)


def test_a_left_hand_alone_plays_the_waltzs_bass():
    for bar in piece("a waltz for solo piano, 8 bars").voices[1].bars[:-1]:
        (root,), chord = bar.notes[0].pitches, bar.notes[1].pitches
        assert root.midi < min(pitch.midi for pitch in chord)
        assert root.pitch_class in {pitch.pitch_class for pitch in chord}


def test_timpani_have_two_drums():
    score = piece("epic trailer in D minor with timpani, 16 bars")
    timpani = next(voice for voice in score.voices if voice.name == "Timpani")
    assert {sound.pitch.name for sound in sounds(timpani)} == {"D", "A"}


def test_a_reel_runs_in_eighths_at_a_dancers_speed():
    score = piece("a reel in Bb, 16 bars")
    lengths = [sound.quarters for sound in sounds(score.melody)]
    assert score.title == "Reel in B-flat major"
    assert 96 <= score.melody.bars[0].tempo.bpm <= 116
    assert lengths.count(Fraction(1, 2)) > 0.6 * len(lengths)


@pytest.mark.parametrize("players", ["solo piano", "violin and cello duet"])
def test_what_a_style_implies_adds_no_more_players(players):
    for style in styles.entries():
        request = f"{style.words[0]} for {players}"
        prompt = ". ".join([request, *(trait.text for trait in style.traits)])
        assert Preferences.read(prompt).lineup == Preferences.read(request).lineup, prompt


def test_a_soloist_is_not_asked_for_a_styles_other_instruments():
    def prompt(request):
        return RulesPlanner().plan(Brief(request=request), Composer.info).draft.prompt

    assert prompt("rock for solo piano") == "rock for solo piano. A hard backbeat"
    assert "Electric guitars" in prompt("rock with a piano solo")


def test_no_figure_goes_round_four_times():
    for seed in range(6):
        tune = [sound.pitch.midi for sound in sounds(piece("a jig, melody only, 16 bars", seed).melody)]
        assert not any(tune[at : at + 12] == tune[at : at + 3] * 4 for at in range(len(tune)))


def test_a_half_cadence_arrives_on_a_new_chord_and_the_bass_leaps_no_seventh():
    for seed in range(12):
        melody, *_, bass = piece("a ballad in A minor, 4/4, 8 bars", seed).voices
        assert melody.bars[2].notes[0].symbol != melody.bars[3].notes[0].symbol
        line = [sound.pitch.midi for sound in sounds(bass)]
        assert not {abs(after - before) for before, after in pairwise(line)} & {10, 11}


def test_a_chord_symbol_stands_where_its_chord_enters():
    places = set()
    for seed in range(8):
        for bar in piece("a march in 2/4, 8 bars", seed).melody.bars:
            onsets = accumulate((note.quarters for note in bar.notes), initial=0)
            places.add(tuple(onset for onset, note in zip(onsets, bar.notes, strict=False) if note.symbol))
    assert places == {(0,), (0, 1)}
