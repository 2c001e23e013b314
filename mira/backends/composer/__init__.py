"""The embedded backend: a rule-based composer for General MIDI instruments."""

from mira.backends.composer.backend import Composer

__all__ = ["Composer"]
