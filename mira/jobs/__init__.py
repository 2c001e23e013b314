"""Runs as jobs: accepted by one process, and finished by any other that sees the same folder."""
