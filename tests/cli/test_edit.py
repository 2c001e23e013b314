"""`mira edit` and `Agent.edit`, as a user meets them."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

from mira import Agent, BackendInfo, InputError, audio
from mira.cli import app
from mira.score import abc
from mira.score.midi import to_midi
from tests.edits.test_recording import ends_with_the_bell, piece
from tests.sounds import RATE, band, clip, muted, silence, times

TUNE = "X:1\nT:Air\nM:4/4\nL:1/4\nQ:1/4=100\nK:C\nCDEF|GAGE|FDGB,|C4|]\n"


@pytest.fixture
def saved(tmp_path):
    def save(samples):
        audio.write(clip(samples), tmp_path / "song.wav")
        return tmp_path / "song.wav"

    return save


def edit(file, request, **options):
    result = Agent(verifiers=["notation", "signal"], **options).edit(file, request, out=file.parent / "run")
    return result, audio.read(result.files["audio"]) if "audio" in result.files else None


def test_the_command_gives_a_length_a_hit_and_a_loudness_with_no_backend_ready(saved, tmp_path, monkeypatch):
    monkeypatch.setenv("MIRA_BACKEND", "command")
    music = piece(bars=16)
    music[: 12 * RATE] *= 0.25
    before = (song := saved(music)).read_bytes()
    request = "exactly 27.5 seconds, hit at 0:09, -16 LUFS"
    ran = CliRunner().invoke(app, ["edit", str(song), request, "--out", str(tmp_path / "run"), "--json", "--strict"])
    document = json.loads(ran.stdout)
    made = audio.read(tmp_path / "run" / document["files"]["audio"])
    assert (ran.exit_code, document["wishes"]["met"], made.seconds) == (0, 3, 27.5)
    assert np.flatnonzero(np.abs(made.frames[:, 0]) > made.peak / 2)[0] / RATE == pytest.approx(9, abs=0.03)
    assert audio.loudness_lufs(made) == pytest.approx(-16, abs=0.3)
    assert (document["takes"][0]["operation"]["kind"], sum(take["cost"] for take in document["takes"])) == ("import", 0)
    assert song.read_bytes() == before


def test_nothing_is_done_that_was_not_asked_for(saved):
    music = muted(band(120, 12), 5, 1)
    result, made = edit(saved(music), "-20 LUFS")
    assert (result.status, len(result.delivery.edits)) == ("passed", 1)
    assert np.corrcoef(made.frames[:, 0], music)[0, 1] > 0.999


def test_a_file_that_is_far_too_short_is_lengthened(saved):
    result, made = edit(saved(piece(bars=6)), "35 seconds")
    assert (result.status, made.seconds, ends_with_the_bell(made)) == ("passed", 35, True)


def test_what_editing_cannot_do_is_said_and_the_rest_is_done(saved):
    result, made = edit(saved(piece(bars=6)), "5 minutes, 160 BPM, up 5 semitones, add a flute, jazzier, -20 LUFS")
    limits = ["3 times as long", "about 12%", "up to 3 semitones", "cannot add flute", "No edit was made"]
    assert [limit in warning for limit, warning in zip(limits, result.warnings, strict=True)] == [True] * 5
    assert (result.status, result.wishes.met, made.seconds) == ("unmet", 1, 14)


def test_a_small_change_is_made_and_not_passed_as_near_enough(saved):
    result, made = edit(saved(piece(bars=6)), "2% faster")
    assert (result.status, made.seconds) == ("passed", pytest.approx(14 / 1.02, abs=0.03))


def test_a_short_silence_is_trimmed_when_asked(saved):
    assert edit(saved(np.r_[silence(1.5), piece(bars=6)]), "trim the silence")[1].seconds == pytest.approx(14, abs=0.1)


def test_a_fade_gives_way_to_a_real_ending(saved):
    result, _ = edit(saved(band(120, 30) * np.minimum(1, (30 - times(30)) / 8)), "a real ending, no fade out")
    assert (result.wishes.missed, "rings out" in "".join(result.delivery.edits)) == (0, True)
    assert result.takes[0].verdicts["r2"].passed is False


def test_notes_speak_of_what_was_last_heard_and_need_no_original(saved):
    first, _ = edit(song := saved(piece(bars=8)), "up 1 semitone, 14 seconds")
    song.unlink()
    result = Agent(verifiers=["signal"]).resume(first.run, note="up 2 semitones, 4 seconds shorter")
    assert (result.status, audio.read(result.files["audio"]).seconds) == ("passed", 10)
    assert "3 semitones higher" in result.delivery.edits


@pytest.mark.parametrize("lines", [1, 2, 3, 4, 6])
def test_a_run_resumes_from_any_line(saved, lines):
    first, _ = edit(saved(piece(bars=4)), "-20 LUFS")
    delivered, journal = first.files["audio"].read_bytes(), first.run / "journal.jsonl"
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:lines]))
    result = Agent().resume(first.run)
    assert ([take.id for take in result.takes], result.files["audio"].read_bytes()) == (["t1", "t2"], delivered)


def test_a_backend_never_replaces_the_piece(saved):
    class Eager:
        info = BackendInfo(name="eager", max_seconds=5)

        def generate(self, job):
            raise AssertionError("a new piece was asked for")

    first, _ = edit(saved(piece(bars=4)), "200 BPM, 10 seconds", backend=Eager())
    result = Agent(Eager()).resume(first.run, more=2, note="60 BPM")
    assert (result.status, sum(take.cost for take in result.takes)) == ("unmet", 0)


def test_a_backend_extends_what_editing_cannot_within_the_budget(saved):
    class Extender:
        info = BackendInfo(name="extender", operations=frozenset({"extend"}))

        def generate(self, job):
            audio.write(clip(piece(bars=19)), job.folder / "longer.wav")
            return {"audio": job.folder / "longer.wav"}

    result, made = edit(song := saved(piece(bars=4)), "40 seconds", backend=Extender(), budget=1)
    assert (result.status, made.seconds) == ("passed", 40)
    assert [take.operation.kind for take in result.takes if take.cost] == ["extend"]
    assert np.array_equal(made.frames[: 4 * RATE], audio.read(song).frames[: 4 * RATE])


@pytest.mark.parametrize("suffix", [".abc", ".mid"])
def test_a_score_is_mended_as_a_score(tmp_path, suffix):
    score = tmp_path / f"air{suffix}"
    score.write_bytes(TUNE.encode() if suffix == ".abc" else to_midi(abc.read(TUNE)))
    result, _ = edit(score, "down a whole step, 10% faster")
    facts = abc.describe(abc.read_file(result.files["abc"]))
    assert (result.status, facts["key"], facts["bpm"]) == ("passed", "Bb major", 110)
    assert facts["voices"][0]["pitches"][:3] == [58, 60, 62]


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("gone.wav", None, "does not exist"),
        ("empty.mp3", b"", "is empty"),
        ("text.wav", b"hello", "not audio"),
        ("song.docx", b"hello", "cannot tell"),
        ("tune.mid", b"hello", "tune.mid"),
    ],
)
def test_a_bad_file_is_named_and_leaves_no_folder(tmp_path, name, content, problem):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=problem):
        edit(tmp_path / name, "30 seconds")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("music", "request_", "problem"),
    [(silence(5), "3 seconds", "silent"), (band(120, 5), "", "Say what"), (band(120, 5), "90 BPM, 120 BPM", "contra")],
)
def test_a_bad_request_leaves_no_folder(saved, tmp_path, music, request_, problem):
    with pytest.raises(InputError, match=problem):
        edit(saved(music), request_)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("wish", "met"), [("hit at 0:03.3", 2), ("up 2 semitones", 1), ("an intro, then a loop", 2)])
def test_the_composer_is_not_paid_for_what_only_an_edit_gives(tmp_path, wish, met):
    result = Agent("composer", verifiers=["notation", "signal"]).refine(f"8 seconds, {wish}", out=tmp_path / "run")
    assert (result.wishes.met, sum(take.cost for take in result.takes)) == (met, 1)
    assert any("`mira edit`" in warning for warning in result.warnings) is (met == 1)
