import json
from pathlib import Path

import numpy as np
import pytest

from mira import Rubric
from mira.research.bench.intervals import interval
from mira.research.bench.search.arms import ARMS
from mira.research.bench.search.calibration import sampling_scores
from mira.research.bench.search.runner import simulate
from mira.research.bench.search.simulator import REGIMES, World
from tests.doubles import agent


@pytest.mark.parametrize("regime", REGIMES)
def test_each_regime_gives_the_papers_two_rows_on_other_requests(regime):
    direct, best_of_9 = sampling_scores(REGIMES[regime], range(150))
    assert direct == pytest.approx(0.759, abs=0.012)
    assert best_of_9 - direct == pytest.approx(0.041, abs=0.007)


@pytest.mark.parametrize(("regime", "helps"), [("responsive", True), ("deaf", False)])
def test_insisting_on_items_helps_only_where_the_regime_says(regime, helps):
    worlds = [World(REGIMES[regime], number) for number in range(200)]
    insisting = ". Clearly trait-00. Clearly trait-01. Clearly trait-02"
    gain = interval([world.truth(world.request + insisting, 0) - world.truth(world.request, 0) for world in worlds])
    assert gain.low > 0 if helps else gain.low < 0 < gain.high


@pytest.mark.parametrize(("regime", "share"), [("flops", 0.05), ("paper-fit", 0)])
def test_whole_takes_fail_only_where_the_regime_says(regime, share):
    world = World(REGIMES[regime], 1)
    truths = np.array([world.truth(world.request, seed) for seed in range(1000)])
    assert np.mean(truths < np.median(truths) - 0.2) == pytest.approx(share, abs=0.015)


@pytest.mark.parametrize("arm", ARMS)
def test_no_arm_overspends_or_sees_the_truth(arm):
    if arm == "gepa":
        pytest.importorskip("gepa")
    world, heard = World(REGIMES["responsive"], 1), []
    judge = world.verdicts
    world.truth = None
    world.verdicts = lambda prompt, seed: heard.append((prompt, seed)) or judge(prompt, seed)
    chosen, spent = ARMS[arm](world, 9)
    assert spent == len(heard) == (1 if arm == "direct" else 9)
    assert (chosen.prompt, chosen.seed) in heard


def test_the_simulated_search_is_the_one_that_users_run():
    world = World(REGIMES["tangled"], 3)
    real = agent(score=lambda job, item: world.verdicts(job["prompt"], job["seed"])[item.id])
    best = real.refine(world.request, rubric=Rubric.model_validate(world.rubric.model_dump())).best
    chosen, _ = ARMS["mira"](world, 9)
    assert (chosen.id, chosen.prompt, chosen.seed) == (best.id, best.prompt, best.seed)


def test_the_default_policy_beats_the_papers_where_rewording_is_useless():
    (found,) = simulate(range(40), ["paper", "mira"], [9], ["deaf"]).differences
    assert found.difference.low > 0


def test_the_command_says_that_it_is_a_simulation(mira):
    pytest.importorskip("matplotlib")
    outcome = mira("bench", "search", "--requests", 3, "--budget", 1, "--budget", 9, "--plot", "plot.png")
    assert outcome.out.startswith("Simulation, not real music.")
    assert "mira at 9 less paper at 9" in outcome.out
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")


def test_a_sweep_runs_a_regime_at_each_seed_hold(mira):
    chosen = ("--regime", "responsive", "--regime", "paper-fit", "--arm", "paper", "--budget", 9, "--requests", 5)
    outcome = mira("bench", "search", *chosen, "--seed-hold", 0, "--seed-hold", 1, "--json")
    scores = {point["regime"]: point["score"] for point in json.loads(outcome.out)["points"]}
    assert scores["responsive, seed hold 0"] == scores["paper-fit, seed hold 0"] != scores["responsive, seed hold 1"]


@pytest.mark.parametrize(("flag", "known"), [("--regime", "'deaf'"), ("--arm", "'best-of-n'")])
def test_an_unknown_name_is_answered_with_the_known_ones(mira, flag, known):
    assert known in mira("bench", "search", flag, "nonesuch").err


def test_the_calibration_runs_no_search(mira):
    outcome = mira("bench", "search", "--calibrate", "--budget", "4")
    assert "Leave out --plot and --budget" in outcome.err
