"""Each backend joined to its stand-in, and a job that remembers what it was told."""

import tempfile
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from mira.backends import BACKENDS
from mira.core.backend import Job
from mira.core.controls import Controls
from mira.core.settings import Settings
from tests.backends.remote import servers

SERVICES = {
    "ace-step": (lambda: servers.AceStepServer(key=servers.KEY), "/release_task", "/query_result"),
    "mureka": (servers.MurekaServer, "/v1/instrumental/generate", "/v1/instrumental/query"),
    "stepfun": (servers.StepFunServer, "/v1/audio/music/submit", "/v1/audio/music/query"),
    "minimax": (servers.MiniMaxServer, "/v1/music_generation", None),
    "elevenlabs": (servers.ElevenLabsServer, "/v1/music", None),
}
POLLING = [name for name, (_, _, poll) in SERVICES.items() if poll]
HOSTED = [name for name in SERVICES if name != "ace-step"]


@dataclass
class Rig:
    name: str
    server: servers.Server
    submit: str
    poll: str | None
    settings: dict = field(default_factory=dict)
    """Named without the backend's prefix: "url", "api_key", "model"."""
    timeout_s: float = 20
    receipts: list = field(default_factory=lambda: [None])
    warnings: list = field(default_factory=list)
    stopping: Event = field(default_factory=Event)

    @property
    def backend(self):
        own = {"url": self.server.url, "api_key": servers.KEY} | self.settings
        named = {f"{self.name.replace('-', '_')}_{name}": value for name, value in own.items()}
        return BACKENDS.factory(self.name)(Settings(take_timeout_s=self.timeout_s, **named))

    def take(self, prompt="calm piano", *checks, resume=False, **fields):
        job = Job(
            prompt=prompt,
            folder=Path(tempfile.mkdtemp(dir=".")),
            controls=Controls.of(checks),
            warn=self.warnings.append,
            receipt=self.receipts[-1] if resume else None,
            save_receipt=self.receipts.append,
            stopping=self.stopping,
            **fields,
        )
        return self.backend.generate(job)["audio"]

    def sent(self, *arguments, **fields):
        self.take(*arguments, **fields)
        return self.server.jobs[-1]


@contextmanager
def rigged(name):
    make, submit, poll = SERVICES[name]
    with make() as server:
        yield Rig(name, server, submit, poll)
