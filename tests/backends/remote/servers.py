"""Stand-ins for the remote generators: real HTTP servers on loopback, with no model behind them.

Each follows its service's protocol, traps included. `script` puts faults ahead of the normal answers.
"""

import base64
import email
import io
import json
import threading
import zipfile
from collections import defaultdict, deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, quote, urlsplit

import numpy as np
import soundfile

from tests.backends.remote import ace_model

KEY = "sk-test-0123456789abcdef"
DROP = "close the connection without a word"
SILENCE = "say nothing until the server is closed"


def encode(frames, rate, format="wav"):
    file = io.BytesIO()
    soundfile.write(file, frames, rate, format=format)
    return file.getvalue()


def tone(seed=0, format="wav"):
    return encode(0.3 * np.sin(np.arange(8000) * (0.2 + seed % 50 / 100)), 16000, format)


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    json: object


@dataclass
class Answer:
    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)


class Server:
    """Use it in a `with`. `requests` holds all that arrived, and `jobs` the bodies of the accepted submits."""

    def __init__(self):
        self.requests, self.jobs = [], []
        self._scripts = defaultdict(deque)
        self._closed = threading.Event()
        self._turn = threading.Lock()
        self._port = 0

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self.stop()

    @property
    def url(self):
        return f"http://127.0.0.1:{self._port}"

    def start(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", self._port), _Handler)
        self._http.owner, self._port = self, self._http.server_port
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()

    def stop(self):
        self._http.shutdown()
        self._http.server_close()

    def script(self, prefix, *answers):
        """Give these answers to the next requests whose path starts so."""
        self._scripts[prefix].extend(answers)

    def count(self, prefix):
        return sum(request.path.startswith(prefix) for request in self.requests)

    def respond(self, request):
        with self._turn:
            self.requests.append(request)
            scripts = [script for prefix, script in self._scripts.items() if script and request.path.startswith(prefix)]
            answer = scripts[0].popleft() if scripts else self.answer(request)
        if answer is SILENCE:
            self._closed.wait()
            return DROP
        return answer if answer is DROP or isinstance(answer, Answer) else Answer(body=answer)

    def answer(self, request):
        return Answer(404)

    def accept(self, request):
        self.jobs.append(request.json)
        return f"task-{len(self.jobs)}"


def _fields(headers, body):
    """The JSON, or the fields of a multipart form, in which a file is its name and its content."""
    if not (kind := headers.get("content-type", "")).startswith("multipart/"):
        return json.loads(body or "null")
    fields = {}
    for part in email.message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + body).get_payload():
        name, content = part.get_param("name", header="content-disposition"), part.get_payload(decode=True)
        fields[name] = (part.get_filename(), content) if part.get_filename() else content.decode()
    return fields


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        url, body = urlsplit(self.path), self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.command, url.path, parse_qs(url.query), headers, _fields(headers, body))
        if (answer := self.server.owner.respond(request)) is DROP:
            return
        content = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        try:
            self.send_response(answer.status)
            for name, value in ({"content-length": len(content)} | answer.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)
        except ConnectionError:
            pass  # The client was killed, or has read enough.

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        pass


def wrapped(data):
    return {"data": data, "code": 200, "error": None, "timestamp": 0, "extra": None}


def ace_task(status, *items, **item):
    """A reply to a poll. Its items are JSON inside a string."""
    result = json.dumps([{"file": "", "wave": "", "status": status} | each for each in items or [item]])
    return wrapped([{"task_id": "task-1", "result": result, "status": status, "progress_text": "another job's line"}])


class AceStepServer(Server):
    """`render(number, body)` gives a take's audio, or None for a failure. A job in `held` keeps running.

    Takes are numbered through all jobs, and each gets its own seed in `body`. Of an edit, `render` gives the new music.
    """

    def __init__(self, render=lambda number, body: tone(body["seed"]), key=None, model="acestep-v15-turbo"):
        super().__init__()
        self.render, self.key, self.model = render, key, model
        self.largest_batch = 8
        """A card with little memory makes only the first takes of a larger one."""
        self.held, self.overrides = set(), {}
        self._running, self._dead, self._files = set(), set(), {}

    def restart(self):
        """The running job dies, and reads as running ever after."""
        with self._turn:
            self._dead |= self._running
            self._running = set()

    def answer(self, request):
        if request.path == "/health":
            health = {"status": "ok", "service": "ACE-Step API", "version": "1.0", "models_initialized": True}
            return wrapped(health | {"loaded_model": self.model})
        if self.key and request.headers.get("authorization") != f"Bearer {self.key}":
            return Answer(401, {"detail": "Invalid API key"})
        match request.method, request.path:
            case "POST", "/release_task":
                if refusal := ace_model.refusal(request.json):
                    return Answer(*refusal)
                task = self.accept(request)
                self._running.add(len(self.jobs))
                return wrapped({"task_id": task, "status": "queued", "queue_position": 1})
            case "POST", "/query_result":
                return self._state(*request.json["task_id_list"])
            case "GET", "/v1/stats":
                # `queued` still counts a job that was once turned away.
                return wrapped({"jobs": {"queued": 1, "running": len(self._running)}, "queue_size": 0})
            case "GET", "/v1/audio" if request.query["path"][0] in self._files:
                return self._files[request.query["path"][0]]
        return Answer(404, {"detail": "Not Found"})

    def _state(self, task):
        number = int(task.removeprefix("task-"))
        if number > len(self.jobs):
            return wrapped([{"task_id": task, "result": "[]", "status": 0}])
        if number in self.held | self._dead:
            return ace_task(0, progress=0.5, stage="generating")
        self._running.discard(number)
        body, first = self.jobs[number - 1], 1 + sum(len(ace_model.seeds(job)) for job in self.jobs[: number - 1])
        seeds = ace_model.seeds(body)
        sounds = [
            ace_model.result(body, self.render(first + place, body | {"seed": seed}))
            for place, seed in enumerate(seeds[: self.largest_batch])
        ]
        if None in sounds or len(seeds) > 8:
            return ace_task(2, progress=0.0, stage="failed")
        files = {f"/srv/audio/{first + place}.wav": sound for place, sound in enumerate(sounds)}
        self._files |= files
        names = {"bpm": "bpm", "keyscale": "key_scale", "timesignature": "time_signature"}
        item = {
            "metas": {meta: body.get(name, "N/A") for meta, name in names.items()},
            "seed_value": ",".join(map(str, seeds[: len(sounds)])),
            "dit_model": self.model,
        }
        links = ({"file": f"/v1/audio?path={quote(path, safe='')}"} for path in files)
        return ace_task(1, *(item | link | self.overrides for link in links))


class _Vendor(Server):
    def answer(self, request):
        given = request.headers.get("authorization", "").removeprefix("Bearer ")
        if given != KEY:
            return Answer(401, {"error": {"type": "invalid_api_key", "message": f"Incorrect API key: {given}"}})
        return self.serve(request)


class MurekaServer(_Vendor):
    def answer(self, request):
        if request.path.startswith("/files/"):
            return tone(format=request.path.rpartition(".")[2])
        return super().answer(request)

    def serve(self, request):
        match request.method, request.path.split("/")[2:]:
            case "POST", [route, "generate"] if (route == "song") == bool(request.json.get("lyrics")):
                return {"id": self.accept(request), "status": "preparing"}
            case "GET", [route, "query", task] if self._route_of(task) == route:
                links = {"url": "mp3", "flac_url": "flac", "wav_url": "wav"}
                choice = {name: f"{self.url}/files/{task}.{format}" for name, format in links.items()}
                return {"id": task, "status": "succeeded", "choices": [choice]}
        return Answer(400, {"error": {"message": "Invalid Request"}})

    def _route_of(self, task):
        jobs = {f"task-{number}": job for number, job in enumerate(self.jobs, 1)}
        return task in jobs and ("song" if "lyrics" in jobs[task] else "instrumental")


class StepFunServer(_Vendor):
    def serve(self, request):
        body = request.json
        match request.method, request.path:
            case "POST", "/v1/audio/music/submit":
                lyrics, instrumental = "lyrics" in body, body["instrumental"]
                if (instrumental and lyrics) or (body["disable_caption_rewrite"] and not (instrumental or lyrics)):
                    return Answer(400, {"error": {"type": "request_params_invalid", "message": "bad fields"}})
                return {"task_id": self.accept(request)}
            case "POST", "/v1/audio/music/query" if int(body["task_id"].removeprefix("task-")) <= len(self.jobs):
                return {"status": "SUCCESS", "audio": base64.b64encode(tone(format="flac")).decode()}
        return Answer(404, {"error": {"type": "task_not_found", "message": "no such task"}})


def minimax_error(code, message):
    return {"data": None, "base_resp": {"status_code": code, "status_msg": message}}


class MiniMaxServer(Server):
    def answer(self, request):
        body = request.json
        if request.headers.get("authorization") != f"Bearer {KEY}":
            return minimax_error(1004, f"login fail for {request.headers.get('authorization')}")
        if request.path != "/v1/music_generation":
            return Answer(404)
        if not (body.get("lyrics") or body["is_instrumental"] or body["lyrics_optimizer"]):
            return minimax_error(2013, "invalid params, lyrics is required")
        self.accept(request)
        return minimax_error(0, "success") | {"data": {"audio": tone().hex(), "status": 2}}


def _six_stems(mix, rate):
    """The names are fixed, and those that nobody plays are silent."""
    shares, archive = {"drums": 0.25, "piano": 0.75}, io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for name in ("bass", "drums", "guitar", "other", "piano", "vocals"):
            zipped.writestr(f"{name}.mp3", encode(mix * shares.get(name, 0), rate, "mp3"))
    return archive.getvalue()


class ElevenLabsServer(Server):
    def answer(self, request):
        body = request.json
        if (given := request.headers.get("xi-api-key")) != KEY:
            return Answer(401, {"detail": {"status": "invalid_api_key", "message": f"Invalid API key {given}"}})
        if request.path == "/v1/music/stem-separation" and body["stem_variation_id"] == "six_stems_v1":
            self.accept(request)
            return _six_stems(*soundfile.read(io.BytesIO(body["file"][1])))
        if request.path != "/v1/music":
            return Answer(404)
        if "composition_plan" in body and body.keys() & {"prompt", "music_length_ms", "force_instrumental"}:
            return Answer(422, {"detail": [{"msg": "a plan excludes the prompt's fields"}]})
        if "prompt" in body and "seed" in body:
            return Answer(422, {"detail": [{"msg": "a prompt excludes a seed"}]})
        self.accept(request)
        return tone(format="mp3")
