"""The export holds all of a run's page, so this one load tries most of the viewer in a second browser."""

import shutil

import pytest

from mira.viewer.export import export
from tests.service.harness import until
from tests.viewer.samples import MARKUP

pytest.importorskip("websocket")
PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")


@pytest.mark.skipif(PROGRAM is None, reason="there is no firefox on PATH")
def test_an_export_is_drawn_decoded_and_saved_from(runs, tmp_path):
    from tests.viewer.firefox import firefox

    export(runs / "markup", tmp_path / "run.html")
    with firefox(PROGRAM, tmp_path) as tab:
        tab.goto((tmp_path / "run.html").as_uri())
        until(lambda: tab.get(".player .time", "textContent") == "0:00 / 0:12")
        until(lambda: tab.get(".sheet img", "naturalWidth"))
        assert tab.get("h1", "textContent") == f"A waltz, {MARKUP}"
        tab.click("[aria-label='Download Row matrix (CSV)']")
        until(lambda: [path.read_text() for path in tmp_path.glob("*-t2-row_matrix.csv")] == ["0,11,7\n"])
