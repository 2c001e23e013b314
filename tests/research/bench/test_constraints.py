import json
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from mira.core.backend import BackendInfo
from mira.core.checks import Final, Key, Leap, Length, Meter, Range, Rhythm, Structure
from mira.core.errors import BackendUnavailable, GenerationFailed, InputError
from mira.research.bench.constraints import profile as profiles
from mira.research.bench.constraints.answers import Answer, answer_all, read_answers
from mira.research.bench.constraints.corpus import human_tunes, random_walk
from mira.research.bench.constraints.idiom import idiom
from mira.research.bench.constraints.marking import mark
from mira.research.bench.constraints.music21_reading import music21_verdicts
from mira.research.bench.constraints.profile import profile
from mira.research.bench.constraints.report import report
from mira.research.bench.constraints.statistics import Rate, mcnemar, pass_at
from mira.research.bench.constraints.suites import Problem, problems
from mira.research.constraints import holds_out
from mira.score.abc import read

HEAD = "X:1\nT:Tune\nM:2/4\nL:1/4\nK:C\n"
TUNE = HEAD + "CE|GE|FD|DC|]\n"


@pytest.fixture(autouse=True)
def small_corpus(monkeypatch):
    monkeypatch.setattr(profiles, "human_tunes", lambda name: [read(TUNE).melody])


class Scripted:
    """Answers with each of its replies in turn, and raises those that are errors."""

    def __init__(self, *replies, name="scripted", controls=()):
        self.info = BackendInfo(name=name, outputs={"abc"}, controls=controls)
        self.replies, self.jobs = list(replies), []

    def generate(self, job):
        self.jobs.append(job)
        if isinstance(reply := self.replies.pop(0), Exception):
            raise reply
        (job.folder / "take.abc").write_text(reply)
        return {"abc": job.folder / "take.abc"}


def problem(name, *checks, suite="single", twin=None):
    return Problem(name, suite, checks, f"a tune, {', '.join(map(str, checks))}", twin)


def answer(to, abc, sample=0):
    return Answer(backend="scripted", problem=to.id, prompt=to.prompt, abc=abc, sample=sample)


ON_C, ON_D = problem("c", Final(note="C"), Length(bars=4)), problem("d", Final(note="D"), suite="seen")


def test_the_suites_have_the_papers_sizes_and_held_out_pairs():
    everything = problems(["all"])
    sizes = Counter(each.suite for each in everything)
    assert list(sizes.values()) == [300, 200, 200, 200, 160, 120, 500, 500, 300, 300, 300, 300, 300, 400]
    assert len({each.id for each in everything}) == len(everything)
    held = Counter(each.suite for each in everything if holds_out([check.kind for check in each.checks]))
    assert 100 < held.pop("edge") < 250
    assert held == {suite: size for suite, size in sizes.items() if suite in ("unseen", "dense") or "ladder" in suite}
    by_id = {each.id: each for each in everything}
    for each in everything[-400:]:
        assert each.checks == by_id[each.twin].checks
        assert each.prompt != by_id[each.twin].prompt


def test_a_sample_is_seeded_and_part_of_every_larger_one():
    assert set(problems(["seen"], size=5)) < set(problems(["Seen "], size=20)) < set(problems(["single", "seen"]))
    assert problems(["seen"], seed=1) != problems(["seen"])


def test_the_backend_gets_the_prompt_and_never_the_hidden_checks():
    backend = Scripted(TUNE, controls={"final", "length"})
    list(answer_all(backend, [Problem("p", "single", (Final(note="D"),), "a tune of 4 bars")]))
    assert backend.jobs[0].prompt == "a tune of 4 bars"
    assert backend.jobs[0].controls.checks == (Length(bars=4, pickup=False),)


def test_a_stopped_run_goes_on_without_paying_twice(tmp_path):
    file = tmp_path / "answers.jsonl"
    with pytest.raises(BackendUnavailable):
        list(answer_all(Scripted(GenerationFailed("no"), BackendUnavailable("down")), [ON_C, ON_D], file=file))
    with file.open("a") as lines:
        lines.write('{"format":1,"backend":"scr')
    backend = Scripted(TUNE, TUNE, TUNE)
    given = list(answer_all(backend, [ON_C, ON_D], samples=2, file=file))
    assert [each.error for each in given] == ["no", None, None, None]
    assert len({job.seed for job in backend.jobs}) == 3
    assert read_answers(file, [ON_C, ON_D]) == given


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("my notes", "line 1, is not an answer"),
        (answer(ON_C, TUNE).model_copy(update={"backend": "other"}).model_dump_json(), "the other backend"),
        (answer(ON_C, TUNE).model_copy(update={"prompt": "a jig"}).model_dump_json(), "--seed"),
    ],
)
def test_another_file_is_refused_and_left_alone(tmp_path, content, reason):
    (file := tmp_path / "file").write_text(content)
    with pytest.raises(InputError, match=reason):
        list(answer_all(Scripted(), [ON_C], file=file))
    assert file.read_text() == content


@pytest.mark.parametrize("saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n\r\n").rstrip()])
def test_answers_of_format_1_are_still_read_and_the_problems_have_not_moved(tmp_path, saved):
    text = (Path(__file__).parent / "constraint-answers-1.jsonl").read_text()
    (file := tmp_path / "answers.jsonl").write_bytes(saved(text).encode())
    chosen = problems(size=3)
    assert [mark(*pair).satisfied for pair in zip(chosen, read_answers(file, chosen), strict=True)] == [True] * 3


def test_the_figures_of_a_known_run():
    again = problem("again", *ON_C.checks, suite="paraphrase", twin="c")
    firsts = [answer(ON_C, f"Here:\n```\n{TUNE}```"), answer(ON_D, TUNE), answer(again, "Sorry.")]
    seconds = [answer(ON_C, TUNE, 1), answer(ON_D, TUNE.replace("DC|]", "CD|]"), 1), answer(again, "No.", 1)]
    found = report([ON_C, ON_D, again], seconds + firsts, seed=0, against=[answer(ON_C, "")], music21=True)
    assert (found.all_satisfied.passed, found.all_satisfied_strict.passed, found.gate.passed) == (1, 0, 2)
    assert found.rejections == {"other text": 1, "no tune": 1}
    assert {name: rate.passed for name, rate in found.by_suite.items()} == {"single": 1, "seen": 0, "paraphrase": 0}
    assert {name: (rate.passed, rate.of) for name, rate in found.by_family.items()} == {
        "length": (1, 2),
        "final": (1, 3),
    }
    assert {count: rate.rate for count, rate in found.by_count.items()} == {1: 0, 2: 0.5}
    assert found.pass_at == pytest.approx({1: 1 / 2, 2: 2 / 3})
    assert (found.paraphrase.only_this, found.paraphrase.only_other) == (0, 1)
    assert (found.against["all"].pairs, found.against["all"].only_this) == (1, 1)
    assert (found.profiles["all"].tunes, found.profiles["all"].duplicates) == (4, 2)
    assert (found.music21.all_satisfied.passed, found.music21.disagreements) == (1, [])
    assert found.misses[0].evidence == {"final": "ends on C4 in bar 4, not on D"}


def test_the_statistics_match_worked_examples():
    rate = Rate.among([True] * 8 + [False] * 2)
    assert (rate.low, rate.high) == pytest.approx((0.490, 0.943), abs=0.001)
    assert pass_at(2, [[True, False, False, False]]) == 0.5
    tests = mcnemar({"a": [(True, False)] * 6 + [(True, True)] * 9, "b": [(True, False), (False, True)]})
    assert (tests["a"].p, tests["a"].holm_p, tests["b"].holm_p) == pytest.approx((1 / 32, 1 / 16, 1))


@pytest.mark.parametrize(
    ("notes", "check", "by_mira", "by_music21"),
    [
        ("CE|GE|FD|DC|]", Key(tonic="C"), True, True),
        ("CE|GE|FD|DC|]", Key(tonic="A", mode="minor"), False, False),
        ("CE|GE|FD|DC|]", Leap(semitones=3), False, False),
        ("CE|GE|CE|GE|]", Structure(form="AA", unit_bars=2), True, True),
        ("CE|GE|CE|GE|]", Structure(form="AB", unit_bars=2), False, False),
        ("CE|GE|FD|DC|z2|]", Rhythm(quarters=[1, 2]), False, False),
        ("C|EG|EF|DD|C|]", Length(bars=5), False, False),
        # Each row from here on is a difference that docs/reference/research.md names.
        ("CE|GEFD|EG|DC|]", Meter(signature="2/4"), False, True),
        ("CE|GEFD|EG|DC|]", Length(bars=5), False, True),
        ("CE|GE|FD|^FF|]", Final(note="F#"), True, False),
        ("CE|GE-|ED|FD|DC|]", Rhythm(quarters=[1]), False, True),
        ("CE|GE|FD|DC|[K:D]EF|]", Final(note="F#"), True, False),
        ("CE|GE|FD|DC|DHc|]", Range(low="C4", high="G4"), False, True),
        ('"C"CE|GE|FD|DC|]', Length(bars=4), True, None),
        ("CE|GE|FD|D{e}C|]", Rhythm(quarters=[1]), True, False),
    ],
)
def test_where_the_two_readings_agree_and_differ(notes, check, by_mira, by_music21):
    asked = problem("p", check)
    assert mark(asked, answer(asked, HEAD + notes)).satisfied is by_mira
    assert (music21_verdicts(HEAD + notes, [check]) or {}).get(check.kind) is by_music21


def test_the_idiom_of_a_known_tune():
    assert idiom(read("M:3/4\nL:1/4\nK:C\nG|CDE|DEF|FD2|C3|").melody) == pytest.approx(
        {
            "unisons": 1 / 9,
            "steps": 6 / 9,
            "thirds": 1 / 9,
            "leaps": 1 / 9,
            "turns_after_leaps": 1,
            "chord_tones": 1,
            "tonic_chord_downbeats": 2 / 4,
            "ends_on_tonic": 1,
            "steps_to_tonic": 1,
            "rhythms_heard_before": 1 / 4,
            "bars_heard_before": 1 / 2,
            "figures_heard_before": 0,
        }
    )


def test_idiom_tells_human_tunes_from_a_random_walk_where_variety_does_not():
    tunes = list(human_tunes("O'Neill", 30))
    human, walk = profile(tunes).means, profile(random_walk(tune, Random(0)) for tune in tunes).means
    assert walk["entropy"] > 2.5
    assert walk["distinct_bars"] > human["distinct_bars"]
    for name in ("tonic_chord_downbeats", "ends_on_tonic", "bars_heard_before", "figures_heard_before"):
        assert human[name] > walk[name] + 0.1


def test_the_composer_meets_a_sample_with_varied_tunes(mira):
    options = ("bench", "constraints", "--suite", "all", "--sample", "24", "--answers", "a.jsonl")
    figures = mira(*options, "--json").json
    assert (figures["all_satisfied_strict"]["passed"], figures["profiles"]["all"]["duplicates"]) == (24, 0)
    assert figures["profiles"]["all"]["means"]["degenerate"] == 0
    assert [json.loads(line)["format"] for line in Path("a.jsonl").read_text().splitlines()] == [1] * 24
    shown = mira(*options, "--against", "a.jsonl").out
    assert "24 of 24" in shown
    assert "McNemar" in shown


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        (["--suite", "hard"], "Choose from: main"),
        (["--backend", "ace-step"], "writes no score"),
        (["--against", "none.jsonl"], "cannot be read"),
        (["--answers", "."], "cannot be read"),
    ],
)
def test_bad_options_get_one_message(mira, options, reason):
    outcome = mira("bench", "constraints", "--suite", "single", *options)
    assert outcome.status == 2
    assert reason in outcome.err
