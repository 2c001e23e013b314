import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mira.core.errors import InputError
from mira.planning.parser import read_request, unused_words
from tests.planning.test_parser import WORDINGS
from tests.planning.test_timed import plan

REQUESTS = st.lists(st.sampled_from([wording for wording, _ in WORDINGS]), min_size=1, max_size=3).map(", ".join)


@settings(max_examples=150)
@given(REQUESTS, st.sampled_from(["marzipan", "shimmering", "Zanzibar", "ghostly"]), st.data())
def test_every_content_word_is_in_an_item_or_reported(request_, word, data):
    """No check can account for these words, so wherever one is put, it has to show."""
    words = request_.split(" ")
    words.insert(data.draw(st.integers(0, len(words))), word)
    text = " ".join(words)
    try:
        shown = [*(item.text for item in read_request(text)), *unused_words(text)]
    except InputError:
        return
    assert word.lower() in " ".join(shown).lower()


@pytest.mark.parametrize(
    ("request_", "unused"),
    [
        ("like this, 10 seconds", ["like this"]),
        ("stems for drums, bass and melody", ["melody"]),
        ("Hi! I'd like a song with piano, 8 bars, no pickup. Thanks!", []),
        ("kill the drums, instruments: flute", []),
    ],
)
def test_unused_words(request_, unused):
    assert unused_words(request_) == unused


def test_the_user_is_told_of_unused_words():
    assert any('"like this"' in warning for warning in plan("like this, 10 seconds").warnings)
