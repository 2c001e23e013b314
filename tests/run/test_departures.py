"""What a run under `--paper` says of its parts, and asks of its listener."""

import pytest

from mira import Agent, BackendInfo
from mira.audio import write
from mira.verifiers.listeners.base import Listener
from tests.doubles import CountingPlanner
from tests.sounds import clip, tone


class Tone:
    info = BackendInfo(name="tone")

    def generate(self, job):
        write(clip(tone(1)), job.folder / "take.wav")
        return {"audio": job.folder / "take.wav"}


class Doubter(Listener):
    name = model = "doubter"

    def score(self, samples, items):
        return [0.2] * len(items)

    def talk(self, samples, prompt, max_tokens):
        return "a plain tone"


def refine(**parts):
    return Agent(Tone(), budget=1, tools=False, **parts).refine("wistful")


def warned_of(result):
    return [word for word in ("rules planner", "Music Flamingo") if any(word in each for each in result.warnings)]


def test_only_the_papers_search_warns_of_the_models_that_it_lacks():
    assert warned_of(refine(paper=True)) == ["rules planner", "Music Flamingo"]
    assert warned_of(refine(paper=True, verifiers=[Doubter()])) == ["rules planner"]
    assert warned_of(refine(paper=True, verifiers=[Doubter()], planner=CountingPlanner())) == []
    assert warned_of(refine(verifiers=[])) == []


def test_judging_a_file_warns_too(tmp_path):
    write(clip(tone(1)), tmp_path / "take.wav")
    for judge in (Agent(paper=True).verify, Agent(paper=True).rank):
        assert warned_of(judge(tmp_path / "take.wav", "wistful")) == ["Music Flamingo"]


@pytest.mark.parametrize("paper", [True, False])
def test_the_papers_listener_describes_what_fails(paper):
    listener = Doubter()
    evidence = refine(paper=paper, verifiers=[listener]).best.verdicts["r1"].evidence
    assert evidence.endswith("it hears: a plain tone") == paper
    assert not listener.settings.listener_feedback
