"""A real `mira study serve` on loopback."""

import io
import signal

import numpy as np
import soundfile

from mira.research.study.design import Design
from mira.research.study.ratings import RatingLog, Subject, read_answers
from tests.research.study.samples import SYSTEMS, study
from tests.service.harness import Server

REFUSED = [
    {"question": "overall", "value": 6},
    {"question": "overall", "value": True},
    {"question": "overall", "value": "uncertain"},
    {"question": "overall", "item": "r1", "value": 1},
    {"question": "item", "value": 1},
    {"question": "item", "item": "r9", "value": 1},
    {"question": "item", "item": "r1", "value": 21},
]


def test_no_answer_gives_a_system_away_and_ratings_of_what_was_heard_survive_a_kill(tmp_path):
    folder, answers, heard = study(tmp_path), [], {}
    (folder / "clips/2-1.flac").unlink()
    with Server(tmp_path, "study", "serve", folder, "--no-open", MIRA_TOKEN="open") as server:
        client = server.client
        client.event_hooks["response"] = [answers.append]
        assert client.get("/v1/tasks?rater=ada").status_code == 401
        client.headers["Authorization"], client.params = "Bearer open", {"rater": " Ada "}
        for letter, value in zip("AB", (5, 2), strict=True):
            clip = client.get(f"/v1/tasks/1/{letter}")
            assert not {"etag", "last-modified", "content-disposition"} & clip.headers.keys()
            hertz = abs(np.fft.rfft(soundfile.read(io.BytesIO(clip.content))[0][:, 0])).argmax()
            heard[next(system for system, own in SYSTEMS.items() if own == hertz)] = value
            assert client.post(f"/v1/tasks/1/{letter}", json={"question": "overall", "value": value}).is_success
        assert [each["answers"]["overall"] for each in client.get("/v1/tasks/1").json()["candidates"]] == [5, 2]
        assert {client.post("/v1/tasks/1/A", json=body).status_code for body in REFUSED} == {422}
        assert {client.get(f"/v1/tasks/2/{letter}").status_code for letter in "AB"} == {200, 500}
        paths = ("/v1/tasks/0", "/v1/tasks/3", "/v1/tasks/1/C", "/study.json", "/clips/1-1.flac", "/openapi.json")
        assert {client.get(path).status_code for path in paths} == {404}
    assert server.process.returncode == -signal.SIGKILL

    design = Design.load(folder)
    sent = b"".join(each.content + str(each.headers).encode() for each in answers)
    assert not [word for word in (*SYSTEMS, design.secret, ".flac", ".wav", str(tmp_path)) if word.encode() in sent]
    expected = {Subject("ada", "chase", system, "overall"): value for system, value in heard.items()}
    assert read_answers(folder, design) == expected
    with RatingLog.open(folder) as log:
        assert all(map(log.answer, expected))
