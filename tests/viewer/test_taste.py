"""Ranking pieces, and choosing a favourite take, in Chromium."""

import json
import os

import pytest

from tests.service.harness import Server, until
from tests.taste.raters import tune_abc
from tests.viewer.browsing import button, id_of, loudest_hz, node, overflows

expect = pytest.importorskip("playwright.sync_api").expect


def serving(folder, *arguments):
    return Server(folder, *arguments, "--no-open", MIRA_TASTES=os.environ["MIRA_TASTES"])


def stored(folder):
    return json.loads((folder / "tastes/eve/profile.json").read_text())


def test_pieces_are_heard_ranked_and_skipped_and_the_description_is_corrected(page, tmp_path):
    (tmp_path / "tune.abc").write_text(tune_abc())
    with serving(tmp_path, "taste", "learn", "eve", "--start", "tune.abc") as server:
        page.goto(server.url)
        expect(page.locator(".played")).to_have_count(4)
        pieces = server.client.post("/v1/round").json()["pieces"]
        button(page, "Next round").click()
        expect(page.locator("[aria-label=Pieces] .problem")).to_contain_text("Give at least one piece a place")

        page.keyboard.press("c")
        until(lambda: loudest_hz(page))
        page.keyboard.press("Space")
        page.keyboard.press("1")
        button(page, "Place A 3").click()
        button(page, "Place D 3").click()
        expect(page.get_by_role("status")).to_have_text("C › A = D › B")
        page.set_viewport_size({"width": 360, "height": 700})
        assert not overflows(page)
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_contain_text("Round 2")
        order = stored(tmp_path)["rounds"][0]["order"]
        assert list(map(set, order)) == [{pieces[2]}, {pieces[0], pieces[3]}, {pieces[1]}]
        assert server.client.post("/v1/rankings", json={"order": order}).status_code == 422

        page.get_by_role("combobox").select_option(label="a minor key")
        button(page, "Add").click()
        expect(page.locator(".learnt li").first).to_contain_text("A minor keyyou said so")
        assert stored(tmp_path)["corrections"] == {"major": "less"}
        button(page, "Undo: a minor key").click()
        until(lambda: not stored(tmp_path)["corrections"])
        button(page, "Skip").click()
        until(lambda: stored(tmp_path)["rounds"][-1]["skipped"])


def test_a_favourite_is_added_to_a_taste_and_remembered(page, runs, tmp_path):
    with serving(tmp_path, "view", runs / "waltz") as server:
        page.goto(server.url)
        node(page, "t4").click()
        page.get_by_label("Taste", exact=True).fill("eve")
        button(page, "I like t4 best").click()
        expect(page.locator(".favourite")).to_contain_text("Saved: t4")
        profile = stored(tmp_path)
        ((best,), others) = profile["rounds"][0]["order"]
        assert (profile["pieces"][best]["prompt"], len(others)) == ("a loud waltz", 2)

        page.reload()
        expect(button(page, "I like t4 best")).to_have_attribute("aria-pressed", "true")
        button(page, "I like t4 best").click()
        expect(button(page, "I like t4 best")).to_have_attribute("aria-pressed", "false")
        assert stored(tmp_path)["rounds"] == []

        address = f"/v1/runs/{id_of(runs / 'waltz')}"
        assert server.client.post(f"{address}/favourite", json={"taste": "../eve", "take": "t1"}).status_code == 422
        assert server.client.post(f"{address}/resume").status_code == 405
