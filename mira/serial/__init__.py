"""Twelve-tone composition by generate, verify and repair. `compose` is public, and the rest may change."""

from mira.serial.composing import compose

__all__ = ["compose"]
