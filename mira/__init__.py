"""Get the music you asked for from any generator, with the evidence."""
