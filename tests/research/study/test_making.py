"""Finding the systems' recordings, and making them alike."""

import json
from collections import Counter

import numpy as np
import pytest
import soundfile

from mira import Agent, BackendInfo, audio
from mira.core.errors import InputError
from mira.research.study.clips import LOUDEST_LUFS, create
from mira.research.study.design import Design, Task
from mira.research.study.sources import line_up
from tests.research.study.samples import SYSTEMS, record, sources, study


def clips_of(folder):
    design = Design.load(folder)
    return [folder / design.clip(design.tasks[0], system) for system in design.systems]


def test_clips_differ_in_nothing_but_their_music(tmp_path):
    paths = clips_of(study(tmp_path))
    for path, (system, hertz) in zip(paths, SYSTEMS.items(), strict=True):
        info, clip = soundfile.info(path), audio.read(path)
        assert (info.format, info.subtype, info.samplerate, info.channels) == ("FLAC", "PCM_16", 48_000, 2)
        assert audio.loudness_lufs(clip) == pytest.approx(LOUDEST_LUFS, abs=0.05)
        assert abs(np.fft.rfft(clip.frames[:, 0])).argmax() == hertz
        assert system.encode() in next((tmp_path / system).iterdir()).read_bytes()
        assert system.encode() not in path.read_bytes()


def with_a_bang(folder, level, bang=1):
    given = sources(folder)
    samples = level * np.sin(np.arange(96_000) / 10)
    samples[48_000] = bang
    soundfile.write(folder / "aardvark/chase.wav", samples, 48_000)
    notes = create(folder / "study", line_up(*given))
    return notes, *map(audio.read, clips_of(folder / "study"))


def test_a_clip_with_high_peaks_lowers_the_others_and_is_not_limited(tmp_path):
    notes, peaky, other = with_a_bang(tmp_path, 0.05)
    assert audio.loudness_lufs(peaky) == pytest.approx(audio.loudness_lufs(other), abs=0.05)
    assert peaky.peak / peaky.frames[:1000].max() == pytest.approx(20, rel=0.01)
    assert not notes


@pytest.mark.parametrize(("level", "bang"), [(0.002, 1), (0, 0)])
def test_a_clip_that_is_all_but_silent_is_named_and_lowers_no_other(tmp_path, level, bang):
    (note,), _, other = with_a_bang(tmp_path, level, bang)
    assert "chase.wav is too faint" in note
    assert audio.loudness_lufs(other) == pytest.approx(LOUDEST_LUFS, abs=0.05)


def test_the_order_is_stable_and_favours_no_system():
    tasks = [Task(name=str(number), request="x", items=()) for number in range(20)]
    design = Design(secret="s", systems=tuple("wxyz"), tasks=tasks)
    orders = [design.candidates(str(rater), task) for rater in range(20) for task in tasks]
    assert orders[0] == Design.model_validate_json(design.model_dump_json()).candidates("0", tasks[0])
    assert all(70 < times < 130 for times in Counter(pair for order in orders for pair in order.items()).values())
    assert len({tuple(order.values()) for order in orders}) == 24


def test_a_request_that_one_system_lacks_is_left_out_for_all(tmp_path):
    given = sources(tmp_path)
    (tmp_path / "aardvark/inn.wav").unlink()
    lineup = line_up(*given)
    (task,) = lineup.recordings
    assert [(item.text, item.inferred) for item in task.items] == [("tense", False), ("strings", False), ("fast", True)]
    assert "no recording for 1 of 2 requests, such as inn" in lineup.notes[0]


def test_a_piece_is_preferred_to_its_stems(tmp_path):
    given = sources(tmp_path)
    record(tmp_path / "aardvark/chase-stem-drums.wav", 440)
    assert [paths[0].name for paths in line_up(*given).recordings.values()] == ["chase.wav", "inn.wav"]


class Tone:
    info = BackendInfo(name="tone")

    def generate(self, job):
        record(job.folder / "take.wav", 440)
        return {"audio": job.folder / "take.wav"}


def test_runs_are_matched_by_their_requests_and_bring_no_items_of_their_own(tmp_path):
    agent, request = Agent(Tone(), verifiers=[], budget=1, edits=False), "a cosy tavern, with flute, -16 LUFS"
    runs = [agent.refine(request, out=tmp_path / name) for name in ("many/first", "alone")]
    lineup = line_up([tmp_path / "many", tmp_path / "alone"], None)
    ((task, recordings),) = lineup.recordings.items()
    assert recordings == [run.files["audio"] for run in runs]
    assert {item.text for item in task.items} == {
        item.text for item in runs[0].rubric.items if item.source == "stated" and "LUFS" not in item.text
    }


def test_the_benchmark_brings_its_gold_items(tmp_path):
    gold = {"id": "inn-R01", "text": "a lute", "source": "completion", "dimension": "style"}
    data = [{"id": "inn", "prompt": "an inn", "instrumental": True, "rubrics": [gold]}]
    (tmp_path / "data.json").write_text(json.dumps(data))
    (task,) = line_up(sources(tmp_path)[0], tmp_path / "data.json").recordings
    assert [(item.id, item.inferred) for item in task.items] == [("inn-R01", True)]


@pytest.mark.parametrize(
    ("path", "content", "message"),
    [
        ("aardvark/inn.mp3", "", "both for inn"),
        ("aardvark/inn.wav", "not sound", "inn.wav"),
        ("requests.csv", "name,request\nboss,a fight", "as in boss.wav"),
        ("requests.csv", "name,request\ninn,a\nINN,b", "two requests called inn"),
        ("requests.csv", "name,request\ninn,", "row 2: The request is empty"),
        ("study", "mine", "not an empty folder"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing_behind(tmp_path, path, content, message):
    given = sources(tmp_path)
    (tmp_path / path).write_text(content)
    before = set(tmp_path.iterdir())
    with pytest.raises(InputError, match=message):
        create(tmp_path / "study", line_up(*given))
    assert set(tmp_path.iterdir()) == before
