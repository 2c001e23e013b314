"""What a backend that cannot write lyrics should sing."""

from mira.backends.remote.lyrics import is_sung, words
from mira.core.backend import Job
from mira.core.errors import BackendUnavailable


def words_to_sing(job: Job, backend: str) -> str | None:
    """The job's lyrics, or None for an instrumental: vocals are ruled out, or nothing speaks for them.

    Raises:
        BackendUnavailable: vocals are wanted and there are no words.
    """
    lyrics = words(job)
    if is_sung(job) and not lyrics:
        raise BackendUnavailable(f"The {backend} backend sings only words that it is given. Pass --lyrics FILE.")
    return lyrics or None
