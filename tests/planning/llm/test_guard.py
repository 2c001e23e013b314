import pytest

from mira import BackendInfo
from mira.core.planner import Brief
from mira.planning.llm.guard import Guard
from mira.planning.rubrics import rubric_for

REQUEST = "a Zelda theme for flute, 100 BPM, no drums"
SOUND = "A bright flute sings over soft strings at 100 BPM, with no drums."


def passed(prompt, **info):
    backend = BackendInfo(name="plain", **info)
    rubric = rubric_for(Brief(request=REQUEST, tools=False), backend)
    return Guard(REQUEST, rubric, ["Kavinsky"], backend).passed(prompt)


@pytest.mark.parametrize(
    "sentence",
    [
        "It lasts 45 seconds.",
        "It lasts two minutes.",
        "Boost 3 kHz.",
        "Play it in F minor.",
        "Make it like Hans Zimmer.",
        "Zimmer-style brass swells.",
        "Kavinsky would like it.",
        "Imitate the original.",
        "Heavy drums drive it.",
        SOUND,
    ],
)
def test_what_is_invented_forbidden_or_repeated_goes(sentence):
    assert passed(f"{SOUND} {sentence}") == SOUND


@pytest.mark.parametrize(
    "sentence",
    ["It has a Zelda feel.", "A Celtic lilt and a Rhodes.", "Warm 80s pads play 16th notes.", "An EDM lift."],
)
def test_the_users_names_and_musical_words_stay(sentence):
    assert passed(f"{SOUND} {sentence}") == f"{SOUND} {sentence}"


def test_labels_go():
    assert passed(f'**New music prompt:** Prompt: "{SOUND}"') == SOUND


def test_a_stated_check_is_put_back_unless_it_travels_as_a_control():
    vague = "A bright flute sings over soft strings and a harp."
    assert passed(vague) == f"{vague} 100 BPM, no drums."
    assert passed(vague, controls={"tempo"}) == f"{vague} No drums."


@pytest.mark.parametrize("limit", [None, 120])
@pytest.mark.parametrize("filler", ["soft and slow, ", "softly "])
def test_a_long_prompt_is_clipped_around_the_stated_checks(limit, filler):
    prompt = passed(f"A flute plays {filler * 200}", max_prompt_characters=limit)
    assert prompt.endswith("100 BPM, no drums.")
    assert 105 < len(prompt.split()) <= 110 if limit is None else 100 < len(prompt) <= limit


def test_tags_are_judged_one_by_one():
    prompt = passed("airy flute, 44 kHz, soft strings, heroic, 100 BPM, heroic, no drums", prompt_style="tags")
    assert prompt == "airy flute, soft strings, heroic, 100 BPM, no drums"


@pytest.mark.parametrize("prompt", ["", "...", "A flute sings over seven soft strings"])
def test_under_eight_words_nothing_passes(prompt):
    assert passed(prompt) is None
