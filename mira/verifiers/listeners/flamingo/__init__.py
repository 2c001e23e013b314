"""Music Flamingo and Audio Flamingo 3, in this process."""

from mira.verifiers.listeners.flamingo.listener import Flamingo

__all__ = ["Flamingo"]
