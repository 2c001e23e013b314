"""A taste in a run, and a run's favourite in a taste."""

import pytest

from mira import Agent, BackendInfo, Item
from mira.core.errors import InputError
from mira.core.settings import Settings
from mira.core.taste import Taste, Term
from mira.jobs import operations
from mira.run.state import RunState
from mira.taste import favourites
from mira.taste.profile import Store
from mira.taste.verifier import TasteVerifier
from tests.taste.raters import tune_abc


class Metronome:
    """Plays at the tempo that it is given or, if `deaf`, at 60, 150, 90 and 200 BPM in turn."""

    info = BackendInfo(name="metronome", outputs={"abc"}, controls={"tempo"})

    def __init__(self, deaf=False):
        self.tempos = iter([60, 150, 90, 200]) if deaf else None

    def generate(self, job):
        bpm = next(self.tempos) if self.tempos else job.controls.tempo.bpm if job.controls.tempo else 100
        (job.folder / "take.abc").write_text(tune_abc(round(bpm)))
        return {"abc": job.folder / "take.abc"}


@pytest.fixture
def eve():
    store = Store.named("eve", Settings.load())
    store.correct("tempo", 150)
    return store


def test_a_taste_settles_what_the_request_leaves_open(eve):
    best = Agent(Metronome(), budget=1).refine("a tune", taste="eve").best
    assert (best.controls.tempo.bpm, best.prompt) == (150, "a tune. A tempo near 150 BPM")
    assert (best.verdicts["taste"].passed, best.verdicts["taste"].verifier) == (True, "taste")


def test_it_picks_among_the_takes_of_a_backend_that_takes_no_hint(eve):
    result = Agent(Metronome(deaf=True), budget=4, strategy="best-of-n").refine("a tune", taste="eve")
    assert result.best.id == "t2"
    assert result.takes[0].verdicts["taste"].evidence == "for eve, a tempo near 150 BPM: no"


@pytest.mark.parametrize("request_", ["a tune at 60 BPM", "a slow tune", "a lullaby"])
def test_the_request_comes_first(eve, request_):
    result = Agent(Metronome(), budget=1).refine(request_, taste="eve")
    assert "taste" not in result.best.verdicts
    assert "150" not in result.best.prompt
    assert result.best.controls.tempo.bpm < 100
    assert "The request comes before eve's liking for: a tempo near 150 BPM." in result.warnings


def test_a_resume_keeps_the_taste_that_the_run_began_with_and_a_note_overrules_it(eve):
    agent = Agent(Metronome(), budget=1)
    agent.refine("a tune", taste="eve", out="run")
    eve.correct("tempo", 40)
    assert agent.resume("run", more=1, from_take="t1").takes[-1].verdicts["taste"].passed
    last = agent.resume("run", more=1, note="70 BPM").takes[-1]
    assert (last.controls.tempo.bpm, "150" in last.prompt, "taste" in last.verdicts) == (70, False, False)


def test_the_command_and_the_services_workers_follow_a_taste(ada, mira, tmp_path):
    result = mira("run", "a tune, 4 bars", "--taste", "ada", "--budget", 1, "--out", "run", "--json").json
    assert result["takes"][0]["verdicts"]["taste"]["passed"]
    operations.extend(tmp_path / "run", more=1, start="t1")
    assert "a minor key: yes" in operations.work(tmp_path / "run").takes[-1].verdicts["taste"].evidence


@pytest.mark.parametrize(("options", "message"), [(["nobody"], "No taste is called"), (["ada", "--paper"], "--paper")])
def test_a_taste_that_cannot_be_used_spends_nothing(ada, mira, tmp_path, options, message):
    outcome = mira("run", "a tune", "--taste", *options)
    assert (outcome.status, message in outcome.err, (tmp_path / "runs").exists()) == (2, True, False)


def test_a_minor_tune_that_dwells_on_its_dominant_is_minor(tmp_path):
    path = tmp_path / "tune.abc"
    path.write_text("X:1\nM:4/4\nL:1/8\nK:Dm\nDAFA DAFA|^CAEA ^CAEA|^CAEA ^CAEA|GAFA ^CAEA|FEDF D4|]\n")
    taste = Taste(name="eve", terms=[Term(feature="major", ideal="less", weight=1, sureness=1)])
    assert TasteVerifier(taste).judge({"abc": path}, [Item(id="taste", text="a minor key")])["taste"].passed


@pytest.mark.parametrize(("guitar", "evidence"), [("more", "guitar: yes"), ("less", "no guitar: no")])
def test_an_instrument_is_there_however_few_of_the_notes_it_plays(tmp_path, guitar, evidence):
    path = tmp_path / "duet.abc"
    path.write_text("X:1\nM:4/4\nL:1/4\nK:C\nV:1\n%%MIDI program 0\nCDEF|GABc|]\nV:2\n%%MIDI program 24\nC,4|G,4|]\n")
    wishes = {"guitar": guitar, "piano": "more"}
    terms = [Term(feature=name, ideal=wish, weight=1, sureness=1, corrected=True) for name, wish in wishes.items()]
    verdict = TasteVerifier(Taste(name="eve", terms=terms)).judge({"abc": path}, [Item(id="taste", text="piano")])
    assert verdict["taste"].evidence == f"for eve, {evidence}; piano: yes"


def test_a_favourite_is_one_ranking_which_can_be_changed_and_undone(eve, tmp_path):
    Agent(Metronome(deaf=True), budget=3, strategy="best-of-n", edits=False).refine("a tune at 30 BPM", out="run")
    run = RunState.load(tmp_path / "run")
    for take, tempo in (("t2", 150), ("t3", 90)):
        favourites.choose(eve, run.started.id, run.tree.takes, take)
        profile = eve.read()
        (((best,), others),) = [each.order for each in profile.rounds]
        assert (profile.pieces[best].features["tempo"], len(others), len(profile.pieces)) == (tempo, 2, 3)
        assert favourites.chosen(eve, run.started.id) == take
    with pytest.raises(InputError, match="no take called 't9'"):
        favourites.choose(eve, run.started.id, run.tree.takes, "t9")
    favourites.choose(eve, run.started.id, run.tree.takes, None)
    assert (eve.read().rounds, favourites.chosen(eve, run.started.id)) == ([], None)
