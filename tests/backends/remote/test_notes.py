"""Notes that have ACE-Step edit a recording. A stand-in server answers with tones."""

import pytest

from mira import Agent, InputError
from tests.backends.remote.servers import AceStepServer, encode
from tests.sounds import RATE, band, faded


def test_a_paid_edit_is_announced_made_once_and_delivered(monkeypatch):
    with AceStepServer(lambda number, body: encode(faded(band(seconds=9, transpose=number)), RATE)) as server:
        monkeypatch.setenv("MIRA_ACE_STEP_URL", server.url)
        agent = Agent("ace-step", verifiers=["signal"], budget=1)
        agent.refine("a short cue", out="run")
        with pytest.raises(InputError, match=r'--more. For "jazz", ace-step is asked to make a cover'):
            agent.resume("run", note="make it jazz")

        cover = agent.resume("run", note="make it jazz", more=5).best
        assert (cover.operation.kind, cover.parent, cover.cost) == ("cover", "t1", 1)
        assert "jazz" in server.jobs[1]["prompt"]
        heard = agent.resume("run", note="quieter").best

        result = agent.resume("run", note="redo 0:03 to 0:05")
        repaint = next(take for take in result.takes if take.operation.kind == "repaint")
        assert (repaint.parent, repaint.operation.changes) == (heard.id, ("repainted 0:02 to 0:06",))
        assert repaint.id in (result.best.id, result.best.parent)
        assert agent.resume("run", note="undo that").best.id == heard.id
    assert [job.get("task_type") for job in server.jobs] == [None, "cover", "repaint"]
