"""How an exchange with a server goes wrong, sorted by what is safe to do next."""

from mira.core.errors import BackendUnavailable, MiraError


class Setback(MiraError):
    """Something that may pass. The message says what the server did, and follows its name in a sentence."""


class Unreachable(Setback):
    """No connection was made, so nothing was sent."""


class Busy(Setback):
    """A full queue or a rate limit. The server started nothing."""

    def __init__(self, message: str, *, retry_after_s: float = 0) -> None:
        super().__init__(message)
        self.retry_after_s = retry_after_s


class Pending(Setback):
    """The server is still at work, or has not answered in time. It may have acted on the request."""


class Faulty(Setback):
    """A server error, a dropped connection or a reply that makes no sense. It may have acted on the request."""


class Refused(BackendUnavailable):
    """A definite no, which waiting does not change. The server started nothing."""


class NotFound(Refused):
    """The service itself, and not a proxy before it, does not know what was asked for."""


class Censored(Refused):
    """The service's content review turned the prompt or the lyrics down."""
