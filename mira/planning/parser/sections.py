"""Scanners for the course of a piece."""

SCANNERS = ()
