"""Generators that are programs of their own, run once for each take."""
