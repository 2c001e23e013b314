"""The `lyrics` listener: which words are sung, as Whisper hears them."""

from mira.verifiers.listeners.lyrics.verifier import LyricsListener

__all__ = ["LyricsListener"]
