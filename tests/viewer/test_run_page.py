"""`mira view` and its export, in Chromium."""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest

from mira.viewer.export import export
from tests.service.harness import Server, until
from tests.sounds import tone
from tests.viewer import samples
from tests.viewer.browsing import button, download, hear, id_of, node, overflows
from tests.viewer.samples import MARKUP, MENDED_HZ, PROMPTS, RAW_HZ, pitch_hz

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture(scope="module")
def shelf(runs, tmp_path_factory):
    """The sample runs, one of format 1, and 994 older ones."""
    root = shutil.copytree(runs, tmp_path_factory.mktemp("view") / "runs")
    samples.copies(runs / "waltz", root / "cues", 994)
    shutil.copytree(Path(__file__).parents[1] / "released/0.1.0/samples/runs/edited", root / "format-1")
    return root


@pytest.fixture(scope="module")
def address(browser, shelf):
    with Server(shelf.parent, "view", shelf, "--no-open") as server:
        yield server.url


@pytest.fixture
def visit(page, address, shelf):
    def open_run(name, take=""):
        page.goto(f"{address}/#/runs/{id_of(shelf / name)}/{take}")
        page.locator(".node[aria-current]").wait_for()

    return open_run


def outcomes(page, item):
    marks = page.get_by_role("row").filter(has_text=item).locator(".mark")
    return marks.evaluate_all("marks => marks.map((mark) => mark.ariaLabel)")


def test_it_opens_on_the_winner_and_shows_why_it_won(page, visit):
    visit("waltz")
    expect(page.locator(".verdict")).to_contain_text(
        "Of your 3 wishes, 2 met, 0 missed, 1 not checked. Ahead of t1 (0.55)"
    )
    expect(page.locator(".node[data-winning] b")).to_have_text(["t1", "t2"])
    expect(node(page, "t4")).to_have_accessible_name("t4, score 0.20, from t2, in three")
    assert outcomes(page, "with harp") == ["failed", "passed", "not judged", "failed"]
    assert outcomes(page, "nostalgic") == ["unchecked", "unchecked", "not judged", "unchecked"]

    expect(page.locator(".prompt del")).to_have_text(["calm"])
    expect(page.locator(".prompt ins")).to_have_text(["slow", "and harp"])
    expect(page.locator(".improved li")).to_have_text(["+0.70with harp0.20 → 0.90"])
    expect(page.locator(".regressed li")).to_have_text(["−0.20gentle in three0.90 → 0.70"])
    expect(page.locator(".evidence")).to_contain_text("heard in three")
    expect(page.locator(".memory")).to_contain_text("Preservewith harp")
    expect(page.locator(".research summary")).to_contain_text(["Admitted claim", "Rejected it has a kazoo", "search"])
    expect(page.locator(".spent")).to_contain_text("1,200 in, 34 out")
    expect(page.locator(".chart")).to_have_accessible_name("The best score went from 0.55 to 0.80 in 4 generations.")
    expect(page.locator(".more")).to_be_hidden()

    node(page, "t3").click()
    expect(page.locator(".verdict")).to_contain_text("the generator gave up")
    page.reload()
    expect(page.locator(".verdict h2")).to_have_text("Take t3")


def test_the_keyboard_plays_compares_and_walks(page, visit):
    visit("waltz")
    expect(page.locator(".wave svg").last).to_be_visible()
    expect(page.locator(".wave.loading")).to_have_count(0)
    page.get_by_label("Position").focus()
    for key in ("ArrowRight", "ArrowRight", "l", "b", "Space"):
        page.keyboard.press(key)
    hear(page, pitch_hz(PROMPTS[0]))
    assert page.evaluate("startedFrom") == 4
    page.keyboard.press("b")
    hear(page, pitch_hz(PROMPTS[1]))
    assert page.evaluate("startedFrom") not in (0, 4)

    node(page, "t2").focus()
    for key, take in [("ArrowDown", "t3"), ("ArrowLeft", "t1"), ("w", "t2"), ("j", "t3"), ("End", "t4")]:
        page.keyboard.press(key)
        expect(node(page, take)).to_be_focused()
        expect(page.locator(".verdict h2")).to_have_text(f"Take {take}")
    hear(page, pitch_hz(PROMPTS[3]))
    page.keyboard.press("Space")
    hear(page, 0)


def test_every_file_of_a_take_can_be_saved(page, visit, shelf):
    visit("waltz")
    labels = ["WAV", "Text (TXT)", "Row matrix (CSV)", "ABC", "MusicXML", "SVG"]
    expect(page.locator(".downloads button")).to_have_text(labels)
    node(page, "t4").click()
    name = "a-waltz-in-three"
    assert download(page, "WAV") == (f"{name}-t4.wav", (shelf / "waltz/takes/t4.wav").read_bytes())
    assert download(page, "Row matrix (CSV)") == (f"{name}-t4-row_matrix.csv", b"0,11,7\n")
    expect(page.get_by_alt_text("The score of take t4")).to_be_visible()


def test_a_winner_of_format_1_is_heard_scored_and_saved_as_delivered(page, visit, shelf):
    visit("format-1")
    expect(button(page, "Delivered the saved file")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".done")).to_contain_text("Changed for delivery: cut from 8.0 s to 6 s")
    expect(page.locator(".total .number")).to_have_text("1.00")
    expect(page.locator(".player .time")).to_have_text("0:00 / 0:06")
    assert download(page, "FLAC")[1] == (shelf / "format-1/best.flac").read_bytes()
    expect(page.locator(".cards [data-outcome=failed][role=img]:visible:not(.legend *)")).to_have_count(0)
    expect(page.locator(".evidence")).to_contain_text("Before delivery:")
    button(page, "t1 this take").click()
    expect(page.locator(".player .time")).to_have_text("0:00 / 0:08")
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.locator(".switches b").first.bounding_box()["height"] < 25


def test_it_says_what_each_edit_did_and_what_became_of_it(page, visit, shelf):
    visit("mended")
    expect(page.locator(".standing")).to_contain_text("2 of 2 generations · 4 free edits")
    expect(page.locator(".done")).to_have_text("Edited from t1: dropped bars 3 to 4; 1.4% faster.")
    expect(page.locator(".chart")).to_have_accessible_name("The best score went from 0.33 to 1.00 in 2 generations.")
    assert len(set(page.locator(".chart circle").evaluate_all("dots => dots.map((dot) => dot.cx.baseVal.value)"))) == 2
    assert download(page, "Drums stem (WAV)", "Stems")[1] == (shelf / "mended/best-stem-drums.wav").read_bytes()
    assert download(page, "Intro (WAV)")[0] == "a-loop-t2-intro.wav"
    fates = {"t1": "t2 is the mended version", "t3": 'it harmed "with harp"', "t4": "it gained nothing", "t6": "2 of 2"}
    for take, fate in fates.items():
        node(page, take).click()
        expect(page.locator(".verdict")).to_contain_text(fate)
    expect(node(page, "t5").locator(".state")).to_have_text("ruled out")
    node(page, "t5").click()
    expect(page.locator(".verdict")).to_contain_text("Ruled outGo to the best, t2The take is silent.")


def test_joins_and_faults_are_drawn_where_they_are_and_can_be_played(page, visit):
    visit("mended")
    places = ["Join at 0:02.5", "Loop join at 0:05.0", "Misses “no dropouts”, 0:06.0 to 0:09.0"]
    expect(page.locator(".places button")).to_have_text(places)
    axis = page.locator(".waves").bounding_box()
    boxes = [mark.bounding_box() for mark in page.locator(".wave > span").all()]
    assert [12 * (box["x"] - axis["x"]) / axis["width"] for box in boxes] == pytest.approx([2.5, 5, 6], abs=0.05)

    button(page, places[2]).click()
    hear(page, RAW_HZ)
    assert page.evaluate("startedFrom") == 4
    for start_s, wraps in [(0.5, False), (3, True)]:
        page.keyboard.press("n")
        hear(page, MENDED_HZ)
        assert page.evaluate("[startedFrom, wraps]") == [pytest.approx(start_s, abs=0.001), wraps]
    expect(page.locator(".player .play")).to_have_accessible_name("Play")

    # The place in t1, 12 seconds long, outlasts a visit to t2, which has 5. Space plays, whatever was last clicked.
    button(page, "t1 before the edit").click()
    page.get_by_label("Position").fill("7")
    button(page, "Match loudness").click()
    for key in ("Space", "b"):
        page.keyboard.press(key)
    expect(page.locator(".player .time")).to_have_text("0:05 / 0:05")
    for key in ("b", "Space"):
        page.keyboard.press(key)
    hear(page, RAW_HZ)
    assert page.evaluate("startedFrom") >= 7
    expect(button(page, "Match loudness")).to_have_attribute("aria-pressed", "false")

    page.keyboard.press("Space")
    page.get_by_label("Position").fill("3")
    page.keyboard.press("k")
    expect(page.locator(".player .time")).to_have_text("0:03 / 0:12")
    assert page.locator(".lanes").evaluate("lanes => +lanes.style.getPropertyValue('--played')") == 3 / 12


def test_a_take_and_its_parent_are_matched_in_loudness(page, visit):
    def reaches(level_db):
        until(lambda: abs(page.evaluate("levelDb()") - level_db) < 0.5)

    visit("mended")
    # A quarter of the amplitude is 12 dB down, and the standard weighs the higher tone a little more.
    expect(page.locator(".trims")).to_have_text("t1 −11.8 dB")
    quiet_db = 10 * np.log10(np.mean((tone(1, MENDED_HZ) / 4) ** 2))
    for key in ("l", "b", "Space"):
        page.keyboard.press(key)
    hear(page, RAW_HZ)
    reaches(quiet_db)
    page.keyboard.press("m")
    reaches(quiet_db + 12)


def test_a_recording_that_was_only_edited_has_no_budget_or_backend(page, visit):
    visit("imported")
    expect(page.locator(".done")).to_contain_text("Edited from your recording")
    node(page, "t1").click()
    expect(page.locator(".verdict h2")).to_have_text("Your recording")
    assert not re.search("generat|budget|tones|prompt", page.locator("main").inner_text(), re.IGNORECASE)


def test_an_exported_loop_keeps_its_join_and_its_stem(page, runs, tmp_path):
    export(runs / "mended", tmp_path / "run.html")
    page.goto((tmp_path / "run.html").as_uri())
    expect(button(page, "Loop join at 0:05.0")).to_be_visible()
    assert download(page, "Drums stem (FLAC)", "Stems")[0] == "a-loop-t2-stem-drums.flac"


def test_what_is_missing_is_said(page, visit, address):
    visit("cues/cue-5")
    expect(page.locator(".player")).to_contain_text("The run has no file called 'takes/t")
    expect(page.locator(".wave.loading")).to_have_count(0)
    page.goto(f"{address}/#/runs/nothing")
    expect(page.get_by_role("alert")).to_have_text("No run has the id 'nothing'.")
    expect(page.get_by_role("alert")).to_have_css("white-space", "pre-wrap")


def test_a_busy_port_is_refused_with_a_flag_that_view_has(mira, address, runs):
    outcome = mira("view", runs / "waltz", "--port", address.rpartition(":")[2])
    assert (outcome.status, outcome.err.split()[-2:]) == (2, ["another", "--port."])


def test_200_takes_fit_a_dark_phone(page, visit):
    page.set_viewport_size({"width": 340, "height": 700})
    page.emulate_media(color_scheme="dark")
    visit("large", "t200")
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 20, 22)")
    boxes = page.locator(".node").evaluate_all("nodes => nodes.map((node) => `${node.offsetLeft} ${node.offsetTop}`)")
    assert len(set(boxes)) == len(outcomes(page, "with flute")) == 200
    assert 0 <= node(page, "t200").bounding_box()["x"] < 200
    assert not overflows(page)


def test_1000_runs_are_paged_and_searched(page, address):
    page.goto(address)
    expect(page.locator(".pager")).to_contain_text("25 of 1,000")
    expect(page.get_by_label("New run")).to_have_count(0)
    button(page, "Older").click()
    expect(page.locator(".run-list .title").first).to_have_text("cue 974")
    page.get_by_label("Search requests").fill("CUE 123")
    expect(page.locator(".run-list .title")).to_have_text(["cue 123"])
    page.locator(".run-list a").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("cue 123")
    page.go_back()
    expect(page.locator(".run-list .title")).to_have_text(["cue 123"])


def assert_markup_is_text(page):
    expect(page.get_by_role("heading", level=1)).to_have_text(f"A waltz, {MARKUP}")
    for part in ("warnings", "tree", "heat-map", "changes", "evidence", "memory", "research"):
        expect(page.locator(f".{part}")).to_contain_text(MARKUP)
    expect(page.locator(".sheet img")).not_to_have_js_property("naturalWidth", 0)
    assert page.locator("body img").count() == 1
    assert page.locator("main script").count() == 0
    assert page.evaluate("window.ran") is None


def test_markup_stays_text(page, visit):
    visit("markup")
    assert_markup_is_text(page)
    page.set_viewport_size({"width": 340, "height": 700})
    assert not overflows(page)


def test_an_export_plays_offline_and_keeps_markup_as_text(page, runs, tmp_path):
    export(runs / "markup", tmp_path / "run.html")
    asked = []
    page.context.set_offline(True)
    page.on("request", lambda request: asked.append(request.url.partition(":")[0]))
    page.goto((tmp_path / "run.html").as_uri())
    assert_markup_is_text(page)

    button(page, "Loop").click()
    page.locator(".player .play").click()
    hear(page, pitch_hz(PROMPTS[1]))
    node(page, "t4").click()
    hear(page, pitch_hz(PROMPTS[3]))
    expect(page.get_by_alt_text("The score of take t4")).to_be_visible()
    assert download(page, "Row matrix (CSV)")[1] == b"0,11,7\n"
    assert [scheme for scheme in asked if scheme not in ("data", "blob")] == ["file"]
