import json
from pathlib import Path

import pytest

from mira import Agent, BackendInfo, Brief, InputError, Verdict
from mira.core.checks import Duration, Instrument, Meter, Tempo
from mira.planning.rubric_file import load_rubric
from mira.planning.rules import RulesPlanner
from tests.doubles import ScriptedBackend, agent


def implied(request):
    return [item for item in Agent().rubric(request).items if item.source == "implied"]


def test_a_word_implies_what_is_part_of_its_meaning():
    assert [item.check for item in implied("a jig") if item.check] == [Meter(signature="6/8")]
    assert not any(item.source == "implied" for item in Agent(tools=False).rubric("a jig").items)


@pytest.mark.parametrize(
    "request_",
    ["a jig in 4/4", "a slow piece at 140 BPM", "a waltz, only half notes", "a sad tune in C major", "not a jig"],
)
def test_nothing_is_implied_against_what_is_stated(request_):
    assert [item.check for item in implied(request_) if item.check] == []
    assert not any("minor" in item.text for item in implied(request_))


def test_no_implied_trait_names_a_banned_instrument():
    assert any("drums" in item.text for item in implied("rock"))
    assert not any("drums" in item.text for item in implied("rock, no percussion"))


def test_flags_become_items():
    checks = Agent().rubric("a waltz", duration=30, instrumental=True).checks("stated")
    assert checks == [Duration(seconds=30), Instrument(name="vocals", present=False)]


@pytest.mark.parametrize(
    ("request_", "flags", "message"),
    [
        ("a waltz in D major, in G minor", {}, "contradicts itself"),
        ("a waltz, 45 seconds", {"duration": 20}, '"45 seconds long" and "20 seconds long"'),
        ("with female vocals", {"instrumental": True}, "no vocals"),
        ("no vocals", {"lyrics": "la"}, "no vocals"),
        (" \n", {}, "request is empty"),
        ("la " * 4000, {}, "10,?000"),
        ("a waltz", {"duration": float("nan")}, "duration"),
        ("a waltz", {"seed": -1}, "seed"),
    ],
)
def test_a_bad_brief_is_refused_before_anything_is_spent_or_written(request_, flags, message):
    backend = ScriptedBackend()
    with pytest.raises(InputError, match=message):
        agent(backend).refine(request_, **flags)
    assert backend.jobs == []
    assert list(Path().iterdir()) == []


def test_a_backend_gets_only_the_controls_that_it_declares():
    plan = RulesPlanner().plan(Brief(request="D major, 90 BPM"), BackendInfo(name="b", controls={"tempo"}))
    assert plan.draft.controls.checks == (Tempo(bpm=90),)


def test_revisions_name_what_failed_and_keep_what_worked():
    def score(job, item):
        """A generator that plays an instrument only when the prompt insists on it."""
        name = item.check.name if item.check else ""
        return float(not name or job["prompt"].lower().count(name) > 1)

    result = agent(score=score, tools=False).refine("calm music with flute, harp, cello, oboe and marimba")
    assert result.status == "passed"
    assert len({take.prompt for take in result.takes}) == len(result.takes) > 4


def test_a_generator_that_drags_is_asked_for_more():
    backend = ScriptedBackend(controls={"tempo"})

    def score(job, item):
        heard = 0.92 * next(sent for sent in backend.jobs[::-1] if sent.prompt == job["prompt"]).controls.tempo.bpm
        return Verdict.measured(abs(heard - 120) < 2, "").model_copy(update={"observed": heard})

    result = agent(backend, score).refine("120 BPM")
    assert (result.status, result.best.controls.tempo.bpm) == ("passed", 130)
    assert {take.controls.tempo.bpm for take in agent(backend, score, paper=True).refine("120 BPM").takes} == {120}


@pytest.mark.parametrize("style", ["sentences", "tags"])
def test_every_prompt_keeps_within_the_limit_and_keeps_every_wish(style):
    request = "Please write an extremely gentle lullaby, with a very breathy wooden flute, and absolutely no drums"
    backend = ScriptedBackend(max_prompt_characters=60, prompt_style=style)
    agent(backend, budget=20).refine(request)
    for job in backend.jobs:
        assert len(job.prompt) <= 60
        assert all(word in job.prompt for word in ("lullaby", "flute", "drums")), job.prompt


def test_prompts_stop_growing():
    takes = agent(budget=120, paper=True).refine("a dreamy tune with flute, warm and spacious").takes
    assert max(len(take.prompt) for take in takes) < 800


def test_a_saved_rubric_reads_back_the_same():
    rubric = Agent().rubric("a sad waltz in a minor key, 80-90 BPM, no drums")
    Path("rubric.json").write_text(rubric.model_dump_json(), encoding="utf-8-sig")
    assert load_rubric("rubric.json") == rubric


def test_text_alone_is_enough_in_a_rubric():
    items = [{"text": "about 120 BPM"}, {"text": "wistful"}, {"text": "90 BPM", "check": None, "id": "mine"}]
    read = load_rubric({"items": items}).items
    assert [(item.id, item.check) for item in read] == [("r1", Tempo(bpm=120)), ("r2", None), ("mine", None)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("{", "not JSON.*line 1"),
        ("[" * 100_000, "nested too deeply"),
        ({"items": []}, "no items"),
        ({"items": [{"txt": "x"}]}, r"items\.1\.text"),
        ({"items": [{"text": "x", "check": {"kind": "tempo", "bpm": "fast"}}]}, "bpm"),
        ({"items": [{"text": "x", "id": "a"}, {"text": "y", "id": "a"}]}, "more than one item has the id 'a'"),
    ],
    ids=range(6),
)
def test_a_bad_rubric_names_its_fault(content, message):
    Path("rubric.json").write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(InputError, match=message):
        load_rubric("rubric.json")


@pytest.mark.parametrize(
    ("request_", "lyrics", "message"),
    [
        ("a pop song with female vocals", None, "Pass them with --lyrics"),
        ("a pop song", "la " * 20, "takes up to 50"),
        ("a waltz, 2 minutes", None, "at most 60 seconds"),
    ],
)
def test_a_backends_limits_are_named_before_spending(request_, lyrics, message):
    backend = ScriptedBackend(sings=True, needs_lyrics=True, max_lyrics_characters=50, max_seconds=60)
    with pytest.raises(InputError, match=message):
        agent(backend).refine(request_, lyrics=lyrics)
    assert backend.jobs == []


@pytest.mark.parametrize(("request_", "seconds"), [("at most 30 seconds", 27), ("a 20-second seamless loop", 28)])
def test_the_duration_asked_of_a_generator(request_, seconds):
    plan = RulesPlanner().plan(Brief(request=request_), BackendInfo(name="b", controls={"duration"}))
    assert plan.draft.controls.duration.seconds == seconds


def test_real_requests_fit_512_characters_with_every_wish_and_whole_negations(shared):
    backend = BackendInfo(name="b", max_prompt_characters=512, controls={"tempo", "key", "meter", "duration"})
    for entry in json.loads((shared / "data" / "mura-bench.json").read_text(encoding="utf-8")):
        plan = RulesPlanner().plan(Brief(request=entry["prompt"]), backend)
        assert len(plan.draft.prompt) <= 512
        if len(entry["prompt"]) > 512:
            words = set(plan.draft.prompt.lower().replace(",", " ").replace(". ", " ").split())
            for item in plan.rubric.items:
                if item.source == "stated" and item.check is None:
                    assert words & set(item.text.lower().split()), item.text
                if item.source == "stated" and item.text.lower().startswith("no ") and len(item.text.split()) < 4:
                    assert item.text in plan.draft.prompt


def test_a_rubric_that_leaves_out_what_the_request_states_says_so():
    result = agent(budget=1).refine("a jig in D major, 4 bars", rubric={"items": [{"text": "4 bars"}]})
    assert result.warnings == ("The rubric replaces the request's own wishes, and does not have: in D major.",)


def test_an_instrumental_may_have_a_choir_but_no_singer():
    checks = Agent().rubric("strings and ethereal choirs", instrumental=True).checks("stated")
    assert checks == [Instrument(name="strings"), Instrument(name="choir")]
    with pytest.raises(InputError, match="no vocals"):
        Agent().rubric("a choir and female vocals", instrumental=True)
