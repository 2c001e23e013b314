"""The words people use for music, kept as data: instruments, genres, moods and scenes."""
