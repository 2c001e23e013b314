"""Stems that a generator is paid for. The stand-ins make tones, and separate nothing."""

import io
from pathlib import Path

import pytest
import soundfile

from mira import Agent, Verdict, audio
from mira.run.events import Proposed, Submitted, Warned
from tests.backends.remote.servers import DROP, Answer

REQUEST = "piano and drums"


class NeverContent:
    """It makes the search spend all that it may, and likes the second take best."""

    name = "never-content"

    def covers(self, item, kinds):
        return True

    def judge(self, files, items):
        score = 0.5 if files["audio"].stem == "t2" else 0.1
        return {item.id: Verdict.estimated(score, "not good enough") for item in items}


@pytest.fixture
def name():
    return "ace-step"


@pytest.fixture
def agent(rig):
    rig.server.model = "acestep-v15-base"
    return lambda **options: Agent(rig.backend, verifiers=[NeverContent()], tools=False, edits=False, **options)


def extracted(rig):
    return [job["track_name"] for job in rig.server.jobs if job.get("task_type") == "extract"]


def stems(result):
    return {each.name: each.files["audio"] for each in result.deliveries[1:]}


def spent(result):
    return sum(take.cost for take in result.takes)


@pytest.mark.parametrize("strategy", ["tree", "best-of-n"])
def test_only_the_winner_is_separated_within_the_budget_and_the_cost_is_said_first(agent, rig, strategy):
    events = []
    result = agent(budget=5, strategy=strategy).refine(REQUEST, stems=True, on_event=events.append)
    assert (result.best.id, extracted(rig), spent(result)) == ("t2", ["keyboard", "drums"], 5)
    assert [take.parent for take in result.takes if take.operation.kind == "extract"] == ["t2", "t2"]
    first = next(each for each in events if isinstance(each, Proposed) or "Stems" in getattr(each, "message", ""))
    assert isinstance(first, Warned)
    assert "Stems cost 2 takes" in first.message
    mix, uploaded = (
        audio.read(result.files["audio"]),
        soundfile.read(io.BytesIO(rig.server.jobs[-1]["src_audio"][1]))[0],
    )
    assert uploaded[:24_000:3, 0] == pytest.approx(mix.frames[:, 0], abs=0.05)
    assert list(stems(result)) == ["stem-keyboard", "stem-drums"]
    assert {(clip.rate, clip.frames.shape) for clip in map(audio.read, stems(result).values())} == {
        (mix.rate, mix.frames.shape)
    }


def test_nothing_is_separated_unasked(agent, rig):
    assert (spent(agent(budget=3).refine(REQUEST)), extracted(rig)) == (3, [])


def test_another_form_pays_nothing_and_needs_no_server(agent, rig):
    agent(budget=3).refine(f"{REQUEST}, with stems", out="run")
    asked = len(rig.server.requests)
    result = agent().resume("run", format="flac")
    assert [path.suffix for path in stems(result).values()] == [".flac", ".flac"]
    assert (len(rig.server.requests), spent(result)) == (asked, 3)


def test_an_interrupted_separation_is_collected_and_not_bought_again(agent, rig):
    def interrupt(event):
        if isinstance(event, Submitted) and event.take == "t2" and event.receipt != "sent":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        agent(budget=3).refine(REQUEST, stems=True, out="run", on_event=interrupt)
    assert extracted(rig) == ["keyboard"]
    result = agent().resume("run")
    assert (extracted(rig), len(stems(result)), spent(result)) == (["keyboard", "drums"], 2, 3)


def test_too_small_a_budget_is_said_and_what_is_added_goes_to_the_stems(agent, rig):
    result = agent(budget=2).refine(REQUEST, stems=True, out="run")
    assert not stems(result)
    assert "has no room" in " ".join(result.warnings)
    assert "Resume with --more 2." in result.warnings[-1]
    result = agent().resume("run", more=2)
    assert (extracted(rig), len(stems(result)), spent(result)) == (["keyboard", "drums"], 2, 4)


def test_a_stem_that_failed_is_bought_again_alone(agent, rig):
    render = rig.server.render
    rig.server.render = lambda number, body: None if number == 3 else render(number, body)
    assert list(stems(agent(budget=3).refine(REQUEST, stems=True, out="run"))) == ["stem-keyboard"]
    assert len(stems(agent().resume("run", more=1))) == 2
    assert extracted(rig) == ["keyboard", "drums", "drums"]


def test_a_finished_run_buys_stems_from_what_it_has_left(agent, rig):
    agent(budget=3, strategy="direct").refine(REQUEST, out="run")
    assert len(stems(agent().resume("run", stems=True))) == 2


@pytest.mark.parametrize(
    ("model", "request_", "said"),
    [("acestep-v15-turbo", REQUEST, "There can be no stems"), ("acestep-v15-base", "calm", "name the instruments")],
)
def test_where_there_can_be_none_it_is_said_and_nothing_is_kept_back(agent, rig, model, request_, said):
    rig.server.model = model
    result = agent(budget=3).refine(request_, stems=True)
    assert (spent(result), extracted(rig)) == (3, [])
    assert said in " ".join(result.warnings)


@pytest.mark.parametrize("name", ["elevenlabs"])
def test_one_call_gives_every_stem_that_has_sound(agent):
    result = agent(budget=2).refine(REQUEST, stems=True)
    mix = audio.rms(audio.read(result.files["audio"]))
    levels = {name: audio.rms(audio.read(path)) / mix for name, path in stems(result).items()}
    assert levels == pytest.approx({"stem-drums": 0.25, "stem-piano": 0.75}, abs=0.05)
    assert spent(result) == 2


@pytest.mark.parametrize("name", ["elevenlabs"])
@pytest.mark.parametrize("fault", [DROP, Answer(body=b"not a ZIP")])
def test_a_failed_separation_keeps_the_music_and_is_repeated_only_for_more_budget(agent, rig, fault):
    rig.server.script(route := "/v1/music/stem-separation", fault)
    result = agent(budget=5, strategy="direct").refine(REQUEST, stems=True, out="run")
    assert Path(result.files["audio"]).exists()
    assert "Stems are missing, as t2 failed" in result.warnings[-1]
    assert (stems(agent().resume("run", format="flac")), rig.server.count(route)) == ({}, 1)
    assert (len(stems(agent().resume("run", more=1))), rig.server.count(route)) == (2, 2)
