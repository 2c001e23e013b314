"""Many requests from one cue sheet."""
