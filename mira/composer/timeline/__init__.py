"""Writing to a timeline. `passes.follow` takes a score, whoever wrote it, and makes it obey the cues."""
