import pytest

from mira.backends.lyrics import tagged
from mira.core.checks import Duration, Instrument
from mira.core.errors import BackendUnavailable, GenerationFailed
from tests.backends.remote.rigs import HOSTED
from tests.backends.remote.servers import DROP, KEY, Answer, Server, minimax_error, tone

VOCALS = Instrument(name="vocals")
LYRICS = "Verse 1:\r\nsalt on the window\r\nrain on the sill\r\n\r\n[Pre-Chorus] and I wait\r\n"


def error(status, message, type=None, **headers):
    return Answer(status, {"error": {"type": type, "message": message}}, headers)


@pytest.mark.parametrize(
    ("name", "answer", "said"),
    [
        ("mureka", error(429, "You exceeded your current quota"), "out of credit.*exceeded your current quota"),
        ("mureka", error(403, "unsupported region"), "unsupported region"),
        ("mureka", error(451, "failed review"), "failed review.*Reword"),
        ("stepfun", error(402, "no money", "insufficient_credit"), "out of credit"),
        ("stepfun", error(429, "limit", "project_credit_limit_exceeded", **{"x-should-retry": "true"}), "of credit"),
        ("stepfun", error(404, "withdrawn", "model_invalid"), "model_invalid; withdrawn"),
        ("minimax", minimax_error(1008, "insufficient balance"), "insufficient balance.*Top up"),
        ("minimax", minimax_error(1026, "input sensitive"), "input sensitive.*Reword"),
        ("minimax", minimax_error(2061, "not in plan"), "not in plan"),
        (
            "elevenlabs",
            Answer(400, {"detail": {"status": "bad_prompt", "data": {"prompt_suggestion": "balanced 60s pop"}}}),
            "refused the request.*bad_prompt; try: balanced 60s pop",
        ),
        ("elevenlabs", Answer(401, {"detail": {"status": "quota_exceeded"}}), "out of credit"),
        ("elevenlabs", Answer(422, {"detail": [{"msg": "too long"}]}), "too long"),
        ("elevenlabs", Answer(403, {"detail": "paid plans only"}), "paid plans only"),
    ],
)
def test_a_refusal_stops_at_once_with_the_vendors_reason(rig, answer, said):
    rig.server.script(rig.submit, answer)
    with pytest.raises(BackendUnavailable, match=said):
        rig.take()
    assert (len(rig.server.requests), rig.receipts[-1]) == (1, None)


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("stepfun", error(429, "slow down", "rate_limited")),
        ("minimax", minimax_error(1002, "rate limit")),
        ("elevenlabs", Answer(429, {"detail": {"type": "rate_limit_error", "code": "concurrent_limit_exceeded"}})),
    ],
)
def test_a_rate_limit_is_waited_out(rig, answer):
    rig.server.script(rig.submit, answer)
    rig.take()
    assert (rig.server.count(rig.submit), len(rig.server.jobs)) == (2, 1)


@pytest.mark.parametrize(
    ("name", "answer", "said"),
    [
        ("mureka", {"status": "failed", "failed_reason": "engine fault"}, "engine fault"),
        ("mureka", {"status": "timeouted"}, "timeouted"),
        ("mureka", {"status": "cancelled"}, "cancelled"),
        ("mureka", {"status": "succeeded", "choices": []}, "no usable link"),
        ("mureka", {"status": "succeeded", "choices": [{"url": "file:///take.mp3"}]}, "no usable link"),
        ("stepfun", {"status": "FAILED", "error": {"stage": "internal", "message": "oops"}}, "internal: oops"),
        ("stepfun", {"status": "SUCCESS"}, "0 bytes"),
        ("stepfun", {"status": "SUCCESS", "audio": "a"}, "not base64"),
        ("stepfun", error(400, "unknown task"), "lost or has expired"),
        ("minimax", minimax_error(1027, "output sensitive"), "withheld"),
        ("minimax", minimax_error(1001, "timeout"), "not sent again"),
        ("minimax", minimax_error(0, "") | {"data": {"status": 1}}, "0 bytes"),
        ("minimax", minimax_error(0, "") | {"data": {"audio": "UklGRg=="}}, "not hexadecimal"),
        ("elevenlabs", tone()[:4000], "not a whole audio file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_failure_costs_one_take_and_one_submit(rig, answer, said):
    rig.server.script(rig.poll or rig.submit, answer)
    with pytest.raises(GenerationFailed, match=said):
        rig.take()
    assert rig.server.count(rig.submit) == 1


@pytest.mark.parametrize("name", HOSTED)
def test_ruling_out_vocals_outranks_lyrics(rig):
    assert "salt" not in str(rig.sent("calm", Instrument(name="vocals", present=False), lyrics=LYRICS))


def test_headings_become_tags_and_the_words_stay():
    lyrics = "first line\n\n(Chorus)\n\nla (la)\nBridge: of sighs\n[Guitar Solo]\n"
    assert tagged(lyrics) == "first line\n\n[Chorus]\nla (la)\nBridge: of sighs\n\n[Guitar Solo]"


@pytest.mark.parametrize("name", ["mureka"])
class TestMureka:
    def test_asks_for_one_song_on_the_route_that_fits(self, rig):
        assert rig.sent() == {"model": "mureka-9", "prompt": "calm piano", "n": 1}
        assert rig.sent(lyrics="la\r\nla\n") == {
            "model": "mureka-9",
            "prompt": "calm piano",
            "n": 1,
            "lyrics": "la\nla",
        }
        assert (rig.server.count("/v1/instrumental/"), rig.server.count("/v1/song/")) == (2, 2)

    def test_waits_on_any_status_that_is_not_final(self, rig):
        rig.server.script(rig.poll, *({"status": word} for word in ("queued", "streaming", "reviewing", "novel")))
        assert rig.take().suffix == ".flac"

    def test_downloads_with_no_key_through_redirects_and_faults(self, rig):
        with Server() as store:
            cut_short = Answer(body=tone()[:500], headers={"content-length": len(tone())})
            store.script("/", DROP, Answer(503), cut_short, tone(format="ogg"))
            rig.server.script("/files/", *[Answer(302, headers={"location": f"{store.url}/take.wav"})] * 4)
            assert rig.take().suffix == ".ogg"
        downloads = [request for request in rig.server.requests if request.path.startswith("/files/")]
        assert KEY not in str([*downloads, *store.requests])
        assert (len(store.requests), len(rig.server.jobs)) == (4, 1)

    def test_a_dead_link_is_not_blamed_on_the_key(self, rig):
        rig.server.script("/files/", Answer(403))
        with pytest.raises(GenerationFailed, match="link to the take is dead"):
            rig.take()


@pytest.mark.parametrize("name", ["stepfun"])
class TestStepFun:
    def test_turns_rewriting_off(self, rig):
        assert rig.sent() == {
            "task": "text_to_music",
            "model_id": "stepaudio-3-music-preview",
            "caption": "calm piano",
            "instrumental": True,
            "disable_caption_rewrite": True,
            "response_format": "flac",
        }
        sung = rig.sent(lyrics=LYRICS)
        assert sung["lyrics"] == "[Verse 1]\nsalt on the window\nrain on the sill\n\n[Pre-Chorus]\nand I wait"
        assert (sung["instrumental"], sung["disable_caption_rewrite"], rig.warnings) == (False, True, [])

    def test_warns_where_it_cannot(self, rig):
        assert rig.sent("a song", VOCALS)["disable_caption_rewrite"] is False
        assert "rewrites the prompt" in rig.warnings[0]

    def test_a_censored_task_stops_the_run_and_a_resume_goes_past_it(self, rig):
        censored = {"status": "FAILED", "error": {"stage": "censor", "message": "blocked words"}}
        rig.server.script(rig.poll, {"status": "PENDING"}, {"status": "RUNNING"}, censored, censored)
        with pytest.raises(BackendUnavailable, match="blocked words"):
            rig.take()
        with pytest.raises(GenerationFailed, match="blocked words"):
            rig.take(resume=True)
        assert len(rig.server.jobs) == 1


@pytest.mark.parametrize("name", ["minimax"])
class TestMiniMax:
    def test_plays_sings_or_writes_the_words(self, rig):
        bodies = [rig.sent(), rig.sent(lyrics=LYRICS), rig.sent("a song", VOCALS)]
        flags = [(body["is_instrumental"], body["lyrics_optimizer"], "lyrics" in body) for body in bodies]
        assert flags == [(True, False, False), (False, False, True), (False, True, False)]
        assert bodies[1]["lyrics"] == "[Verse]\nsalt on the window\nrain on the sill\n\n[Pre Chorus]\nand I wait"

    def test_an_unknown_code_stops_the_run_and_is_not_repeated(self, rig):
        rig.server.script(rig.submit, minimax_error(9999, "closed to new users"))
        with pytest.raises(BackendUnavailable, match="closed to new users"):
            rig.take()
        assert rig.receipts[-1] == "sent"


@pytest.mark.parametrize("name", ["elevenlabs"])
class TestElevenLabs:
    def test_sends_a_prompt_with_a_length_and_no_seed(self, rig):
        body = rig.sent("a sting", Duration(seconds=1.5), seed=4)
        assert body == {
            "model_id": "music_v1",
            "prompt": "a sting",
            "force_instrumental": True,
            "music_length_ms": 3000,
        }
        assert rig.sent("a song", VOCALS) == {"model_id": "music_v1", "prompt": "a song", "force_instrumental": False}
        assert rig.take().suffix == ".mp3"

    def test_lyrics_travel_in_the_plan_that_the_model_takes(self, rig):
        job = "slow folk, 92.5 BPM. Warm", Duration(seconds=30), Instrument(name="drums", present=False)
        plan = rig.sent(*job, lyrics=LYRICS)["composition_plan"]
        assert plan["positive_global_styles"] == ["slow folk", "92.5 BPM", "Warm"]
        assert plan["negative_global_styles"] == ["drums"]
        assert [(part["section_name"], part["duration_ms"], part["lines"]) for part in plan["sections"]] == [
            ("Verse 1", 19000, ["salt on the window", "rain on the sill"]),
            ("Pre-Chorus", 11000, ["and I wait"]),
        ]
        rig.settings = {"model": "music_v2"}
        assert rig.sent(*job, lyrics=LYRICS)["composition_plan"]["chunks"][1] == {
            "text": "[Pre-Chorus]\nand I wait",
            "duration_ms": 11000,
            "positive_styles": ["slow folk", "92.5 BPM", "Warm"],
            "negative_styles": ["drums"],
        }

    @pytest.mark.parametrize("lyrics", ["one line", "word " * 300, "a line\n" * 70], ids=["short", "wide", "long"])
    def test_a_plan_keeps_every_word_and_every_limit(self, rig, lyrics):
        plan = rig.sent("folk, " * 80, Duration(seconds=280), lyrics=lyrics)["composition_plan"]
        lines = [line for part in plan["sections"] for line in part["lines"]]
        assert " ".join(lines).split() == lyrics.split()
        assert max(map(len, lines)) <= 200
        assert len(plan["positive_global_styles"]) == 50
        assert all(len(part["lines"]) <= 30 and 3000 <= part["duration_ms"] <= 120_000 for part in plan["sections"])
        assert sum(part["duration_ms"] for part in plan["sections"]) == pytest.approx(280_000, abs=3000)

    def test_too_many_sections_are_refused_before_spending(self, rig):
        with pytest.raises(BackendUnavailable, match="30 sections"):
            rig.take(lyrics="la\n\n" * 31)
        assert not rig.server.requests
