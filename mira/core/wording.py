"""Small pieces of English that evidence and reports share."""

from collections.abc import Sized


def count(number: object, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def and_more(faults: Sized) -> str:
    """What to add after naming the first of `faults`."""
    return f" (and {len(faults) - 1} more)" if len(faults) > 1 else ""
