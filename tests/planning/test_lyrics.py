import pytest

from mira.core.errors import InputError
from mira.planning.parser import read_request
from mira.planning.parser.lyrics import split_lyrics
from tests.planning.test_timed import TAGS, plan

WORDS = "[Verse]\nWe ran ten minutes with no drums to follow\n\n[Chorus]\nCarry me over"


@pytest.mark.parametrize(
    ("request_", "description"),
    [
        (f"folk\n\n{WORDS}", "folk"),
        (f"folk with these lyrics:\n{WORDS}", "folk"),
        (f"{WORDS}\n\nfolk, banjo, 90 BPM", "folk, banjo, 90 BPM"),
        (f"{WORDS}\nStyle: folk", "Style: folk"),
        (WORDS.replace("[Verse]", "**Verse:**").replace("[Chorus]", "(Chorus)"), ""),
        (f"folk\n{WORDS}".replace("\n", "\r\n"), "folk"),
    ],
)
def test_lyrics_are_told_from_the_description(request_, description):
    assert split_lyrics(request_) == (description, WORDS)


def test_headings_get_lines_of_their_own():
    assert split_lyrics("pop [Verse] one for you [Chorus] and me") == ("pop", "[Verse]\none for you\n[Chorus]\nand me")


@pytest.mark.parametrize(
    "request_",
    ["[Intro]\n[Verse 1]\n[Chorus]", "Verse:\nsoft piano, no drums\nChorus:\nfull band", "[Verse] soft and airy"],
)
def test_directions_are_no_lyrics_and_ban_nothing_throughout(request_):
    assert split_lyrics(request_) == (request_, None)
    assert "no drums" not in [str(item.whole_check) for item in read_request(request_)]


@pytest.mark.parametrize("style", ["tags", "sentences"])
def test_lyrics_reach_the_backend_and_stay_out_of_the_prompt(style):
    planned = plan(f"mellow instrumental, banjo\n\n{WORDS}", TAGS.model_copy(update={"prompt_style": style}))
    assert planned.lyrics == WORDS
    assert "banjo" in planned.draft.prompt
    assert "Carry" not in planned.draft.prompt
    assert [str(check) for check in planned.rubric.checks("stated")] == [
        "with banjo",
        "with vocals",
        "sings the given lyrics",
    ]


def test_two_sets_of_lyrics_are_refused():
    with pytest.raises(InputError, match="Leave out one"):
        plan(WORDS, lyrics="Something else")
