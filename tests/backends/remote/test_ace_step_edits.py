"""Edits and batches, against a stand-in that does what the real server was recorded to do."""

import io
import json
from pathlib import Path

import httpx
import numpy as np
import pytest
import soundfile

from mira import Agent, audio
from mira.core.backend import Job
from mira.core.checks import Duration, Key, Tempo
from mira.core.controls import Controls
from mira.core.errors import BackendUnavailable, GenerationFailed
from mira.core.operation import Operation
from mira.edits.generator import GeneratorEditor
from mira.jobs.slots import limit_concurrency
from mira.run.result import RunFailed
from mira.testing import BackendContract
from tests.backends.remote.servers import DROP, KEY, Answer, encode, tone

RATE = 48_000
BASE = "acestep-v15-base"


def sine(seconds, hertz=220, peak=0.3, rate=RATE):
    return peak * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


@pytest.fixture
def name():
    return "ace-step"


@pytest.fixture
def edit(rig):
    """Edits a tone at 220 Hz, and returns it before and after. The model's own music is a tone at 880 Hz."""
    rig.server.render = lambda number, body: encode(sine(1, 880), RATE)

    def run(kind, start_s, end_s, *, source=None, rate=RATE, depth="PCM_16", job=(), **settings):
        folder = Path(f"edit-{len(list(Path().glob('edit-*')))}")
        folder.mkdir()
        soundfile.write("source.wav", sine(12, rate=rate) if source is None else source, rate, depth)
        backend = rig.backend
        backend.check()
        operation = Operation(kind=kind, editor="generator", settings={"start_s": start_s, "end_s": end_s, **settings})
        fields = {"prompt": "piano", "save_receipt": rig.receipts.append, "warn": rig.warnings.append, **dict(job)}
        run.edited = GeneratorEditor(backend).apply(
            Job(folder=folder, operation=operation, parent_files={"audio": Path("source.wav")}, **fields)
        )
        return audio.read(Path("source.wav")).frames, audio.read(run.edited.files["audio"]).frames

    return run


def level(frames, hertz, start_s, end_s, rate=RATE):
    """The amplitude of one tone, over whole seconds."""
    part = frames[start_s * rate : end_s * rate, 0]
    return 2 * np.abs(np.fft.rfft(part))[hertz * (end_s - start_s)] / len(part)


def test_the_stand_in_does_what_the_real_server_did(rig, shared):
    record = json.loads((shared / "reference" / "ace-step-editing-exchanges.json").read_text())
    sounds = {"source": sine(12), "long": sine(12.013), "short": sine(2), "silent": np.zeros(12 * RATE)}
    files = {name: encode(sound, RATE) for name, sound in sounds.items()} | {"junk": b"not audio"}
    rig.server.render = lambda number, body: encode(sine(float(body.get("audio_duration", 12)), 880), RATE)
    with httpx.Client(base_url=rig.server.url, headers={"Authorization": f"Bearer {KEY}"}) as client:
        for each in record["exchanges"]:
            fields = record["about"]["common_fields"] | each["request"]["fields"]
            if "src_audio_path" in fields or each["name"] == "error_key":
                continue
            uploads = {part: ("a.wav", files[name]) for part, name in each["request"].get("files", {}).items()}
            fields = {name: value for name, value in fields.items() if value is not None}
            reply = client.post("/release_task", **{"data": fields, "files": uploads} if uploads else {"json": fields})
            assert reply.status_code == each["reply"]["status"], each["name"]
            if reply.is_error:
                continue
            task = client.post("/query_result", json={"task_id_list": [reply.json()["data"]["task_id"]]}).json()
            links = [item["file"] for item in json.loads(task["data"][0]["result"]) if item["file"]]
            for link, real in zip(links, each.get("audio_summary", []), strict=True):
                frames, _ = soundfile.read(io.BytesIO(client.get(link).content), always_2d=True)
                lead = max(0, -fields.get("repainting_start", 0))
                assert len(frames) / RATE == real["seconds"], each["name"]
                if "source_kept" in real:
                    assert (level(frames, 220, lead + 1, lead + 2) > 0.6) == real["source_kept"], each["name"]


@pytest.mark.parametrize(
    ("rate", "channels", "depth"), [(RATE, 2, "PCM_16"), (44_100, 1, "PCM_24"), (16_000, 3, "FLOAT")]
)
def test_a_repaint_changes_its_span_alone_and_undoes_the_servers_gain(edit, rate, channels, depth):
    source = np.column_stack([sine(12.013, rate=rate)] * channels)
    before, after = edit("repaint", 4, 8, source=source, rate=rate, depth=depth)
    assert after.shape == before.shape
    assert np.array_equal(
        np.delete(after, np.s_[4 * rate : 8 * rate], 0), np.delete(before, np.s_[4 * rate : 8 * rate], 0)
    )
    assert level(after, 880, 5, 7, rate) == pytest.approx(0.3, rel=0.01)
    assert level(after, 220, 5, 7, rate) < 0.001
    assert np.abs(np.diff(after[:, 0])).max() < 1.1 * 0.3 * 2 * np.pi * 880 / rate
    assert (edit.edited.changes, edit.edited.joins_s) == (["repainted 0:04 to 0:08"], [4, 8])


def test_an_edit_is_sent_in_the_one_form_that_works_with_every_wish_again(edit, rig):
    controls = Controls.of([Tempo(bpm=72), Key(tonic="D", mode="minor"), Duration(seconds=30)])
    edit("repaint", 4, 8, rate=16_000, job={"controls": controls, "lyrics": "one\ntwo", "seed": 7})
    sent = rig.server.jobs[0]
    expected = {
        "task_type": "repaint",
        "repainting_start": "4.0",
        "repainting_end": "8.0",
        "chunk_mask_mode": "explicit",
        "prompt": "piano",
        "lyrics": "one\ntwo",
        "bpm": "72",
        "key_scale": "D minor",
        "audio_duration": "12.0",
        "seed": "7",
        "use_random_seed": "false",
        "inference_steps": "50",
    }
    assert sent.items() >= expected.items()
    assert not [name for name in sent if name.startswith(("repaint_", "retake_", "src_audio_"))]
    upload = soundfile.info(io.BytesIO(sent["src_audio"][1]))
    assert (upload.samplerate, upload.channels, upload.duration) == (RATE, 2, 12)
    assert not rig.warnings


def test_a_take_of_no_stated_length_tells_the_model_its_true_one(rig):
    assert rig.sent().items() >= {"audio_duration": 120, "inference_steps": 50}.items()


def test_an_extension_is_a_repaint_past_the_end(edit, rig):
    before, after = edit("extend", 9, 20.01)
    assert (rig.server.jobs[0]["task_type"], rig.server.jobs[0]["repainting_end"]) == ("repaint", "20.04")
    assert len(after) == round(20.01 * RATE)
    assert np.array_equal(after[: 9 * RATE], before[: 9 * RATE])
    assert level(after, 880, 10, 20) == pytest.approx(0.3, rel=0.01)
    assert edit.edited.joins_s == [9]


def test_a_span_never_ends_at_zero(edit, rig):
    before, after = edit("repaint", 0, 0.001)
    assert rig.server.jobs[0]["repainting_end"] == "0.04"
    assert np.array_equal(after[48:], before[48:])


def test_a_short_source_comes_back_without_the_servers_padding(edit):
    before, after = edit("repaint", 1, 2, source=sine(2))
    assert len(after) == len(before)
    assert np.array_equal(after[:RATE], before[:RATE])


def test_a_silent_source_sets_no_level(edit):
    _, after = edit("repaint", 4, 8, source=np.zeros(12 * RATE))
    assert level(after, 880, 5, 7) == pytest.approx(audio.CEILING, rel=0.01)


def test_new_music_that_is_louder_than_the_old_does_not_clip(edit, rig):
    rig.server.render = lambda number, body: encode(sine(1, 880, peak=1), RATE)
    assert np.abs(edit("repaint", 4, 8, source=sine(12, peak=0.8))[1][5 * RATE : 7 * RATE]).max() < 0.9


@pytest.mark.parametrize(
    ("model", "arguments", "settings", "said"),
    [
        (BASE, ("repaint", 8, 4), {}, "a later end_s"),
        (BASE, ("repaint", -4, 0), {}, "a later end_s"),
        (BASE, ("remix", 4, 8), {}, "cannot remix"),
        (BASE, ("add", 0, 12), {"track": "kazoo"}, "no track 'kazoo'"),
        ("acestep-v15-turbo", ("add", 0, 12), {"track": "bass"}, "cannot add"),
        ("acestep-v15-sft", ("add", 0, 12), {"track": "bass"}, "cannot add"),
        ("/base/database-turbo", ("add", 0, 12), {"track": "bass"}, "cannot add"),
    ],
)
def test_what_the_server_would_do_wrongly_is_never_sent(edit, rig, model, arguments, settings, said):
    rig.server.model = model
    with pytest.raises(GenerationFailed, match=said):
        edit(*arguments, **settings)
    assert (rig.server.jobs, rig.receipts) == ([], [None])


@pytest.mark.parametrize(("span", "change"), [((0, 12), "added bass"), ((4, 8), "added bass from 0:04 to 0:08")])
def test_an_added_track_is_mixed_in_below_the_music(edit, rig, span, change):
    rig.server.model = BASE
    before, after = edit("add", *span, track="bass")
    assert (rig.server.jobs[0]["task_type"], rig.server.jobs[0]["track_name"]) == ("lego", "bass")
    assert [level(after, hertz, 5, 7) for hertz in (220, 880)] == pytest.approx([0.3, 0.15], rel=0.01)
    assert np.array_equal(after[: span[0] * RATE], before[: span[0] * RATE])
    assert edit.edited.changes == [change]


def test_a_track_from_a_server_that_fell_back_to_turbo_is_thrown_away(edit, rig):
    rig.settings = {"model": BASE}
    with pytest.raises(GenerationFailed, match="only a base model"):
        edit("add", 0, 12, track="bass")


def test_a_server_that_ignores_the_edit_is_found_out(edit, rig):
    rig.server.script("/v1/audio", tone())
    with pytest.raises(GenerationFailed, match="was to reach 0:20"):
        edit("extend", 9, 20)


def test_a_plain_text_500_is_not_sent_again(edit, rig):
    rig.server.script(rig.submit, Answer(500, b"Internal Server Error"))
    with pytest.raises(GenerationFailed, match="not sent again"):
        edit("repaint", 4, 8)
    assert rig.server.count(rig.submit) == 1


def test_an_interrupted_edit_is_collected_and_not_paid_for_twice(edit, rig):
    rig.server.held, rig.timeout_s = {1}, 0.5
    with pytest.raises(BackendUnavailable, match="Resume"):
        edit("repaint", 4, 8)
    rig.server.held, rig.timeout_s = set(), 20
    assert level(edit("repaint", 4, 8, job={"receipt": rig.receipts[-1]})[1], 880, 5, 7) > 0.29
    assert len(rig.server.jobs) == 1


class TestContractOnABaseModel(BackendContract):
    @pytest.fixture
    def backend(self, rig):
        rig.server.model, rig.settings = BASE, {"model": BASE}
        rig.server.render = lambda number, body: encode(sine(10, 220 + body["seed"], rate=8000), 8000)
        assert rig.backend.info.operations == {"repaint", "extend", "cover", "add", "extract"}
        return rig.backend


class TestBatches:
    @pytest.fixture
    def sample(self, rig):
        def run(budget, *, resume=False):
            agent = Agent(limit_concurrency(rig.backend), verifiers=[], strategy="best-of-n", budget=budget)
            try:
                return agent.resume("run") if resume else agent.refine("piano", seed=5, out="run")
            except RunFailed as failure:
                return failure.result

        return run

    @staticmethod
    def are_the_single_jobs(result):
        return len(result.takes) >= 3 and all(
            take.files["audio"].read_bytes() == tone(take.seed) for take in result.takes
        )

    def test_takes_of_one_prompt_go_eight_at_a_time_each_with_its_seed(self, rig, sample):
        result = sample(10)
        assert [(job["batch_size"], job["seed"]) for job in rig.server.jobs] == [
            (8, "5,6,7,8,9,10,11,12"),
            (2, "13,14"),
        ]
        assert [take.cost for take in result.takes] == [1] * 10
        assert self.are_the_single_jobs(result)
        assert not [warning for warning in result.warnings if "ACE-Step" in warning]

    def test_a_run_that_stops_within_a_batch_collects_the_rest(self, rig, sample):
        rig.server.script("/v1/audio", tone(5), Answer(401, {"detail": "Invalid API key"}))
        assert [take.id for take in sample(3).takes] == ["t1"]
        assert self.are_the_single_jobs(sample(3, resume=True))
        assert len(rig.server.jobs) == 1

    def test_after_a_failed_batch_each_take_is_asked_alone(self, rig, sample):
        rig.server.render = lambda number, body: tone(body["seed"]) if body["batch_size"] == 1 else None
        result = sample(10)
        assert [job["batch_size"] for job in rig.server.jobs] == [8] + [1] * 10
        assert self.are_the_single_jobs(result)
        assert any("one at a time" in warning for warning in result.warnings)

    def test_a_take_that_fails_alone_too_has_failed(self, rig, sample):
        rig.server.render = lambda number, body: None if body["seed"] == 6 else tone(body["seed"])
        assert [bool(take.error) for take in sample(3).takes] == [False, True, False]

    def test_only_the_takes_missing_from_a_batch_are_asked_again(self, rig, sample):
        rig.server.largest_batch = 2
        assert self.are_the_single_jobs(sample(3))
        assert [job["seed"] for job in rig.server.jobs] == ["5,6,7", 7]

    def test_a_batch_that_may_have_been_accepted_is_not_sent_again(self, rig, sample):
        rig.server.script(rig.submit, DROP)
        assert ["not sent again" in take.error for take in sample(3).takes] == [True] * 3
        assert rig.server.count(rig.submit) == 1

    def test_a_refused_batch_costs_nothing(self, rig, sample):
        rig.server.script(rig.submit, Answer(401, {"detail": "Invalid API key"}))
        assert "turned down the key" in sample(3).error
        assert self.are_the_single_jobs(sample(3, resume=True))
        assert len(rig.server.jobs) == 1
