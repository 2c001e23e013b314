"""The changes that a note makes to a score."""

from fractions import Fraction

import pytest

from mira.core.checks import Duration, Key
from mira.edits.score import density, ending, pitch, players
from mira.score import abc, parts
from mira.score.lengths import bars_lasting

SCORE = abc.read("""X:1
T:Air in D major
M:4/4
L:1/8
Q:1/4=120
K:D
V:1 name="Violin"
%%MIDI program 40
"D"DEFG A2F2|"G"B2G2 d4|"A7"cBAG E2c2|"D"d8|]
V:2 name="Strings"
%%MIDI program 48
%%MIDI control 7 120
z2[F,A,]2 z2[F,A,]2|[G,B,]8|[E,G,C]8|[F,A,]8|]
V:3 name="Drums"
%%MIDI channel 10
=C,,2D,,2 C,,2D,,2|=C,,2D,,2 C,,2D,,2|=C,,2D,,2 C,,2D,,2|=C,,8|]
""")


def names(voice, bar):
    return " ".join("+".join(map(str, note.pitches)) or "z" for note in voice.bars[bar - 1].notes)


def test_minor_keeps_the_degrees_and_the_major_dominant_and_renames_the_chords():
    minor = pitch.in_key(SCORE, Key(mode="minor"))
    assert [names(minor.melody, bar) for bar in (1, 2, 3)] == ["D4 E4 F4 G4 A4 F4", "Bb4 G4 D5", "C#5 B4 A4 G4 E4 C#5"]
    assert [bar.notes[0].symbol for bar in minor.melody.bars] == ["Dm", "Gm", "A7", "Dm"]
    assert minor.title == "Air in D minor"
    assert pitch.in_key(minor, Key(mode="major")) == SCORE


@pytest.mark.parametrize(("tonic", "semitones"), [("A", 7), ("A", -5), ("Eb", 1), ("D", -12)])
def test_a_key_is_reached_by_the_asked_way_and_the_drums_stay(tonic, semitones):
    moved = pitch.in_key(SCORE, Key(tonic=tonic), semitones=semitones)
    assert parts.mean_pitch(moved, None) - parts.mean_pitch(SCORE, None) == pytest.approx(semitones)
    assert names(moved.voices[2], 1) == names(SCORE.voices[2], 1)


@pytest.mark.parametrize("bars", [None, (1, 1), (2, 3)])
@pytest.mark.parametrize(("edit", "sign"), [(density.simpler, -1), (density.busier, 1)])
def test_density_changes_in_the_named_bars_alone_and_every_bar_stays_full(edit, sign, bars):
    edited, every = edit(SCORE, None, bars), range(3)
    assert sign * (parts.notes_per_bar(edited, every, bars) - parts.notes_per_bar(SCORE, every, bars)) > 0
    for old, new in zip(SCORE.voices, edited.voices, strict=True):
        assert {bar.quarters for bar in new.bars} == {Fraction(4)}
        assert all(old.bars[at] == new.bars[at] for at in range(4) if at not in parts.bar_indices(SCORE, bars))


def test_thinning_leaves_an_offbeat_part_something_to_play():
    assert names(density.simpler(SCORE, "strings", (1, 1)).voices[1], 1) == "z F#3+A3 z"


def test_a_tune_outlives_its_player_and_one_drum_leaves_the_kit():
    assert parts.instrument_of(players.without(SCORE, "violin", heirs=["oboe"]).melody) == "oboe"
    assert names(players.without(SCORE, "snare").voices[2], 1) == "C2 z C2 z"


def test_a_new_player_gets_the_tune_in_its_own_range():
    assert names(players.handed_over(SCORE, "melody", "tuba").melody, 4) == "D3"


def test_a_part_at_full_volume_is_raised_by_lowering_the_rest():
    violin, strings, _ = (voice.volume for voice in players.levelled(SCORE, "strings", 6).voices)
    assert strings == 127
    assert parts.gain_db(120, strings) - parts.gain_db(100, violin) == pytest.approx(6, abs=0.2)


@pytest.mark.parametrize(("seconds", "bars"), [(5, 2), (6, 3), (13.9, 6)])
def test_an_exact_length_is_whole_bars_and_the_ring_of_the_last(seconds, bars):
    assert bars_lasting(SCORE, Duration(seconds=seconds, tolerance=0)).bars == bars


def test_a_new_part_stops_when_the_others_do():
    short = abc.read("X:1\nM:4/4\nL:1/4\nK:C\nV:1\nCDEF|C z3|]\n")
    both = abc.read("X:1\nM:4/4\nL:1/4\nK:C\nV:1\nCDEF|C z3|]\nV:2\nC,4|C,2G,2|]\n")
    last = ending.stopping_with(short, both).voices[1].bars[-1]
    assert [(len(note.pitches), note.quarters) for note in last.notes] == [(1, 1), (0, 3)]
