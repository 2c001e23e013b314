"""Generators that run inside this process. They need the `models` extra."""
