"""Notes, ABC, MIDI, audio and engraving, with no knowledge of runs or rubrics."""
