"""Generators behind HTTP: an ACE-Step server, and the hosted services."""
