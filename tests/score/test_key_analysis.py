import random

import music21
import pytest

from mira.core.pitch import Tonality
from mira.score.abc import read
from mira.score.key_analysis import analyse_key, bass_bears_out, is_in_key, why_not_in_key
from tests.score.abc.abc2midi import corpus_tunes


def music21_key(score):
    stream = music21.stream.Stream()
    for note in (note for voice in score.voices for bar in voice.bars for note in bar.notes if note.pitches):
        stream.append(music21.chord.Chord([pitch.midi for pitch in note.pitches], quarterLength=note.quarters))
    key = stream.analyze("key")
    return Tonality(key.tonic.name.replace("-", "b"), key.mode)


def test_real_tunes_get_music21s_answer():
    sample = random.Random(1).sample([text for name, text in corpus_tunes() if name.startswith("oneills")], 30)
    scores = [read(text) for text in sample]
    assert [analyse_key(score) for score in scores] == [music21_key(score) for score in scores]


@pytest.mark.parametrize("key", ["C", "Cm"])
def test_every_key_is_spelled_as_music21_spells_it(key):
    scores = [read(f"K:{key} transpose={step}\nC2DE FG2A [CEG]4") for step in range(12)]
    found = [analyse_key(score) for score in scores]
    assert found == [music21_key(score) for score in scores]
    assert len(set(found)) == 12


def test_drums_have_no_key():
    drums = "V:2\n%%MIDI channel 10\n^F,,64"
    assert analyse_key(read(f"K:C\nCDEFG2C2\n{drums}")) == Tonality("C", "major")
    assert analyse_key(read(f"K:C\nz8\n{drums}")) is None


@pytest.mark.parametrize(
    ("key", "heard"),
    [(Tonality("C"), True), (Tonality("B#"), True), (Tonality("A", "minor"), True), (Tonality("G"), False)],
)
def test_a_key_or_its_relative_is_heard(key, heard):
    assert is_in_key(read("K:C\nCDEFG2E2C4"), key) is heard


@pytest.mark.parametrize(
    ("body", "doubt"),
    [
        ("DEFG ABcA D4", None),
        ("D2F2 ABcA DEDE F4", None),
        ("CEGc BGEG C4", "the notes neither centre nor end on D"),
        ("D4F4 A_BA2 D4", "Bb is heard more than the mode's B"),
        ("D^FA^c D4", "only 75% of the music is in that scale"),
    ],
)
def test_modes(body, doubt):
    assert why_not_in_key(read(f"K:Ddor\n{body}"), Tonality("D", "dorian")) == doubt


@pytest.mark.parametrize(
    ("seventh", "bass", "borne_out"),
    [("^F", "G,4|C,4|C,4|G,4|", True), ("=F", "G,4|C,4|C,4|G,4|", False), ("^F", "C,4|G,4|G,4|C,4|", False)],
)
def test_a_bass_and_a_leading_note_bear_out_a_key_that_the_profiles_take_for_its_subdominant(seventh, bass, borne_out):
    score = read(f"X:1\nM:4/4\nL:1/4\nK:G\nV:1\nGBdB|cEGc|ecA{seventh}|G4|\nV:2\n{bass}\n")
    assert analyse_key(score) == Tonality("C")
    assert bass_bears_out(score, Tonality("G")) is borne_out
