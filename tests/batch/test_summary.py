"""A summary that the user has written in is theirs."""

import pytest

from mira.batch.output import Output

ROWS = [{"row": 2, "name": "title", "status": "queued"}]
DONE = [{"row": 2, "name": "title", "status": "passed"}]


@pytest.mark.parametrize("from_before_the_ledger", [False, True])
@pytest.mark.parametrize(("added", "name"), [("", "summary.csv"), ("Ask Ana about the title cue\n", "summary-2.csv")])
def test_it_is_replaced_only_while_nothing_is_added(tmp_path, from_before_the_ledger, added, name):
    first = Output(tmp_path).summarise(ROWS)
    first.write_bytes(first.read_bytes() + added.encode())
    if from_before_the_ledger:
        (tmp_path / ".summaries").unlink()
    for _ in range(2):
        assert Output(tmp_path).summarise(DONE) == tmp_path / name
    assert "passed" in (tmp_path / name).read_text()
    assert first.read_text().endswith(added)
