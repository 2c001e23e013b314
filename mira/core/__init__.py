"""Records, protocols, errors and settings: the words that every other package shares."""
