"""The forms of a delivery, read back without the code that wrote them."""

import shutil
import struct
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile

from mira import Agent, InputError
from mira.audio.tagging import LoopPoints, write_loop_points
from tests.run.test_delivery import RATE, Tape, groove, refine

LOOP = "a 4-bar loop for flute, piano, bass and drums in D minor, 150 BPM, seamless loop"


def loop_points(path):
    """The first sample of the loop, and how many it has."""
    if path.suffix != ".wav":
        tags = tags_of(path)
        return int(tags["loopstart"]), int(tags["looplength"])
    data, place = path.read_bytes(), 12
    assert struct.unpack_from("<I", data, 4)[0] == len(data) - 8
    found = []
    while place < len(data):
        if data[place : place + 4] == b"smpl":
            found.append(struct.unpack_from("<2I", data, place + 8 + 36 + 8))
        size = struct.unpack_from("<I", data, place + 4)[0]
        place += 8 + size + size % 2
    [(first, last)] = found
    return first, last - first + 1


def tags_of(path):
    with av.open(path) as file:
        return {name.lower(): text for name, text in (file.metadata | file.streams.audio[0].metadata).items()}


def delivered(result, prefix):
    return [soundfile.read(each.files["audio"])[0] for each in result.deliveries if each.name.startswith(prefix)]


def test_a_loop_comes_with_stems_that_sum_to_it_even_through_the_limiter():
    result = Agent(verifiers=["notation"]).refine(LOOP, stems=True, bits=24, rate=48_000, loudness=-12)
    mix, rate = soundfile.read(result.files["audio"])
    stems, layers = delivered(result, "stem-"), delivered(result, "layer-")
    assert (rate, len(mix), soundfile.info(result.files["audio"]).subtype) == (48_000, 307_200, "PCM_24")
    assert len(stems) == len(layers) >= 4
    assert np.abs(sum(stems) - mix).max() < 1e-3 * np.abs(mix).max()
    assert np.abs(layers[1] - stems[0] - stems[1]).max() < 1e-5
    assert {loop_points(each.files["audio"]) for each in result.deliveries} == {(0, 307_200)}
    tags = tags_of(result.files["audio"])
    assert (tags["tbpm"], tags["tkey"], tags["comment"]) == ("150", "Dm", LOOP)


@pytest.mark.parametrize("name", ["wav", "flac", "ogg", "opus"])
def test_loop_points_follow_the_intro_to_the_sample(name):
    class WithIntro(Tape):
        def generate(self, job):
            soundfile.write(job.folder / "intro.wav", groove(3)[: 2 * RATE], RATE)
            return super().generate(job) | {"intro": job.folder / "intro.wav"}

    tape = WithIntro(groove(6)[: 4 * RATE])
    result = Agent(tape, verifiers=["notation"], budget=1, edits=False).refine(
        "seamless loop", format=name, rate=48_000
    )
    assert loop_points(result.files["audio"]) == (96_000, 192_000)
    assert loop_points(result.files["loop"]) == (0, 192_000)
    assert [len(soundfile.read(result.files[role])[0]) for role in ("audio", "intro")] == [288_000, 96_000]


class Player(Tape):
    """Hands over one file as it is."""

    def generate(self, job):
        return {"audio": Path(shutil.copy(self.takes[0], job.folder))}


def quick(backend):
    return Agent(backend, verifiers=["notation"], budget=1, edits=False)


@pytest.mark.parametrize("name", ["wav", "ogg"])
def test_a_take_with_loop_points_of_its_own_gets_one_right_set(name, tmp_path):
    soundfile.write(take := tmp_path / f"take.{name}", groove(4), RATE)
    write_loop_points(take, LoopPoints(RATE, 3 * RATE, RATE))
    looped = quick(Player(take)).refine("seamless loop", format=name)
    converted = quick(Player(take)).refine("a groove", format="flac", rate=2 * RATE)
    assert loop_points(looped.files["audio"]) == (0, 4 * RATE)
    assert loop_points(converted.files["audio"]) == (2 * RATE, 4 * RATE)


@pytest.mark.parametrize("fault", ["written to a pipe", "named wrongly"])
def test_a_wav_that_has_no_place_for_loop_points_is_written_again(fault, tmp_path):
    soundfile.write(take := tmp_path / "take.wav", groove(4), RATE, format="FLAC" if "named" in fault else "WAV")
    if "pipe" in fault:
        data = take.read_bytes()
        take.write_bytes(data[:4] + b"\xff" * 4 + data[8:40] + b"\xff" * 4 + data[44:])
    path = quick(Player(take)).refine("seamless loop").files["audio"]
    assert (loop_points(path), soundfile.info(path).frames) == ((0, 4 * RATE), 4 * RATE)


def test_a_change_of_level_keeps_the_depth(tmp_path):
    soundfile.write(take := tmp_path / "take.wav", groove(4), RATE, "PCM_24")
    assert soundfile.info(quick(Player(take)).refine("a groove", loudness=-30).files["audio"]).subtype == "PCM_24"


def test_a_run_does_not_pass_without_what_its_options_ask_for():
    agent = Agent(Tape(groove(6)), budget=1, verifiers=["signal"])
    first = agent.refine("6 seconds long", stems=True, cuts=[600], pdf=True)
    assert (first.status, first.wishes.all_met) == ("unmet", True)
    assert [each.split(" (")[0] for each in first.undelivered] == ["stems", "a PDF", "a 600-second version"]
    again = agent.resume(first.run, stems=False, cuts=[], pdf=False)
    assert (again.status, again.undelivered, again.warnings) == ("passed", (), ())


@pytest.mark.parametrize(("words", "passed"), [("as MP3", False), ("as MP3 and WAV", None)])
def test_an_mp3_alone_is_no_loop(words, passed):
    result = quick(Tape(groove(4))).refine(f"seamless loop, {words}")
    [loop] = [item for item in result.rubric.items if item.check and item.check.kind == "loop"]
    assert result.delivery.verdicts[loop.id].passed is passed


def test_cuts_in_words_and_in_the_option_add_up_and_only_stale_ones_go():
    agent = Agent(Tape(groove(16)), budget=1, verifiers=["signal"])
    first = agent.refine("a groove, plus a 12-second version, plus a 0.5-second version", cuts=[10])
    assert [each.name for each in first.deliveries] == ["full", "10s", "12s"]
    assert not any(each.startswith(("2 of", "3 of")) for each in first.warnings)
    shutil.copy(first.files["audio"], first.run / "best-mine.wav")
    agent.resume(first.run, cuts=[])
    assert {path.name for path in first.run.glob("best*")} == {"best.wav", "best-12s.wav", "best-mine.wav"}


def test_what_cannot_be_delivered_is_said_before_a_take_is_made():
    events = []
    refine("seamless loop, as an AIFF file", groove(8), format="mp3", stems=True, on_event=events.append)
    first_take = next(place for place, event in enumerate(events) if event.event == "proposed")
    said = " ".join(event.message for event in events[:first_take] if event.event == "warned")
    assert all(words in said for words in ("without a gap", "no stems", "cannot write the AIFF"))


def test_wishes_about_the_file_set_the_delivery_and_are_judged_on_it():
    result = refine("120 BPM, 48 kHz 24-bit, with stems", groove(8))
    info = soundfile.info(result.files["audio"])
    assert (info.samplerate, info.subtype) == (48_000, "PCM_24")
    passed = {item.check.kind: result.delivery.verdicts[item.id].passed for item in result.rubric.items if item.check}
    assert (passed["format"], passed["stems"], result.status) == (True, False, "unmet")


def test_a_finished_run_is_delivered_again_at_no_cost():
    tape = Tape(groove(8, bpm=97))
    agent = Agent(tape, budget=5, strategy="direct", edits=False)
    first = agent.refine("a groove", bits=24)
    tape.takes = []  # A further take would fail.
    again = agent.resume(first.run, format="ogg", loudness=-20)
    assert (again.takes, again.files["audio"].name) == (first.takes, "best.ogg")
    assert first.files["audio"].exists()
    assert "to -20.0 LUFS" in again.delivery.edits[-1]
    assert agent.resume(first.run, format="ogg") == again


def test_cuts_are_exact_and_verified():
    result = refine("120 BPM", groove(24), cuts="16,10")
    assert [len(audio) for name in ("16s", "10s") for audio in delivered(result, name)] == [16 * RATE, 10 * RATE]
    assert all(cut.verdicts["duration"].passed and cut.verdicts["r1"].passed for cut in result.deliveries[1:])
    assert len(soundfile.read(result.files["audio"])[0]) == 24 * RATE


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "mp3", "bits": 24}, "no bit depth"),
        ({"format": "opus", "rate": 44_100}, "48000"),
        ({"cuts": "x"}, "cuts"),
    ],
)
def test_a_form_that_cannot_be_had_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        refine("a groove", groove(8), **options)
