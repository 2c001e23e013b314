import pytest

from mira.planning.parser.translating import Translation, in_english


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("just gitar", "just guitar"),
        ("Saxaphone solo", "saxophone solo"),
        ("a lullabye on paino", "a lullaby on piano"),
        ("90 bmp hiphop", "90 bpm hiphop"),
        ("120bmp, 30 secnds", "120bpm, 30 seconds"),
        ("acustic folk wihtout drumms", "acoustic folk without drums"),
    ],
)
def test_a_slip_is_mended(typed, meant):
    assert in_english(typed).text == meant


def test_the_reading_is_shown():
    assert in_english("gitar, more gitar, 90 bmp").warnings == ('Read "gitar" as "guitar", "bmp" as "bpm".',)


@pytest.mark.parametrize(
    "text",
    [
        "a fluke in a hard cell",
        "synthy and stringy",
        "a drumk sailor",
        "a theme for Gitar Jones",
        'a song called "my gitar"',
        "for a bmp viewer",
        "folk\n\n[Verse]\nI left my gitar in the rain\nand you went home",
    ],
)
def test_what_may_be_meant_stays(text):
    assert in_english(text) == Translation(text)
