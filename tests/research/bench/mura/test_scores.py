"""The metrics, through `--scores` and `--audio`."""

from pathlib import Path

import pytest

from mira.research.bench.mura.data import GoldItem
from mira.research.bench.mura.metrics import measure
from tests.research.bench.mura import rig

SCORES = "item,score\nQ-1-R1,1\nQ-1-R2,0.5\nQ-1-R3,0.1\nQ-1-R4,0\nQ-2-R1,0.8\nQ-10-R1,0.6\nQ-10-R2,0.9\n"


@pytest.fixture
def bench(mira):
    rig.save(rig.entries())
    return lambda *more: mira("bench", "mura", "--data", "data.json", *more)


@pytest.fixture
def score(bench):
    def run(text, *more):
        Path("scores.csv").write_bytes(text.encode())
        return bench("--scores", "scores.csv", "--json", *more)

    return run


@pytest.mark.parametrize(
    "text",
    [
        SCORES,
        "\ufeffMy scores;\r\n\r\n" + SCORES.replace(",", ";").replace(".", ",").replace("\n", "\r\n") + ";\r\n",
        SCORES.lower().replace("item,score", "Item ID, Score ").replace("0.5", "50%").replace("0.1", "1E-01"),
        SCORES + "Q-1-R1,1.0\n",
    ],
)
def test_items_are_averaged_within_a_track_and_then_over_tracks(score, text):
    report = score(text).json
    assert report["overall"] == pytest.approx((0.4 + 0.8 + 0.75) / 3)
    assert report["base"] == pytest.approx((0.75 + 0.8 + 0.6) / 3)
    assert report["completion"] == pytest.approx((0.05 + 0.9) / 2)
    assert report["dimensions"] == pytest.approx({"style": 0.9, "mood": (0.3 + 0.9) / 2, "rhythm": 0.3})
    assert report["dimension_macro"] == pytest.approx(0.6)
    assert (report["coverage"], report["report"], Path("runs").exists()) == (1, None, False)


def test_what_has_no_score_is_left_out_and_shown(score):
    report = score("item,score\nQ-1-R1,1\nQ-1-R2,n/a\nQ-2-R1,0.5\n").json
    assert (report["overall"], report["completion"], report["coverage"]) == (0.75, None, 2 / 7)
    assert report["dimensions"] == {"style": 0.75, "mood": None, "rhythm": None}
    assert (list(report["failures"]), report["overall_with_failures"]) == (["Q-10"], 0.5)


def test_a_difference_is_paired_on_the_items_that_both_arms_have(score):
    rows = ["a,Q-1-R1,0.1", "a,Q-1-R2,1", "a,Q-2-R1,0.8", "b,Q-1-R1,0.2", "b,Q-2-R1,0.9", "b,Q-10-R1,0"]
    [pair] = score("\n".join(["arm,item,score", *rows])).json["differences"]
    assert (pair["arm"], pair["baseline"], pair["requests"]) == ("b", "a", 2)
    assert pair["intervals"]["overall"] == pytest.approx({"mean": 0.1, "low": 0.1, "high": 0.1})


def test_intervals_resample_requests_and_not_items():
    rubrics = [
        [GoldItem(id=f"{request}-{name}", text="x", source="base", dimension=name) for name in ("mood", "style")]
        for request in range(100)
    ]
    found = measure(rubrics, {item.id: number % 2 for number, items in enumerate(rubrics) for item in items})
    for metric in ("overall", "dimension_macro", "mood"):
        # 1.96 standard errors of 100 coin tosses. For 200 it would be 0.07.
        assert dict(found[metric]) == pytest.approx({"mean": 0.5, "low": 0.402, "high": 0.598}, abs=0.012)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("item,value\nQ-1-R1,1\n", "no columns called item and score"),
        ("item,score\nQ-1-R1,85\n", "row 2: The score 85 is outside 0 to 1"),
        ("item,score\nQ-1-R1,good\n", "row 2: The score 'good' is not a number"),
        ("item,score\nQ-1-R1,0,5\n", "row 2: '5' lies past the last column"),
        ("item,score\nQ-9-R1,1\n", "row 2: The data has no item 'Q-9-R1'"),
        ("item,score\n,1\n", "row 2: The item is empty"),
        (SCORES + "Q-1-R1,0\n", "row 9: Q-1-R1 has another score above"),
        ("item,score,arm\nQ-1-R1,1,a\nQ-1-R2,1,\n", "names an arm in some rows only"),
    ],
)
def test_a_doubtful_table_is_refused(score, text, said):
    outcome = score(text)
    assert (outcome.status, outcome.out) == (2, "")
    assert said in outcome.err


def test_the_files_keep_an_arms_name_as_text(bench):
    pytest.importorskip("matplotlib")
    Path("scores.csv").write_text("arm,item,score\n=$\\x{$|<b>,Q-1-R1,0.25\nb,Q-1-R1,0.5\n")
    outcome = bench("--scores", "scores.csv", "--out", "out")
    assert ("+25.0" in outcome.out, "(+25.0" in outcome.out) == (True, False)  # One request gives no interval.
    [folder] = Path("out/reports").iterdir()
    assert "| =\\$\\\\x{\\$\\|\\<b\\> | 25.0 |" in (folder / "report.md").read_text()
    assert "\n'=$" in (folder / "arms.csv").read_text()
    assert (folder / "scores.png").read_bytes().startswith(b"\x89PNG")


def test_tracks_made_elsewhere_are_found_by_request_id(bench, monkeypatch):
    rig.plug_in(monkeypatch)
    monkeypatch.setattr("mira.research.bench.mura.output.can_plot", lambda: False)
    rig.hum("suno/q-1 - My Song.wav", 0.2).rename("suno/q-1 - My Song.WAV")
    rig.hum("suno/Q-10.flac", 0.6)
    rig.hum("suno/Q-100.wav")
    Path("suno/._Q-1.wav").touch()
    Path("suno/Q-2.m4a").touch()
    flags = "--audio", "suno", "--evaluator", "ear", "--json"
    report = bench(*flags).json
    assert (report["name"], report["overall"]) == ("suno", pytest.approx(0.4))
    assert "Q-2.m4a is empty" in report["failures"]["Q-2"]
    assert report["notes"] == ["suno has audio named after no request: 1, such as Q-100.wav."]

    Path("suno/Q-2.wav").write_text("not audio")
    rig.hum("suno/Q-10.flac", 0.8)
    report = bench(*flags).json
    assert report["overall"] == pytest.approx(0.5)
    assert report["failures"]["Q-2"].startswith("Not evaluated.")

    rig.hum("suno/Q-1 (2).wav")
    assert "are both tracks for Q-1" in bench(*flags).err
    assert "has no track for any request" in bench("--audio", ".").err
