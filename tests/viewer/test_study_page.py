"""A rater's way through a study, in Chromium."""

import pytest

from mira.research.study.design import Design
from mira.research.study.ratings import Subject, read_answers
from tests.research.study.samples import SYSTEMS, study
from tests.service.harness import Server
from tests.viewer.browsing import button, hear, overflows

expect = pytest.importorskip("playwright.sync_api").expect


def test_clips_are_heard_and_rated_and_only_saved_answers_are_shown(page, tmp_path):
    folder = study(tmp_path, seconds=5)
    design = Design.load(folder)
    systems = design.candidates("ada", design.tasks[0])
    page.set_viewport_size({"width": 360, "height": 700})
    with Server(tmp_path, "study", "serve", folder, "--no-open") as server:
        page.goto(server.url)
        page.get_by_label("Your name or code").fill("Ada")
        button(page, "Start").click()
        expect(page.locator("h1")).to_have_text("a <b>tense</b> chase")
        expect(page.locator(".played")).to_have_count(2)
        page.keyboard.press("b")
        hear(page, SYSTEMS[systems["B"]])
        for letter in "AB":
            for name in ("explicit 4", "inferred 3", "overall 5", "is best"):
                button(page, f"{letter} {name}").click()
        page.locator("summary").first.click()
        page.get_by_label("A: fast").select_option("18")
        expect(page.get_by_role("status")).to_have_text("This request is rated and saved.")
        assert not overflows(page)

        button(page, "Next request").click()
        expect(page.locator("h1")).to_have_text("a cosy inn")
        button(page, "Back").click()
        page.reload()
        expect(page.locator("[aria-pressed=true]")).to_have_count(8)
        expect(page.locator(".played")).to_have_count(2)
        expect(page.get_by_label("A: fast")).to_have_value("18")
    button(page, "A overall 1").click()
    expect(page.get_by_role("alert")).to_contain_text("was not saved")
    expect(button(page, "A overall 5")).to_have_attribute("aria-pressed", "true")
    assert read_answers(folder, design)[Subject("ada", "chase", systems["A"], "item", "r3")] == 18
