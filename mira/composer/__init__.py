"""Writing and arranging music by rule. The `composer` backend and the editors of scores both use it."""
