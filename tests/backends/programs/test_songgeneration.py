"""Against a stand-in that follows the real script's command line, unquoted arguments included."""

import json

import pytest

from mira import Agent
from mira.backends.programs.levo_lyrics import convert
from mira.backends.programs.songgeneration import SongGeneration
from mira.core.backend import Job
from mira.core.errors import BackendUnavailable, ConfigError
from mira.core.settings import Settings
from mira.testing import BackendContract

GENERATE = """
model, requests, out, *flags = sys.argv[1:]
assert set(flags) <= {"--bgm", "--separate", "--not_use_flash_attn"} and Path(model).is_dir() and Path("ckpt").is_dir()
if fault == "no cuda":
    print("CUDA is not available")
    sys.exit()
[request] = map(json.loads, Path(requests).read_text().splitlines())
assert request["gt_lyric"] and request["descriptions"]
report(model=model.split("/")[-1], flags=flags, **request)
for ending in ("", "_vocal", "_bgm") if "--separate" in flags else ("",):
    noise(f"{out}/audios/{request['idx']}{ending}.flac")
"""


@pytest.fixture
def checkout(stand_in, tmp_path):
    path = tmp_path / "Song Generation"
    for name in ("ckpt", "third_party", "songgeneration_v2_large"):
        (path / name).mkdir(parents=True)
    stand_in(path / ".venv/bin/stand-in", GENERATE)
    (path / "generate.sh").write_text("cd $(pwd) && stand-in $@\n")
    return path


@pytest.fixture
def backend(checkout):
    return SongGeneration(Settings(songgeneration_dir=checkout))


class TestContract(BackendContract):
    pass


def test_stems_come_with_a_song_at_no_further_cost(backend):
    result = Agent(backend, verifiers=[], budget=1).refine("a pop song", lyrics="One line", stems=True)
    assert [each.name for each in result.deliveries] == ["full", "stem-vocals", "stem-accompaniment"]
    assert sum(take.cost for take in result.takes) == 1


def test_an_instrumental_has_no_stems(backend, folder, report):
    warnings = []
    assert set(backend.generate(Job(prompt="piano", folder=folder, stems=True, warn=warnings.append))) == {"audio"}
    assert json.loads(report.read_text())["flags"] == ["--bgm"]
    assert "no stems" in warnings[0]


def test_a_song(backend, folder, report, monkeypatch):
    for name in ("OPENAI_API_KEY", "HF_TOKEN"):
        monkeypatch.setenv(name, "secret")
    backend.generate(Job(prompt="female, pop. [Sad]; 92.5 BPM", lyrics="One line\nTwo", folder=folder))
    seen = json.loads(report.read_text())
    assert seen["descriptions"] == "female, pop, Sad, 92.5 BPM"
    assert seen["gt_lyric"] == "[intro-short] ; [verse] One line. Two. ; [outro-short]"
    assert seen["flags"] == []
    assert {"OPENAI_API_KEY", "HF_TOKEN"} & set(seen["env"]) == {"HF_TOKEN"}


@pytest.mark.parametrize(
    ("name", "passed"),
    [
        ("SongGeneration-v2-large", "songgeneration_v2_large"),
        ("my weights", "songgeneration_v2_large"),
        ("SongGeneration-base-new", "songgeneration_base_new"),
    ],
)
def test_an_instrumental_from_a_folder_of_any_name(checkout, folder, report, tmp_path, name, passed):
    (tmp_path / name).mkdir()
    settings = Settings(
        songgeneration_dir=checkout, songgeneration_model=f"{name}/", songgeneration_flash_attention=False
    )
    SongGeneration(settings).generate(Job(prompt="piano", folder=folder))
    seen = json.loads(report.read_text())
    assert (seen["model"], seen["flags"]) == (passed, ["--bgm", "--not_use_flash_attn"])


def test_success_with_no_audio_stops_the_run(backend, folder, monkeypatch):
    monkeypatch.setenv("STAND_IN_FAULT", "no cuda")
    with pytest.raises(BackendUnavailable, match=r"without audio.*\nCUDA is not available"):
        backend.generate(Job(prompt="piano", folder=folder))


def test_check_names_what_is_missing(backend, checkout):
    with pytest.raises(ConfigError, match="Set MIRA_SONGGENERATION_DIR"):
        SongGeneration(Settings()).check()
    for name in ("songgeneration_v2_large", "ckpt"):
        (checkout / name).rmdir()
        with pytest.raises(ConfigError, match=f"{name}.*lglg666"):
            backend.check()


@pytest.mark.parametrize(
    ("lyrics", "sections"),
    [
        ("[Verse 1]\r\nIt’s late!\r\n“Go”; now…\r\n", "[verse] It's late. Go. now."),
        ("[Chorus] Hold on\n[Guitar Solo]\n[Chorus]", "[chorus] Hold on. ; [inst-short] ; [chorus] Hold on."),
        ("A\n\nLa\nLo\n\n\nB\n\nLa\nLo", "[verse] A. ; [chorus] La. Lo. ; [verse] B. ; [chorus] La. Lo."),
        ("Verse 1:\n\nA\n(Pre-Chorus)\nB\n**Chorus**\nC", "[verse] A. ; [bridge] B. ; [chorus] C."),
        ("[Intro]\nOh\n[Bridge]\n[Verse]\n[softly] Hush [breath] now", "[verse] Oh. ; [verse] Hush now."),
        ("Bridge over the bay\nSolo I sail (I sail)", "[verse] Bridge over the bay. Solo I sail I sail."),
        ("夜深了，风停了。\n灯还亮着！", "[verse] 夜深了,风停了.灯还亮着"),
    ],
)
def test_lyrics_are_converted(lyrics, sections):
    assert convert(lyrics) == f"[intro-short] ; {sections} ; [outro-short]"


def test_lyrics_in_the_models_own_form_are_kept():
    lyrics = "[intro-medium] ; [verse] First line. Second line. ; [silence] ; [chorus] Again. ; [outro-long]"
    assert convert(lyrics) == lyrics


def test_lyrics_with_no_words():
    assert convert("[Instrumental]\n...") is None
