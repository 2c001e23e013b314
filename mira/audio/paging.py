"""Long audio lies in a temporary file, mapped into memory. Whoever walks through it lets go of what has been read."""

import mmap
import tempfile
from contextlib import ExitStack
from typing import IO, Any, Self

import numpy as np
from numpy.typing import NDArray

RESIDENT_BYTES = 64 << 20
"""Up to about three minutes of stereo stay in memory."""


def zeros(frames: int, channels: int) -> NDArray[np.float32]:
    if (size := 4 * frames * channels) <= RESIDENT_BYTES:
        return np.zeros((frames, channels), np.float32)
    with Spool() as spool:
        # Writing shows a full disk as an error, where a page of a sparse file would end the process.
        for start in range(0, size, 1 << 20):
            spool.write(bytes(min(1 << 20, size - start)))
        return spool.samples().reshape(frames, channels)


def release(samples: NDArray[Any]) -> None:
    """Take mapped samples out of memory until they are next used. Their values stay, and others are left alone."""
    owner: Any = samples
    while isinstance(owner, np.ndarray):
        owner = owner.base
    if isinstance(owner, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        owner.madvise(mmap.MADV_DONTNEED)


class Spool(ExitStack):
    """Samples whose number is not known beforehand. They move to a file once they are many."""

    def __enter__(self) -> Self:
        self._pending = bytearray()
        self._file: IO[bytes] | None = None
        return self

    def write(self, samples: bytes | memoryview) -> None:
        self._pending.extend(samples)
        if self._file is None and len(self._pending) > RESIDENT_BYTES:
            self._file = self.enter_context(tempfile.TemporaryFile())  # noqa: SIM115 - the stack closes it
        if self._file:
            self._file.write(self._pending)
            self._pending.clear()

    def samples(self) -> NDArray[np.float32]:
        """All that was written. It outlives the spool."""
        if self._file is None:
            return np.frombuffer(self._pending, np.float32)
        self._file.flush()
        mapped = mmap.mmap(self._file.fileno(), 0)
        return np.ndarray(len(mapped) // 4, np.float32, mapped)
