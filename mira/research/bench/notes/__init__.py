"""Chains of notes on composed pieces, checked in the delivered MIDI by a reader that shares no code with mira."""
