import pytest

from mira.lexicon.phrases import Phrasebook

BOOK = Phrasebook([("hi-hat", 1), ("bass", 2), ("bass drum", 3), ("drum and bass", None), ("etude", 4), ("lullaby", 5)])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hi Hats, HI‑HAT", [("Hi Hats", 1), ("HI‑HAT", 1)]),
        ("bass  drums and basses", [("bass  drums", 3), ("basses", 2)]),
        ("bass, drum", [("bass", 2)]),
        ("bass\ndrum", [("bass", 2)]),
        ("drum & bass, drum'n'bass, an embassy", []),
        ("İ Étude e\u0301tude lullabies", [("Étude", 4), ("e\u0301tude", 4), ("lullabies", 5)]),
        ("", []),
    ],
)
def test_mentions_point_at_whole_words(text, expected):
    assert [(text[mention.start : mention.end], mention.entry) for mention in BOOK.find(text)] == expected
