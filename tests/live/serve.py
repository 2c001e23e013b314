"""Run a command beside a real llama.cpp server with a very small model.

    python -m tests.live.serve pytest tests/live

The command finds the server in LIVE_CHAT_URL and its key in LIVE_CHAT_KEY. The program and the model are kept in the
user's cache folder.
"""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from platformdirs import user_cache_path

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CACHE = user_cache_path("mira-live")
TEMPLATE = Path(__file__).with_name("chat_template.jinja")
CONTEXT_TOKENS = 4096
SLOTS = 5
START_S = 60


def server_program():
    if found := shutil.which("llama-server"):
        return Path(found)
    program = CACHE / "llama.cpp" / "bin" / "llama-server"
    if not program.exists():
        if not shutil.which("micromamba"):
            sys.exit("The live tests need llama.cpp. Put llama-server on PATH, or install micromamba to fetch it.")
        create = ["micromamba", "create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
        subprocess.run([*create, "--prefix", program.parents[1], "llama.cpp"], check=True)
    return program


def model_file():
    path = CACHE / "smollm2-135m-instruct-q8.gguf"
    if not path.exists():
        from huggingface_hub import snapshot_download

        from tests.live.convert import convert

        CACHE.mkdir(parents=True, exist_ok=True)
        wanted = ["config.json", "tokenizer.json", "model.safetensors"]
        convert(Path(snapshot_download(MODEL, allow_patterns=wanted)), partial := path.with_suffix(".partial"))
        partial.replace(path)
    return path


@contextmanager
def serving(key):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = {
        "--model": model_file(),
        "--chat-template-file": TEMPLATE,
        "--host": "127.0.0.1",
        "--port": port,
        "--api-key": key,
        "--ctx-size": SLOTS * CONTEXT_TOKENS,
        "--parallel": SLOTS,
        "--flash-attn": "on",
        "--threads": 1,  # Its threads wait on each other, so on a busy machine two are far slower than one.
        "--seed": 0,
    }
    command = [str(part) for part in (server_program(), *(part for pair in options.items() for part in pair))]
    log = CACHE / f"server-{port}.log"
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            wait_for(server, f"http://127.0.0.1:{port}/health", log)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()
    log.unlink()


def wait_for(server, health, log):
    deadline = time.monotonic() + START_S
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(health, trust_env=False).is_success:
                return
        time.sleep(0.2)
    sys.exit(f"llama-server did not start. Its log is {log}.")


if __name__ == "__main__":
    key = secrets.token_hex(16)
    with serving(key) as url:
        status = subprocess.call(sys.argv[1:], env=os.environ | {"LIVE_CHAT_URL": url, "LIVE_CHAT_KEY": key})
    sys.exit(status)
