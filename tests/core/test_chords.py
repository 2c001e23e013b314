"""Chord symbols, and progressions of them."""

import pytest

from mira.core.checks import Chords
from mira.core.chords import ChordSymbol
from mira.core.errors import InputError
from mira.core.pitch import Tonality


@pytest.mark.parametrize(
    ("written", "mode", "read"),
    [
        ("F♯min7", "major", "F#m7"),
        ("CM7", "major", "Cmaj7"),
        ("Bø", "major", "Bm7b5"),
        ("A7(b9)", "major", "A7b9"),
        ("Gsus", "major", "Gsus4"),
        ("ii7", "major", "Dm7"),
        ("V7/V", "major", "D7"),
        ("I6", "major", "C/E"),
        ("VII", "minor", "Bb"),
        ("bVII", "minor", "Bb"),
        ("vii°7", "minor", "Bdim7"),
        ("Cwhat", "major", "None"),
    ],
)
def test_a_symbol_is_read_as_musicians_read_it(written, mode, read):
    assert str(ChordSymbol.parse(written, Tonality("C", mode))) == read


def test_numerals_keep_their_own_mode_in_a_key_of_the_other():
    bars = Chords(progression="I V vi IV").layouts(Tonality("C", "minor"))[0]
    assert [str(chord) for (chord,) in bars] == ["C", "G", "Am", "F"]


@pytest.mark.parametrize(("progression", "said"), [("C H", "'H' is not a chord"), ("C", "two chords or more")])
def test_what_is_no_progression_is_refused(progression, said):
    with pytest.raises(InputError, match=said):
        Chords.checked(progression=progression)
