"""Verifiers that are audio models. Importing one imports no torch."""
