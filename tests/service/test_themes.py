"""A theme over HTTP."""

import pytest

from mira.score import abc
from mira.score.midi import to_midi
from tests.tunes import GRACE


@pytest.mark.parametrize("content", [GRACE.encode(), to_midi(abc.read(GRACE))], ids=["abc", "midi"])
def test_an_uploaded_score_is_a_theme_and_no_reference(api, content):
    name = api.put("/v1/references", content=content).json()["id"]
    items = api.post("/v1/rubrics", json={"request": "a jig", "theme": name}).json()["items"]
    assert "tune" in [item["check"]["kind"] for item in items if item["check"]]
    assert api.start(reference=name).status_code == 422


def test_a_damaged_score_is_refused_without_naming_a_path(api):
    answer = api.put("/v1/references", content=b"MThd\0\0")
    assert (answer.status_code, ".upload" in answer.json()["detail"]) == (422, False)
