"""Stored ratings, and the report on them."""

import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from mira.cli import app
from mira.core.errors import InputError
from mira.research.bench.agreement.ratings import read_ratings
from mira.research.study import output
from mira.research.study.design import Design, Task
from mira.research.study.ratings import Rating, RatingLog, Subject, read_answers
from mira.research.study.report import report_on
from tests.research.study.samples import study


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).parent / "format-1", tmp_path / "stored")


def rating(**fields):
    return Rating(**{"rater": "eve", "request": "inn", "system": "zebra", "question": "overall", "value": 2} | fields)


def test_a_study_of_format_1_opens_with_its_order_and_its_last_answers(stored):
    design = Design.load(stored)
    assert design.candidates("ada", design.tasks[0]) == {"A": "aardvark", "B": "zebra", "C": "yew"}
    assert read_answers(stored, design) == {
        Subject("ada", "chase", "aardvark", "overall"): 4,
        Subject("ada", "chase", "zebra", "overall"): 2,
        Subject("ada", "chase", "aardvark", "best"): 1,
        Subject("ada", "chase", "aardvark", "item", "r1"): 17,
        Subject("ada", "chase", "zebra", "item", "r1"): "uncertain",
    }


def test_a_line_that_was_cut_short_is_replaced(stored):
    whole = (stored / "ratings.jsonl").read_text()
    (stored / "ratings.jsonl").write_text(whole + '{"format":1,"ra')
    with RatingLog.open(stored) as log:
        log.add(given := rating())
        with pytest.raises(InputError, match="Another mira is serving"), RatingLog.open(stored):
            pass
    assert (stored / "ratings.jsonl").read_text() == f"{whole}{given.model_dump_json()}\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [('{"format": 2}', "newer mira"), ("[", "Line 1 .* damaged"), (rating(system="emu").model_dump_json(), "not in")],
)
def test_a_line_that_cannot_be_trusted_is_refused(stored, line, message):
    (stored / "ratings.jsonl").write_text(f"{line}\n")
    with pytest.raises(InputError, match=message):
        read_answers(stored, Design.load(stored))


def test_requests_weigh_the_same_ties_split_and_unfinished_rounds_are_left_out():
    design = Design(secret="", systems=("x", "y"), tasks=[Task(name=name, request="", items=()) for name in "abc"])
    overall = {
        ("ada", "a"): (5, 1),
        ("eve", "a"): (3, 1),
        ("ada", "b"): (2, 1),
        ("ada", "c"): (3, 1),
        ("eve", "c"): [1],
    }
    answers = {
        Subject(*who, system, "overall"): value
        for who, values in overall.items()
        for system, value in zip("xy", values, strict=False)
    }
    answers |= {Subject("ada", request, system, "best"): 1 for request, system in ("ax", "ay", "bx")}
    report = report_on(design, answers)
    found = report.systems["x"]["overall"]
    # The means are 4, 2 and 3, and t is 4.303 at two degrees of freedom.
    assert (found.mean, found.low, found.high) == pytest.approx((3, 0.516, 5.484), abs=0.001)
    assert [report.systems[system]["best"].mean for system in "xy"] == [0.75, 0.25]
    assert "explicit" not in report.systems["x"]
    assert report.notes[0].endswith(": 1.")


def test_the_agreement_benchmark_reads_the_reports_table(tmp_path, monkeypatch):
    monkeypatch.setattr(output, "can_plot", lambda: False)
    folder = study(tmp_path)
    with RatingLog.open(folder) as log:
        for system, item, value in (("aardvark", "r1", 17), ("zebra", "r1", 3), ("zebra", "r2", "uncertain")):
            log.add(rating(request="chase", system=system, question="item", item=item, value=value))
    printed = CliRunner().invoke(app, ["study", "report", str(folder), "--json"]).stdout
    table = Path(json.loads(printed)["report"], "items.csv")
    ratings = read_ratings(table, None, None, with_items=True)
    assert (list(ratings.means.values()), ratings.uncertain) == ([17, 3], 1)
    assert set(ratings.requests.values()) == {"chase"}
    heard = {each.files["audio"].resolve(): each.items[0].text for each in ratings.targets(table.parent).values()}
    assert heard == {folder / "clips/1-1.flac": "tense", folder / "clips/1-2.flac": "tense"}
