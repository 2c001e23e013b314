from pathlib import Path

import pytest

from mira.batch.cells import lyrics_in, seconds_in, whole_number_in
from mira.batch.names import Names
from mira.core.errors import InputError

NINETY = ["90", "90.0", "90,00", "90.000", "1:30", "01:30", "'1:30", "0:01:30", "90 s", "90\u00a0Sec.", "1,5 min"]


@pytest.mark.parametrize("cell", [*NINETY, "1m30s", "1 min 30 s", "1'30\"", "1′30″", "９０", "1:30 min"])
def test_ninety_seconds(cell):
    assert seconds_in(cell) == 90


@pytest.mark.parametrize(("cell", "seconds"), [("12,5", 12.5), ("1.5 s", 1.5), ("0:02:00", 120), ("0:07.25", 7.25)])
def test_other_lengths(cell, seconds):
    assert seconds_in(cell) == seconds


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        ("01:30:00", "Write 90 s"),
        ("00:20:00", "Write 20 s"),
        ("1.30", "seconds or minutes"),
        ("1,200", "decimals or thousands"),
        ("1:75", "not a length"),
        ("-5", "not a length"),
        ("nan", "not a length"),
        ("0", "more than 0"),
        ("45 min", "at most 1800"),
    ],
)
def test_a_doubtful_length_is_named_with_its_fix(cell, said):
    with pytest.raises(InputError, match=said) as refusal:
        seconds_in(cell)
    assert repr(cell) in str(refusal.value)


def test_whole_numbers():
    assert [whole_number_in(cell, "budget") for cell in ("4", "4.0", "4,00", "04")] == [4] * 4
    for cell in ("4.5", "1,000", "four"):
        with pytest.raises(InputError, match="whole number"):
            whole_number_in(cell, "budget")


def test_lyrics_are_words_or_a_text_file_beside_the_sheet():
    Path("cues/words").mkdir(parents=True)
    Path("cues/words/Song.TXT").write_bytes(b"\xef\xbb\xbfla la\r\nlo\r\n")
    Path("secret.txt").write_text("private")
    assert lyrics_in("words\\Song.TXT", Path("cues")) == "la la\nlo"
    assert lyrics_in("I read it\nin notes.txt", Path("cues")) == "I read it\nin notes.txt"
    for cell, said in (("../secret.txt", "outside"), ("gone.txt", "cannot be read"), ("song.docx", "Save it as")):
        with pytest.raises(InputError, match=said):
            lyrics_in(cell, Path("cues"))


def test_names_are_safe_and_distinct():
    names = Names()
    wishes = {
        "Theme": "Theme",
        "theme-2": "theme-2",
        "THEME.wav": "THEME-3",
        "../../etc/x": "etc-x",
        "a\\b: c?": "a-b- c",
        "nul": "nul_",
        "Café": "Café",
        "cafe\u0301": "café-2",
        "...": "cue",
        "-rf\n\x1bx\u202e": "rf x",
        "音" * 200: "音" * 40,
    }
    assert {wish: names.claim(wish) for wish in wishes} == wishes
