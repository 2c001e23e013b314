"""Learning what a listener likes from rankings, and using it in runs."""
