"""What is read from the user's own theme and reference."""

import pytest

from mira import audio
from mira.core.checks import Key
from mira.planning.material import read_theme
from mira.planning.reference import measured
from mira.score.tunes import score_of
from tests.sounds import band, clip


@pytest.mark.parametrize(
    ("notes", "key"),
    [
        ("FGAB|cdcB|AGEG|F4|", "F major"),
        ("FG_AB|c_dcB|_AGEG|F4|", "F minor"),
        ("FGAB|c_ed_e|cA_EG|F4|", "F mixolydian"),
    ],
)
def test_a_theme_is_in_the_mode_of_its_notes(tmp_path, notes, key):
    (path := tmp_path / "tune.abc").write_text(f"X:1\nM:4/4\nL:1/4\nK:F\n{notes}\n")
    assert str(score_of(read_theme(path)).melody.bars[0].key) == key


def test_a_reference_gives_its_tonic(tmp_path):
    audio.write(clip(band(seconds=16, transpose=2)), path := tmp_path / "like.wav")
    assert Key(tonic="D") in measured(path)
