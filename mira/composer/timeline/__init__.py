"""Writing to a timeline. The `passes` take a score, whoever wrote it, and make it obey the cues."""
