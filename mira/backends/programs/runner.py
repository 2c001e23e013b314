"""Running a program for one take: with no shell, under a time limit, and leaving no process behind."""

import errno
import os
import re
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import IO

from mira._support.storage import DISK_FULL
from mira.backends.programs.environment import redact
from mira.core.errors import BackendUnavailable, ConfigError, GenerationFailed

_KEPT_BYTES = 1 << 16
_SHOWN_LINES = 8
_SHOWN_CHARACTERS = 1200
_POLL_S = 0.05
_GRACE_S = 2
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f]")

# The watchdog leads the program's process group and reads a pipe that only mira holds open. The pipe closes however
# mira ends, SIGKILL included, where no exit handler would run and a model would be left holding the GPU.
_WATCHDOG = f"""
import os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
os.read(0, 1)
os.killpg(0, signal.SIGTERM)
time.sleep({_GRACE_S})
os.killpg(0, signal.SIGKILL)
"""


@dataclass(frozen=True)
class Outcome:
    name: str
    status: int
    output: str
    """The end of its standard output and error, as plain text with no keys."""

    def explain(self, what: str) -> str:
        lines = [line.strip() for line in self.output.splitlines() if line.strip()]
        last = "\n".join(lines[-_SHOWN_LINES:])[-_SHOWN_CHARACTERS:]
        return f"{self.name} {what}. " + (f"Its last output:\n{last}" if last else "It printed nothing.")

    def require_success(self) -> None:
        if self.status > 0:
            raise GenerationFailed(self.explain(f"failed with exit status {self.status}"))
        if self.status < 0:
            hint = ", as happens when memory runs out" if self.status == -signal.SIGKILL else ""
            raise GenerationFailed(self.explain(f"was ended by signal {-self.status}{hint}"))


def check_platform() -> None:
    if os.name != "posix":
        raise ConfigError("mira runs generator programs on Linux and macOS. On Windows, run mira inside WSL.")


def run(
    arguments: Sequence[str | Path],
    *,
    name: str,
    environment: Mapping[str, str],
    timeout_s: float,
    abandoned: Event,
    cwd: Path | None = None,
) -> Outcome:
    """Run a program to its end, whatever its exit status.

    Raises:
        GenerationFailed: it ran out of time.
        BackendUnavailable: it cannot be started, or `abandoned` was set.
        OSError: it failed for lack of disk space, which is no fault of the take.
    """
    deadline = time.monotonic() + timeout_s
    tail = bytearray()
    with _started(arguments, environment, cwd) as process, selectors.DefaultSelector() as selector:
        assert process.stdout
        os.set_blocking(process.stdout.fileno(), False)
        selector.register(process.stdout, selectors.EVENT_READ)
        # The exit is what counts. A child that it leaves running may keep the pipe open for ever.
        while (status := process.poll()) is None and time.monotonic() < deadline:
            if abandoned.is_set():
                raise BackendUnavailable(f"The run stopped before {name} had finished.")
            if selector.select(_POLL_S) and not _read(process.stdout, tail):
                selector.unregister(process.stdout)
        _read(process.stdout, tail)
    output = _TERMINAL_CODE.sub("", redact(tail.decode(errors="replace"), environment))
    outcome = Outcome(name, status or 0, output)
    if status is None:
        raise GenerationFailed(outcome.explain(f"was stopped after {timeout_s:g} s (MIRA_TAKE_TIMEOUT_S)"))
    if status == -signal.SIGXFSZ or (
        status and any(os.strerror(code) in output[-_SHOWN_CHARACTERS:] for code in DISK_FULL)
    ):
        raise OSError(errno.ENOSPC, f"{name} ran out of space")
    return outcome


def _read(pipe: IO[bytes], tail: bytearray) -> bool:
    """Add what is waiting, and forget the oldest. False once the pipe is closed."""
    try:
        chunk = os.read(pipe.fileno(), 16 * _KEPT_BYTES)
    except BlockingIOError:
        return True
    tail += chunk
    del tail[:-_KEPT_BYTES]
    return bool(chunk)


@contextmanager
def _started(
    arguments: Sequence[str | Path], environment: Mapping[str, str], cwd: Path | None
) -> Iterator[subprocess.Popen[bytes]]:
    """The running program. On leaving, it is asked to end, and then its whole process group is killed."""
    with subprocess.Popen(
        [sys.executable, "-I", "-S", "-c", _WATCHDOG],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=0,
    ) as watchdog:
        try:
            process = subprocess.Popen(
                arguments,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=environment,
                cwd=cwd,
                process_group=watchdog.pid,
            )
        except OSError as error:
            watchdog.kill()
            raise BackendUnavailable(f"{arguments[0]} cannot be started: {error.strerror}.") from error
        with process:
            try:
                yield process
            finally:
                _end(process, group=watchdog.pid)


def _end(process: subprocess.Popen[bytes], *, group: int) -> None:
    # macOS refuses to signal a group in which every process has ended.
    with suppress(subprocess.TimeoutExpired, ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGTERM)
        process.wait(_GRACE_S)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
    process.kill()  # In case it moved to a group of its own.
