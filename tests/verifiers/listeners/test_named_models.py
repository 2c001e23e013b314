"""MOSS-Music and AnyAudio-Judge as evaluators, against imitations of their makers' interfaces. No model is run."""

import base64
import io
import sys
from contextlib import nullcontext
from types import SimpleNamespace

import pytest
import soundfile

from mira._support.models.checkpoint import Checkpoint
from mira.audio import write
from mira.core.errors import ConfigError
from mira.core.rubric import Item
from mira.research.bench.mura.evaluators import evaluator_of
from tests.sounds import clip, tone
from tests.verifiers.listeners.test_server import vllm  # noqa: F401 - a fixture

ITEMS = [Item(id="a", text="calm"), Item(id="b", text="a flute")]


@pytest.fixture
def files(tmp_path):
    write(clip(tone(1)), tmp_path / "take.wav")
    return {"audio": tmp_path / "take.wav"}


def test_moss_music_is_sent_its_audio_as_sglang_takes_it(vllm, files):  # noqa: F811
    verdicts = evaluator_of(f"moss-music={vllm.url}").judge(files, ITEMS)
    assert (verdicts["a"].score, verdicts["a"].verifier) == (pytest.approx(0.75), "moss-music")
    for body in vllm.chats:
        assert body.keys() == {"model", "messages", "temperature", "max_tokens", "logprobs", "top_logprobs"}
        part = body["messages"][0]["content"][0]
        kind, content = part[part["type"]]["url"].split(",")
        assert (part["type"], kind) == ("audio_url", "data:audio/wav;base64")
        assert soundfile.info(io.BytesIO(base64.b64decode(content))).samplerate == 16_000


def test_anyaudio_judge_says_how_to_get_its_makers_code():
    with pytest.raises(ConfigError, match="PYTHONPATH"):
        evaluator_of("anyaudio-judge")


def test_anyaudio_judge_gives_each_item_the_chance_that_its_makers_class_does(tmp_path, monkeypatch, files):
    (tmp_path / "anyaudio_judge.py").write_text(MAKERS_CODE)
    monkeypatch.syspath_prepend(tmp_path)
    placement = SimpleNamespace(device="cpu", dtype=None)
    monkeypatch.setattr(Checkpoint, "check", lambda self: None)
    monkeypatch.setattr(Checkpoint, "use", lambda self: nullcontext(self.build(self.source, placement)))
    verdicts = evaluator_of("anyaudio-judge=owner/judge").judge(files, ITEMS)
    del sys.modules["anyaudio_judge"]
    assert [verdict.score for verdict in verdicts.values()] == [0.1, 0.9]


MAKERS_CODE = """
from types import SimpleNamespace as Found

class AnyAudioJudge:
    @classmethod
    def from_pretrained(cls, source, *, torch_dtype, device_map, trust_remote_code):
        assert (source, device_map, trust_remote_code) == ("owner/judge", "cpu", False)
        return cls()

    def judge(self, audio, rubric, *, mode):
        assert (audio.shape, mode) == ((16_000,), "logits")
        return Found(items=[Found(p_yes=0.9 if "flute" in item["question"] else 0.1) for item in rubric])
"""
