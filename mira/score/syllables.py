"""Sung syllables, each of which ends in "-" where its word goes on."""


def sung_together(first: str, second: str) -> str:
    """Two syllables as they stand under one note."""
    return first[:-1] + second if second and first.endswith("-") else f"{first} {second}".strip()
