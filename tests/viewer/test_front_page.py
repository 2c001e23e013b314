"""Starting, watching, hearing and continuing a run on `mira serve`, in Chromium."""

import io
import zipfile

import pytest
import soundfile

from mira import Agent
from tests.service.harness import Server, until
from tests.viewer.browsing import button, download, hear, loudest_hz, node, overflows
from tests.viewer.samples import Band

expect = pytest.importorskip("playwright.sync_api").expect

TOKEN = "open sesame"
ENTRY_POINTS = "[mira.backends]\nband = tests.viewer.samples:Band\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("serve")


@pytest.fixture(scope="module")
def server(browser, folder):
    package = folder / "site" / "band-1.dist-info"
    package.mkdir(parents=True)
    (package / "METADATA").write_text("Name: band\nVersion: 1\n")
    (package / "entry_points.txt").write_text(ENTRY_POINTS)
    arguments = ("serve", "--workers", 1, "--backend", "composer", "--backend", "band")
    with Server(folder, *arguments, MIRA_TOKEN=TOKEN, MIRA_BACKEND="composer") as running:
        running.client.headers["Authorization"] = f"Bearer {TOKEN}"
        yield running


@pytest.fixture
def form(page, server):
    page.goto(server.url)
    give_token(page, TOKEN)
    return page.get_by_role("form", name="New run")


def give_token(page, token):
    page.get_by_role("dialog").locator("input").fill(token)
    page.keyboard.press("Enter")


def status(page):
    return page.locator(".heading .status")


def document(page, server):
    return server.client.get(f"/v1/runs/{page.url.split('/runs/')[1].split('/')[0]}").json()


def test_the_token_is_asked_for_until_it_is_right_and_then_kept(page, server):
    page.goto(server.url)
    give_token(page, "wrong")
    expect(page.get_by_role("dialog")).to_contain_text("That token was refused.")
    give_token(page, TOKEN)
    expect(button(page, "Start")).to_be_visible()
    page.reload()
    expect(button(page, "Start")).to_be_visible()
    assert page.evaluate("localStorage.length + document.cookie.length") == 0


def test_a_run_is_started_with_an_edited_rubric_heard_and_continued(page, server, form):
    form.get_by_label("Request").fill("a solo piano piece in G major, 4 bars, 150 BPM")
    form.get_by_label("Seconds", exact=True).fill("5")
    button(page, "Show the rubric").click()
    form.locator("[title='150 BPM']").fill("180 BPM")
    page.once("dialog", lambda dialog: dialog.dismiss())
    button(page, "Read the request again").click()
    button(page, "Remove in G major").click()
    button(page, "Add an item").click()
    page.keyboard.type("in 3/4 time\n")
    form.get_by_label("Seconds", exact=True).fill("4")
    form.get_by_label("Budget in takes").fill("1")
    form.get_by_text("Format, stems and cuts").click()
    form.get_by_label("Bit depth").select_option("24")
    button(page, "Start").click()

    expect(status(page)).to_have_text("Passed")
    expect(page.locator(".evidence")).to_contain_text("marked 180 BPM")
    expect(page.locator(".evidence")).to_contain_text("4 full bars of 3/4")
    expect(page.locator(".heat-map")).not_to_contain_text("in G major")
    expect(page.get_by_alt_text("The score of take t1")).to_be_visible()
    assert download(page, "MIDI")[1].startswith(b"MThd")
    assert soundfile.info(io.BytesIO(download(page, "WAV")[1])).subtype == "PCM_24"
    button(page, "Loop").click()
    page.locator(".player .play").click()
    until(lambda: loudest_hz(page) > 0)
    page.locator(".player .play").click()
    hear(page, 0)

    page.get_by_label("Note", exact=True).fill("200 BPM")
    page.keyboard.press("Enter")
    expect(page.locator(".verdict h2")).to_have_text("Take t2")
    expect(page.locator(".improved")).to_contain_text("marked 200 BPM")
    expect(node(page, "t2")).to_be_focused()
    button(page, "Undo the last note").click()
    expect(page.locator(".deliveries h2")).to_have_text("Deliveries of t1")
    expect(page.locator(".standing")).to_contain_text("1 of 1 generation")
    expect(node(page, "t2")).not_to_contain_text("not kept")

    page.get_by_text("Another format, stems or cuts").click()
    page.locator(".deliveries").get_by_label("Format").select_option("ogg")
    page.get_by_label("Cuts in seconds").fill("2")
    button(page, "Deliver again").click()
    name, cut = download(page, "OGG", "2-second cut")
    assert (name, soundfile.info(io.BytesIO(cut)).duration) == ("a-solo-piano-piece-in-g-t1-2s.ogg", 2)
    assert cut == zipfile.ZipFile(io.BytesIO(download(page, "all as ZIP")[1])).read(name.replace("-t1", ""))
    page.set_viewport_size({"width": 340, "height": 700})
    assert not overflows(page)

    page.go_back()
    expect(form.get_by_label("Request")).to_have_value("a solo piano piece in G major, 4 bars, 150 BPM")
    expect(form.locator("[title='180 BPM']")).to_be_visible()


def test_the_tree_grows_live_and_a_run_can_be_cancelled_and_resumed(page, server, form, folder):
    (folder / "hold").touch()
    form.get_by_label("Request").fill("a dreamy tune with flute, 170 BPM")
    form.get_by_label("Backend").select_option("band")
    form.get_by_label("Budget in takes").fill("3")
    button(page, "Start").click()
    expect(node(page, "t1")).to_contain_text("generating")
    expect(status(page)).to_have_text("Running")

    button(page, "Cancel").click()
    expect(button(page, "Stopping…")).to_be_visible()
    (folder / "hold").unlink()
    expect(status(page)).to_have_text("Cancelled")
    button(page, "Resume").click()
    expect(status(page)).to_have_text("Some items unmet")
    expect(page.locator(".node .number")).to_have_count(3)

    node(page, "t3").click()
    page.get_by_label("Note", exact=True).fill("add a harp")
    page.get_by_label("More takes").fill("1")
    button(page, "Continue").click()
    expect(node(page, "t4").locator(".number")).to_be_visible()
    run = document(page, server)
    assert (run["takes"][3]["parent"], run["notes"], run["budget"]) == ("t3", ["add a harp"], 4)


def test_open_pages_follow_what_other_processes_do(page, server, form, folder):
    run, request = folder / "runs/by hand", f"لحن {'~' * 215}👩‍👩‍👧 170 BPM"
    Agent(Band(), budget=1, edits=False).refine(request, out=run)
    journal = run / "journal.jsonl"
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:-2]))
    row = page.locator(".run-list a", has_text="by hand")
    expect(row).to_contain_text("Interrupted")
    row.click()
    expect(page.locator(".heading .notice")).to_contain_text(f"press Resume, or run mira resume '{run}'")
    expect(node(page, "t1")).to_contain_text("unfinished")
    expect(page.get_by_role("heading", level=1)).to_contain_text("~👩‍👩‍👧…")
    expect(page.get_by_label("Note", exact=True)).to_have_attribute("dir", "auto")

    page.context.set_offline(True)
    expect(page.get_by_text("mira cannot be reached")).to_be_visible()
    Agent(Band()).resume(run)
    page.context.set_offline(False)
    expect(status(page)).to_have_text("Some items unmet")
    expect(page.get_by_text("mira cannot be reached")).to_be_hidden()

    def deliver_again_first(route):
        Agent(Band()).resume(run, rate=8000)
        route.continue_()

    page.route("**/files/best.wav", deliver_again_first, times=1)
    button(page, "Download WAV").click()
    expect(page.locator(".player")).to_contain_text("nothing was saved")


def test_a_refusal_is_shown_and_a_lost_answer_starts_no_second_run(page, server, form):
    form.get_by_label("Request").fill("a waltz at 60 BPM and at 140 BPM")
    button(page, "Start").click()
    expect(form.get_by_role("alert")).to_contain_text("140 BPM")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    form.get_by_label("Request").fill("a unique fanfare")
    form.get_by_label("Backend").select_option("band")
    form.get_by_label("Budget in takes").fill("1")
    page.route("**/v1/runs", lose_the_answer, times=1)
    button(page, "Start").click()
    expect(form.get_by_role("alert")).to_contain_text("No answer came")
    button(page, "Start").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("a unique fanfare")
    assert server.client.get("/v1/runs", params={"q": "unique"}).json()["total"] == 1
