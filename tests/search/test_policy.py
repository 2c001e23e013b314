import random
import tempfile
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mira import Draft, Item, Rubric, Verdict
from tests.doubles import CountingPlanner, ScriptedBackend, agent, by_table, outline

REQUEST = "a dreamy tune with flute, warm and spacious"


def scripted(table, default=0.1, items=4, **options):
    planner = CountingPlanner(items)
    return agent(score=by_table(table, default), planner=planner, **options).refine("x"), planner


def test_the_papers_tree_at_budget_nine():
    table = {
        "p1": [0.5, 0.5, 0.5, 0.5],
        "p2": [0.9, 0.9, 0.0, 0.0],  # second by mean, worst tail
        "p3": [0.9, 0.9, 0.1, 0.0],  # best mean of its layer, though below the root
        "p4": [0.3, 0.3, 0.3, 0.3],  # best tail
    }
    result, _ = scripted(table, paper=True)
    assert [take.layer for take in result.takes] == [0, 1, 1, 1, 2, 2, 2, 2, 3]
    assert [take.parent for take in result.takes] == [None, "t1", "t1", "t1", "t3", "t3", "t4", "t4", "t1"]
    assert result.best.id == "t1"


def test_the_lower_tail_is_a_quarter_of_the_items():
    table = {"p2": [1.0] * 8, "p3": [0.2, 0.2] + [0.9] * 6, "p4": [0.0, 0.5] + [0.5] * 6}
    result, _ = scripted(table, items=8, paper=True)
    assert [take.parent for take in result.takes[4:8]] == ["t2", "t2", "t4", "t4"]


def test_paper_spends_everything_with_one_seed_and_one_lyric():
    backend = ScriptedBackend(sings=True)
    result = agent(backend, score=lambda job, item: 1.0, paper=True).refine(REQUEST, seed=7, lyrics="la la")
    assert len(result.takes) == 9
    assert {(job.seed, job.lyrics) for job in backend.jobs} == {(7, "la la")}


@pytest.mark.parametrize(
    ("first", "second", "winner"),
    [
        ([0.5] * 8, [0.51] * 8, "t2"),  # mean
        ([0.5] * 8, [0.6, 0.4] + [0.5] * 6, "t2"),  # pass rate, from 0.60 up
        ([0.3, 0.3, 0.5, 0.5] + [0.4] * 4, [0.25, 0.4, 0.5, 0.45] + [0.4] * 4, "t2"),  # lower tail
        ([0.1, 0.3] + [0.5] * 6, [0.2, 0.2] + [0.5] * 6, "t2"),  # minimum
        ([0.1, 0.2, 0.3, 0.7] * 2, [0.7, 0.3, 0.2, 0.1] * 2, "t1"),  # generation order
    ],
)
def test_final_order(first, second, winner):
    result, _ = scripted({"p1": first, "p2": second}, items=8, budget=2, paper=True)
    assert result.best.id == winner


@pytest.mark.parametrize(("paper", "winner"), [(False, "t2"), (True, "t1")])
def test_breaking_a_stated_exact_check_loses_except_in_the_paper(paper, winner):
    table = {"p1": [Verdict.measured(False, ""), 1.0, 1.0, 1.0], "p2": [Verdict.measured(True, ""), 0.1, 0.1, 0.1]}
    assert scripted(table, budget=2, paper=paper)[0].best.id == winner


def test_an_unchecked_item_is_left_out_of_the_mean_and_loses_a_tie():
    table = {"p1": [0.1] * 4, "p2": [Verdict.unchecked("no pulse"), 0.8, 0.8, 0.8], "p3": [0.8] * 4}
    result, _ = scripted(table, budget=3)
    assert result.takes[1].score == pytest.approx(0.8)
    assert result.best.id == "t3"


def test_stops_once_a_layer_leaves_nothing_to_repair():
    result, _ = scripted({"p3": [0.8] * 4})
    assert (len(result.takes), result.best.id, result.status) == (4, "t3", "passed")


def test_a_doubtful_pass_does_not_stop_the_search():
    result, _ = scripted({"p1": [0.7, 1.0, 1.0, 1.0]})
    assert (len(result.takes), result.best.id, result.status) == (9, "t1", "passed")


def test_a_doubtful_pass_stands_once_the_user_has_chosen_a_take():
    searching = agent(score=by_table({}, 0.7), planner=CountingPlanner(), budget=1)
    result = searching.resume(searching.refine("x").run, from_take="t1", more=8)
    assert [take.layer for take in result.takes] == [0, 1, 1, 1]


def test_a_run_with_nothing_checked_is_not_called_passed():
    result = agent(score=lambda job, item: Verdict.unchecked("deaf")).refine(REQUEST)
    assert (len(result.takes), result.status, result.best.score) == (1, "unmet", None)


def test_no_take_is_spent_on_what_the_backend_cannot_do():
    def score(job, item):
        return Verdict.measured("vocals" not in item.text, "")

    result = agent(score=score).refine("a waltz with vocals")
    assert (len(result.takes), result.status) == (1, "unmet")
    assert "cannot sing" in result.warnings[0]


def test_direct_and_best_of_n():
    assert len(agent(strategy="direct").refine(REQUEST).takes) == 1
    result = agent(strategy="best-of-n", budget=4, tools=False).refine(REQUEST, seed=5)
    assert [(take.prompt, take.seed, take.parent) for take in result.takes] == [(REQUEST, n, None) for n in range(5, 9)]


def test_broken_sound_gets_a_new_seed_even_in_a_take_that_the_user_chose():
    rubric = Rubric(items=[Item(text="calm"), Item(text="no dropouts", source="craft")])
    searching = agent(score=lambda job, item: float(item.source != "craft" or job["seed"] == 2), budget=1)
    result = searching.resume(searching.refine("x", rubric=rubric).run, from_take="t1", more=8)
    assert [take.seed for take in result.takes] == [0, 1, 2, 3]
    assert result.best.seed == 2


def test_revisions_draw_the_same_seeds_as_best_of_n():
    result, _ = scripted({})
    assert [take.seed for take in result.takes] == list(range(9))


def test_after_the_user_chose_a_take_the_first_of_a_wide_layer_keeps_its_parents_seed():
    searching = agent(score=by_table({}), planner=CountingPlanner(), budget=1)
    result = searching.resume(searching.refine("x").run, from_take="t1", more=8)
    assert [take.seed for take in result.takes] == [0, 0, 1, 2, 0, 3, 4, 5, 6]


class StubbornPlanner(CountingPlanner):
    def revise(self, revisions, backend):
        return [Draft(prompt="p1")] * len(revisions)


@pytest.mark.parametrize(("seeded", "paper", "distinct"), [(True, False, 5), (True, True, 1), (False, False, 1)])
def test_the_same_job_is_not_paid_for_twice(seeded, paper, distinct):
    backend = ScriptedBackend(seeded=seeded)
    agent(backend, lambda job, item: 0.1, planner=StubbornPlanner(), budget=5, paper=paper).refine("x")
    assert len({job.seed for job in backend.jobs}) == distinct


def test_without_a_seed_the_last_take_samples_the_best_again_if_nothing_needs_rewording():
    planner = CountingPlanner()
    result = agent(ScriptedBackend(seeded=False), by_table({"p3": [0.9] * 4}), planner=planner, paper=True).refine("x")
    assert (result.takes[-1].prompt, result.takes[-1].parent) == ("p3", "t3")


@settings(max_examples=25)
@given(budget=st.integers(1, 30), seed=st.integers(0, 99), width=st.integers(2, 4), paper=st.booleans())
def test_any_run_keeps_its_invariants_at_any_width(budget, seed, width, paper):
    def flaky(job):
        time.sleep(random.random() / 500)
        if job.seed != seed and random.Random(f"{job.prompt}{job.seed}").random() < 0.2:
            raise RuntimeError("no luck")

    backends = ScriptedBackend(flaky), ScriptedBackend(flaky, width=width)
    with tempfile.TemporaryDirectory() as one, tempfile.TemporaryDirectory() as other:
        narrow, wide = (
            agent(backend, budget=budget, paper=paper).refine(REQUEST, seed=seed, out=out)
            for backend, out in zip(backends, (one, other), strict=True)
        )
    assert outline(narrow.takes) == outline(wide.takes)
    assert narrow.best.id == wide.best.id
    assert len(backends[1].jobs) == len(wide.takes) <= budget
    assert wide.best.score == max(take.score for take in wide.takes if not take.error)
    layers = {take.id: take.layer for take in wide.takes}
    assert all(layers[take.parent] < take.layer for take in wide.takes[1:])
    assert paper or len({(take.prompt, take.controls, take.seed) for take in wide.takes}) == len(wide.takes)


@pytest.mark.parametrize(
    ("table", "options", "edited"),
    [
        ({}, {}, [2, 3, 4]),
        ({"p3": [0.2] * 4}, {}, [2, 3, 4, 5, 6, 7, 8, 9]),
        ({"p6": [0.2] * 4}, {}, [2, 3, 4]),
        ({}, {"paper": True}, [2, 3, 4, 5, 6, 7, 8, 9]),
    ],
)
def test_takes_are_written_afresh_while_no_edit_has_gained(table, options, edited):
    backend = ScriptedBackend()
    scripted(table, backend=backend, **options)
    assert [number for number, job in enumerate(backend.jobs, 1) if job.parent_files] == edited
    assert [number for number, job in enumerate(backend.jobs, 1) if job.feedback] == edited


def test_a_take_that_the_user_chose_is_always_edited():
    backend = ScriptedBackend()
    searching = agent(backend, score=by_table({}), planner=CountingPlanner(), budget=1)
    searching.resume(searching.refine("x").run, from_take="t1", more=9)
    assert [bool(job.parent_files) for job in backend.jobs] == [False] + [True] * 9
