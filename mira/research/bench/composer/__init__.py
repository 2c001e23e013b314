"""Whether the composer's pieces differ from each other as people's do, and whether its styles can be told apart."""
