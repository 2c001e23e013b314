import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mira.core.errors import InputError
from mira.research.bench import reward as bench
from mira.training import Reward, reward
from tests.research.training.tunes import A, B, tune

EIGHT = {"kind": "length", "bars": 8}
KEY = {"kind": "key", "tonic": "G", "mode": "major"}
ON_E = {"kind": "final", "note": "E"}
AABA = {"kind": "structure", "form": "AABA", "unit_bars": 4}


@pytest.mark.parametrize(
    ("checks", "expected"),
    [([EIGHT, KEY], 1), ([EIGHT, ON_E], 0.35), ([EIGHT, KEY, ON_E], 0.7 * 2 / 3), ([ON_E], 0)],
)
def test_mean_credit_and_the_bonus(checks, expected):
    assert reward(tune(A + B), checks) == pytest.approx(expected)


def test_a_pickup_fails_as_in_the_paper():
    assert reward(tune(["D", *A, *B]), [EIGHT, {"kind": "meter", "signature": "4/4"}, KEY]) == pytest.approx(0.7 / 3)


def test_prose_and_fences_do_not_matter():
    assert reward(f"Here it is:\n```abc\n{tune(A + B)}```\nEnjoy!", [EIGHT]) == 1


@pytest.mark.parametrize(
    ("bars", "without_gate"),
    [(["|:GABc", *A[1:], ":|"], 0.7), (["GABG", "DGBG"], 0.7), (["[GB]ABc", *A[1:], *B], 0.7), (["G^", *A], 0)],
)
def test_the_gate_comes_first_unless_it_guards_the_bonus_alone(bars, without_gate):
    assert reward(tune(bars), [KEY]) == 0
    assert reward(tune(bars), [KEY], credit_rejected=True) == pytest.approx(without_gate)


@pytest.mark.parametrize(("weight", "expected"), [(0, 0), (0.5, 0.25), (1, 0.5)])
def test_the_credit_weight(weight, expected):
    assert reward(tune(A + B), [EIGHT, ON_E], credit_weight=weight) == expected
    assert reward(tune(A + B), [EIGHT], credit_weight=weight) == 1


@pytest.mark.parametrize(
    ("bars", "graded", "symmetric", "equal"),
    [
        # Six of eight repeated bars match, and one of four bars contrasts.
        (A + A + [*A[:3], "G4"] + A[:2] + B[2:], 0.7 * 6 / 8 + 0.3, (6 / 8 + 1 / 4) / 2, (6 / 8 + 1) / 2),
        (A * 4, 0.7, 0, 0.5),
        (A + A + B, 0, 0, 0),
    ],
)
def test_the_credit_for_a_missed_form(bars, graded, symmetric, equal):
    for variant, credit in {"graded": graded, "symmetric": symmetric, "equal": equal, "binary": 0}.items():
        assert reward(tune(bars), [AABA], form_credit=variant) == pytest.approx(0.7 * credit), variant
        assert reward(tune(A + A + B + A), [AABA], form_credit=variant) == 1


def test_variety_counts_only_when_asked_for():
    three_notes, looping, varied = tune(["GABA", "BAGA"] * 4), tune(A[:2] * 4), tune(A + B)
    assert [reward(text, [EIGHT]) for text in (three_notes, looping, varied)] == [1, 1, 1]
    poor, middling, good = (reward(text, [EIGHT], variety_weight=0.4) for text in (three_notes, looping, varied))
    assert poor == pytest.approx(0.6)
    assert poor < middling < good
    assert good == pytest.approx(1, abs=0.01)


def test_a_tempo_that_is_not_marked_earns_nothing():
    assert reward(tune(A + B), [EIGHT, {"kind": "tempo", "bpm": 100}]) == 0.35


_EVERY_KIND = [
    *(EIGHT, KEY, ON_E, AABA),
    {"kind": "meter", "signature": "4/4"},
    {"kind": "range", "low": "G3", "high": "A5"},
    {"kind": "rhythm", "quarters": [0.5, 1]},
    {"kind": "leap", "semitones": 7},
    {"kind": "duration", "seconds": 30},
]
_PIECES = [
    *"ABcz|[]():^_,'/->&{}\"!0239Z\n\x00\ud800",
    "GABc|d2B2|",
    "[K:none]",
    "[M:none]",
    "\nV:2\n",
    "[Q:90]",
    "```",
]


@given(st.lists(st.sampled_from(_PIECES), max_size=30), st.sampled_from(["", "X:1\nK:G\n", tune(A + B)[:-3]]))
def test_no_completion_raises(pieces, start):
    for options in ({}, {"credit_rejected": True, "variety_weight": 0.5, "form_credit": "symmetric"}):
        assert 0 <= reward(start + "".join(pieces), _EVERY_KIND, **options) <= 1


def test_an_endless_completion_earns_nothing():
    assert reward(tune(A * 20_000), [KEY]) == 0


@pytest.mark.parametrize(
    ("checks", "options", "words"),
    [
        ([], {}, "at least one"),
        ([{"kind": "length"}], {}, "bars"),
        ([{"kind": "loudness", "lufs": -14}], {}, "does not show loudness"),
        ("eight bars", {}, "as a list"),
        (EIGHT, {}, "as a list"),
        ([EIGHT], {"credit_weight": 2}, "credit_weight"),
        ([EIGHT], {"lambda_": 1}, "lambda_"),
    ],
)
def test_bad_checks_and_options_are_errors(checks, options, words):
    with pytest.raises(InputError, match=words):
        reward(tune(A + B), checks, **options)


def test_the_adapter_takes_what_trl_passes():
    logged = {}
    rewards = Reward()(
        prompts=["a", "b", "c", "d"],
        completions=[tune(A + B), [{"role": "assistant", "content": tune(A + B)}], [{"content": None}], "no"],
        checks=[json.dumps([EIGHT]), [EIGHT | {"note": None}, ON_E | {"bars": None}], [EIGHT], [EIGHT]],
        log_metric=logged.__setitem__,
        trainer_state=None,
    )
    assert rewards == [1, 0.35, 0, 0]
    assert logged == {"gate": 0.5, "all_satisfied": 0.25}


def test_the_reward_imports_no_torch():
    code = "import sys; from mira.training import reward; print({'torch', 'trl', 'music21'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_the_benchmark_times_tunes_that_pass_the_gate(monkeypatch):
    rewards = []
    monkeypatch.setattr(bench, "_TUNES", 10)
    monkeypatch.setattr(bench, "reward", lambda text, checks: rewards.append(reward(text, checks)))
    assert set(bench.measure()) == {"reward_per_s", "reward_eight_checks_per_s"}
    assert len(rewards) == 20
    assert all(rewards[10:])
