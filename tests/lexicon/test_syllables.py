"""Lyrics as syllables."""

from hypothesis import given, settings
from hypothesis import strategies as st

from mira.lexicon.syllables import lines_of


def shown(lyrics):
    return [" ".join(each.text.upper() if each.stressed else each.text for each in line) for line in lines_of(lyrics)]


def test_words_part_into_syllables_with_their_stress():
    assert shown("[Verse]\nremember the lovely mountain,\n\nsomeone walked away") == [
        "re- MEM- ber the LOVE- ly MOUN- tain,",
        "SOME- one WALKED a- WAY",
    ]


def test_words_outside_the_dictionary_have_syllables_but_no_stress():
    assert shown("zorbatine привет 你好") == ["zor- ba- tine при- вет 你 好"]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text("abeilouyrsdng'é \n", max_size=30))
def test_no_letter_is_lost_or_moved(lyrics):
    syllables = [each.text for line in lines_of(lyrics) for each in line]
    assert list(filter(str.isalpha, "".join(syllables))) == list(filter(str.isalpha, lyrics))
    assert all(any(map(str.isalpha, text)) for text in syllables)
