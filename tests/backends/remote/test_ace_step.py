import json

import pytest

from mira.backends.ace_step_fields import fields as fields_of
from mira.backends.remote import ace_step, backend, connection
from mira.core.backend import Job
from mira.core.checks import Duration, Key, Meter, Tempo
from mira.core.errors import BackendUnavailable, ConfigError, GenerationFailed
from mira.core.planner import Brief
from mira.planning.rules import RulesPlanner
from tests.backends.remote.servers import SILENCE, Answer, Server, ace_task, tone, wrapped

BALLAD = (
    "slow piano ballad, warm, sparse",
    Duration(seconds=30),
    Tempo(bpm=72.0),
    Key(tonic="D", mode="minor"),
    Meter(signature="4/4"),
)


@pytest.fixture
def name():
    return "ace-step"


@pytest.fixture
def recorded(shared):
    """Exchanges recorded from the real server application, by name."""
    record = json.loads((shared / "reference" / "ace-step-exchanges.json").read_text())
    return {each["name"]: each for each in record["older_server"]["exchanges"] + record["exchanges"]}


@pytest.fixture
def replay(rig, recorded):
    def script(*names):
        rig.server.script("/v1/audio", tone())
        for name in names:
            request, reply = recorded[name]["request"], recorded[name]["reply"]
            rig.server.script(request["path"], Answer(reply["status"], reply["json"]))

    return script


class TestAgainstRecordings:
    def test_a_take_through_a_full_queue(self, rig, recorded, replay):
        replay("submit_queue_full", "submit", "poll_queued", "stats", "poll_running", "stats", "poll_success")
        rig.take(*BALLAD, seed=42)
        _, submit, poll, *_, download = rig.server.requests
        assert json.dumps(submit.json["bpm"]) == "72"
        assert submit.json == recorded["submit"]["request"]["json"] | {"inference_steps": 50}
        assert poll.json == recorded["poll_success"]["request"]["json"]
        assert download.query["path"][0].startswith("/srv/ACE-Step-1.5/")
        assert set(rig.warnings) == {"ACE-Step was busy, so mira waited its turn."}

    @pytest.mark.parametrize(
        ("names", "fault", "said"),
        [
            (["poll_failure"], GenerationFailed, "only in its log"),
            (["thinking_without_lm_result"], GenerationFailed, "^(?!.*ffmpeg).*only in its log"),
            (["poll_unknown_id"], GenerationFailed, "lost task"),
            (["restart_queued_task"], GenerationFailed, "lost task"),
            (["mp3_without_ffmpeg_result"], GenerationFailed, "saved no file"),
            (["poll_model_load_failure", "health_after_load_failure"], BackendUnavailable, "stand-in load failure"),
        ],
    )
    def test_failures(self, rig, replay, names, fault, said):
        replay("submit", *names)
        with pytest.raises(fault, match=said):
            rig.take()

    @pytest.mark.parametrize(
        ("result", "said"),
        [("seed_ignored_result", "ignored the seed"), ("lm_flags_off_metas_missing_result", "ACESTEP_INIT_LLM=false")],
    )
    def test_warnings(self, rig, replay, result, said):
        replay("submit", result)
        rig.take(seed=42)
        assert said in rig.warnings[0]


@pytest.mark.parametrize(
    ("check", "fields"),
    [
        (Tempo(bpm=92.4), {"bpm": 92}),
        (Key(tonic="F#", mode="minor"), {"key_scale": "F# minor"}),
        (Meter(signature="6/8"), {"time_signature": "6"}),
        (Duration(seconds=4), {"audio_duration": 10}),
        (Tempo(bpm=340), {"prompt": "Calm piano, 340 BPM"}),
        (Key(tonic="D", mode="dorian"), {"prompt": "Calm piano, in D dorian"}),
        (Key(mode="minor"), {"prompt": "Calm piano, in a minor key"}),
        (Meter(signature="5/4"), {"prompt": "Calm piano, in 5/4 time"}),
        (Meter(signature="3/8"), {"prompt": "Calm piano, in 3/8 time"}),
    ],
)
def test_a_control_goes_in_its_field_or_else_in_the_caption(rig, check, fields):
    plain = rig.sent("Calm piano.")
    assert rig.sent("Calm piano.", check) == plain | fields
    assert not rig.warnings


def test_the_caption_does_not_repeat_itself_or_overflow(rig):
    assert rig.sent("a 5/4 groove", Meter(signature="5/4"))["prompt"] == "a 5/4 groove"
    assert rig.sent(full := "piano " * 85, Meter(signature="5/4"))["prompt"] == full
    assert rig.warnings == ['ACE-Step has no value for "in 5/4 time", and the prompt has no room to say it.']


def test_every_mura_bench_caption_fits_and_few_come_near_the_token_limit(shared, tmp_path):
    warnings = []
    for case in json.loads((shared / "data" / "mura-bench.json").read_text()):
        brief = Brief(request=case["prompt"], lyrics=None if case["instrumental"] else "la la")
        draft = RulesPlanner().plan(brief, ace_step.AceStep.info.model_copy(update={"needs_lyrics": False})).draft
        job = Job(prompt=draft.prompt, controls=draft.controls, folder=tmp_path, warn=warnings.append)
        assert len(fields_of(job)["prompt"]) <= 512
    assert len(warnings) <= 2


def test_a_caption_that_may_be_cut_leads_with_the_values_that_the_cut_would_take(rig):
    body = rig.sent(long := "安静的钢琴曲，" * 50, *BALLAD[1:])
    assert (body["prompt"], body["bpm"]) == (f"72 BPM, in D minor, in 4/4 time, {long}", 72)
    assert "256 tokens" in rig.warnings[0]
    assert rig.sent("安静的钢琴曲", *BALLAD[1:])["prompt"] == "安静的钢琴曲"


@pytest.mark.parametrize(
    ("lyrics", "language"),
    [
        ("[Verse]\nit’s late", "en"),
        ("夜の海", "ja"),
        ("夜海", "zh"),
        ("밤바다", "ko"),
        ("we met in a café by the sea, and you were late", "en"),
        ("[Verse]\nte quiero mucho\n[Chorus]\nno me dejes", "es"),
        ("Над рекой стоит туман, и дорога далека\nЯ вернусь к тебе домой, только ты меня дождись", "ru"),
        ("la là la", "unknown"),
    ],
)
def test_lyrics_go_as_they_are_with_their_language(rig, lyrics, language):
    body = rig.sent(lyrics=lyrics)
    assert (body["lyrics"], body["vocal_language"]) == (lyrics, language)


@pytest.mark.parametrize(
    ("prompt", "language"),
    [
        ("a ballad sung in German", "de"),
        ("pop, female Korean vocals", "ko"),
        ("una balada cantada en español", "es"),
        ("一首粤语歌", "yue"),
        ("not sung in French, with Italian lyrics", "it"),
        ("French house with a Spanish guitar and Latin vocals", "en"),
    ],
)
def test_the_language_that_the_request_names_comes_first(rig, prompt, language):
    assert rig.sent(prompt, lyrics="oh oh oh")["vocal_language"] == language


def test_thinking_is_a_setting(rig):
    rig.settings = {"thinking": True}
    assert rig.sent()["thinking"] is True


def test_a_model_that_the_server_lacks_is_named(rig):
    rig.settings = {"model": "acestep-v15-xl"}
    assert rig.sent()["model"] == "acestep-v15-xl"
    assert "used acestep-v15-turbo, not acestep-v15-xl" in rig.warnings[0]


def test_silence_while_the_model_loads_is_no_outage(rig, monkeypatch):
    monkeypatch.setattr(ace_step, "HEALTH_S", 0.05)
    monkeypatch.setattr(connection, "QUIET_S", 0.1)
    monkeypatch.setattr(backend, "OUTAGE_S", 0)
    rig.server.script("/health", SILENCE)
    rig.server.script(rig.poll, SILENCE, SILENCE)
    rig.backend.check()
    assert rig.take().is_file()
    assert len(rig.server.jobs) == 1


def test_a_slow_job_stays_collectable_until_a_restart_kills_it(rig):
    rig.server.held, rig.timeout_s = {1}, 0.2
    with pytest.raises(BackendUnavailable, match="collect task task-1"):
        rig.take()
    rig.server.restart()
    rig.timeout_s = 20
    with pytest.raises(GenerationFailed, match="lost task"):
        rig.take(resume=True)
    assert len(rig.server.jobs) == 1


@pytest.mark.parametrize("pending_polls", [1, 2])
def test_a_job_between_two_states_is_not_taken_for_dead(rig, pending_polls):
    rig.server.script(rig.poll, *[ace_task(0, progress=0.9)] * pending_polls)
    rig.server.script("/v1/stats", *[wrapped({"jobs": {"running": 0}, "queue_size": 0})] * 2)
    assert rig.take().is_file()


def test_the_outer_status_outranks_the_items(rig):
    timed_out = ace_task(0)
    timed_out["data"][0]["status"] = 2
    rig.server.script(rig.poll, timed_out)
    with pytest.raises(GenerationFailed, match="job failed"):
        rig.take()


def test_a_model_that_does_not_load_stops_the_run_and_costs_no_take(rig):
    rig.server.script(rig.poll, *[ace_task(2, error="out of memory")] * 2)
    with pytest.raises(GenerationFailed, match="out of memory"):
        rig.take()
    rig.server.script("/health", wrapped({"status": "ok", "models_initialized": False}))
    with pytest.raises(BackendUnavailable, match="cannot load its model"):
        rig.take()
    assert rig.take(resume=True).is_file()


def test_a_file_is_fetched_only_from_the_server_itself(rig):
    with Server() as elsewhere:
        for file in (f"{elsewhere.url}/take.wav", elsewhere.url.replace("http://", "@"), "/v1/audio?path=gone.wav"):
            rig.server.overrides = {"file": file}
            with pytest.raises(GenerationFailed):
                rig.take()
    assert not elsewhere.requests


def test_no_key_means_no_header(rig):
    rig.server.key, rig.settings = None, {"api_key": None}
    rig.take()
    assert not any("authorization" in request.headers for request in rig.server.requests)


def test_the_check_says_how_to_start_the_server(rig, deaf_url):
    rig.backend.check()
    rig.server.script("/health", Answer(200, b"<html>"))
    with pytest.raises(ConfigError, match="No ACE-Step server answers"):
        rig.backend.check()
    rig.settings = {"url": deaf_url.replace("//", "//me:password@")}
    with pytest.raises(ConfigError, match=f"Nothing answers at {deaf_url}.*uv run acestep-api"):
        rig.backend.check()
