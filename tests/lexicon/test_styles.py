from typing import get_args

import pytest

from mira.core.pitch import Tonality
from mira.lexicon import instruments
from mira.lexicon.styles import Groove, entries, find, wanted
from mira.score.model import TimeSignature


def test_every_word_leads_to_its_own_style():
    for style in entries():
        for phrase in style.words:
            assert [mention.entry.name for mention in find(phrase)] == [style.name]


def test_every_style_is_playable():
    for style in entries():
        assert 40 <= style.tempo[0] < style.tempo[1] <= 200, style.name
        assert len(Tonality("C", style.mode or "major").scale) == 7
        assert TimeSignature.parse(style.meter or "4/4").unit in (2, 4, 8)
        assert all(getattr(style, field) for field in style.defining), style.name
        assert len(style.traits) in (2, 3) or style.defining == ("tempo",), style.name
        for name in (*style.lead, *style.chords, *style.bass):
            assert instruments.lookup(name).name == name
            assert instruments.lookup(name).program is not None
        assert all(instruments.lookup(name).polyphonic for name in style.chords), style.name


def test_every_groove_is_used():
    assert {style.groove for style in entries()} - {None} == set(get_args(Groove))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a sad, slow Celtic jig for a tavern", ["slow", "jig", "celtic", "village", "sad"]),
        ("jazz, more jazz", ["jazz"]),
        ("lo-fi with no trap beat", ["lo-fi"]),
        ("not jazz, non-epic, nothing too dark, disco-free", []),
        ("no jazz, funk or soul. Folk!", ["folk"]),
        ("neither jazz nor funk", []),
        ("without drums or trap beats", []),
        ("I don't want it to sound like dark techno", []),
        ("not sad, playful", ["playful"]),
        ("not sad but playful", ["playful"]),
        ("no vocals, jazz", ["jazz"]),
        ("no vocals\njazz or funk", ["jazz", "funk"]),
        ("no drums, jazz or funk feel", ["jazz", "funk"]),
        ("a waltz rather than a march", ["waltz"]),
        ("a highlight reel about a haunted house", ["horror"]),
    ],
)
def test_wanted(text, names):
    assert [style.name for style in wanted(text)] == names


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("slow progressive house", ["slow", "house"]),
        ("slow piano", ["slow"]),
        ("play it slowly", ["slow"]),
        ("a fast Irish reel", ["fast", "celtic", "reel"]),
        ("a slow, steady pulse", ["slow"]),
        ("a slow dramatic build-up", []),
        ("quick filter sweeps, fast hi-hats, slow release", []),
        ("it unfolds slowly", []),
        ("a song about a slow turtle", []),
        ("arena pop anthem", ["pop"]),
        ("a cover of The Battle of Evermore", []),
    ],
)
def test_a_word_counts_by_what_it_describes(text, names):
    assert [style.name for style in wanted(text)] == names
