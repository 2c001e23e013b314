"""A run on disk: its journal, the state that the journal adds up to, and the result document."""
